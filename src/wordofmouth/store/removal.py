"""Removing things as a person names them, from a store and from cached copies of files."""

from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.store import caches, catalogue, inventory, traces, writing
from wordofmouth.store.database import Database, each, storable
from wordofmouth.store.documents import slug
from wordofmouth.store.schema import is_cache
from wordofmouth.store.traces import Removed, Trace

_PAGE = 2_000
_NAMED = "kind = ? AND ? IN (doc_id, uid)"


def entity_id_of(database: Database, entity: str) -> str:
    """From an id or a name."""
    entity = storable(entity)
    ids = list(catalogue.find_entities(database, [entity]))
    ids = ids or [named.id for named in catalogue.entities_named(database, entity)]
    if not ids:
        raise UnknownEntityError(f"There is no entity {entity}. See `wom info --entities`.")
    if len(ids) > 1:
        raise inventory.several_entities(ids)
    return ids[0]


def remove_document(database: Database, entity_id: str | None, kind: str, name: str) -> str | None:
    """Remove a review or an FAQ by its doc_id or uid. Returns its entity's id, if it was there."""
    with database.transaction():
        if found := inventory.find(database, entity_id, kind, name):
            uids = [found.uid]
        elif is_cache(database):  # It may be gone from this cache, and yet not from its files.
            hidden = traces.select(
                database, f"removed = {Removed.ELSEWHERE:d} AND {_NAMED}", kind, storable(name)
            )
            uids = [trace.uid for trace in hidden if entity_id in (None, trace.entity_id)]
        else:
            uids = []
        gone = writing.remove(database, uids, Removed.ALONE)
    _spread(database, gone)
    return gone[0].entity_id if gone else None


def remove_entity(database: Database, entity_id: str) -> int | None:
    """Returns how many reviews and FAQs went with it, if it was there."""
    with database.transaction():
        if not catalogue.find_entities(database, [entity_id]):
            return None
        gone = writing.remove_entity(database, entity_id)
    _spread(database, gone)
    return len({trace.uid for trace in gone})


def restore(database: Database, entity: str | None, kind: str, name: str) -> None:
    """Let imports bring back a document, or with no `kind` an entity."""
    with database.transaction():
        if kind:
            found = traces.select(database, f"removed > 0 AND {_NAMED}", kind, storable(name))
            ids = {trace.entity_id for trace in found}
        else:
            ids = {row[0] for row in database.run("SELECT id FROM wom_removed_entities")}
        if entity is not None:
            described = catalogue.descriptions(database, "slug = ?", slug(storable(entity)))
            ids = ids & {entity} or ids & {one.entity_id for one in described}
        if not ids:
            raise WomError("That was never removed. `wom export` ends with a list of what was.")
        if len(ids) > 1:
            raise inventory.several_entities(ids)
        [entity_id] = ids
        if not kind:
            database.run("DELETE FROM wom_removed_entities WHERE id = ?", entity_id)
            found = traces.select(
                database, f"entity_id = ? AND removed = {Removed.WITH_ENTITY:d}", entity_id
            )
        lifted = traces.by_uid(database, (t.uid for t in found if t.entity_id == entity_id))
        database.run("DELETE FROM wom_traces WHERE uid {listed}", each(lifted))
        if is_cache(database):
            caches.expire(database)
    caches.lift([trace for group in lifted.values() for trace in group])


def drop_other_models(database: Database, model: str) -> int:
    """Delete every other model's features, and return for how many documents."""
    count = last = 0
    query = "SELECT document, model FROM wom_features WHERE document >= ? AND model <> ?"
    while rows := database.run(f"{query} ORDER BY document LIMIT {_PAGE}", last, model):
        with database.transaction():
            database.run_many("DELETE FROM wom_features WHERE document = ? AND model = ?", rows)
        count, last = count + len(rows), rows[-1][0]
    return count


def _spread(database: Database, gone: list[Trace]) -> None:
    if gone:
        if is_cache(database):
            caches.note_removal(database, gone, direct=True)
        caches.purge(gone)
