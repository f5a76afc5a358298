"""Which reviews of a whole catalogue have each word. It needs no vectors.

The store keeps it among the features, with its words hashed, until the store next changes.
"""

import json
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from wordofmouth.progress import progress_bar
from wordofmouth.store import inventory
from wordofmouth.store.database import Database, StoreError, each
from wordofmouth.store.documents import usual_scale
from wordofmouth.store.filters import Filters
from wordofmouth.store.pool import Details
from wordofmouth.store.schema import NO_DOCUMENT

_VERSION = 2
_PAGE, _FILTERS_KEPT = 100, 8
_NUMBER = np.dtype("<u4")

Keys = Callable[[str, Details], Iterable[str]]


class WordIndex:
    """Reviews are numbered entity by entity, and `sizes` counts each entity's.

    `numbers` has five arrays after their lengths. `details` lists the distinct ones in JSON.
    """

    def __init__(self, generation: str, numbers: bytes, details: bytes) -> None:
        self._salt, self._details = crc32(generation.encode()), details
        lengths, rest = np.split(np.frombuffer(numbers, _NUMBER), [5])
        parts = np.split(rest, lengths.cumsum()[:-1].tolist())
        self.sizes, self._described, self._hashes, self._starts, self._reviews = parts
        self.owners = np.arange(len(self.sizes)).repeat(self.sizes.astype(np.intp))
        self.admitted = lru_cache(_FILTERS_KEPT)(self._admitted)

    @classmethod
    def stored(cls, database: Database, generation: str, multilingual: bool) -> Self | None:
        query = "SELECT layout, vectors FROM wom_features WHERE document = ? AND model = ?"
        rows = database.run(query, NO_DOCUMENT, _name(generation, multilingual))
        return cls(generation, *rows[0]) if rows else None

    @classmethod
    def build(
        cls, database: Database, generation: str, multilingual: bool, ids: Sequence[str], keys: Keys
    ) -> Self:
        """`keys` gives those that a review is filed under. The store keeps it if it can."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        distinct: dict[Details, int] = defaultdict(count().__next__)
        held, lengths, owners, described = (array("i") for _ in range(4))
        for owner, text, details in _reviews(database, multilingual, ids):
            before = len(held)
            held.extend(map(numbers.__getitem__, keys(text, details)))
            lengths.append(len(held) - before)
            owners.append(owner)
            described.append(distinct[details])
        salt = crc32(generation.encode())
        filed = np.array([crc32(key.encode(), salt) for key in numbers], _NUMBER)[held]
        order = np.argsort(filed, kind="stable")
        hashes, starts = np.unique(filed[order], return_index=True)
        reviews = np.arange(len(lengths)).repeat(lengths)[order]
        sizes = np.bincount(owners, minlength=len(ids))
        parts = sizes, described, hashes, np.append(starts, len(order)), reviews
        packed = b"".join(
            np.array(own, _NUMBER).tobytes() for own in [[np.size(part) for part in parts], *parts]
        )
        row = packed, json.dumps(list(distinct)).encode()
        with suppress(StoreError), database.transaction():
            database.run(
                "INSERT INTO wom_features SELECT ?, ?, ?, ? FROM wom_state"
                " WHERE key = 'generation' AND value = ? ON CONFLICT DO NOTHING",
                *(NO_DOCUMENT, _name(generation, multilingual), *row, generation),
            )
        return cls(generation, *row)

    def reviews_with(self, key: str) -> NDArray[np.uint32]:
        """In order."""
        hashed = np.uint32(crc32(key.encode(), self._salt))
        first, last = (self._hashes.searchsorted(hashed, side) for side in ("left", "right"))
        return self._reviews[self._starts[first] : self._starts[last]]

    def _admitted(self, filters: Filters) -> NDArray[np.bool_]:
        if not filters:
            return np.ones(len(self._described), np.bool_)
        distinct = map(Details._make, json.loads(self._details))
        passing = [filters.admits(own, [own.scale or 0]) for own in distinct]
        return np.array(passing, np.bool_)[self._described]


def _name(generation: str, multilingual: bool) -> str:
    return f"words/{_VERSION}/{generation}/{multilingual:d}"


def _reviews(
    database: Database, multilingual: bool, ids: Sequence[str]
) -> Iterator[tuple[int, str, Details]]:
    """Each with its entity's place among the `ids`, in that order."""
    query = (
        f"SELECT entity_id, {inventory.text_read(multilingual)}, date, rating, scale,"
        f" {inventory.LANGUAGE}, traveller_type FROM {inventory.TABLES} WHERE kind = 'review'"
        f" AND entity_id {{listed}} AND {inventory.readable(multilingual)} ORDER BY number"
    )
    places = {entity_id: place for place, entity_id in enumerate(ids)}
    with progress_bar(len(ids), "Indexing the reviews") as progress:
        for start in range(0, len(ids), _PAGE):
            rows = database.run(query, each(page := ids[start : start + _PAGE]))
            rows.sort(key=lambda row: places[row[0]])
            for entity_id, text, date, rating, scale, *rest in rows:
                details = Details(date, rating, scale or usual_scale(rating or 0), *rest)
                yield places[entity_id], text, details
            progress(len(page))
