"""Selection: every sentence and FAQ of an entity that bears on the question."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordofmouth.models.bundle import Bundle
from wordofmouth.models.reading import Floats, sigmoid
from wordofmouth.stages.protocols import Query, Selection
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.store.pool import Pool

# The share of a pool that bears on a question in training, and the rows of a typical pool.
_USUAL_SHARE, _USUAL_ROWS = 0.05, 100


@dataclass(frozen=True)
class Cuts:
    """Turns log-odds into a set.

    Rows above `sure` are chosen. If the best row is below `sure + margin`, so are those within
    `margin` of it, and if it is below `floor`, none. `rarity` is how far the odds fall when a
    large pool says little on the topic, where stray matches would outnumber real ones.
    """

    sure: float = 0.0
    floor: float = -2.0
    margin: float = 1.0
    rarity: float = 1.5

    def choose(self, logits: Floats) -> Selection:
        if len(logits) > _USUAL_ROWS:
            prior = _USUAL_SHARE * _USUAL_ROWS
            share = (float(sigmoid(logits).sum()) + prior) / (_USUAL_SHARE * len(logits))
            logits = logits + self.rarity * math.log(min(share, 1))
        best = float(logits.max(initial=-math.inf))
        cut = min(self.sure, best - self.margin) if best >= self.floor else math.inf
        return Selection(sigmoid(logits), np.flatnonzero(logits >= cut))


class EncoderSelector:
    def __init__(self, bundle: Bundle) -> None:
        self.cuts = Cuts(**bundle.providing("encoder").manifest["cuts"])

    def select(self, queries: Sequence[Query]) -> list[list[Selection]]:
        return [
            [self.cuts.choose(scoped_logits(query.inquiry, query.question, s)) for s in query.pools]
            for query in queries
        ]


def scoped_logits(inquiry: Inquiry, question: str, pool: Pool) -> Floats:
    logits = inquiry.logits(question, pool)
    if dish := inquiry.read(question).dish:
        from wordofmouth.stages.read.scope import in_scope

        return np.where(in_scope(pool, dish), logits, -np.inf)
    return logits
