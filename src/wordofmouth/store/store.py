"""Reviews and FAQs with their features, in SQLite or PostgreSQL."""

import datetime
import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.store import inventory, writing
from wordofmouth.store.catalogue import SELECT_ENTITIES, entity_from_row
from wordofmouth.store.database import Row, connect, each, storable
from wordofmouth.store.documents import DOCUMENT_COLUMNS, Document, Kind, usual_scale
from wordofmouth.store.encoding import encode_now
from wordofmouth.store.features import SnippetEncoder, model_key
from wordofmouth.store.filters import NO_FILTERS, Filters
from wordofmouth.store.pool import Coverage, Details, Entity, Pool
from wordofmouth.store.pooling import PoolCache, Pooled, build_pool
from wordofmouth.store.schema import is_cache, prepare, read_state

CACHE_BYTES = 256 * 2**20
_COVERAGES_KEPT = 4_096
_MAX_ROWS = 2**62

_POOL = (
    f"SELECT number, {DOCUMENT_COLUMNS}, layout, vectors FROM wom_documents"
    " LEFT JOIN wom_features ON document = number AND model = ? WHERE entity_id = ?"
    " ORDER BY number"
)
_BY_NAME_KEY = (
    "SELECT wanted.value, e.number, e.id, e.name, e.kind, e.aliases"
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
        self._refreshing = threading.Lock()
        self.database = connect(location)
        try:
            prepare(self.database, create)
            writing.update_names(self.database)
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
    def chosen_model(self) -> str | None:
        """The bundle's name or folder that `wom import --model` recorded."""
        return read_state(self.database, "model")

    @property
    def encoder(self) -> SnippetEncoder:
        assert self._encoder, "give the store an encoder first"
        return self._encoder

    @encoder.setter
    def encoder(self, encoder: SnippetEncoder) -> None:
        self._encoder, self._pools = encoder, PoolCache(self._cache_bytes)

    @property
    def model(self) -> str:
        """What the encoder's features are stored under."""
        return model_key(self.encoder)

    def refresh(self) -> None:
        with self._refreshing:
            generation = int(read_state(self.database, "generation") or 0)
            if generation != self.generation:
                kinds = self.database.mapping("SELECT kind, entities FROM wom_kinds")
                self._entity_count = sum(kinds.values())
                self._kinds = frozenset(kinds) - {""}
                self._pools = PoolCache(self._cache_bytes)
                self._coverage = lru_cache(_COVERAGES_KEPT)(self._read_coverage)
                self.generation = generation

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
        query = "SELECT COUNT(*) FROM wom_documents WHERE entity_id = ? AND kind = 'review'"
        return self.database.run(query, storable(entity_id))[0][0]

    def coverage(self, entity_id: str) -> Coverage:
        return self._coverage(entity_id)

    def review(self, entity_id: str, doc_id: str, kind: Kind = "review") -> Document | None:
        return inventory.document(self.database, (storable(entity_id), kind, storable(doc_id)))

    def pool(self, entity_id: str, filters: Filters = NO_FILTERS) -> Pool:
        """The reviews that pass `filters`, then the FAQs."""
        # A refresh swaps the cache, so a pool read before it is never kept after it.
        pools, key = self._pools, (entity_id, filters)
        return pools.get(key) or pools.keep(key, self._load_pool(entity_id, filters))

    def upsert_review(self, fields: Mapping[str, Any]) -> tuple[Document, writing.Standing]:
        """Add or replace one review, cleaned as an export's row is. Says how it stood before.

        `fields` has `entity_id` and `text` (or `liked` and `disliked`), and may have `review_id`,
        `title`, `date`, `rating`, `traveller_type`, `author`, `entity_name` and `kind`.
        """
        from wordofmouth.ingest.exports.reviews import single_review

        if is_cache(self.database):
            raise WomError(
                "These reviews are read from files, so an added one would be lost. "
                "Run `wom import FILE --into STORE` and use that store."
            )
        entity, document = single_review(fields)
        [standing] = writing.put(self.database, [entity], [document])
        self.refresh()
        if standing == "removed":
            raise WomError(
                "That review or its entity was removed. Run `wom remove --undo` to let it back in."
            )
        return document, standing

    def remove_review(self, entity_id: str, doc_id: str, kind: Kind = "review") -> bool:
        """Delete a review or an FAQ for good. False if there was none."""
        return self._remove(entity_id, kind, doc_id)

    def remove_entity(self, entity_id: str) -> bool:
        """Delete an entity with its reviews and FAQs for good. False if there was none."""
        return self._remove(entity_id, "", "")

    def _remove(self, entity_id: str, kind: str, doc_id: str) -> bool:
        removed = writing.remove(self.database, (storable(entity_id), kind, storable(doc_id)))
        self.refresh()
        return removed is not None

    def _read_coverage(self, entity_id: str) -> Coverage:
        [(newest, ratings, travellers)] = self.database.run(
            "SELECT MAX(date), COUNT(rating), COUNT(traveller_type) FROM wom_documents"
            " WHERE entity_id = ?",
            storable(entity_id),
        )
        present = {"date": newest, "rating": ratings, "traveller_type": travellers}
        fields = frozenset(field for field, found in present.items() if found)
        return Coverage(newest and datetime.date.fromisoformat(newest), fields)

    def _load_pool(self, entity_id: str, filters: Filters) -> Pool:
        entity = self.entity(entity_id)
        if entity is None:
            raise UnknownEntityError(f"There is no entity {entity_id!r:.80}. Check its id.")
        rows = self.database.run(_POOL, self.model, entity_id)
        highest = max((row[7] or 0 for row in rows), default=0)
        if filters:
            rows = [row for row in rows if row[2] == "faq" or filters.admits(*row[6:9])]
        if lacking := [row for row in rows if row[-1] is None]:
            rows = [row for row in rows if row[-1] is not None] + self._encoded(lacking)
        rows.sort(key=lambda row: (row[2] == "faq", row[0]))
        scale = usual_scale(highest)
        pooled = [
            Pooled(row[2], row[3], row[4], Details(row[6], row[7], scale), *row[-2:])
            for row in rows
        ]
        return build_pool(entity, pooled, self.encoder)

    def _encoded(self, rows: list[Row]) -> list[Row]:
        documents = [Document.from_row(row[1:-2]) for row in rows]
        features = encode_now(self.database, self.encoder, documents, "Reading the reviews")
        return [(*row[:-2], *own) for row, own in zip(rows, features, strict=True)]
