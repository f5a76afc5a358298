"""Which stored entity an export means, and what it is called from now on."""

import pickle
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

from wordofmouth.ingest import places
from wordofmouth.ingest.identity import is_opaque
from wordofmouth.ingest.matching import pages
from wordofmouth.ingest.neighbours import Neighbours
from wordofmouth.ingest.staging import TRACE, Staging, Subject
from wordofmouth.store import catalogue, names, writing
from wordofmouth.store.catalogue import Description, completed
from wordofmouth.store.database import Database, each
from wordofmouth.store.documents import content_hash, short_id, slug
from wordofmouth.store.exporting import MARK
from wordofmouth.store.pool import Entity
from wordofmouth.store.traces import Trace

_MAX_ALIASES = 100
_NAMESAKES_COMPARED = 200
_SAMPLE = 200
_PAGE = 500


class _Mention(NamedTuple):
    """`entity` is the subject's own, completed by the one that --entities has `listed`."""

    subject: int
    given: Subject
    entity: Entity
    listed: Entity | None
    wanted: Description

    @property
    def keys(self) -> set[str]:
        listed = slug(self.listed.name) if self.listed else ""
        return {self.entity.id, self.entity.name, self.wanted.slug, listed} - {""}


class Resolver:
    """Gives each of an input's subjects its entity's id, or none if that cannot be told.

    With `given`, the user vouches that an id means the stored entity that has it.
    """

    def __init__(self, database: Database, staging: Staging, given: bool) -> None:
        self._database, self._staging, self._tables = database, staging, staging.tables
        self._given = given

    def resolve(self, number: int, otherwise: Entity | None) -> None:
        """`otherwise` is what a subject with no id and no name stands for."""
        self._number = number
        for page in pages(self._staging.subjects(number), _PAGE):
            self._ids_are_steady = self._most_ids_keep_their_names(s.entity for _, _, s in page)
            with self._database.transaction():
                if self._resolve_page([self._prepared(*one, otherwise) for one in page]):
                    writing.announce_change(self._database)

    def describe_the_rest(self) -> None:
        """Bring in the listed descriptions of stored entities that no input was about."""
        rest = self._tables.stream("SELECT body FROM listed WHERE NOT used")
        for page in pages((pickle.loads(body) for (body,) in rest), _PAGE):
            stored = catalogue.find_entities(self._database, (entity.id for entity in page))
            page = [entity for entity in page if not entity.id or entity.id in stored]
            if page:
                with writing.changing(self._database):
                    for entity in page:
                        self._describe_listed(entity)

    def _describe_listed(self, listed: Entity) -> None:
        named = [] if listed.id else catalogue.entities_named(self._database, listed.name)
        ids = [e.id for e in named if not places.differ(e, listed)] or [listed.id]
        if len(ids) == 1 and (stored := self._stored(ids[0])):
            before = catalogue.descriptions(self._database, "entity_id = ?", stored.id)
            catalogue.describe(self._database, [_description(stored.id, listed, "")])
            self._put(_updated(stored, listed, bool(listed.id), before))

    def _prepared(
        self, subject: int, newest: str, given: Subject, otherwise: Entity | None
    ) -> _Mention:
        entity = given.entity
        if otherwise and not (entity.id or entity.name):
            entity = otherwise
        if listed := self._listed(entity):
            entity = replace(completed(entity, listed), id=entity.id or listed.id)
        if entity.name == entity.id:
            entity = replace(entity, name="")
        wanted = _description("", entity, given.source, newest)
        if given.descriptions:  # A store's export does not name a removed entity otherwise.
            wanted = wanted._replace(slug=wanted.slug or given.descriptions[-1].slug)
        return _Mention(subject, given, entity, listed, wanted)

    def _resolve_page(self, page: list[_Mention]) -> bool:
        """Most entities are wholly new or just as they were, and share a few round trips."""
        database = self._database
        around = Neighbours(database, {key for one in page for key in one.keys})
        new: list[Entity] = []
        described: list[Description] = []

        def flush() -> bool:
            catalogue.describe(database, described)
            added = bool(new) and catalogue.put_entities(database, new)
            new.clear()
            described.clear()
            return added

        changed = False
        for one in page:
            if entity := self._plainly(one, around):
                own = [one.wanted]
                own += [_description("", one.listed, one.given.source)] if one.listed else []
                described += [d._replace(entity_id=entity.id) for d in own]
                if entity.id not in around.entities:
                    new.append(entity)
                    self._tables.run("INSERT OR IGNORE INTO created VALUES (?)", entity.id)
                self._note(one, entity.id)
                around.touched |= {entity.id}
            else:
                changed |= flush()
                changed |= self._resolve(one, around.touched)
            around.touched |= one.keys
        return flush() or changed

    def _plainly(self, one: _Mention, around: Neighbours) -> Entity | None:
        """The entity, if there is none like it or only one that this leaves as it is."""
        _, given, entity, listed, wanted = one
        if given.source == MARK or self._given or not around.touched.isdisjoint(one.keys):
            return None
        if not (related := around.related(one.keys)):
            if not entity.id and self._has_namesake_elsewhere(wanted):
                return None
            entity_id = entity.id or wanted.slug
            stored = replace(entity, id=entity_id, name=entity.name or entity_id)
            return _renewed(stored, entity, listed, False, [])
        found = around.entities.get(min(related))
        if not found or len(related) > 1 or found.id in around.touched:
            return None
        before = around.descriptions[found.id]
        is_known = any(known[1:-1] == wanted[1:-1] for known in before)
        is_same = is_known and _renewed(found, entity, listed, False, before) == found
        return found if is_same else None

    def _note(self, one: _Mention, entity_id: str | None) -> None:
        update = "UPDATE subjects SET entity_id = ? WHERE subject = ?"
        self._tables.run(update, entity_id, one.subject)
        if entity_id and one.entity.name:
            row = entity_id, one.wanted.newest
            self._tables.run("INSERT OR IGNORE INTO named VALUES (?, ?)", *row)

    def _resolve(self, one: _Mention, touched: set[str]) -> bool:
        subject, given, entity, listed, wanted = one
        newest = wanted.newest
        entity_id = self._described_alike(given.descriptions) or (
            self._by_id(subject, wanted) if entity.id else self._by_name(entity, wanted)
        )
        in_this_file = self._tables.run("SELECT newest FROM named WHERE entity_id = ?", entity_id)
        self._note(one, entity_id)
        if entity_id is None:
            return False
        touched.add(entity_id)
        before = catalogue.descriptions(self._database, "entity_id = ?", entity_id)
        described = given.descriptions or [wanted]
        if given.source == MARK and not given.descriptions:
            described = [] if before else [wanted._replace(source="")]
        extra = [_description("", listed, given.source)] if listed else []
        catalogue.describe(
            self._database, (d._replace(entity_id=entity_id) for d in (*described, *extra))
        )
        if given.removed or catalogue.removed_entities(self._database, [entity_id]):
            return False
        stored = self._stored(entity_id)
        if stored is None:
            self._tables.run("INSERT OR IGNORE INTO created VALUES (?)", entity_id)
            stored = replace(entity, id=entity_id, name=entity.name or entity_id)
        is_news = all(d.slug != wanted.slug and not (newest and newest < d.newest) for d in before)
        renames = bool(entity.id) and (self._given or is_news) and (newest,) not in in_this_file
        return self._put(_renewed(stored, entity, listed, renames, before))

    def _listed(self, entity: Entity) -> Entity | None:
        """The description from --entities, which outranks that in the reviews' own rows."""
        ids = [entity.id] if entity.id else [entity.name, slug(entity.name)]
        query = "SELECT rowid, body FROM listed WHERE"
        rows = self._tables.run(f"{query} id <> '' AND id {{listed}} LIMIT 1", each(ids))
        rows = rows or self._tables.run(
            f"{query} slug = ? AND '' IN (id, ?) LIMIT {_NAMESAKES_COMPARED}",
            *(slug(entity.name), entity.id),
        )
        found = [(row, pickle.loads(body)) for row, body in rows]
        found = [one for one in found if entity.id or not places.differ(one[1], entity)]
        if len(found) != 1:
            return None
        self._tables.run("UPDATE listed SET used = TRUE WHERE rowid = ?", found[0][0])
        return found[0][1]

    def _described_alike(self, described: Iterable[Description]) -> str | None:
        found = (
            known for one in described for known in catalogue.described_as(self._database, one)
        )
        return next((known.entity_id for known in found), None)

    def _by_id(self, subject: int, wanted: Description) -> str:
        known = catalogue.descriptions(
            self._database, "given_id = ? OR entity_id = ?", wanted.given_id, wanted.given_id
        )
        known.sort(key=lambda d: (d.source != wanted.source, d.entity_id != wanted.given_id, d))
        if not known or (self._given and any(d.entity_id == wanted.given_id for d in known)):
            return wanted.given_id
        nameless = {d.entity_id for d in known} - {d.entity_id for d in known if d.slug}
        is_global = is_opaque(wanted.given_id) and wanted.given_id != wanted.slug
        near = [d for d in known if is_global or not places.differ(d, wanted)]
        same = chain(
            (d for d in known if d.slug == wanted.slug and d.source == wanted.source),
            (d for d in near if d.slug == wanted.slug),
            (d for d in known if d.source == wanted.source != MARK),
            (d for d in near if is_global or not wanted.slug or d.entity_id in nameless),
            (d for d in near if self._ids_are_steady or _names_are_alike(d.slug, wanted.slug)),
            (d for d in near if d.address and wanted.address),
            (d for d in known if self._shares_reviews(subject, d.entity_id)),
        )
        if found := next(same, None):
            return found.entity_id
        return self._free_id(wanted.given_id, f"{wanted.given_id}~{wanted.slug}", wanted)

    def _by_name(self, entity: Entity, wanted: Description) -> str | None:
        exact = catalogue.descriptions(
            self._database,
            "slug = ? AND city = ? AND address = ? AND given_id = '' LIMIT 1",
            *(wanted.slug, wanted.city, wanted.address),
        )
        if exact:
            return exact[0].entity_id
        own_ids = entity.name, wanted.slug
        known = catalogue.descriptions(
            self._database,
            f"slug = ? OR entity_id IN (?, ?) LIMIT {_NAMESAKES_COMPARED}",
            *(wanted.slug, *own_ids),
        )
        placed = {d.entity_id for d in known if d.city or d.address}
        there = {d.entity_id for d in known if (d.city or d.address) and places.agree(d, wanted)}
        unplaced = {d.entity_id for d in known} - placed
        if not (wanted.city or wanted.address):
            ids = unplaced & set(own_ids) or unplaced | placed
        elif self._has_namesake_elsewhere(wanted):
            ids = there or catalogue.removed_entities(self._database, unplaced)
        else:
            ids = there or unplaced & set(own_ids) or unplaced
            ids = ids or placed - {d.entity_id for d in known if places.differ(d, wanted)}
        if ids:
            return min(ids) if len(ids) == 1 else None
        if known or self._has_namesake_elsewhere(wanted):
            wheres = wanted.city or wanted.address, f"{wanted.city} {wanted.address}"
            first, second = (slug(f"{entity.name} {place.replace(',', ' ')}") for place in wheres)
            return self._free_id(first, second, wanted)
        return wanted.slug

    def _has_namesake_elsewhere(self, wanted: Description) -> bool:
        rows = self._tables.run(
            f"SELECT body FROM subjects WHERE input = ? AND slug = ? LIMIT {_NAMESAKES_COMPARED}",
            *(self._number, wanted.slug),
        )
        return any(places.differ(pickle.loads(body).entity, wanted) for (body,) in rows)

    def _most_ids_keep_their_names(self, entities: Iterable[Entity]) -> bool:
        """Then the file numbers its entities as an earlier one did."""
        pairs = {(entity.id, slug(entity.name)) for entity in entities if entity.id and entity.name}
        ids = each(entity_id for entity_id, _ in pairs)
        known = catalogue.descriptions(self._database, "given_id {listed}", ids)
        kept = {d.given_id for d in known if (d.given_id, d.slug) in pairs}
        return 2 * len(kept) > len({d.given_id for d in known})

    def _shares_reviews(self, subject: int, entity_id: str) -> bool:
        query = f"SELECT {TRACE} FROM marks WHERE subject = ? LIMIT {_SAMPLE}"
        rows = map(Trace._make, self._tables.run(query, subject))
        sample = {row.words: row.distinctive for row in rows}
        shared = self._database.run(
            "SELECT DISTINCT words FROM wom_traces WHERE entity_id = ? AND words {listed}",
            *(entity_id, each(filter(None, sample))),
        )
        return any(sample[words] or 2 * len(shared) >= len(sample) for (words,) in shared)

    def _free_id(self, first: str, second: str, wanted: Description) -> str:
        others = (f"{second}-{content_hash(wanted[1:-1], n)[:6]}" for n in count())
        return next(
            wish
            for wish in map(short_id, chain((first, second), others))
            if not catalogue.descriptions(self._database, "entity_id = ? LIMIT 1", wish)
        )

    def _stored(self, entity_id: str) -> Entity | None:
        found = catalogue.find_entities(self._database, [entity_id])
        return found[entity_id][1] if found else None

    def _put(self, entity: Entity) -> bool:
        """Where entities share a name, each can also be called by its name and its place."""
        namesakes = catalogue.entities_named(self._database, entity.name)
        namesakes = [*(one for one in namesakes if one.id != entity.id), entity]
        if len(namesakes) > 1:
            namesakes = [_with_aliases(one, places.aliases(one, namesakes)) for one in namesakes]
        return catalogue.put_entities(self._database, namesakes)


