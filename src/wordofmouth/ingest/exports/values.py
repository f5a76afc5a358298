"""Ids, names and traveller types, in the many ways that they are written."""

import re
from decimal import Decimal
from urllib.parse import unquote_plus

from wordofmouth.ingest.exports.cleaning import clean_line
from wordofmouth.ingest.exports.privacy import EMAIL
from wordofmouth.languages.vocabulary import any_of
from wordofmouth.store.documents import content_hash, short_id
from wordofmouth.store.filters import traveller_groups

_MISSING = re.compile(
    r"((?-i:NA)|null|none|nan|n/a|\\n|undefined|-+|#[a-z/0]+[!?]?)", re.IGNORECASE
)
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e\+(\d+)", re.IGNORECASE)
_BOOKED = re.compile(rf"\b{any_of('travellers.booked')}\b", re.IGNORECASE)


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
    if "@" in cell and EMAIL.search(cell):
        return content_hash(cell.lower())
    if _EXPONENT.fullmatch(cell):
        cell = f"{Decimal(cell.replace(',', '.')):f}"
    return short_id(parse_name(re.sub(r"^(\d+)\.0+$", r"\1", cell)))


def name_in_url(url: str) -> str:
    """The place in a Google Maps or Tripadvisor address, or else the end of the path."""
    path = re.split("[?#]", url)[0].rstrip("/")
    if found := re.search(r"/maps/place/([^/]+)|-(?:Reviews|r\d{4,})-(?:or\d+-)?([^-]+)", path):
        return clean_line(unquote_plus(found[1] or found[2].replace("_", " ")))
    path = re.sub(r"(\.[a-z]{2}(-[a-z]{2})?)?\.html?$|/reviews?$", "", path)
    return clean_line(re.sub("[-_]", " ", unquote_plus(path.rpartition("/")[2])))


def parse_traveller_type(cell: str) -> str | None:
    """From one value or a list of tags, among which "Family Room" says nothing of who came."""
    tags = re.split(r"[|,;·•]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", parse_name(cell)).lower())
    own = [tag for tag in tags if not _BOOKED.search(tag)]
    if len(tags) > 1 or cell.startswith("["):
        return ", ".join(traveller_groups(",".join(own))) or None
    return "".join(own) or None
