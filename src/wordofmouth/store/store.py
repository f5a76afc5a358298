"""Reviews and FAQs with their features, in SQLite or PostgreSQL."""

import datetime
import threading
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import compress, count
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from wordofmouth.errors import UnknownEntityError
from wordofmouth.store import inventory, removal
from wordofmouth.store.catalogue import SELECT_ENTITIES, entity_from_row
from wordofmouth.store.database import Row, connect, each, storable
from wordofmouth.store.documents import ENGLISH, Document, Kind, usual_scale
from wordofmouth.store.encoding import encode_now
from wordofmouth.store.features import SnippetEncoder, model_key
from wordofmouth.store.filters import NO_FILTERS, Filters
from wordofmouth.store.inventory import Stored
from wordofmouth.store.migrations import prepare
from wordofmouth.store.pool import Coverage, Details, Entity, Pool
from wordofmouth.store.pooling import PoolCache, Pooled, build_pool
from wordofmouth.store.schema import read_state

CACHE_BYTES = 256 * 2**20
_COVERAGES_KEPT = 4_096
_MAX_ROWS = 2**62

_POOL = (
    f"SELECT {inventory.COLUMNS}, layout, vectors FROM {inventory.TABLES}"
    " LEFT JOIN wom_features ON document = number AND model = ? WHERE entity_id = ?"
)
_BY_NAME_KEY = (
    "SELECT wanted.value, e.number, e.id, e.name, e.kind, e.aliases, e.city, e.address"
    " FROM {each} AS wanted CROSS JOIN wom_entities e WHERE e.number {among}"
    " SELECT entity FROM wom_names n WHERE n.key = wanted.value ORDER BY entity LIMIT ?))"
)


