"""The training loop, which goes on from its checkpoint after a kill."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from wordofmouth.training.reader.batches import Batches, Part
from wordofmouth.training.reader.network import Network
from wordofmouth.training.reader.settings import Settings
from wordofmouth.training.reader.teacher import Teacher

_CHECKPOINT_EVERY = 100
_SIDE_WEIGHT, _SERIOUS_WEIGHT, _TOKEN_WEIGHT = 0.6, 0.5, 0.5
# Keeps a step with little evidence from weighing as much as one with plenty.
_LEAST_EVIDENCE = 20
_TAUGHT_SOURCES = ("labelled", "unlabelled", "pools", "own")


def fit(
    network: Network, batches: Batches, settings: Settings, checkpoint: Path
) -> Iterator[tuple[int, float]]:
    """Yields the steps done with the last loss, and leaves the averaged weights in `network`."""
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    torch.set_flush_denormal(True)
    teacher = Teacher(Network.load(settings.teacher).to(device)) if settings.teacher else None
    network.to(device).body.encoder.layer[: settings.frozen_layers].requires_grad_(False)
    if settings.rank:
        network.halve_frozen_weights()
    trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    rates = {"body": settings.learning_rate, "heads": settings.head_learning_rate}
    groups = [{"params": [w for n, w in trained.items() if n.startswith(part)]} for part in rates]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    done, average = 0, {name: weight.detach().clone() for name, weight in trained.items()}
    if checkpoint.exists():
        done, weights, average, moments = torch.load(checkpoint, device)
        network.load_state_dict(weights, strict=False)
        optimizer.load_state_dict(moments)
    network.heads.train()
    for step in range(done, settings.steps):
        for group, rate in zip(optimizer.param_groups, rates.values(), strict=True):
            group["lr"] = rate * settings.rate(step)
        loss = _loss(network, teacher, batches.draw(step))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        for name, weight in trained.items():
            average[name].lerp_(weight.detach(), max(1 - settings.average, 10 / (step + 10)))
        if (step + 1) % _CHECKPOINT_EVERY == 0 or step + 1 == settings.steps:
            draft = checkpoint.with_suffix(".part")
            torch.save((step + 1, trained, average, optimizer.state_dict()), draft)
            draft.replace(checkpoint)
        yield step + 1, loss.item()
    network.eval().cpu().load_state_dict(average, strict=False)


def _loss(network: Network, teacher: Teacher | None, parts: list[Part]) -> Tensor:
    texts = [text for part in parts for text in (*([q] for q in part.questions), *part.reviews)]
    encoded = network.encode(texts)
    total = likeness = encoded.mean.new_zeros(())
    evidence, end = _LEAST_EVIDENCE, 0
    for part in parts:
        start, middle = end, end + len(part.questions)
        end = middle + sum(map(len, part.reviews))
        sentences = encoded.at(slice(middle, end))
        if part.serious is not None:
            serious = network.heads.of_sentence(sentences.mean)[-1]
            total = total + _SERIOUS_WEIGHT * _binary(serious, serious.new_tensor(part.serious))
        if not part.questions:
            continue
        logits = network.heads(encoded.at(slice(start, middle)), sentences)
        targets = torch.from_numpy(part.targets).to(logits.device)
        known = targets[..., 0] >= 0
        total = total + _labelled_loss(logits[known], targets[known])
        evidence += int((part.targets[..., 0] > 0).sum())
        if teacher and part.source in _TAUGHT_SOURCES:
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
