"""Selection: every sentence and FAQ of an entity that bears on the question."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordofmouth.models.matching import Matcher
from wordofmouth.models.vectors import Floats, QuestionVectors, sigmoid
from wordofmouth.stages.protocols import Query, Selection
from wordofmouth.stages.read.signals import SIGNALS, signals
from wordofmouth.store.pool import Pool


@dataclass(frozen=True)
class Cuts:
    """Turns signals into a set. `weights` make a probability of them.

    Nothing is chosen unless the best row's reaches `floor`. Then those are that reach the share
    `sure` of it.
    """

    weights: Mapping[str, float]
    sure: float = 0.4
    floor: float = 0.5

    def chances(self, table: Floats) -> Floats:
        return sigmoid(table @ np.array([self.weights.get(s, 0) for s in SIGNALS], np.float32))

    def choose(self, scores: Floats) -> Selection:
        best = scores.max(initial=0)
        cut = self.sure * best if best >= self.floor else np.inf
        return Selection(scores, np.flatnonzero(scores >= cut))


@dataclass(frozen=True)
class ReaderSelector:
    matcher: Matcher
    cuts: Cuts

    def select(self, query: Query) -> list[Selection]:
        return [self.choose(query.question.vectors, pool) for pool in query.pools]

    def choose(self, question: QuestionVectors, pool: Pool) -> Selection:
        rows, table = signals(self.matcher, question, pool)
        scores = np.zeros(len(pool.snippets), np.float32)
        scores[rows] = self.cuts.chances(table)
        return self.cuts.choose(scores)
