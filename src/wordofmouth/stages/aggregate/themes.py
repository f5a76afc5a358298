"""The commonest distinct points of an entity's reviews, with their counts and evidence."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from wordofmouth.answer import Evidence, Polarity, Theme
from wordofmouth.stages.aggregate.tally import counts, tally
from wordofmouth.stages.aggregate.topic import readability
from wordofmouth.stages.hits import Hit, Point
from wordofmouth.store.pool import Pool

_OVERLAP = 0.6
# A name that fewer of its reviews use than this stands for something wider than it says.
_LEAST_NAMED = 1 / 6
_FEWEST_REVIEWS, _FEWEST_THEMES = 2, 3
_QUOTABLE, _NAMED_MERIT = 40, 1.3


def distinct(points: Iterable[Point], side: Polarity | None, limit: int) -> list[Point]:
    """Commonest first. With no `side`, a third of the places are kept for each side's points."""
    kept: list[Point] = []
    taken: list[set[int]] = []
    for point in sorted(points, key=_worth, reverse=True):
        enough = _FEWEST_REVIEWS if len(kept) >= _FEWEST_THEMES else 1
        shown = {hit.row for hit in point.found if side in (None, hit.polarity)}
        is_new = all(len(shown & rows) < _OVERLAP * min(len(shown), len(rows)) for rows in taken)
        if is_new and enough <= _reviews(point, point.side) <= point.named / _LEAST_NAMED:
            kept.append(point)
            taken.append(shown)
    sides = {point.side for point in kept}
    sure = [p for own in sides for p in [p for p in kept if p.side == own][: limit // 3]]
    chosen = sorted(kept, key=lambda point: not any(point is other for other in sure))[:limit]
    return sorted(chosen, key=lambda point: -_reviews(point, side))


def themes_of(
    found: Sequence[tuple[Pool, Point]], side: Polarity | None
) -> tuple[tuple[Theme, ...], tuple[Evidence, ...]]:
    """The evidence has every theme's best quote, then every one's second best, and so on."""
    ordered = [[(pool.entity.id, hit) for hit in _best_first(p, side)] for pool, p in found]
    cited: dict[tuple[str, int, Polarity | None], Evidence] = {}
    for turn in zip_longest(*ordered):
        for entity, hit in filter(None, turn):
            if (key := (entity, hit.row, hit.polarity)) not in cited:
                cited[key] = hit.evidence(entity, len(cited) + 1)
    themes = tuple(
        Theme(
            pool.entity.id,
            point.name,
            point.question,
            *counts(tally(pool, point.found)),
            tuple(cited[entity, hit.row, hit.polarity] for entity, hit in own),
        )
        for (pool, point), own in zip(found, ordered, strict=True)
    )
    return themes, tuple(cited.values())


def _worth(point: Point) -> float:
    """The expected number of its reviews, and a little less where few of them use its name."""
    scores = {
        h.snippet.document: h.score for h in reversed(point.found) if h.polarity == point.side
    }
    return float(sum(scores.values()) * (point.named / max(len(scores), 1)) ** 0.25)


def _reviews(point: Point, side: Polarity | None) -> int:
    return len({hit.snippet.document for hit in point.found if side in (None, hit.polarity)})


def _best_first(point: Point, side: Polarity | None) -> list[Hit]:
    """The best quote on the point's own side, the best on the other, then the rest by score."""
    words = point.name.lower().split()

    def merit(hit: Hit) -> float:
        is_named = all(word in hit.snippet.text.lower() for word in words)
        return hit.score * hit.certainty * readability(hit) * (_NAMED_MERIT if is_named else 1)

    found = [hit for hit in point.found if side in (None, hit.polarity)]
    own = [hit for hit in found if hit.polarity == point.side]
    other = [hit for hit in found if hit.polarity not in (point.side, "neutral")]
    leads = [max(hits[:_QUOTABLE], key=merit) for hits in (own, other) if hits]
    rows = {hit.row for hit in leads}
    return leads + [hit for hit in found if hit.row not in rows]
