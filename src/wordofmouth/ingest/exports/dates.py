"""Dates, in the many ways that they are written. A column is read one way, or refused."""

import datetime
import re
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal

from wordofmouth.errors import WomError
from wordofmouth.languages.vocabulary import any_of

DateOrder = Literal["dmy", "mdy", "ymd"]

MONTHS = """january february march april may june july august september october november
    december""".split()  # noqa: SIM905

_FIRST: dict[DateOrder, str] = {"dmy": "day", "mdy": "month", "ymd": "year"}
_TYPO_SHARE = 0.01
_LANGUAGES = "en es fr de it pt nl pl sv da nb fi cs ro hu tr ru id ja zh ko"

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e[+-]?\d{1,2})?")
_YEAR_FIRST = re.compile(r"(?<![\d/.-])(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_IN_FIGURES = re.compile(
    r"(?<![\d:./-])(\d\d?)([-/. ]) ?(\d\d?)(?:[-/.]|,? ) ?(\d{4}|\d\d)(?![\d:])"
)
_MONTH_IN_FIGURES = re.compile(r"(\d{4})[-/年](\d\d?)月?|(\d\d?)[-/](\d{4})")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o)?"
_MONTH = r"(?<![^\W\d])(?P<month>[^\W\d_]{3,12})\.?"
_TIME = r"(?:\d\d:\d\d:\d\d (?:\S+ )?)?"
_YEAR = r"(?P<year>\d{4}|\d\d)(?![\d:])"
_SPELLED = [
    re.compile(pattern)
    for pattern in (
        rf"(?<![\d:]){_DAY}\.?[ /-]?(?:of |de )?{_MONTH},?[ /-]?(?:del? )?{_YEAR}",
        rf"{_MONTH}[ /-]?{_DAY}(?:, ?|[ /-]){_TIME}{_YEAR}",
        rf"(?P<year>\d{{4}})[.,]?[ /-]{_MONTH}[ /-]{_DAY}(?![\d:])",
        rf"{_MONTH},?[ /-](?:del? )?(?P<year>\d{{4}})(?!\d)",
        rf"^{_MONTH}(?:-| ')(?P<year>\d\d)$",
    )
]
_AGO = re.compile(r"\b(an?|\d{1,3}) (second|minute|hour|day|week|month|year)s? ago")
_ONE = re.compile(rf"\b{any_of('dates.one')}(?: |['’])")
_EDITED = re.compile(rf"^{any_of('dates.edited')}:? ")
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_SPREADSHEET_EPOCH, _UNIX_EPOCH = datetime.date(1899, 12, 30), datetime.date(1970, 1, 1)


class DateColumn:
    """Finds the one order of day, month and year that fits all of a column."""

    def __init__(self) -> None:
        self._count = 0
        self._misfits: Counter[DateOrder] = Counter()
        self._first_misfit: dict[DateOrder, str] = {}
        self._years: dict[DateOrder, set[int]] = defaultdict(set)
        self._differences: dict[tuple[DateOrder, DateOrder], str] = {}
        self._has_hyphens = False

    def add(self, cell: str, line: int) -> None:
        text = _plain(cell)
        found = None if _YEAR_FIRST.search(text) else _IN_FIGURES.search(text)
        if not found or not (readings := _readings(found[1], found[3], found[4])):
            return
        where = f"{found[0]} on line {line}"
        self._count += 1
        self._has_hyphens |= found[2] == "-"
        for order in _FIRST:
            if order not in readings:
                self._misfits[order] += 1
                self._first_misfit.setdefault(order, where)
                continue
            self._years[order].add(readings[order].year)
            for other, day in readings.items():
                if day != readings[order]:
                    self._differences.setdefault((order, other), where)

    def order(self, file: str, given: DateOrder | None) -> DateOrder:
        fewest = min(self._misfits[order] for order in _FIRST)
        best, *rivals = (order for order in _FIRST if self._misfits[order] == fewest)
        if given and self._misfits[given] > fewest:
            raise WomError(
                f"{file} has the date {self._first_misfit[given]}, in which the {_FIRST[given]} "
                f"cannot come first. Use --date-order {best}, or leave the option out."
            )
        if given:
            return given
        if fewest > _TYPO_SHARE * self._count:
            other = min((order for order in _FIRST if order != best), key=self._misfits.__getitem__)
            examples = dict.fromkeys(self._first_misfit[order] for order in (other, best))
            raise WomError(
                f"{file} writes its dates in two ways: {' and '.join(examples)}. "
                "Write them as YYYY-MM-DD, or leave them out with `wom import --column date=`."
            )
        for rival in rivals:
            if (where := self._differences.get((best, rival))) and self._is_likely(rival, best):
                raise WomError(
                    f"{file} has the date {where}, so it is ambiguous whether the {_FIRST[best]} "
                    f"or the {_FIRST[rival]} comes first. Write dates as YYYY-MM-DD, "
                    f"or use `wom import --date-order {best}` (or {rival})."
                )
        return best

    def _is_likely(self, rival: DateOrder, best: DateOrder) -> bool:
        """Days that are misread as years spread over more years than the true ones do."""
        spread = len(self._years[rival]) - len(self._years[best])
        return rival != "ymd" or spread < 0 or (spread == 0 and self._has_hyphens)


