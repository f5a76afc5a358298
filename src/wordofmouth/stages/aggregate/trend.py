"""An entity's hits by period, and whether they have changed beyond chance."""

import datetime
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from wordofmouth.answer import Change, Period, Tally
from wordofmouth.stages.aggregate.tally import counts, tally
from wordofmouth.stages.hits import Hit, Hits

_MOST_PERIODS, _FEWEST_PERIODS, _MENTIONS_EACH = 8, 4, 8
_MONTHS = (1, 3, 6, 12, 24, 60, 120, 600, 6_000, 60_000)
_CHANCE, _SURE = 0.05, 0.8


class Share(NamedTuple):
    complaints: int
    among: int

    @classmethod
    def of(cls, parts: Sequence[Period | Tally], of_all: bool = False) -> "Share":
        """Among all reviews, or those that take a side. A mixed one complains."""
        among = sum(own.reviews if of_all else own.mentions - own.neutral for own in parts)
        return cls(sum(own.negative + own.mixed for own in parts), among)


@dataclass(frozen=True, slots=True)
class Contrast:
    """Complaints before a date and from it on, among all reviews or those that take a side."""

    since: str
    before: Share
    after: Share
    of_all: bool
    change: Change | None = None


def periods_of(hits: Hits) -> tuple[Period, ...]:
    """Months, quarters, half-years or years, from the first dated review to the last."""
    dates = sorted(details.date for details in hits.pool.details if details.date)
    if not dates:
        return ()
    dated = [hit for hit in hits.found if hit.snippet.details.date]
    wanted = min(max(len(dated) // _MENTIONS_EACH, _FEWEST_PERIODS), _MOST_PERIODS)
    first, last = _month(dates[0]), _month(dates[-1])
    months = next(own for own in _MONTHS if last // own - first // own < wanted)
    reviews = Counter(_month(date) // months for date in dates)
    found: dict[int, list[Hit]] = defaultdict(list)
    for hit in dated:
        found[_month(hit.snippet.details.date or "") // months].append(hit)
    numbers = range(first // months, last // months + 1)
    starts = [_first_day(number * months) for number in numbers[1:]]
    ends = [(start - datetime.timedelta(1)).isoformat() for start in starts]
    return tuple(
        Period(hits.pool.entity.id, since, until, reviews[n], *counts(tally(hits.pool, found[n])))
        for n, since, until in zip(
            numbers, [dates[0], *map(str, starts)], [*ends, dates[-1]], strict=True
        )
    )


def contrast_of(periods: Sequence[Period], trends: int = 1) -> Contrast | None:
    """The sharpest contrast if it is beyond chance, allowing for all tried, in so many `trends`.

    Otherwise the most even one, or None where opinions do not span two periods. A fall in
    complaints among all reviews shows a fault that was mended, and so is no longer mentioned.
    """
    tried = [own for own in _contrasts(periods) if own.before.among and own.after.among]
    sharpest = min(tried, key=lambda own: chance(own.before, own.after), default=None)
    if sharpest and (change := difference(sharpest.before, sharpest.after, len(tried) * trends)):
        return replace(sharpest, change=change)
    return max(
        tried,
        key=lambda own: (not own.of_all, min(own.before.among, own.after.among)),
        default=None,
    )


def difference(before: Share, after: Share, tried: int) -> Change | None:
    """How `after` differs, if beyond what chance gives in so many tries."""
    if chance(before, after) * tried >= _CHANCE:
        return None
    fell = after.complaints * before.among < before.complaints * after.among
    return "better" if fell else "worse"


def newest_first(found: Sequence[Hit]) -> list[Hit]:
    """But for the latest sure hit of each side, which lead."""
    ordered = sorted(found, key=lambda hit: hit.snippet.details.date or "", reverse=True)
    leads: dict[str | None, Hit] = {}
    for side in {hit.polarity for hit in found}:
        own = [hit for hit in ordered if hit.polarity == side]
        surest = max(hit.score * hit.certainty for hit in own)
        leads[side] = next(hit for hit in own if hit.score * hit.certainty >= _SURE * surest)
    return sorted(ordered, key=lambda hit: leads[hit.polarity] is not hit)


def chance(one: Share, other: Share) -> float:
    """Fisher's exact test: twice the chance of shares this far apart, in this direction."""
    complaints, total = one.complaints + other.complaints, one.among + other.among
    possible = range(max(0, complaints - other.among), min(complaints, one.among) + 1)
    every = _log_choices(total, complaints)
    chances = [
        math.exp(_log_choices(one.among, n) + _log_choices(other.among, complaints - n) - every)
        for n in possible
    ]
    at = possible.index(one.complaints)
    return min(1, 2 * sum(chances[: at + 1]), 2 * sum(chances[at:]))


def _contrasts(periods: Sequence[Period]) -> Iterator[Contrast]:
    for at in range(1, len(periods)):
        for of_all in (False, True):
            before, after = Share.of(periods[:at], of_all), Share.of(periods[at:], of_all)
            yield Contrast(periods[at].since, before, after, of_all)


def _log_choices(among: int, chosen: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)


def _month(date: str) -> int:
    return 12 * int(date[:4]) + int(date[5:7]) - 1


def _first_day(month: int) -> datetime.date:
    return datetime.date(month // 12, month % 12 + 1, 1)
