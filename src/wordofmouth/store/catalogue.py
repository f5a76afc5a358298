"""The entities of a store, and the index of their names. Writers call this in a transaction."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from wordofmouth.store import names
from wordofmouth.store.database import Database, Row, each
from wordofmouth.store.documents import slug
from wordofmouth.store.pool import Entity
from wordofmouth.store.schema import read_state, write_state

SELECT_ENTITIES = "SELECT number, id, name, kind, aliases FROM wom_entities"
_PAGE = 1_000


def entity_from_row(row: Row) -> Entity:
    _, entity_id, name, kind, aliases = row
    return Entity(entity_id, name, kind, () if aliases == "[]" else tuple(json.loads(aliases)))


def entity_row(entity: Entity) -> Row:
    return entity.id, entity.name, entity.kind, json.dumps(entity.aliases), slug(entity.name)


def completed(entity: Entity, other: Entity) -> Entity:
    """`entity`, with what it lacks taken from another description of it."""
    name = other.name if entity.name == entity.id else entity.name
    return Entity(entity.id, name, entity.kind or other.kind, entity.aliases or other.aliases)


def find_entities(database: Database, ids: Iterable[str]) -> dict[str, tuple[int, Entity]]:
    """Those of `ids` that are stored, each with its row's number."""
    rows = database.run(
        SELECT_ENTITIES + " WHERE id {among} SELECT value FROM {each}))", each(set(ids))
    )
    return {row[1]: (row[0], entity_from_row(row)) for row in rows}


def entities_named(database: Database, name: str) -> list[Entity]:
    """Up to five entities with exactly this name, in any letter case."""
    rows = database.run(SELECT_ENTITIES + " WHERE slug = ? ORDER BY number LIMIT 5", slug(name))
    return [entity_from_row(row) for row in rows]


def all_entities(database: Database) -> Iterator[tuple[int, Entity]]:
    last = 0
    query = SELECT_ENTITIES + " WHERE number > ? ORDER BY number LIMIT ?"
    while rows := database.run(query, last, _PAGE):
        yield from ((row[0], entity_from_row(row)) for row in rows)
        last = rows[-1][0]


def put_entities(database: Database, entities: Iterable[Entity]) -> bool:
    """Add or update entities, keeping what a new description lacks. True if any changed."""
    wanted = {entity.id: entity for entity in entities}
    stored = find_entities(database, wanted)
    [(last,)] = database.run("SELECT COALESCE(MAX(number), 0) FROM wom_entities")
    changed, replaced = [], []
    for entity in wanted.values():
        if entity.id not in stored:
            last += 1
            changed.append((last, entity))
            continue
        number, old = stored[entity.id]
        if (new := completed(entity, old)) != old:
            replaced.append((number, old))
            changed.append((number, new))
    if changed:
        drop_entities(database, replaced)
        database.run_many(
            "INSERT INTO wom_entities VALUES (?, ?, ?, ?, ?, ?)",
            [(number, *entity_row(entity)) for number, entity in changed],
        )
        _index_names(database, changed)
        _count_kinds(database, changed, +1)
    return bool(changed)


def drop_entities(database: Database, entities: list[tuple[int, Entity]]) -> None:
    numbers = [(number,) for number, _ in entities]
    database.run_many("DELETE FROM wom_entities WHERE number = ?", numbers)
    database.run_many("DELETE FROM wom_names WHERE entity = ?", numbers)
    _count_kinds(database, entities, -1)


def names_are_current(database: Database) -> bool:
    return read_state(database, "names") == str(names.VERSION)


def rebuild_names(database: Database) -> None:
    database.run("DELETE FROM wom_names")
    for numbered in all_entities(database):
        _index_names(database, [numbered])
    write_state(database, "names", names.VERSION)


def _index_names(database: Database, entities: list[tuple[int, Entity]]) -> None:
    rows = [(key, number) for number, entity in entities for key in names.name_keys(entity)]
    database.run_many("INSERT INTO wom_names VALUES (?, ?)", sorted(rows))


def _count_kinds(database: Database, entities: list[tuple[int, Entity]], sign: int) -> None:
    database.run_many(
        "INSERT INTO wom_kinds VALUES (?, ?)"
        " ON CONFLICT (kind) DO UPDATE SET entities = wom_kinds.entities + excluded.entities",
        [(kind, sign * count) for kind, count in Counter(e.kind for _, e in entities).items()],
    )
    database.run("DELETE FROM wom_kinds WHERE entities = 0")
