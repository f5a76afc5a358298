"""The entities of a store, and the index of their names. Writers call this in a transaction."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from wordofmouth.store import names
from wordofmouth.store.database import Database, Row, each
from wordofmouth.store.documents import slug
from wordofmouth.store.pool import Entity
from wordofmouth.store.schema import read_state, write_state

SELECT_ENTITIES = "SELECT number, id, name, kind, aliases, city, address FROM wom_entities"
_PAGE = 1_000


class Description(NamedTuple):
    """How an export once referred to an entity. It outlives the entity's removal.

    `slug` is of the name, and `newest` its reviews' last date.
    """

    entity_id: str
    given_id: str = ""
    slug: str = ""
    city: str = ""
    address: str = ""
    source: str = ""
    newest: str = ""


def entity_from_row(row: Row) -> Entity:
    _, entity_id, name, kind, aliases, *place = row
    return Entity(entity_id, name, kind, () if aliases == "[]" else (*json.loads(aliases),), *place)


def _entity_row(entity: Entity) -> Row:
    about = entity.id, entity.name, entity.kind, json.dumps(entity.aliases)
    return *about, slug(entity.name), entity.city, entity.address


def completed(entity: Entity, other: Entity) -> Entity:
    """`entity`, with what it lacks taken from another description of it."""
    return replace(
        entity,
        name=other.name or entity.name if entity.name in ("", entity.id) else entity.name,
        **{
            field: getattr(entity, field) or getattr(other, field)
            for field in ("kind", "aliases", "city", "address")
        },
    )


def descriptions(database: Database, condition: str, *parameters: object) -> list[Description]:
    rows = database.run(f"SELECT * FROM wom_descriptions WHERE {condition}", *parameters)
    return list(map(Description._make, rows))


def described_as(database: Database, wanted: Description) -> list[Description]:
    """The records of this description, whichever entity they are of."""
    column = "given_id" if wanted.given_id else "slug"
    found = descriptions(
        database, f"{column} = ? AND city = ?", getattr(wanted, column), wanted.city
    )
    return [known for known in found if known[1:-1] == wanted[1:-1]]


def describe(database: Database, given: Iterable[Description]) -> None:
    """Record those that are new, and the newest date of the rest."""
    wanted = list(given)
    if not wanted:
        return
    known = descriptions(database, "entity_id {listed}", each({one.entity_id for one in wanted}))
    before = {one[:-1]: one.newest for one in known}
    newest: dict[Row, str] = {}
    for one in wanted:
        if (key := one[:-1]) not in before or one.newest > before[key]:
            newest[key] = max(one.newest, newest.get(key, ""))
    same = " AND ".join(f"{field} = ?" for field in Description._fields[:-1])
    database.run_many(f"DELETE FROM wom_descriptions WHERE {same}", [*newest.keys() & before])
    database.insert("wom_descriptions", [(*key, date) for key, date in newest.items()])


def removed_entities(database: Database, ids: Iterable[str]) -> set[str]:
    rows = database.run("SELECT id FROM wom_removed_entities WHERE id {listed}", each(set(ids)))
    return {entity_id for (entity_id,) in rows}


def find_entities(database: Database, ids: Iterable[str]) -> dict[str, tuple[int, Entity]]:
    """Those of `ids` that are stored, each with its row's number."""
    rows = database.run(SELECT_ENTITIES + " WHERE id {listed}", each(set(ids)))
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
        database.insert("wom_entities", [(n, *_entity_row(entity)) for n, entity in changed])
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
    database.insert("wom_names", sorted(rows))


def _count_kinds(database: Database, entities: list[tuple[int, Entity]], sign: int) -> None:
    database.run_many(
        "INSERT INTO wom_kinds VALUES (?, ?)"
        " ON CONFLICT (kind) DO UPDATE SET entities = wom_kinds.entities + excluded.entities",
        [(kind, sign * count) for kind, count in Counter(e.kind for _, e in entities).items()],
    )
    database.run("DELETE FROM wom_kinds WHERE entities = 0")
