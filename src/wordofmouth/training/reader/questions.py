"""Distils a reader's encoder into fewer layers, for questions: they are most of a turn's time."""

import random

import torch
from torch import Tensor
from torch.nn import functional

from wordofmouth.training.reader.batches import roughened
from wordofmouth.training.reader.corpus import Corpus
from wordofmouth.training.reader.network import Encoded, Network
from wordofmouth.training.reader.settings import QuestionSettings
from wordofmouth.training.reader.swaps import Swaps

_SWAPPED_SHARE, _STATEMENT_SHARE, _STATEMENT_WORDS = 0.4, 0.08, 10
_OFFSET_WEIGHT, _SIDE_WEIGHT = 0.05, 0.5


class Lessons:
    """Questions, some with a word swapped for one of the reviews', so that rare words are met."""

    def __init__(self, corpus: Corpus, settings: QuestionSettings) -> None:
        self._settings = settings
        pools = [
            pool
            for source, own in corpus.items()
            if not source.startswith("held-out") and source not in ("translated", "foreign")
            for pool in own
        ]
        # The forms of one question share its chance, and the many that differ in a name are one.
        forms = {a.questions[0]: a.questions + a.opposites for pool in pools for a in pool.asks}
        self._forms = list(forms.values())
        self._sentences = [sentence for pool in pools for sentence in pool.sentences]
        self._swaps = Swaps(self._sentences)

    def draw(self, step: int) -> list[str]:
        rng = random.Random(step)
        return [self._question(rng) for _ in range(self._settings.questions)]

    def _question(self, rng: random.Random) -> str:
        if rng.random() < _STATEMENT_SHARE:
            words = rng.choice(self._sentences).split()
            return " ".join(words[: rng.randint(1, _STATEMENT_WORDS)])
        question = rng.choice(rng.choice(self._forms))
        if rng.random() < _SWAPPED_SHARE:
            question = self._swaps.anywhere(question, rng)
        return roughened(question, "", rng)


def student_of(teacher: Network, settings: QuestionSettings) -> Network:
    """It starts as the teacher's own layers and heads, under an adapter that may be wider."""
    student = Network(teacher.base, settings.rank, settings.layers)
    known = teacher.state_dict()
    with torch.no_grad():
        for name, weight in student.named_parameters():
            if weight.requires_grad:
                weight[tuple(map(slice, known[name].shape))] = known[name]
    return student


def distance(student: Network, teacher: Network, questions: list[str]) -> Tensor:
    """How far the student is from the teacher, in all that matching reads of a question."""
    texts = [[question] for question in questions]
    own, taught = student.encode(texts), teacher.encode(texts)
    shares, taught_shares = (_log_shares(encoded) for encoded in (own, taught))
    evenly = taught.mask / taught.mask.sum(1, keepdim=True)
    apart = 1 - (own.tokens * taught.tokens).sum(-1)
    tokens = (apart * (taught_shares.exp() + evenly / 2)).sum(1).mean()
    weights = functional.kl_div(shares, taught_shares, reduction="batchmean", log_target=True)
    whole = 1 - functional.cosine_similarity(own.mean, taught.mean).mean()
    offset, *sides = map(
        functional.mse_loss,
        student.heads.of_question(own.mean),
        targets := teacher.heads.of_question(taught.mean),
    )
    side = sum(error / t.square().mean() for error, t in zip(sides, targets[1:], strict=True))
    return tokens + weights + whole + _OFFSET_WEIGHT * offset + _SIDE_WEIGHT * side


def _log_shares(encoded: Encoded) -> Tensor:
    return encoded.weights.masked_fill(~encoded.mask, -1e4).log_softmax(-1)
