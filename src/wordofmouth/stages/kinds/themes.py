"""What reviews say, where no topic is asked about."""

from collections.abc import Sequence

from wordofmouth.answer import Answer, Polarity
from wordofmouth.languages.replies import replies
from wordofmouth.stages.aggregate.tally import tally
from wordofmouth.stages.aggregate.themes import distinct, themes_of
from wordofmouth.stages.hits import Point
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.read.overall import verdicts
from wordofmouth.stages.read.points import points
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.wording.themes import SIDES, themes_text
from wordofmouth.store.pool import Pool

THEMES = 10


def themes_answer(reader: Reader, plan: Plan, pools: Sequence[Pool]) -> Answer:
    """The counts in `entities` are of whole reviews."""
    side, limit = plan.side if plan.side in SIDES else None, plan.limit or THEMES
    found = [(pool, point) for pool in pools for point in main_points(reader, pool, side, limit)]
    themes, evidence = themes_of(found, side)
    tallies = tuple(tally(pool, verdicts(reader, pool).found) for pool in pools)
    return Answer(
        "answered" if themes else "no_evidence",
        themes_text(tallies, themes, side, replies(plan.language)),
        plan.intent,
        tallies,
        evidence,
        kind="themes",
        themes=themes,
    )


def main_points(reader: Reader, pool: Pool, side: Polarity | None, limit: int) -> list[Point]:
    sides, wanted = ([side], limit) if side else (SIDES, limit * 2 // 3)
    found = (point for own in sides for point in points(reader, pool, own, wanted))
    return distinct(found, side, limit)
