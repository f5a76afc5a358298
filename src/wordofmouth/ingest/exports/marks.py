"""Columns that mark a row as an owner's reply, or as a review that the platform does not show."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Literal, get_args

from wordofmouth.ingest.exports.headings import words_of
from wordofmouth.ingest.exports.sample import Sample
from wordofmouth.ingest.exports.table import Cells
from wordofmouth.ingest.exports.values import is_missing
from wordofmouth.languages.vocabulary import any_of
from wordofmouth.store.documents import letters

# The first that a row has counts.
Mark = Literal["owner_reply", "deleted", "unpublished"]
MarkReader = Callable[[str], Mark | None]

_REPLY, _OWNER, _GUEST, _DELETED, _PENDING, _PUBLISHED = (
    re.compile(any_of(f"marks.{name}")).fullmatch
    for name in ("reply", "owner", "guest", "deleted", "pending", "published")
)
_TRUE = frozenset({"true", "1", "yes", "y", "t"})
_FALSE = frozenset({"false", "0", "no", "n", "f"})

_OF_ROW = "((reviews?|comment|moderation|approval|publication|publish) )?"
_OTHER_STATUS = any_of("headings.status")
_STATUS = re.compile(f"{_OF_ROW}(status|state|moderation|visibility)|curated|{_OTHER_STATUS}")
_IS_SHOWN = re.compile(f"{_OF_ROW}(is )?(approved|published|visible)")
_IS_GONE = re.compile(f"{_OF_ROW}(is |marked as )?(deleted|removed|hidden|spam|rejected)")
_GONE_AT = re.compile(f"{_OF_ROW}(deleted|removed) (at|on|date)")
_IS_REPLY = re.compile(
    "(is|from|by) (an? |the )?((owner|host|business|company|management|developer|seller) )?"
    "(reply|response)|(is|from|by) (the )?(business owner|owner|host|merchant|seller|developer)"
)
_TYPE = re.compile(
    r"(?!.*(trip|travel|reply|response))(.* )?(type|kind|role|category|from|by|author)"
)
_PARENT = re.compile(
    "(comment|review) parent( id)?|parent (comment|review)( id)?|(in )?reply to( id)?"
)
_ANY_PARENT = ("parent", "parent id")
_MAX_VALUES = 100


class Marks:
    """Learns from the values of all rows which columns mark them, and how."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._seen: dict[str, Counter[str]] = defaultdict(Counter)
        for column in filter(_may_mark, sample.values):
            self._seen[column].update(map(_plain, sample.filled(column)))
        self._later_rows = -sample.rows

    def add(self, row: Cells) -> None:
        """For each row of the table in turn."""
        self._later_rows += 1
        for column in filter(_may_mark, row) if self._later_rows > 0 else ():
            seen = self._seen[column]
            if (value := _plain(row[column])) in seen or len(seen) < _MAX_VALUES:
                seen[value] += 1

    def readers(self) -> dict[str, MarkReader]:
        return {column: reader for column in self._seen if (reader := self._reader(column))}

    def _reader(self, column: str) -> MarkReader | None:
        heading, seen = words_of(column), self._seen[column]
        is_moderated = any(_PUBLISHED(value) or _DELETED(value) for value in seen)
        if _STATUS.fullmatch(heading):
            # Elsewhere, what is pending may be the reply or the order.
            is_bare = re.fullmatch(f"status|{_OTHER_STATUS}", heading)
            is_pending = not is_bare and any(map(_PENDING, seen))
            return _status if is_moderated or is_pending else None
        if _IS_SHOWN.fullmatch(heading):
            return _shown if is_moderated or seen.keys() & (_TRUE | _FALSE) else None
        if _IS_GONE.fullmatch(heading):
            return _marking("deleted", _TRUE.__contains__)
        if _GONE_AT.fullmatch(heading):
            return _marking("deleted", re.compile("[1-9]").search)
        if _IS_REPLY.fullmatch(heading):
            # Where most are by owners, they own the car or the kettle.
            is_most = sum(seen[value] for value in _TRUE) > 0.6 * self._rows()
            is_unsure = is_most and heading.endswith("owner")
            return None if is_unsure else _marking("owner_reply", _TRUE.__contains__)
        if _PARENT.fullmatch(heading) or (heading in _ANY_PARENT and self._refers(column)):
            return _marking("owner_reply", lambda value: value not in _FALSE)
        if heading in _ANY_PARENT:
            return None
        # An owner among managers and engineers is a reviewer's job.
        others = [value for value in seen if not _is_owners(value)]
        if 0 < len(others) < len(seen) and all(map(_GUEST, others)):
            return _marking("owner_reply", _is_owners)
        return _marking("owner_reply", _REPLY) if any(map(_REPLY, seen)) else None

    def _rows(self) -> int:
        return self._sample.rows + max(0, self._later_rows)

    def _refers(self, column: str) -> bool:
        """Whether it holds other rows' ids, and not, say, those of parent products."""
        sample = self._sample
        ids = (c for c in sample.values if words_of(c) in ("id", "review id", "comment id"))
        parents = self._seen[column].keys() - _FALSE
        return any(not parents.isdisjoint(map(_plain, sample.filled(c))) for c in ids)


def mark_of(row: Cells, readers: Mapping[str, MarkReader]) -> Mark | None:
    marks = {read(_plain(row[c])) for c, read in readers.items() if not is_missing(row.get(c, ""))}
    return next(filter(marks.__contains__, get_args(Mark)), None) if any(marks) else None


@lru_cache(maxsize=4096)
def _may_mark(column: str) -> bool:
    kinds = (_STATUS, _IS_SHOWN, _IS_GONE, _GONE_AT, _IS_REPLY, _PARENT, _TYPE)
    return words_of(column) in _ANY_PARENT or any(k.fullmatch(words_of(column)) for k in kinds)


def _marking(mark: Mark, test: Callable[[str], object]) -> MarkReader:
    return lambda value: mark if test(value) else None


def _status(value: str) -> Mark | None:
    return "deleted" if _DELETED(value) else "unpublished" if _PENDING(value) else None


def _shown(value: str) -> Mark | None:
    return "unpublished" if value in _FALSE else _status(value)


def _is_owners(value: str) -> bool:
    return bool(_OWNER(value) or _REPLY(value))


def _plain(cell: str) -> str:
    return letters(cell[:100].removesuffix(".0").replace("_", " "))
