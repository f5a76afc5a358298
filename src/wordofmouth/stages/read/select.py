"""Selection: every sentence and FAQ of an entity that bears on the question."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordofmouth.models.encoder import Encoder
from wordofmouth.models.vectors import Floats, QuestionVectors, sigmoid
from wordofmouth.stages.protocols import Query, Selection
from wordofmouth.stages.read.signals import SIGNALS, signals
from wordofmouth.stages.read.synonyms import in_reviewers_words
from wordofmouth.store.pool import Pool

_SURE_OF_A_SYNONYM, _DOUBTFUL = 0.9, 0.03


@dataclass(frozen=True)
class Cuts:
    """Turns signals into a set. `weights` make a probability of them.

    Nothing is chosen unless the best row's reaches `floor`. Then those are that reach the share
    `sure` of it: the best cut for F1 is half of the F1 to be had (Lipton et al. 2014).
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
    encoder: Encoder
    cuts: Cuts

    def select(self, query: Query) -> list[Selection]:
        return [self.choose(query.question.vectors, pool) for pool in query.pools]

    def choose(self, question: QuestionVectors, pool: Pool) -> Selection:
        """A doubtful row with a sure one's synonym is also read for the question in that word."""
        scores = self._scores(question, pool)
        first = self.cuts.choose(scores)
        if scores.max(initial=0) < _SURE_OF_A_SYNONYM:
            return first
        if not (own := in_reviewers_words(self.encoder, question, pool, int(scores.argmax()))):
            return first
        text, rows = own
        rows = rows[(scores[rows] > _DOUBTFUL) & (scores[rows] < scores[first.rows].min())]
        if len(rows):
            both = np.stack([scores[rows], self._scores(self.encoder.question(text), pool)[rows]])
            ayes, noes = np.sqrt(both.prod(0)), np.sqrt((1 - both).prod(0))
            scores[rows] = (ayes / (ayes + noes)).clip(max=scores.max())  # The mean of the logits.
        return self.cuts.choose(scores)

    def _scores(self, question: QuestionVectors, pool: Pool) -> Floats:
        rows, table = signals(self.encoder.matcher, question, pool)
        scores = np.zeros(len(pool.snippets), np.float32)
        scores[rows] = self.cuts.chances(table)
        return scores
