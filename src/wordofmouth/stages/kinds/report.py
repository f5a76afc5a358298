"""An owner's report: each main point, how it has changed, and how the others do on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wordofmouth.answer import Answer, Change, Period
from wordofmouth.stages.aggregate.tally import tally
from wordofmouth.stages.aggregate.trend import Contrast, Share, contrast_of, difference, periods_of
from wordofmouth.stages.answering import Answerer
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.kinds.themes import THEMES, main_points
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.stages.protocols import Query
from wordofmouth.stages.read.overall import read_or_overall
from wordofmouth.stages.wording.themes import SIDES


@dataclass(frozen=True, slots=True)
class Line:
    """One point, or with no `name` the whole reviews. `standing` is against the others together."""

    name: str | None
    periods: tuple[Period, ...]
    contrast: Contrast | None
    own: Share
    others: Share
    standing: Change | None


@dataclass(frozen=True, slots=True)
class Report:
    """`compared` of the `others` of the entity's kind were read."""

    praise: Answer
    complaints: Answer
    lines: tuple[Line, ...]
    compared: int
    others: int


def report_of(answerer: Answerer, plan: Plan) -> Report:
    """A change or a standing is claimed only beyond chance, allowing for the number of lines."""
    reader, store, [entity] = answerer.reader, answerer.store, plan.entities
    pool, limit = store.pool(entity.id, plan.filters), plan.limit or THEMES
    each = -(-2 * limit // 3)
    praise, complaints = (answerer.answer(replace(plan, side=own, limit=each)) for own in SIDES)
    ids, others = answerer.catalogue().peers(entity)
    pools = (pool, *(store.pool(own, plan.filters) for own in ids))
    found: dict[str | None, list[Hits]] = {None: read_or_overall(reader, plan, pools)[0]}
    for point in main_points(reader, pool, None, limit):
        question = Question(point.question, reader.encoder.question(point.question))
        rest = reader.read(Query(plan, question, pools[1:]))
        found[point.name] = [Hits(pool, point.found), *rest]
    lines = []
    for name, (hits, *rest) in found.items():
        periods, own, theirs = periods_of(hits), _share([hits]), _share(rest)
        contrast, standing = contrast_of(periods, len(found)), difference(theirs, own, len(found))
        lines.append(Line(name, periods, contrast, own, theirs, standing))
    return Report(praise, complaints, tuple(lines), len(ids), others)


def _share(found: Sequence[Hits]) -> Share:
    return Share.of([tally(hits.pool, hits.found) for hits in found], of_all=True)
