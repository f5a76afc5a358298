"""What a reader is trained to get right: the labels of its pools, and a teacher's judgements."""

import torch
from torch import Tensor
from torch.nn import functional

from wordofmouth.training.reader.batches import TAUGHT_SOURCES, Part
from wordofmouth.training.reader.network import Network
from wordofmouth.training.reader.teacher import Teacher

_SIDE_WEIGHT, _SERIOUS_WEIGHT, _TOKEN_WEIGHT = 0.6, 0.5, 0.5
# Keeps a step with little evidence from weighing as much as one with plenty.
_LEAST_EVIDENCE = 20


def reading_loss(
    network: Network, teacher: Teacher | None, parts: list[Part], asker: Network | None = None
) -> Tensor:
    """An `asker` encodes the questions in place of `network`."""
    texts = [[question] for part in parts for question in part.questions]
    asked = (asker or network).encode(texts or [["?"]])
    encoded = network.encode([review for part in parts for review in part.reviews])
    total = likeness = encoded.mean.new_zeros(())
    evidence, questions, rows = _LEAST_EVIDENCE, slice(0), slice(0)
    for part in parts:
        questions = slice(questions.stop, questions.stop + len(part.questions))
        rows = slice(rows.stop, rows.stop + sum(map(len, part.reviews)))
        sentences = encoded.at(rows)
        if part.serious is not None:
            serious = network.heads.of_sentence(sentences.mean)[-1]
            total = total + _SERIOUS_WEIGHT * _binary(serious, serious.new_tensor(part.serious))
        if not part.questions:
            continue
        logits = network.heads(asked.at(questions), sentences, asker and asker.heads)
        targets = torch.from_numpy(part.targets).to(logits.device)
        if part.source == "paraphrases":  # Another topic's sentence is irrelevant, if it seems so.
            targets[..., 0].masked_fill_((targets[..., 0] < 0) & (logits[..., 0] < 0), 0)
        known = targets[..., 0] >= 0
        total = total + _labelled_loss(logits[known], targets[known])
        evidence += int((part.targets[..., 0] > 0).sum())
        if teacher and part.source in TAUGHT_SOURCES:
            taught, vectors = teacher.judge(part)
            total = total + _taught_loss(logits.flatten(0, 1), taught.flatten(0, 1))
            evidence += int(taught[..., 0].sigmoid().sum()) // 2
            if vectors.mask.equal(sentences.mask):
                likeness = (vectors.tokens * sentences.tokens).sum(-1)[sentences.mask].mean() - 1
    return total / evidence - _TOKEN_WEIGHT * likeness


def _labelled_loss(logits: Tensor, targets: Tensor) -> Tensor:
    polarity = functional.cross_entropy(logits[:, 1:5], targets[:, 1], reduction="sum")
    stance = functional.cross_entropy(logits[:, 5:], targets[:, 2], reduction="sum")
    return _binary(logits[:, 0], targets[:, 0].float()) + _SIDE_WEIGHT * (polarity + stance)


def _taught_loss(logits: Tensor, taught: Tensor) -> Tensor:
    """A side is learnt as far as the teacher finds the sentence relevant at all."""
    sides = sum(
        functional.cross_entropy(logits[:, own], taught[:, own].softmax(1), reduction="none")
        for own in (slice(1, 5), slice(5, None))
    )
    relevance = _binary(logits[:, 0] / 2, (taught[:, 0] / 2).sigmoid())
    return relevance + _SIDE_WEIGHT * ((taught[:, 0] + 1).sigmoid() * sides).sum()


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
