"""Changing a store. Each change is one transaction, so readers see whole reviews or none."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from wordofmouth.store import catalogue
from wordofmouth.store.database import Database, each
from wordofmouth.store.documents import Document, Key, slug
from wordofmouth.store.features import Features
from wordofmouth.store.pool import Entity

Standing = Literal["new", "changed", "unchanged", "removed"]

_BY_KEY = "entity_id = ? AND kind = ? AND doc_id = ?"
_BARS_ENTITY = "entity_id = ? AND kind IN ('', 'name')"
_NEXT_GENERATION = (
    "UPDATE wom_state SET value = CAST(CAST(value AS BIGINT) + 1 AS TEXT) WHERE key = 'generation'"
)


@contextmanager
def changing(database: Database) -> Iterator[None]:
    """A transaction after which every reader drops what it has cached."""
    with database.transaction():
        yield
        database.run(_NEXT_GENERATION)


def update_names(database: Database) -> None:
    """Index the entities' names again, if another release indexed them."""
    if not catalogue.names_are_current(database):
        with changing(database):
            if not catalogue.names_are_current(database):
                catalogue.rebuild_names(database)


def standings(database: Database, documents: Sequence[Document]) -> list[Standing]:
    """How each document compares with what is stored under its key."""
    rows = database.run(
        "SELECT (SELECT digest FROM wom_documents d"
        "  WHERE d.entity_id = w.entity_id AND d.kind = w.kind AND d.doc_id = w.doc_id),"
        " EXISTS (SELECT 1 FROM wom_removed r WHERE r.entity_id = w.entity_id"
        "  AND r.kind IN (w.kind, '') AND r.doc_id IN (w.doc_id, ''))"
        " FROM ({keys}) w ORDER BY place",
        each(document.key for document in documents),
    )
    return [
        _standing(document, digest, removed)
        for document, (digest, removed) in zip(documents, rows, strict=True)
    ]


def _standing(document: Document, stored_digest: str | None, removed: bool) -> Standing:
    if removed:
        return "removed"
    if stored_digest is None:
        return "new"
    return "unchanged" if stored_digest == document.digest else "changed"


def put(
    database: Database, entities: Iterable[Entity], documents: Sequence[Document]
) -> list[Standing]:
    """Store entities and documents, bar the removed ones. Says how each document stood before."""
    with database.transaction():
        entities = list(entities)
        removed = database.run(
            "SELECT entity_id FROM wom_removed"
            " WHERE kind = '' AND entity_id {among} SELECT value FROM {each}))",
            each(entity.id for entity in entities),
        )
        kept = [entity for entity in entities if (entity.id,) not in removed]
        entities_changed = catalogue.put_entities(database, kept)
        stood = standings(database, documents)
        [(last,)] = database.run("SELECT COALESCE(MAX(number), 0) FROM wom_documents")
        document_rows = []
        for document, standing in zip(documents, stood, strict=True):
            if standing == "new":
                number = last = last + 1
            elif standing == "changed":
                [number] = delete_documents(database, _BY_KEY, *document.key)
            else:
                continue
            document_rows.append((number, document.digest, *document.to_row()))
        database.run_many(
            "INSERT INTO wom_documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", document_rows
        )
        if entities_changed or document_rows:
            database.run(_NEXT_GENERATION)
    return stood


def put_features(
    database: Database, documents: Sequence[Document], features: Sequence[Features], model: str
) -> None:
    """Add a model's features to stored documents, unless they have changed in the meantime."""
    with database.transaction():
        database.run_many(
            "INSERT INTO wom_features SELECT number, ?, ?, ? FROM wom_documents"
            f" WHERE {_BY_KEY} AND digest = ? ON CONFLICT DO NOTHING",
            [
                (model, *own, *document.key, document.digest)
                for document, own in zip(documents, features, strict=True)
            ],
        )


def remove(database: Database, key: Key) -> list[tuple[Key, str]] | None:
    """Delete a document, or with (id, "", "") an entity, and keep imports from bringing it back.

    Returns the key and digest of each document that went, or None if there was no such thing.
    """
    entity_id, kind, _ = key
    condition, parameters = (_BY_KEY, key) if kind else ("entity_id = ?", key[:1])
    with database.transaction():
        query = f"SELECT entity_id, kind, doc_id, digest FROM wom_documents WHERE {condition}"
        gone = [(row[:3], row[3]) for row in database.run(query, *parameters)]
        entities = [] if kind else list(catalogue.find_entities(database, [entity_id]).values())
        if not gone and not entities:
            return None
        delete_documents(database, condition, *parameters)
        catalogue.drop_entities(database, entities)
        bar(database, [key, *((entity_id, "name", slug(entity.name)) for _, entity in entities)])
        database.run(_NEXT_GENERATION)
    return gone


def bar(database: Database, keys: Sequence[Key]) -> None:
    database.run_many("INSERT INTO wom_removed VALUES (?, ?, ?) ON CONFLICT DO NOTHING", keys)


def unbar(database: Database, key: Key) -> None:
    """Let imports bring back what `remove` deleted."""
    condition, parameters = (_BY_KEY, key) if key[1] else (_BARS_ENTITY, key[:1])
    database.run(f"DELETE FROM wom_removed WHERE {condition}", *parameters)


def discard(database: Database, keys: Sequence[Key]) -> None:
    """Delete documents that a later import may bring back."""
    if keys:
        with changing(database):
            for key in keys:
                delete_documents(database, _BY_KEY, *key)


def delete_documents(database: Database, condition: str, *parameters: object) -> list[int]:
    """Delete documents with every model's features, within the caller's transaction."""
    matching = f"SELECT number FROM wom_documents WHERE {condition}"
    numbers = database.run(matching, *parameters)
    database.run_many("DELETE FROM wom_features WHERE document = ?", numbers)
    database.run_many("DELETE FROM wom_documents WHERE number = ?", numbers)
    return [number for (number,) in numbers]