def looks_like_date(cell: str) -> bool:
    return any(parse_date(cell, order) for order in _FIRST)


def looks_like_age(cell: str) -> bool:
    """Whether it says how long ago, as "3 days ago" does."""
    return _date_ago(_plain(cell), datetime.date.today()) is not None


@lru_cache(maxsize=8192)
def parse_date(
    cell: str, order: DateOrder, retrieved: datetime.date | None = None
) -> datetime.date | None:
    """The day as written, whatever its time zone. "3 days ago" counts back from `retrieved`."""
    cell = _plain(cell)
    try:
        if found := _YEAR_FIRST.search(cell):
            day = datetime.date(*map(int, found.groups()))
            return day if day.toordinal() > _UNIX_EPOCH.toordinal() else None  # Programs' "never".
        if _NUMBER.fullmatch(cell):
            return _numbered_date(float(cell.replace(",", ".")))
        if found := _IN_FIGURES.search(cell):
            return _readings(found[1], found[3], found[4]).get(order)
        if found := _MONTH_IN_FIGURES.fullmatch(cell):
            return datetime.date(int(found[1] or found[4]), int(found[2] or found[3]), 1)
        return _spelled_date(cell) or (_date_ago(cell, retrieved) if retrieved else None)
    except (ValueError, OverflowError):
        return None


def _plain(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell[:100]).lower().split())


@lru_cache(maxsize=8192)
def _readings(first: str, second: str, third: str) -> dict[DateOrder, datetime.date]:
    parts: dict[DateOrder, tuple[str, str, str]] = {
        "dmy": (third, second, first),
        "mdy": (third, first, second),
    }
    if len(first) == len(third) and _year(first) <= datetime.date.today().year:
        parts["ymd"] = first, second, third
    readings = {}
    for order, (year, month, day) in parts.items():
        with suppress(ValueError):
            readings[order] = datetime.date(_year(year), int(month), int(day))
    return readings


def _year(figures: str) -> int:
    year = int(figures)
    return year + (0 if year > 99 else 2000 if year < 70 else 1900)


def _numbered_date(number: float) -> datetime.date | None:
    if 20_000 < number < 80_000:
        return _SPREADSHEET_EPOCH + datetime.timedelta(int(number))
    if 1970_00_00 < number < 2100_00_00:
        return datetime.date.fromisoformat(str(int(number)))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 3e8 < number / per_second < 4e9:
            return _UNIX_EPOCH + datetime.timedelta(seconds=number / per_second)
    return None


def _spelled_date(cell: str) -> datetime.date | None:
    """A date with its month's name, among other words. A month alone gives its first day."""
    for pattern in _SPELLED:
        for found in pattern.finditer(cell):
            if 1970 <= (year := _year(found["year"])) < 2100 and (month := _month(found["month"])):
                return datetime.date(year, month, int(found.groupdict().get("day", 1)))
    return None


@lru_cache(maxsize=1024)
def _month(word: str) -> int | None:
    for number, name in enumerate(MONTHS, 1):
        if name.startswith(word):
            return number
    day = _parser(None).get_date_data(f"15 {word} 2001").date_obj
    return day.month if day and (day.day, day.year) == (15, 2001) else None


def _date_ago(cell: str, retrieved: datetime.date) -> datetime.date | None:
    if found := _AGO.search(cell):
        days = (int(found[1]) if found[1].isdigit() else 1) * _DAYS.get(found[2], 0)
        return retrieved - datetime.timedelta(days)
    cell = _ONE.sub("1 ", _EDITED.sub("", cell))
    day = _parser(retrieved).get_date_data(cell).date_obj if len(cell) < 30 else None
    return day.date() if day else None


@lru_cache(maxsize=8)
def _parser(today: datetime.date | None) -> Any:
    """For other languages: of how long before `today`, or with None of whole dates."""
    from dateparser.date import DateDataParser

    settings: dict[str, Any] = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True}
    if today:
        base = datetime.datetime.combine(today, datetime.time(12))
        settings = {"PARSERS": ["relative-time"], "RELATIVE_BASE": base}
    return DateDataParser(_LANGUAGES.split(), settings=settings)
