"""Removing things as a person names them."""

from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.ingest.sources import expire, purge_caches
from wordofmouth.store import catalogue, writing
from wordofmouth.store.database import Database, storable
from wordofmouth.store.documents import slug
from wordofmouth.store.schema import is_cache

_PAGE = 2_000


def remove(database: Database, entity: str | None, kind: str, doc_id: str) -> tuple[str, int]:
    """Remove a document, or with no `kind` an entity, here and from cached copies of files.

    `entity` is an id or a name. Returns its id and the number of documents that went.
    """
    doc_id = storable(doc_id)
    if entity is None:
        query = "SELECT entity_id FROM wom_documents WHERE kind = ? AND doc_id = ? LIMIT 5"
        ids = [entity_id for (entity_id,) in database.run(query, kind, doc_id)]
    else:
        entity = storable(entity)
        ids = list(catalogue.find_entities(database, [entity]))
        ids = ids or [named.id for named in catalogue.entities_named(database, entity)]
        if not ids:
            raise UnknownEntityError(f"There is no entity {entity}. See `wom info --entities`.")
    gone = writing.remove(database, (_only(ids), kind, doc_id)) if ids else None
    if gone is None:
        raise WomError(f"There is no {kind} {doc_id}. Find its doc_id with `wom export`.")
    purge_caches(gone)
    return ids[0], len(gone)


def restore(database: Database, entity: str | None, kind: str, doc_id: str) -> None:
    barred = database.run("SELECT entity_id, kind, doc_id FROM wom_removed")
    ids = [row[0] for row in barred if row[1:] == (kind, doc_id)]
    if entity is not None:
        named = {row[0] for row in barred if row[1:] == ("name", slug(entity))}
        named |= {found.id for found in catalogue.entities_named(database, storable(entity))}
        ids = [entity] if entity in ids else [one for one in ids if one in named]
    if not ids:
        raise WomError("That was never removed. `wom export` ends with a list of what was.")
    writing.unbar(database, (_only(ids), kind, doc_id))
    if is_cache(database):
        expire(database)


def drop_other_models(database: Database, model: str) -> int:
    """Delete every other model's features, and return for how many documents."""
    count = last = 0
    query = "SELECT document, model FROM wom_features WHERE document >= ? AND model <> ?"
    while rows := database.run(f"{query} ORDER BY document LIMIT {_PAGE}", last, model):
        with database.transaction():
            database.run_many("DELETE FROM wom_features WHERE document = ? AND model = ?", rows)
        count, last = count + len(rows), rows[-1][0]
    return count


def _only(ids: list[str]) -> str:
    if len(ids) > 1:
        raise WomError(f"That fits several entities: {', '.join(ids[:5])}. Give --entity one id.")
    return ids[0]
