"""Whether the counts put one entity ahead of the others."""

import math
from collections.abc import Sequence

from wordofmouth.answer import Tally

WINNING_SCORE = 1.645  # One-sided 95%, in standard deviations.


def winner(tallies: Sequence[Tally]) -> Tally | None:
    """The entity whose share of positive reviews is above every other's beyond fair doubt."""

    def belief(tally: Tally) -> tuple[float, float]:
        opinions = tally.positive + tally.negative + tally.mixed + 2
        share = (tally.positive + tally.mixed / 2 + 1) / opinions
        return share, share * (1 - share) / (opinions + 1)

    if len(tallies) < 2 or any(tally.mentions == tally.neutral for tally in tallies):
        return None
    best, *others = sorted(tallies, key=belief, reverse=True)
    share, variance = belief(best)
    leads = ((share - s) / math.sqrt(variance + v) for s, v in map(belief, others))
    return best if min(leads) >= WINNING_SCORE else None