def _description(entity_id: str, entity: Entity, source: str, newest: str = "") -> Description:
    place = entity.city, entity.address
    return Description(entity_id, entity.id, slug(entity.name), *place, source, newest)


def _renewed(
    stored: Entity, given: Entity, listed: Entity | None, renames: bool, before: list[Description]
) -> Entity:
    updated = _updated(stored, given, renames, before)
    return _updated(updated, listed, bool(listed.id), before) if listed else updated


def _updated(stored: Entity, given: Entity, renames: bool, before: list[Description]) -> Entity:
    """The name that is not used from now on becomes an alias. Given aliases replace the others."""
    name = given.name if given.name and (renames or stored.name == stored.id) else stored.name
    former = [one for one in (stored.name, given.name) if slug(one) not in ("", slug(name))]
    former = [one for one in former if one != stored.id]
    entity = completed(replace(given, id=stored.id, name=name), stored)
    earlier = {description.slug for description in before}
    return _with_aliases(entity, [*(a for a in stored.aliases if slug(a) in earlier), *former])


def _with_aliases(entity: Entity, more: Iterable[str]) -> Entity:
    aliases = [alias for alias in dict.fromkeys((*entity.aliases, *more)) if alias != entity.name]
    return replace(entity, aliases=tuple(aliases[:_MAX_ALIASES]))


def _names_are_alike(one: str, other: str) -> bool:
    """Whether one has all the telling words of the other: Alder Inn, and The Alder Hotel."""
    cores = []
    for text in (one, other):
        for name in names.names_of(Entity("", text.replace("-", " "))):
            cores.append({word for i, word in enumerate(name.words) if name.core >> i & 1})
    return len(cores) == 2 and (cores[0] <= cores[1] or cores[1] <= cores[0])
