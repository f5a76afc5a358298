"""What the store remembers of each version and copy of a review, so as to know it again.

A trace holds no text, and outlives the review's removal.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from wordofmouth.store.database import Database, each
from wordofmouth.store.documents import Document, content_hash, letters

# Ids this short may be row numbers, which other files reuse for other reviews.
ROW_NUMBER_CHARACTERS = 6

# Two people may both write "Great stay, would come again!", but hardly on one day, and not more.
_TELLING_WORDS, _DISTINCTIVE_WORDS = 5, 8
_BYTES_A_WORD = 8
_HASH = re.compile("[0-9a-f]{16}")
_NOBODY = re.compile(
    r"(an? )?(anonym\w*|unknown|(\w+ )?(user|customer|guest|member|buyer)|deleted( \w+)?)?"
)


class Removed(IntEnum):
    """`ELSEWHERE` is a removal from other files, whose ids mean nothing here."""

    NO = 0
    ALONE = 1
    WITH_ENTITY = 2
    ELSEWHERE = 3


class Trace(NamedTuple):
    """`uid` is the store's own id for the review. What is not known is "" or None.

    `words` hashes the text without case or punctuation, `identity` the row as it was written,
    `digest` all that was stored of it, and `author` the reviewer's name. `length` counts words,
    as far as it matters.
    """

    uid: str
    entity_id: str
    kind: str
    doc_id: str
    source: str = ""
    words: str = ""
    length: int = 0
    identity: str = ""
    digest: str = ""
    date: str | None = None
    rating: float | None = None
    author: str = ""
    removed: int = 0

    @property
    def telling(self) -> bool:
        return self.length >= _TELLING_WORDS

    @property
    def distinctive(self) -> bool:
        return self.length >= _DISTINCTIVE_WORDS

    @property
    def has_long_id(self) -> bool:
        return len(self.doc_id) > ROW_NUMBER_CHARACTERS

    @property
    def has_derived_id(self) -> bool:
        """Whether its export gave it no id. Format 1 shows that only by the id's form."""
        if self.identity:
            return self.doc_id == self.derived_id(self.entity_id)
        return bool(_HASH.fullmatch(self.doc_id))

    def derived_id(self, entity_id: str) -> str:
        return content_hash(entity_id, self.identity)

    def repeats(self, other: "Trace") -> bool:
        """Whether they are one review, even if filed under different entities."""
        return (self.words or None) == other.words and (
            self.distinctive
            or (self.doc_id == other.doc_id and self.has_long_id)
            or (bool(self.author and self.identity) and self.identity == other.identity)
        )


def trace_of(document: Document, source: str = "", identity: str = "", author: str = "") -> Trace:
    words = letters(document.text)
    text = words or document.text
    return Trace(
        "",
        *document.key,
        source,
        text and content_hash(text),
        min(max(len(words.split()), len(text.encode()) // _BYTES_A_WORD), _DISTINCTIVE_WORDS),
        identity,
        text and document.digest,
        document.date,
        document.rating,
        "" if _NOBODY.fullmatch(author) else content_hash(author)[:8],
    )


def untitled(document: Document | None) -> str:
    """The `words` of a review less its first line, which may be a title, if distinctive."""
    if document is None or document.kind != "review":
        return ""
    title, _, body = document.text.partition("\n")
    rest = trace_of(replace(document, text=body))
    return rest.words if rest.distinctive and len(title) < len(body) else ""


def first_uid(trace: Trace) -> str:
    """The same in every store that starts from the same row."""
    return content_hash(trace.entity_id, trace.kind, trace.doc_id, trace.source, trace.words)


def select(database: Database, condition: str, *parameters: object) -> list[Trace]:
    rows = database.run(f"SELECT * FROM wom_traces WHERE {condition}", *parameters)
    return list(map(Trace._make, rows))


def by_uid(database: Database, uids: Iterable[str]) -> dict[str, list[Trace]]:
    return grouped(select(database, "uid {listed}", each(set(uids))))


def grouped(traces: Iterable[Trace]) -> dict[str, list[Trace]]:
    groups: dict[str, list[Trace]] = {}
    for trace in traces:
        groups.setdefault(trace.uid, []).append(trace)
    return groups


def add(database: Database, traces: list[Trace]) -> None:
    """Record those that are new."""
    known = {one for group in by_uid(database, (t.uid for t in traces)).values() for one in group}
    database.insert("wom_traces", [one for one in dict.fromkeys(traces) if one not in known])
