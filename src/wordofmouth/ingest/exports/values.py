"""Ids, names, dates and ratings, in the many ways that they are written."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote_plus

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.cleaning import clean_line
from wordofmouth.store.documents import short_id

DateOrder = Literal["dmy", "mdy"]

_MISSING = re.compile(r"(null|none|nan|n/a|\\n|undefined|-+|#[a-z/0]+[!?]?)", re.IGNORECASE)
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e\+(\d+)", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:e[+-]?\d{1,2})?")
_NUMBER_WORDS = {"one": 1.0, "two": 2.0, "three": 3.0, "four": 4.0, "five": 5.0}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)(?:[-/.]|,? ) ?(\d{4}|\d\d)(?!\d)")
_AGO = re.compile(r"\b(an?|\d{1,3}) (second|minute|hour|day|week|month|year)s? ago")
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_SPREADSHEET_EPOCH, _UNIX_EPOCH = datetime.date(1899, 12, 30), datetime.date(1970, 1, 1)


def is_missing(cell: str) -> bool:
    return not cell or bool(_MISSING.fullmatch(cell))


def parse_name(cell: str) -> str:
    return "" if is_missing(cell) else clean_line(cell)


def is_rounded_id(cell: str) -> bool:
    """A spreadsheet writes a long number as 1.23457E+17, which many ids then share."""
    found = _EXPONENT.fullmatch(cell)
    return found is not None and int(found[1][:5]) >= 11


def parse_id(cell: str) -> str:
    if is_rounded_id(cell):
        return ""
    if _EXPONENT.fullmatch(cell):
        cell = f"{Decimal(cell.replace(',', '.')):f}"
    return short_id(parse_name(re.sub(r"^(\d+)\.0+$", r"\1", cell)))


def name_in_url(url: str) -> str:
    """The place in a Google Maps or Tripadvisor address, or else the end of the path."""
    path = re.split("[?#]", url)[0].rstrip("/")
    if found := re.search(r"/maps/place/([^/]+)|-Reviews-(?:or\d+-)?([^-]+)", path):
        return clean_line(unquote_plus(found[1] or found[2].replace("_", " ")))
    path = re.sub(r"(\.[a-z]{2}(-[a-z]{2})?)?\.html?$|/reviews?$", "", path)
    return clean_line(re.sub("[-_]", " ", unquote_plus(path.rpartition("/")[2])))


def parse_rating(cell: str) -> float | None:
    """The first number: "4,5", "4/5", "Rated 4 out of 5", "FOUR" and four stars all work."""
    cell = unicodedata.normalize("NFKC", cell[:60]).lower()
    if is_missing(cell):
        return None
    if found := _NUMBER.search(cell):
        rating = float(found[0].replace(",", "."))
        return rating if 0 <= rating <= 100 else None
    return _NUMBER_WORDS.get(cell.partition(" ")[0], float(len(re.findall("[★⭐]", cell))) or None)


def looks_like_date(cell: str) -> bool:
    today = datetime.date.today()
    return bool(parse_date(cell, "dmy", today) or parse_date(cell, "mdy", today))


def date_order(cells: Iterable[tuple[int, str]], file: str) -> DateOrder:
    """Whether a column writes the day or the month first, from its values and their lines."""
    shown: dict[DateOrder, str] = {}
    doubtful = None
    for line, cell in cells:
        if found := _YEAR_LAST.match(cell):
            first, second, where = int(found[1]), int(found[3]), f"{cell:.30} on line {line}"
            if 12 < first <= 31 and second <= 12:
                shown.setdefault("dmy", where)
            elif 12 < second <= 31 and first <= 12:
                shown.setdefault("mdy", where)
            elif first != second and found[2] != ".":
                doubtful = doubtful or where
    if doubtful and len(shown) != 1:
        cause = f"has both {' and '.join(shown.values())}" if shown else f"has the date {doubtful}"
        raise WomError(
            f"{file} {cause}, so it is ambiguous whether the day or the month comes first. "
            "Write dates as YYYY-MM-DD, or use `wom import --date-order dmy` (or mdy)."
        )
    return "mdy" if list(shown) == ["mdy"] else "dmy"


@lru_cache(maxsize=8192)
def parse_date(
    cell: str, order: DateOrder, retrieved: datetime.date | None = None
) -> datetime.date | None:
    """The day as written, whatever its time zone. "3 days ago" counts back from `retrieved`."""
    cell = unicodedata.normalize("NFKC", cell[:100]).lower()
    try:
        if found := _YEAR_FIRST.match(cell):
            return datetime.date(*map(int, found.groups()))
        if found := _YEAR_LAST.match(cell):
            day, month, year = int(found[1]), int(found[3]), int(found[4])
            if month > 12 or (order == "mdy" and day <= 12):
                day, month = month, day
            return datetime.date(
                year + (0 if year > 99 else 2000 if year < 70 else 1900), month, day
            )
        if _NUMBER.fullmatch(cell):
            return _numbered_date(float(cell.replace(",", ".")))
        if found := _AGO.search(cell):
            days = (int(found[1]) if found[1].isdigit() else 1) * _DAYS.get(found[2], 0)
            return retrieved - datetime.timedelta(days) if retrieved else None
        return _spelled_date(cell)
    except (ValueError, OverflowError):
        return None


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
    from dateutil import parser

    if not re.search(r"\b(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)|^\d{4}-\d\d$", cell):
        return None
    no_year = datetime.datetime(4, 1, 1)
    found = parser.parse(cell.rpartition(" on ")[2], default=no_year, fuzzy=True, ignoretz=True)
    return found.date() if found.year >= 1970 else None
