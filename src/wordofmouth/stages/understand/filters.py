"""Periods, ratings and kinds of traveller in words, as filters."""

import re
from calendar import monthrange
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from difflib import get_close_matches

from wordofmouth.store.filters import Bound, Filters
from wordofmouth.store.lexicon import COINED, VOCABULARY, classes, meanings, rarity, stems

_SEASONS, _UNITS, _AMOUNTS, _TRAVELLERS = map(
    meanings, ("seasons", "units", "amounts", "travellers")
)
_DAYS, _MONTHS = {"day": 1, "week": 7}, {"month": 1, "quarter": 3, "year": 12}
_ISO_DATE = re.compile(r"\b((?:19|20)\d\d)-(0[1-9]|1[0-2])(?:-([0-3]\d))?\b")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBER = re.compile(r"\d{1,3}(?:\.\d)?")
_OUT_OF = re.compile(rf"/|\b{VOCABULARY['out_of']}\b")
_LATELY = 12  # Months.
_STEP = 0.1  # Bounds are inclusive, so "under 6" is 5.9.

Period = tuple[date | None, date | None]


def with_phrases(
    filters: Filters, phrases: Mapping[str, str], newest: Callable[[], date]
) -> Filters:
    """`phrases` are by their labels. Relative periods count back from `newest`."""
    if text := phrases.get("period"):
        since, until = period_of(text, newest())
        filters = replace(filters, since=since, until=until)
    if (text := phrases.get("rating")) and any(bounds := ratings_of(text)):
        filters = replace(filters, min_rating=bounds[0], max_rating=bounds[1])
    group = next(filter(None, map(_TRAVELLERS.get, _words(phrases.get("travellers", "")))), None)
    return replace(filters, traveller_type=group) if group else filters


def _words(text: str) -> list[str]:
    """With slips mended."""
    known = [*_SEASONS, *_UNITS, *_TRAVELLERS]
    near = ((w, rarity(w) == COINED and get_close_matches(w, known, 1, 0.75)) for w in stems(text))
    return [mended[0] if mended else word for word, mended in near]


def period_of(text: str, newest: date) -> Period:
    words = _words(text)
    has, unit = classes(words), next(filter(None, map(_UNITS.get, words)), "")
    if not (dates := _dates(text, words, newest)):
        counts = _numbers(text) if unit else [_LATELY]
        is_calendar = unit in ("year", "month") and has & {"current", "preceding"}
        if counts or "rolling" in has or not is_calendar:
            edge = _back(newest, [1, *counts][-1], unit or "month")
            older = "before" in has or {"back", "beyond"} <= has
            return (None, edge) if older else (edge, None)
        day = _back(newest, "preceding" in has, unit)
        dates = [_months(day.year, *((1, 12) if unit == "year" else (day.month, day.month)))]
    since, until = min(dates)[0], max(end for _, end in dates)
    if len(dates) == 1 and "after" in has:
        return until + timedelta(1), None
    if len(dates) == 1 and has & {"before", "until"}:
        return None, until if "until" in has else since - timedelta(1)
    # "From 2016" is that year, but "from 2016 onwards" and "since 2016" have no end.
    is_open = len(dates) == 1 and "since" in has
    return since, None if is_open or ("current" in has and until >= newest) else until


def _dates(text: str, words: list[str], newest: date) -> list[tuple[date, date]]:
    """The first and last day of each year, season, month or day that is named."""
    named = [(int(y), int(m), int(m), int(d or 0)) for y, m, d in _ISO_DATE.findall(text)]
    if not named:
        years = [int(word) for word in words if _YEAR.fullmatch(word)]
        seasons = [[*map(int, _SEASONS[w].split("-"))] for w in words if w in _SEASONS]
        days = [int(day[1]) for w in words if (day := re.fullmatch(r"(\d\d?)\D{0,2}", w))]
        is_past = "preceding" in classes(words)
        for at in range(max(len(years), len(seasons))):
            first, last = seasons[at] if seasons[at:] else (1, 12)
            # "Last summer" is over, but "since August" may have begun this month.
            is_ahead = (last % 12 >= newest.month) if is_past else first > newest.month
            year = (
                years[min(at, len(years) - 1)]
                if years
                else newest.year - is_ahead - (is_past and last > 11)
            )
            named.append((year, first, last, days[at] if days[at:] and first == last else 0))
    return [_months(*own) for own in named]


def _months(year: int, first: int, last: int, day: int = 0) -> tuple[date, date]:
    end_year, end = year + (last > 12), (last - 1) % 12 + 1
    size = monthrange(end_year, end)[1]
    return date(year, first, min(day, size) or 1), date(end_year, end, min(day, size) or size)


def _back(day: date, count: float, unit: str) -> date:
    if unit in _DAYS:
        return day - timedelta(count * _DAYS[unit])
    year, month = divmod(max(day.year * 12 + day.month - 1 - round(count * _MONTHS[unit]), 12), 12)
    return _months(year, month + 1, month + 1, day.day)[0]


def ratings_of(text: str) -> tuple[Bound | None, Bound | None]:
    """Stars are out of five, whatever the entity's own scale."""
    text, scale, *_ = *_OUT_OF.split(text.replace("*", " star"), maxsplit=1), ""
    has = classes(stems(f"{text} {scale}"))
    if not (numbers := _numbers(text)):
        return ("4/5", None) if "high" in has else (None, "2.5/5" if "low" in has else None)
    low, high = min(numbers), max(numbers)
    best = [*_numbers(scale), 5 * ("stars" in has and high <= 5)][0]
    step = 0 if "inclusive" in has else _STEP

    def bound(rating: float) -> Bound:
        return f"{rating:g}/{best:g}" if best else round(rating, 1)

    if has & {"above", "at_least"} or low == (best or 10):
        return bound(low + step * ("above" in has)), None
    if has & {"below", "at_most"} or low <= 1:
        return None, bound(high - step * ("below" in has))
    return bound(low), bound(high)


def _numbers(text: str) -> list[float]:
    words = re.findall(r"\d+\.\d", text) or [_AMOUNTS.get(word, word) for word in _words(text)]
    return [float(word) for word in words if _NUMBER.fullmatch(word)]
