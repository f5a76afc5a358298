"""All that a store knows under some ids and names, read at once."""

from collections import defaultdict

from wordofmouth.store import catalogue
from wordofmouth.store.catalogue import Description
from wordofmouth.store.database import Database, each


class Neighbours:
    """`touched` has the keys whose records may have changed since."""

    def __init__(self, database: Database, keys: set[str]) -> None:
        self.touched: set[str] = set()
        self._ids: dict[str, set[str]] = defaultdict(set)
        for table, own, columns in (
            ("wom_descriptions", "entity_id", ("entity_id", "given_id", "slug")),
            ("wom_entities", "id", ("id", "slug")),
            ("wom_removed_entities", "id", ("id",)),
        ):
            for column in columns:
                query = f"SELECT {column}, {own} FROM {table} WHERE {column} {{listed}}"
                for key, entity_id in database.run(query, each(keys)):
                    self._ids[key].add(entity_id)
        ids = {min(found) for found in self._ids.values() if len(found) == 1}
        self.entities = {e.id: e for _, e in catalogue.find_entities(database, ids).values()}
        self.descriptions: dict[str, list[Description]] = defaultdict(list)
        for one in catalogue.descriptions(database, "entity_id {listed}", each(ids)):
            self.descriptions[one.entity_id].append(one)

    def related(self, keys: set[str]) -> set[str]:
        """The ids of the entities, removed ones included, that have or had any of these keys."""
        return {entity_id for key in keys for entity_id in self._ids.get(key, ())}
