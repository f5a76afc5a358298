"""The `fluent` style's writer: the generator's samples, in consensus order."""

from collections.abc import Iterator, Sequence

import numpy as np

from wordofmouth.answer import Style
from wordofmouth.ensemble.consensus import agreement
from wordofmouth.ensemble.similarities import SIMILARITIES
from wordofmouth.models.generator import Generator
from wordofmouth.stages.wording.material import Material

OVERLAP = [(SIMILARITIES[name], 1.0) for name in ("rouge_1", "rouge_2", "rouge_l")]

_SAMPLES, _TEMPERATURE, _ROUNDS = 16, 0.7, 2


class FluentWriter:
    style: Style = "fluent"
    novelty = 0.0
    closing = "Would you like to know more about them?"

    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    def candidates(self, material: Material) -> Iterator[str]:
        for seed in range(_ROUNDS):
            replies = self._generator.replies(material.prompt, _SAMPLES, _TEMPERATURE, seed)
            yield from in_consensus_order(replies)


def in_consensus_order(replies: Sequence[str]) -> list[str]:
    scores = agreement(replies, replies, OVERLAP).round(12)
    return [replies[n] for n in np.argsort(-scores, kind="stable")]
