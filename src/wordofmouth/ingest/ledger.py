"""What one import has seen so far, kept on disk so that memory does not grow with the file."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from wordofmouth.ingest.exports.entries import Entry, Reason
from wordofmouth.store import catalogue
from wordofmouth.store.database import Database, SqliteDatabase
from wordofmouth.store.documents import Document, Key, content_hash, slug
from wordofmouth.store.pool import Entity

# Ids this short may be row numbers, which other files reuse for other reviews.
ROW_NUMBER_CHARACTERS = 6


class Ledger:
    """Gives entities and documents their ids, and tells first sightings from duplicates.

    `store` is consulted for entities that a file gives only by name.
    """

    def __init__(self, store: Database | None) -> None:
        self._store = store
        self._scratch = SqliteDatabase(None)
        for statement in (
            "PRAGMA journal_mode = OFF",
            "CREATE TABLE seen (key TEXT PRIMARY KEY, content TEXT) WITHOUT ROWID",
            "CREATE TABLE entities (number INTEGER PRIMARY KEY, id TEXT UNIQUE, name TEXT,"
            " kind TEXT, aliases TEXT, slug TEXT)",
            "CREATE INDEX by_slug ON entities (slug)",
            "BEGIN",
        ):
            self._scratch.run(statement)
        self._listed_by_name: list[Entity] = []
        self._latest: tuple[Entity, Entity | Reason] | None = None
        removed = "SELECT doc_id, entity_id FROM wom_removed WHERE kind = 'name'"
        self._removed_names = store.mapping(removed) if store else {}

    def close(self) -> None:
        self._scratch.close()

    def list_entities(self, entities: Iterable[Entity]) -> None:
        """Descriptions that outrank those in the reviews' own rows."""
        for entity in entities:
            if entity.id:
                self._resolve(entity)
            else:
                self._listed_by_name.append(entity)

    def descriptions(self) -> Iterator[list[Entity]]:
        """Pages of every entity seen or listed, once all rows have been read."""
        for entity in self._listed_by_name:
            self._resolve(entity)
        last = 0
        while page := self._entities("number > ? ORDER BY number LIMIT 1000", last):
            yield [entity for _, entity in page]
            last = page[-1][0]

    def resolve(self, given: Entity) -> Entity | Reason:
        """The entity as it was first described, with an id."""
        if self._latest is None or self._latest[0] != given:
            self._latest = given, self._resolve(given)
        return self._latest[1]

    def only_entity(self) -> Entity | None:
        """What a file of FAQs that names no entity is about, if there is no doubt."""
        known = [entity for _, entity in self._entities("1 LIMIT 2")]
        if not known and self._store:
            rows = self._store.run(catalogue.SELECT_ENTITIES + " LIMIT 2")
            known = [catalogue.entity_from_row(row) for row in rows]
        return known[0] if len(known) == 1 else None

    def admit(self, entry: Entry, entity: Entity) -> Document | None:
        """The entry's document with its ids, or None if it is a duplicate."""
        assert entry.document
        kind, given_id = entry.document.kind, entry.document.doc_id
        content = content_hash(entity.id, entry.identity)
        if entry.unique_content and given_id and self._claim(("content", content)) is not None:
            return None
        doc_id = given_id or content
        if (earlier := self._claim((entity.id, kind, doc_id), content)) is not None:
            reusable = kind == "faq" or len(given_id) <= ROW_NUMBER_CHARACTERS
            if earlier == content or not reusable:
                return None
            doc_id = content
            if self._claim((entity.id, kind, doc_id), content) is not None:
                return None
        return replace(entry.document, entity_id=entity.id, doc_id=doc_id)

    def is_first_use(self, entity: Entity) -> bool:
        return self._claim((entity.id,)) is None

    def has_seen(self, key: Key | tuple[str]) -> bool:
        return bool(self._scratch.run("SELECT 1 FROM seen WHERE key = ?", json.dumps(key)))

    def _claim(self, key: tuple[str, ...], content: str = "") -> str | None:
        """Record a key's content, unless it has some already, which is then returned."""
        text = json.dumps(key)
        if rows := self._scratch.run("SELECT content FROM seen WHERE key = ?", text):
            return rows[0][0]
        self._scratch.run("INSERT INTO seen VALUES (?, ?)", text, content)
        return None

    def _resolve(self, given: Entity) -> Entity | Reason:
        if not given.id and not given.name:
            return "no_entity"
        if not given.id:
            matches = self._matching(given.name)
            if len(matches) > 1:
                return "ambiguous_entity"
            if matches:
                given = replace(given, id=matches[0].id, name=matches[0].name)
            else:
                key = slug(given.name)
                given = replace(given, id=self._removed_names.get(key, key))
        entity = replace(given, name=given.name or given.id)
        for _, first in self._entities("id = ?", given.id):
            entity = catalogue.completed(first, entity)
        self._scratch.run(
            "INSERT INTO entities VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET"
            " name = excluded.name, kind = excluded.kind, aliases = excluded.aliases,"
            " slug = excluded.slug",
            *catalogue.entity_row(entity),
        )
        return entity

    def _matching(self, name: str) -> list[Entity]:
        """The entities that have `name` as their id, or else as their name."""
        queries = [(self._scratch, "entities"), (self._store, "wom_entities")]
        for condition, parameters in (
            ("id IN (?, ?)", (name, slug(name))),
            ("slug = ?", (slug(name),)),
        ):
            for database, table in queries:
                query = f"SELECT number, id, name, kind, aliases FROM {table} WHERE {condition}"
                if database and (rows := database.run(f"{query} LIMIT 2", *parameters)):
                    return [catalogue.entity_from_row(row) for row in rows]
        return []

    def _entities(self, condition: str, *parameters: object) -> list[tuple[int, Entity]]:
        query = f"SELECT number, id, name, kind, aliases FROM entities WHERE {condition}"
        return [(r[0], catalogue.entity_from_row(r)) for r in self._scratch.run(query, *parameters)]
