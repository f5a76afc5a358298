"""What readers hand to the importer."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from wordofmouth.store.catalogue import Description
from wordofmouth.store.documents import Document
from wordofmouth.store.pool import Entity
from wordofmouth.store.traces import Trace

Reason = Literal[
    "no_text",
    "filler",
    "owner_reply",
    "unpublished",
    "too_long",
    "malformed",
    "no_entity",
    "ambiguous_entity",
    "duplicate",
    "removed",
    "deleted",
    "superseded",
    "already_stored",
]


@dataclass(frozen=True, slots=True)
class Entry:
    """A document and its entity, or an entity alone. Either's id is "" if the file has none.

    `identity` stands for the content, and is None where the file's ids are beyond doubt. With
    `unique_content`, a second row of that identity is a duplicate whatever its id.
    `author` is the letters of the reviewer's name, of which the store keeps only a hash.
    `unread` names the roles whose cells could not be understood. With `deleted`, the platform
    marks the review as deleted, and `document` needs no more than its id.
    `uncleaned` is the letters of the text as written, if cleaning has changed them.
    Only a store's export has `traces`, the current one first, and `descriptions`.
    """

    entity: Entity
    document: Document | None = None
    identity: str | None = None
    unique_content: bool = False
    unread: tuple[str, ...] = ()
    author: str = ""
    deleted: bool = False
    traces: tuple[Trace, ...] = ()
    descriptions: tuple[Description, ...] = ()
    uncleaned: str = ""


@dataclass(frozen=True, slots=True)
class Blank:
    """A row with an id and nothing to count. The store may have counted it before."""

    entity: Entity
    document: Document
    author: str
    reason: Reason


@dataclass(frozen=True, slots=True)
class Removal:
    """A store's export records what was removed, a document or a `whole` entity, for every copy."""

    entity: Entity
    traces: tuple[Trace, ...]
    whole: bool
    descriptions: tuple[Description, ...]


@dataclass(frozen=True)
class Input:
    """One checked file or sheet. `entries` gives each row with its line number.

    `platform` names its profile, if it has one. `source` is the same for all the pages, months
    and later downloads of one export, whatever their files are called: ids hold within it.
    `columns` gives each role's column, and `unused` the rest. `scales` are those of its ratings.
    """

    name: str
    rows: int
    entries: Callable[[], Iterator[tuple[int, Entry | Blank | Removal | Reason]]]
    columns: Mapping[str, str] = field(default_factory=dict)
    entity_name: str | None = None
    platform: str = ""
    source: str = ""
    unused: tuple[str, ...] = ()
    scales: tuple[float, ...] = ()