class Store:
    """Safe to share between threads. Call `refresh` to see what other processes have changed.

    `generation` changes whenever the content does. Only pools need an encoder, which can be given
    after opening: an entity is encoded when its pool is first asked for.
    """

    def __init__(
        self,
        location: str | Path,
        encoder: SnippetEncoder | None = None,
        *,
        create: bool = False,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self._encoder = encoder
        self.generation = -1
        self._cache_bytes = cache_bytes
        self._generations = count()
        self._loading: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._token: str | None = None
        self.database = connect(location)
        try:
            prepare(self.database, create)
            self.refresh()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def encoder(self) -> SnippetEncoder:
        assert self._encoder, "give the store an encoder first"
        return self._encoder

    @encoder.setter
    def encoder(self, encoder: SnippetEncoder) -> None:
        self._encoder = encoder
        self._forget()

    @property
    def multilingual(self) -> bool:
        """If not, a review counts only in English, its own or its export's translation."""
        return self._encoder is None or self._encoder.multilingual

    @property
    def model(self) -> str:
        """What the encoder's features are stored under."""
        return model_key(self.encoder)

    def refresh(self) -> None:
        """Costs one small query while nothing has changed. Follows a file that was replaced."""
        self.database.follow()
        if (token := read_state(self.database, "generation")) != self._token:
            if self._token:
                prepare(self.database)
            kinds = self.database.mapping("SELECT kind, entities FROM wom_kinds")
            self._entity_count = sum(kinds.values())
            self._kinds = frozenset(kinds) - {""}
            self._forget()
            self.generation, self._token = next(self._generations), token

    def entity_count(self) -> int:
        return self._entity_count

    def kinds(self) -> frozenset[str]:
        return self._kinds

    def entity(self, entity_id: str) -> Entity | None:
        rows = self.database.run(SELECT_ENTITIES + " WHERE id = ?", storable(entity_id))
        return entity_from_row(rows[0]) if rows else None

    def entities(self, limit: int, offset: int = 0) -> list[Entity]:
        """In the order in which they were first imported."""
        bounds = (min(max(bound, 0), _MAX_ROWS) for bound in (limit, offset))
        rows = self.database.run(SELECT_ENTITIES + " ORDER BY number LIMIT ? OFFSET ?", *bounds)
        return [entity_from_row(row) for row in rows]

    def entities_by_key(self, keys: Sequence[str], limit: int) -> dict[str, list[Entity]]:
        """For each of the name keys that is indexed, the first `limit` entities that have it."""
        found: dict[str, list[Entity]] = {}
        for row in sorted(self.database.run(_BY_NAME_KEY, each(set(keys)), limit)):
            found.setdefault(row[0], []).append(entity_from_row(row[1:]))
        return found

    def review_count(self, entity_id: str) -> int:
        query = f"SELECT COUNT(*) FROM {self._counted} AND entity_id = ?"
        return self.database.run(query, storable(entity_id))[0][0]

    def coverage(self, entity_id: str) -> Coverage:
        return self._coverage(entity_id)

    def review(self, entity_id: str, doc_id: str, kind: Kind = "review") -> Document | None:
        """`doc_id` may be a uid, and must be where several reviews have one id.

        It is the text that evidence quotes: for an English reader, the translation if there is one.
        """
        self.refresh()
        found = inventory.find(self.database, entity_id, kind, doc_id)
        return found and (found.document if self.multilingual else found.document.in_english())

    def pool(self, entity_id: str, filters: Filters = NO_FILTERS) -> Pool:
        """The reviews that pass `filters`, then the FAQs."""
        # A refresh swaps the cache, so a pool read before it is never kept after it.
        pools, key = self._pools, (entity_id, filters)
        if pool := pools.get(key):
            return pool
        # Turns that arrive together wait for one encoding of their entity.
        with self._loading.setdefault(entity_id, threading.Lock()):
            return pools.get(key) or pools.keep(key, self._load_pool(entity_id, filters))

    def remove_review(self, entity_id: str, doc_id: str, kind: Kind = "review") -> bool:
        """Delete a review or an FAQ for good. False if there was none."""
        self.refresh()
        removed = removal.remove_document(self.database, entity_id, kind, doc_id)
        self.refresh()
        return removed is not None

    def remove_entity(self, entity_id: str) -> bool:
        """Delete an entity with its reviews and FAQs for good. False if there was none."""
        self.refresh()
        removed = removal.remove_entity(self.database, storable(entity_id))
        self.refresh()
        return removed is not None

    @property
    def _counted(self) -> str:
        return f"wom_documents WHERE kind = 'review' AND {inventory.readable(self.multilingual)}"

    def _forget(self) -> None:
        self._pools = PoolCache(self._cache_bytes)
        self._coverage = lru_cache(_COVERAGES_KEPT)(self._read_coverage)
        self.newest = cache(self._read_newest)

    def _read_newest(self) -> datetime.date | None:
        """The date of the newest review of any entity."""
        [(newest,)] = self.database.run(f"SELECT MAX(date) FROM {self._counted}")
        return newest and datetime.date.fromisoformat(newest)

    def _read_coverage(self, entity_id: str) -> Coverage:
        rows = self.database.run(
            f"SELECT MAX(date), MAX(rating), traveller_type FROM {self._counted}"
            " AND entity_id = ? GROUP BY traveller_type",
            storable(entity_id),
        )
        dates, _, types = values = [{row[i] for row in rows} - {None} for i in range(3)]
        fields = frozenset(compress(("date", "rating", "traveller_type"), values)) | {"language"}
        newest = datetime.date.fromisoformat(max(dates)) if dates else None
        return Coverage(newest, fields, frozenset(types))

    def _load_pool(self, entity_id: str, filters: Filters) -> Pool:
        entity = self.entity(entity_id)
        if entity is None:
            raise UnknownEntityError(f"There is no entity {entity_id!r:.80}. Check its id.")
        rows = self.database.run(_POOL, self.model, entity_id)
        rows.sort(key=lambda row: (row[3] == "faq", row[0]))
        pooled = _pooled(rows)
        if filters:
            scales = {one.details.scale for one in pooled if one.details.scale}
            kept = [one.kind == "faq" or filters.admits(one.details, scales) for one in pooled]
            rows, pooled = list(compress(rows, kept)), list(compress(pooled, kept))
        left_out = 0
        if not self.multilingual:
            pooled = list(map(_in_english, pooled))
            kept = [one.details.language == ENGLISH for one in pooled]
            left_out = sum(o.kind == "review" and o.details.language != ENGLISH for o in pooled)
            rows, pooled = list(compress(rows, kept)), list(compress(pooled, kept))
        if lacking := [index for index, one in enumerate(pooled) if one.vectors is None]:
            documents = [Stored.from_row(rows[index][:-2]).document for index in lacking]
            features = encode_now(self.database, self.encoder, documents, "Reading the reviews")
            for index, own in zip(lacking, features, strict=True):
                pooled[index] = pooled[index]._replace(layout=own.layout, vectors=own.vectors)
        return build_pool(entity, pooled, self.encoder, left_out)


def _pooled(rows: list[Row]) -> list[Pooled]:
    holders = Counter(row[3:5] for row in rows)
    otherwise = usual_scale(max((row[8] or 0 for row in rows if not row[10]), default=0))
    pooled = []
    for _, uid, _, kind, doc_id, text, _, date, rating, group, scale, *rest in rows:
        language, translation, *own = rest
        scale = None if rating is None else scale or otherwise
        shared = uid if holders[kind, doc_id] > 1 else None
        details = Details(date, rating, scale, language or ENGLISH, group, shared, translation)
        pooled.append(Pooled(kind, doc_id, text, details, *own))
    return pooled


def _in_english(one: Pooled) -> Pooled:
    if not (text := one.details.translation):
        return one
    return one._replace(text=text, details=one.details._replace(language=ENGLISH, translation=None))
