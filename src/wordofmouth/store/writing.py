"""Changing a store's documents. But for `put` and `put_features`, call these in a transaction."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from wordofmouth.store import catalogue, inventory, traces
from wordofmouth.store.database import Database, each
from wordofmouth.store.documents import ENGLISH, Document
from wordofmouth.store.features import Features
from wordofmouth.store.inventory import Stored
from wordofmouth.store.pool import Entity
from wordofmouth.store.schema import announce_change
from wordofmouth.store.traces import Removed, Trace


@contextmanager
def changing(database: Database) -> Iterator[None]:
    """A transaction after which every reader drops what it has cached."""
    with database.transaction():
        yield
        announce_change(database)


def put(database: Database, entities: Iterable[Entity], documents: Sequence[Document]) -> None:
    """Add entities, and documents that are known to be new. An import decides that for itself."""
    found = [traces.trace_of(document, "put") for document in documents]
    found = [trace._replace(uid=traces.first_uid(trace)) for trace in found]
    with changing(database):
        catalogue.put_entities(database, entities)
        insert(database, [(t.uid, document) for t, document in zip(found, documents, strict=True)])
        database.insert("wom_traces", found)


def insert(database: Database, documents: Sequence[tuple[str, Document]]) -> None:
    """Add documents, each with its uid."""
    [(last,)] = database.run("SELECT COALESCE(MAX(number), 0) FROM wom_documents")
    insert_numbered(database, [(number, *one) for number, one in enumerate(documents, last + 1)])


def insert_numbered(database: Database, documents: Sequence[tuple[int, str, Document]]) -> None:
    [(last,)] = database.run("SELECT COALESCE(MAX(body), 0) FROM wom_texts")
    texts, rows = [], []
    for body, (number, uid, document) in enumerate(documents, last + 1):
        entity_id, kind, doc_id, text, *details, translation = document.to_row()
        texts.append((body, text, translation))
        rows.append((number, uid, document.digest, body, entity_id, kind, doc_id, *details))
    database.insert("wom_texts", texts)
    database.insert("wom_documents", rows)


def update(database: Database, changes: Sequence[tuple[Stored, Document]]) -> None:
    """A document keeps its place and uid, and its features unless they would differ."""
    stale = [old for old, new in changes if _encoded(old.document) != _encoded(new)]
    _erase(database, [old.uid for old, _ in changes])
    database.run_many("DELETE FROM wom_features WHERE document = ?", [s[:1] for s in stale])
    insert_numbered(database, [(old.number, old.uid, new) for old, new in changes])


def remove(database: Database, uids: Sequence[str], how: int) -> list[Trace]:
    """Delete documents with every model's features. Returns their traces, which keep them out."""
    if not uids:
        return []
    stored = inventory.by_uid(database, uids).values()
    database.run_many("DELETE FROM wom_features WHERE document = ?", [one[:1] for one in stored])
    bodies = [  # Another export may leave the title out.
        traces.trace_of(one.document, "untitled")._replace(uid=one.uid, words=words)
        for one in stored
        if (words := traces.untitled(one.document))
    ]
    traces.add(database, bodies)
    _erase(database, uids)
    database.run("UPDATE wom_traces SET removed = ? WHERE uid {listed}", int(how), each(uids))
    announce_change(database)
    return traces.select(database, "uid {listed}", each(uids))


def remove_entity(database: Database, entity_id: str) -> list[Trace]:
    """Delete an entity with its documents, and keep them all out."""
    rows = database.run("SELECT uid FROM wom_documents WHERE entity_id = ?", entity_id)
    gone = remove(database, [uid for (uid,) in rows], Removed.WITH_ENTITY)
    database.run("INSERT INTO wom_removed_entities VALUES (?) ON CONFLICT DO NOTHING", entity_id)
    drop_if_empty(database, [entity_id])
    return gone


def drop_if_empty(database: Database, entity_ids: Sequence[str]) -> None:
    rows = database.run(
        "SELECT id FROM wom_entities WHERE id {listed}"
        " AND NOT EXISTS (SELECT 1 FROM wom_documents WHERE entity_id = id)",
        each(entity_ids),
    )
    if empty := catalogue.find_entities(database, (entity_id for (entity_id,) in rows)):
        catalogue.drop_entities(database, list(empty.values()))
        announce_change(database)


def put_features(
    database: Database, documents: Sequence[Document], features: Sequence[Features], model: str
) -> None:
    """Add a model's features to stored documents, unless they have changed in the meantime."""
    with database.transaction():
        database.run_many(
            "INSERT INTO wom_features SELECT number, ?, ?, ? FROM wom_documents WHERE"
            " entity_id = ? AND kind = ? AND doc_id = ? AND digest = ? ON CONFLICT DO NOTHING",
            [
                (model, *own, *document.key, document.digest)
                for document, own in zip(documents, features, strict=True)
            ],
        )


def _encoded(document: Document) -> tuple[object, ...]:
    return document.text, document.parts, document.language or ENGLISH, document.translation


def _erase(database: Database, uids: Sequence[str]) -> None:
    rows = database.run(
        "SELECT text, translation, body FROM wom_documents JOIN wom_texts USING (body)"
        " WHERE uid {listed}",
        each(uids),
    )
    database.run_many(
        "UPDATE wom_texts SET text = ?, translation = ? WHERE body = ?",
        [(*(text and " " * len(text.encode()) for text in texts), body) for *texts, body in rows],
    )
    database.run("DELETE FROM wom_documents WHERE uid {listed}", each(uids))
