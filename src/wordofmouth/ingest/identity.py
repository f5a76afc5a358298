"""When a row is a review that the store has seen. Each rule compares two traces of one entity.

Ids are weighed, not trusted: a short one may be a row number, and two exports may share any but
an opaque one. Where the evidence is thin, both reviews are kept.
"""

import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from rapidfuzz import fuzz

from wordofmouth.store.documents import Document, content_hash, letters
from wordofmouth.store.traces import ROW_NUMBER_CHARACTERS, Trace

_OPAQUE_CHARACTERS = 16
_COUNTER = re.compile(r"(?:\D*|.*[\W_])(\d+)")
_REWORDED, _EDITED, _RETOUCHED = 60, 75, 90
_COMPARED_CHARACTERS = 1_000


class Ids(NamedTuple):
    """How a file's ids compare with the store's.

    `steady`: some id still has its text. `moved`: a text has gone to an id that had another.
    `platform`: they are a known platform's. `given`: the user or the format vouches for them.
    """

    rows: int = 0
    steady: bool = False
    moved: bool = False
    platform: bool = False
    given: bool = False


def is_opaque(given_id: str) -> bool:
    """Whether an id is too irregular for two exports to have made it up apart."""
    if counter := _COUNTER.fullmatch(given_id):
        return len(given_id) >= _OPAQUE_CHARACTERS and len(counter[1].lstrip("0")) > 7
    return len(given_id) > ROW_NUMBER_CHARACTERS


def likeness(old: str, new: str) -> float:
    """From 0 to 100. Adding to a sentence or more leaves it the same."""
    if len(old.split()) > 3 and old.rstrip(".!") in new:
        return 100
    return fuzz.ratio(old[:_COMPARED_CHARACTERS], new[:_COMPARED_CHARACTERS])


def keeps_id(row: Trace, known: Trace) -> bool:
    """The id and the text are the same."""
    return bool(row.distinctive or row.has_long_id) or not (
        _authors_differ(row, known) or (_dates_differ(row, known) and not _same_author(row, known))
    )


def is_copy(row: Trace, known: Trace, ids: Ids, named: bool, alone: bool) -> bool:
    """The text is the same. The row is `named` if it has an id, and `alone` if it needs none."""
    if known.doc_id == row.derived_id(known.entity_id) or (
        alone and row.identity == known.identity
    ):
        return True
    if (
        row.telling
        and _same_date(row, known)
        and (known.removed or not (row.has_long_id or _authors_differ(row, known)))
    ):
        return True
    numbered_apart = named and not (known.has_derived_id or ids.moved)
    if numbered_apart and row.source == known.source:
        return False
    if not (known.source or numbered_apart):  # Release 0.1.0 misread some dates and ratings.
        return row.telling or not _dates_differ(row, known)
    if row.distinctive and not _authors_differ(row, known) and not _dates_differ(row, known):
        return True
    if row.distinctive and (_same_author(row, known) or _same_date(row, known)):
        return True
    if _authors_differ(row, known) or _dates_differ(row, known):
        return False
    if _same_author(row, known):
        return True
    same_series = ids.moved or ids.steady or known.source == row.source
    return same_series and not numbered_apart and not _differ(row.rating, known.rating)


def is_edit(row: Trace, known: Trace, ids: Ids, alike: Callable[[], float]) -> bool:
    """The id is the same and the text is not, or one of them has none."""
    same_source = row.source == known.source
    if is_opaque(row.doc_id) or (ids.platform and same_source):
        return True
    if ids.given or is_bare_removal(row) or is_bare_removal(known):
        return True
    if ids.moved:
        return False
    if row.author and known.author:
        return row.author == known.author or (row.has_long_id and alike() >= _RETOUCHED)
    has_text = bool(row.words and known.words)
    if _dates_differ(row, known):
        return row.has_long_id and (ids.steady or alike() >= _REWORDED)
    if row.has_long_id:
        may_restart = ids.rows > 1 and _counts_rows(row.doc_id, ids)
        vouched = (same_source and not may_restart) or ids.steady or not (has_text and known.source)
        return vouched or _same_date(row, known) or alike() >= _REWORDED
    if not has_text:
        return ids.steady or _same_date(row, known)
    if _same_date(row, known):
        beyond_rows = row.doc_id.isdecimal() and not _counts_rows(row.doc_id, ids)
        return beyond_rows or alike() >= _REWORDED
    return alike() >= _RETOUCHED


def is_excerpt(
    row: Trace, known: Trace, named: bool, texts: Callable[[], tuple[str, str] | None]
) -> bool:
    """The author and the day are the same, and the text is not.

    One export gives a title, another cuts the text short, and a third has a postscript.
    """
    if _differ(row.rating, known.rating) or (
        named and row.source == known.source and not known.has_derived_id
    ):
        return False
    if known.removed:
        return row.telling and known.telling
    short, long = sorted(map(letters, texts() or ("", "")), key=len)
    return len(short.split()) > 4 and f" {short} " in f" {long} "


def is_rewording(row: Trace, known: Trace, alike: float, is_later_copy: bool) -> bool:
    """Neither has an id. `is_later_copy` if the file repeats the entity's reviews, but for this."""
    if _authors_differ(row, known):
        return False
    if _same_author(row, known) and _same_date(row, known):
        return is_later_copy or (row.telling and alike >= _REWORDED)
    if not (is_later_copy and known.source in ("", row.source) and row.distinctive):
        return False
    if _dates_differ(row, known):
        return _same_author(row, known) and alike >= _RETOUCHED
    return known.distinctive and alike >= _EDITED


def is_version(row: Trace, other: Trace, alike: float) -> bool:
    """Two rows of one file have the same id."""
    if row.author and other.author:
        return row.author == other.author
    return row.has_long_id and (alike >= _REWORDED or is_opaque(row.doc_id))


def is_bare_removal(trace: Trace) -> bool:
    """Format 1 kept only the id of a removed review."""
    return not (trace.words or trace.source)


def first_identities(row: Trace, document: Document, author: str, uncleaned: str) -> set[str]:
    """What release 0.1.0 may have hashed a row as, whose readers missed or misread some columns."""
    readings = product({*days(row.date), None}, {row.rating, document.scale, None}, {author, ""})
    text = uncleaned or letters(document.text)
    return {row.identity, *(content_hash(text, *details) for details in readings)}


def is_redated(row: Trace, known: Trace) -> bool:
    """Whether the day and the month have been read the other way round."""
    return row.date != known.date and _same_date(row, known)


def days(date: str | None) -> tuple[str | None, str | None]:
    """A date, read both ways."""
    return date, date and f"{date[:4]}-{date[8:]}-{date[5:7]}"


def _counts_rows(given_id: str, ids: Ids) -> bool:
    counter = _COUNTER.fullmatch(given_id)
    return bool(counter and int(counter[1]) <= 10 * (ids.rows + 100))


def _same_date(one: Trace, other: Trace) -> bool:
    return bool(one.date) and other.date in days(one.date)


def _dates_differ(one: Trace, other: Trace) -> bool:
    return bool(one.date and other.date) and not _same_date(one, other)


def _same_author(one: Trace, other: Trace) -> bool:
    return bool(one.author) and one.author == other.author


def _authors_differ(one: Trace, other: Trace) -> bool:
    return _differ(one.author or None, other.author or None)


def _differ(one: object, other: object) -> bool:
    return None not in (one, other) and one != other
