"""Which reviews of a whole catalogue have each word. It is held in memory, and needs no vectors."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from wordofmouth.progress import progress_bar
from wordofmouth.store import inventory
from wordofmouth.store.database import Database, each
from wordofmouth.store.documents import usual_scale
from wordofmouth.store.filters import Filters
from wordofmouth.store.pool import Details

_PAGE, _FILTERS_KEPT = 100, 8
_NONE = np.zeros(0, np.int32)


class WordIndex:
    """Reviews are numbered entity by entity, in the order of `sizes`, which counts each one's.

    `words` gives a review's distinct words, and `key` the form that a word is filed under.
    """

    def __init__(
        self,
        database: Database,
        multilingual: bool,
        sizes: dict[str, int],
        words: Callable[[str, Details], Iterable[str]],
        key: Callable[[str], str],
    ) -> None:
        query = (
            f"SELECT entity_id, {inventory.text_read(multilingual)}, date, rating, scale,"
            f" {inventory.LANGUAGE}, traveller_type FROM {inventory.TABLES} WHERE kind = 'review'"
            f" AND entity_id {{listed}} AND {inventory.readable(multilingual)} ORDER BY number"
        )
        numbers: dict[str, int] = defaultdict(count().__next__)
        held, lengths, owners, ids = array("i"), array("i"), array("i"), list(sizes)
        places = {entity_id: place for place, entity_id in enumerate(ids)}
        self._details: list[Details] = []
        with progress_bar(sum(sizes.values()), "Indexing the reviews") as progress:
            for start in range(0, len(ids), _PAGE):
                rows = database.run(query, each(ids[start : start + _PAGE]))
                for entity_id, text, date, rating, scale, *rest in sorted(
                    rows, key=lambda row: places[row[0]]
                ):
                    details = Details(date, rating, scale or usual_scale(rating or 0), *rest)
                    before = len(held)
                    held.extend(map(numbers.__getitem__, words(text, details)))
                    lengths.append(len(held) - before)
                    owners.append(places[entity_id])
                    self._details.append(details)
                progress(len(rows))
        self.owners, self.entities = np.array(owners, np.intp), len(ids)
        self._keys: dict[str, int] = {}
        filed = [self._keys.setdefault(key(word), len(self._keys)) for word in numbers]
        keys = np.array(filed, np.int32)[np.array(held, np.intp)]
        order = np.argsort(keys, kind="stable")
        self._reviews = np.arange(len(lengths), dtype=np.int32).repeat(lengths)[order]
        self._starts = np.searchsorted(keys[order], np.arange(len(self._keys) + 1))
        self.admitted = lru_cache(_FILTERS_KEPT)(self._admitted)

    def reviews_with(self, key: str) -> NDArray[np.int32]:
        """In order."""
        at = self._keys.get(key)
        return _NONE if at is None else self._reviews[self._starts[at] : self._starts[at + 1]]

    def _admitted(self, filters: Filters) -> NDArray[np.bool_]:
        if not filters:
            return np.ones(len(self._details), np.bool_)
        passing = [filters.admits(own, [own.scale or 0]) for own in self._details]
        return np.array(passing, np.bool_)
