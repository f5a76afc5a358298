"""Periods, ratings, kinds of traveller and languages in words, as filters."""

import re
from calendar import monthrange
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from difflib import get_close_matches

from wordofmouth.store.filters import Bound, Filters
from wordofmouth.store.lexicon import COINED, Language

_DAYS, _MONTHS = {"day": 1, "week": 7}, {"month": 1, "quarter": 3, "year": 12}
_ISO_DATE = re.compile(r"\b((?:19|20)\d\d)-(0[1-9]|1[0-2])(?:-([0-3]\d))?\b")

# A filter's words, with their language.
Wording = tuple[str, Language]


def with_phrases(
    filters: Filters, phrases: Mapping[str, Wording], newest: Callable[[], date]
) -> Filters:
    """`phrases` are by their labels. Relative periods count back from `newest`."""
    if own := phrases.get("period"):
        since, until = _period(*own, newest())
        filters = replace(filters, since=since, until=until)
    if (own := phrases.get("rating")) and any(bounds := _ratings(*own)):
        filters = replace(filters, min_rating=bounds[0], max_rating=bounds[1])
    if own := phrases.get("travellers"):
        group, code = (own[1].meant(table, _words(*own)) for table in ("travellers", "languages"))
        filters = replace(filters, traveller_type=group[0]) if group else filters
        filters = replace(filters, language=code[0]) if code and not group else filters
    return filters


def _words(text: str, language: Language) -> list[str]:
    """With slips mended."""
    known = [w for table in ("seasons", "units", "travellers") for w in language.meanings(table)]
    words = ((word, language.rarity(word) == COINED) for word in language.terms(text))
    return [[*get_close_matches(w, known * is_odd, 1, 0.75), w][0] for w, is_odd in words]


def _numbers(text: str, language: Language) -> list[float]:
    """Figures come before words, as "a" is "one" in many languages."""
    figures = re.findall(r"\b\d{1,3}(?:[.,]\d)?(?!\d)", text)
    own = figures or language.meant("amounts", _words(text, language))
    return [float(number.replace(",", ".")) for number in own]


def _period(text: str, language: Language, newest: date) -> tuple[date | None, date | None]:
    words = _words(text, language)
    has, unit = language.classes(words), [*language.meant("units", words), ""][0]
    seasons = [[*map(int, own.split("-"))] for own in language.meant("seasons", words)]
    named = [(int(y), int(m), int(m), int(d or 0)) for y, m, d in _ISO_DATE.findall(text)]
    if not (dates := [_months(*own) for own in named] or _dates(words, seasons, has, newest)):
        counts = _numbers(text, language) if unit else [12]  # "Lately" is twelve months.
        is_calendar = unit in ("year", "month") and has & {"current", "preceding"}
        if counts or "rolling" in has or not is_calendar:
            edge = _back(newest, [1, *counts][-1], unit or "month")
            older = "before" in has or {"back", "beyond"} <= has
            return (None, edge) if older else (edge, None)
        day = _back(newest, "preceding" in has, unit)
        dates = [_months(day.year, *((1, 12) if unit == "year" else (day.month, day.month)))]
    since, until = min(dates)[0], max(end for _, end in dates)
    has = has if len(dates) == 1 else has & {"current"}
    if has & {"before", "until"}:
        return None, until if "until" in has else since - timedelta(1)
    # "From 2016" is that year, but "from 2016 onwards" and "since 2016" have no end.
    is_open = has & {"since", "after"} or ("current" in has and until >= newest)
    return until + timedelta(1) if "after" in has else since, None if is_open else until


def _dates(
    words: list[str], seasons: list[list[int]], has: set[str], newest: date
) -> list[tuple[date, date]]:
    """The first and last day of each year, season, month or day that is named."""
    years = [int(word) for word in words if re.fullmatch(r"(?:19|20)\d\d", word)]
    days = [int(day[1]) for w in words if (day := re.fullmatch(r"(\d\d?)\D{0,2}", w))]
    is_past, named = "preceding" in has, []
    for at in range(max(len(years), len(seasons))):
        first, last = seasons[at] if seasons[at:] else (1, 12)
        # "Last summer" is over, but "since August" may have begun this month.
        is_ahead = (last % 12 >= newest.month) if is_past else first > newest.month
        year = [newest.year - is_ahead - (is_past and last > 11), *years[: at + 1]][-1]
        named.append(_months(year, first, last, days[at] if days[at:] and first == last else 0))
    return named


def _months(year: int, first: int, last: int, day: int = 0) -> tuple[date, date]:
    end_year, end = year + (last > 12), (last - 1) % 12 + 1
    size = monthrange(end_year, end)[1]
    return date(year, first, min(day, size) or 1), date(end_year, end, min(day, size) or size)


def _back(day: date, count: float, unit: str) -> date:
    if unit in _DAYS:
        return day - timedelta(count * _DAYS[unit])
    year, month = divmod(max(day.year * 12 + day.month - 1 - round(count * _MONTHS[unit]), 12), 12)
    return _months(year, month + 1, month + 1, day.day)[0]


def _ratings(text: str, language: Language) -> tuple[Bound | None, Bound | None]:
    """Stars are out of five, whatever the entity's own scale."""
    has = language.classes(language.terms(text)) | ({"stars"} if "*" in text else set())
    text, scale, *_ = *re.split(rf"/|(?:{language.vocabulary['out_of']}) ", text, maxsplit=1), ""
    if not (numbers := _numbers(text, language)) or (numbers == [1] and has & {"high", "low"}):
        return ("4/5", None) if "high" in has else (None, "2.5/5" if "low" in has else None)
    low, high = min(numbers), max(numbers)
    best = [*_numbers(scale, language), 5 * ("stars" in has and high <= 5)][0]
    step = 0 if "inclusive" in has else 0.1  # Bounds are inclusive, so "under 6" is 5.9.

    def bound(rating: float) -> Bound:
        return f"{rating:g}/{best:g}" if best else round(rating, 1)

    if has & {"above", "at_least"} or low == (best or 10):
        return bound(low + step * ("above" in has)), None
    if has & {"below", "at_most"} or low <= 1:
        return None, bound(high - step * ("below" in has))
    return bound(low), bound(high)
