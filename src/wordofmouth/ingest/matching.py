"""Pairing one input's rows with the reviews that the store has seen, the surest pairs first.

Each review is paired with one row at most, so two people's "Great stay!" remain two.
"""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, groupby, islice
from typing import NamedTuple, TypeVar

from wordofmouth.ingest import identity
from wordofmouth.ingest.identity import Ids
from wordofmouth.ingest.rewording import Missing
from wordofmouth.ingest.staging import TRACE, Item, Staging
from wordofmouth.store import inventory, traces
from wordofmouth.store.database import Database, each
from wordofmouth.store.documents import content_hash, letters, slug
from wordofmouth.store.schema import LOOSE
from wordofmouth.store.traces import Removed, Trace, untitled

T = TypeVar("T")

# `known` has the stored traces that a row could match. Pairing with a review claims all of its
# traces, and uses up those of the row's own id and text.
_TABLES = (
    "CREATE TABLE pairs (item INTEGER PRIMARY KEY, uid)",
    f"CREATE TABLE known ({TRACE}, claimed DEFAULT 0, used DEFAULT 0,"
    " UNIQUE (uid, doc_id, source, digest, identity, author))",
    "CREATE INDEX known_by_id ON known (entity_id, doc_id, words)",
    "CREATE INDEX known_by_words ON known (words, entity_id, claimed, date)",
    "CREATE INDEX known_by_identity ON known (words, entity_id, claimed, identity)",
    "CREATE INDEX known_by_author ON known (entity_id, author, date)",
    f"CREATE TABLE wanted (item, named, alone, exact, {TRACE})",
)
_KEYS_A_QUERY = 2_000
_ENTITIES_A_QUERY = 8
_CANDIDATES = 50
_UNMET_ENTITIES = 3
_UNPAIRED = "NOT EXISTS (SELECT 1 FROM pairs WHERE item = w.item)"


class _Row(NamedTuple):
    item: int
    named: bool
    alone: bool
    exact: bool
    trace: Trace


class Matcher:
    """Fills the staged tables `wanted`, with the rows' traces, and `pairs`."""

    def __init__(self, database: Database, staging: Staging, number: int, replace: bool) -> None:
        self._database, self._tables, self._number = database, staging.tables, number
        given = staging.inputs[number]
        self._ids = Ids(given.rows, platform=bool(given.platform), given=replace)
        self._latest = 0

    def run(self) -> Ids:
        self._gather()
        if self._tables.run("SELECT 1 FROM known LIMIT 1"):
            self._weigh_ids()
            self._pair_by_keys()
        self._pair_cleaned()
        self._pair_by_author()
        self._pair_reworded()
        self._pair_untitled_removals()
        return self._ids

    def _pair_by_keys(self) -> None:
        same = "k.entity_id = w.entity_id AND k.kind = w.kind"
        if self._ids.given:
            self._pair("k.uid = w.uid", lambda row: row.trace)
        self._pair(f"{same} AND k.doc_id = w.doc_id AND k.words = w.words", self._same_row)
        self._pair(f"{same} AND k.words = w.words", self._same_identity)
        self._pair(f"{same} AND k.words = w.words", self._same_text)
        self._pair("k.words = w.words", self._repeated_removal)
        self._pair("k.words = w.words", self._filed_otherwise)
        self._pair(f"{same} AND k.doc_id = w.doc_id", self._edited)
        self._pair_bare_removals()

    def _gather(self) -> None:
        tables = self._tables
        for table in ("pairs", "known", "wanted"):
            tables.run(f"DELETE FROM {table}")
        columns = ", ".join(f"m.{field}" for field in Trace._fields[2:])
        rows = tables.stream(
            f"SELECT item, named, alone, exact, uid, s.entity_id, {columns} FROM marks m"
            " JOIN subjects s USING (subject) WHERE m.input = ? AND s.entity_id IS NOT NULL",
            self._number,
        )
        for page in pages(rows, _KEYS_A_QUERY):
            found = [(row[:4], Trace._make(row[4:])) for row in page]
            tables.insert("wanted", [(*flags, *_with_id(trace)) for flags, trace in found])
        for column in ("doc_id", "words"):
            self._fetch_by(column, "TRUE")
        if self._database.run(f"SELECT 1 FROM wom_traces WHERE {LOOSE} LIMIT 1"):
            words = tables.stream("SELECT DISTINCT words FROM wanted UNION SELECT ''")
            for values in pages((word for (word,) in words), _KEYS_A_QUERY):
                self._fetch(f"{LOOSE} AND words {{listed}}", each(values))

    def _fetch_by(self, column: str, condition: str) -> None:
        """The traces that share their entity and `column` with a row, and perhaps a few more."""
        query = f"SELECT DISTINCT entity_id, {column} FROM wanted w WHERE {condition} ORDER BY 1, 2"
        for page in pages(self._tables.stream(query), _KEYS_A_QUERY):
            entities = (list(own) for _, own in groupby(page, lambda key: key[0]))
            for group in pages(entities, _ENTITIES_A_QUERY):
                keys = (each(set(values)) for values in zip(*chain(*group), strict=True))
                self._fetch(f"entity_id {{listed}} AND {column} {{listed}}", *keys)

    def _fetch(self, condition: str, *parameters: object) -> None:
        self._tables.run_many(
            f"INSERT OR IGNORE INTO known ({TRACE}) VALUES ({', '.join('?' * len(Trace._fields))})",
            self._database.run(f"SELECT * FROM wom_traces WHERE {condition}", *parameters),
        )

    def _weigh_ids(self) -> None:
        by_id = "k.entity_id = w.entity_id AND k.doc_id = w.doc_id AND k.words <> ''"
        kept = f"EXISTS (SELECT 1 FROM known k WHERE {by_id} AND k.words = w.words)"
        taken = f"EXISTS (SELECT 1 FROM known k WHERE {by_id})"
        # The stored ids of a row's text, and what the file now has under each.
        former = (
            "SELECT 1 FROM (SELECT doc_id FROM known k WHERE k.words = w.words AND claimed = 0 AND"
            f" k.entity_id = w.entity_id AND k.date IS w.date LIMIT {_CANDIDATES}) k WHERE"
        )
        now = "SELECT 1 FROM wanted o WHERE o.entity_id = w.entity_id AND o.doc_id = k.doc_id"
        displaced = f"{former} NOT EXISTS ({now} AND o.words = w.words)"
        replaced = f"{displaced} AND EXISTS ({now})"
        self._tables.run("CREATE INDEX wanted_by_id ON wanted (entity_id, doc_id, words)")
        rows = "SELECT 1 FROM wanted w WHERE named AND words <> '' AND uid = ''"
        steady = self._tables.run(f"{rows} AND {kept} LIMIT 1")
        moved = self._tables.run(
            f"{rows} AND NOT {kept} AND (({taken} AND EXISTS ({displaced})) OR EXISTS ({replaced}))"
            " LIMIT 1"
        )
        self._tables.run("DROP INDEX wanted_by_id")
        self._ids = self._ids._replace(steady=bool(steady) and not moved, moved=bool(moved))

    def _pair(self, condition: str, find: Callable[[_Row], Trace | None]) -> None:
        """Offer `find` each unpaired row for which some known trace meets `condition`."""
        query = f"SELECT * FROM wanted w WHERE EXISTS (SELECT 1 FROM known k WHERE {condition})"
        for row in self._rows(query):
            if known := find(row):
                self._claim(row, known)

    def _rows(self, query: str, *parameters: object) -> Iterator[_Row]:
        self._latest = 0
        rows = self._tables.stream(f"{query} AND {_UNPAIRED}", *parameters)
        for item, named, alone, exact, *trace in rows:
            if item != self._latest:
                yield _Row(item, named, alone, exact, Trace._make(trace))

    def _claim(self, row: _Row, known: Trace) -> None:
        self._latest = row.item
        self._tables.insert("pairs", [(row.item, known.uid)])
        self._tables.run(
            "UPDATE known SET claimed = 1, used = used OR (doc_id = ? AND words = ?) WHERE uid = ?",
            *(known.doc_id, known.words, known.uid),
        )

    def _known(self, condition: str, *parameters: object) -> list[Trace]:
        query = f"SELECT {TRACE} FROM known WHERE {condition} LIMIT {_CANDIDATES}"
        return list(map(Trace._make, self._tables.run(query, *parameters)))

    def _with_id(self, row: Trace, condition: str, *parameters: object) -> list[Trace]:
        """Those of the row's own source first."""
        found = self._known(
            f"entity_id = ? AND doc_id = ? AND kind = ? AND {condition}",
            *(row.entity_id, row.doc_id, row.kind, *parameters),
        )
        return sorted(found, key=lambda known: known.source != row.source)

    def _same_row(self, row: _Row) -> Trace | None:
        new, vouched = row.trace, row.exact or self._ids.given
        found = self._with_id(new, "words = ? AND NOT used", new.words)
        found.sort(key=lambda known: known.identity != new.identity)
        return next((k for k in found if vouched or identity.keeps_id(new, k)), None)

    def _same_identity(self, row: _Row) -> Trace | None:
        return self._copy(row, "identity = ?", row.trace.identity)

    def _same_text(self, row: _Row) -> Trace | None:
        for date in dict.fromkeys((*identity.days(row.trace.date), None)):
            if found := self._copy(row, "date IS ?", date):
                return found
        return self._copy(row, "TRUE") if row.trace.telling or not row.trace.date else None

    def _copy(self, row: _Row, condition: str, *parameters: object) -> Trace | None:
        new = row.trace
        if row.exact or not new.words:
            return None
        found = self._known(
            f"words = ? AND entity_id = ? AND claimed = 0 AND kind = ? AND {condition}",
            *(new.words, new.entity_id, new.kind, *parameters),
        )
        return next(
            (k for k in found if identity.is_copy(new, k, self._ids, row.named, row.alone)), None
        )

    def _repeated_removal(self, row: _Row) -> Trace | None:
        """An entity's FAQs are often another's word for word."""
        new = row.trace
        if not (new.distinctive or new.has_long_id or new.author):
            return None
        found = self._known("words = ? AND removed AND kind = 'review'", new.words)
        return next(filter(new.repeats, found), None)

    def _filed_otherwise(self, row: _Row) -> Trace | None:
        """A review of format 1 that this release's readers give to another entity."""
        new = row.trace
        if row.exact or new.uid or new.kind != "review":
            return None
        found = self._known(
            "words = ? AND claimed = 0 AND source = '' AND NOT removed AND entity_id <> ?",
            *(new.words, new.entity_id),
        )
        earlier = self._first_identities(row) if found else ()
        for known in found:
            if known.doc_id in (content_hash(known.entity_id, one) for one in earlier) or (
                known.doc_id == new.doc_id and identity.keeps_id(new, known)
            ):
                return known
        return None

    def _edited(self, row: _Row) -> Trace | None:
        new, ids = row.trace, self._ids._replace(given=self._ids.given or row.exact)
        if new.removed == Removed.ELSEWHERE:
            return None
        for known in self._with_id(new, f"claimed = 0 AND removed <> {Removed.ELSEWHERE:d}"):
            if identity.is_edit(new, known, ids, partial(self._likeness, row.item, known)):
                return known
        return None

    def _likeness(self, item: int, known: Trace) -> float:
        return identity.likeness(*texts) if (texts := self._texts(item, known)) else 0

    def _texts(self, item: int, known: Trace) -> tuple[str, str] | None:
        old = inventory.by_uid(self._database, [known.uid]).get(known.uid)
        new = self._item(item).document
        return (old.document.text, new.text) if old and new else None

    def _pair_by_author(self) -> None:
        self._fetch_by("author", f"author <> '' AND date > '' AND uid = '' AND {_UNPAIRED}")
        # What was fetched only now may be of a review that is paired already.
        self._tables.run("UPDATE known SET claimed = 1 WHERE uid IN (SELECT uid FROM pairs)")
        same = "k.entity_id = w.entity_id AND k.author = w.author AND k.date = w.date"
        self._pair(f"{same} AND w.author <> '' AND w.uid = ''", self._same_visit)

    def _same_visit(self, row: _Row) -> Trace | None:
        new = row.trace
        for known in self._known(
            "entity_id = ? AND author = ? AND date = ? AND claimed = 0 AND kind = 'review'",
            *(new.entity_id, new.author, new.date),
        ):
            if not new.removed and identity.is_excerpt(
                new, known, row.named, partial(self._texts, row.item, known)
            ):
                return known
        return None

    def _pair_reworded(self) -> None:
        """A row with no id may stand in for a stored review that the file no longer has."""
        new = f"NOT named AND uid = '' AND kind = 'review' AND NOT removed AND {_UNPAIRED}"
        self._tables.run("CREATE INDEX wanted_by_entity ON wanted (entity_id)")
        # An entity that this import made has nothing stored, but from an earlier file.
        known = "TRUE" if self._number else "entity_id NOT IN (SELECT entity_id FROM created)"
        entities = f"SELECT DISTINCT entity_id FROM wanted w WHERE {new} AND {known}"
        for (entity_id,) in self._tables.run(entities):
            kept = self._tables.run(
                "SELECT p.uid FROM wanted JOIN pairs p USING (item) WHERE entity_id = ?", entity_id
            )
            missing = Missing(self._database, entity_id, [uid for (uid,) in kept])
            if missing.traces:
                query = f"SELECT * FROM wanted w WHERE entity_id = ? AND {new}"
                for row in self._rows(query, entity_id):
                    if old := missing.reworded_as(row.trace, partial(self._text, row.item)):
                        self._claim(row, old)
        self._tables.run("DROP INDEX wanted_by_entity")

    def _text(self, item: int) -> str:
        return document.text if (document := self._item(item).document) else ""

    def _pair_untitled_removals(self) -> None:
        is_removed = f"{LOOSE} AND removed > 0"
        if not self._database.run(f"SELECT 1 FROM wom_traces WHERE {is_removed} LIMIT 1"):
            return
        rows = self._rows("SELECT * FROM wanted w WHERE NOT exact AND uid = '' AND NOT removed")
        for page in pages((row for row in rows if row.trace.distinctive), _KEYS_A_QUERY):
            bodies = [(row, untitled(self._item(row.item).document)) for row in page]
            removed = traces.select(
                self._database,
                f"{is_removed} AND words {{listed}}",
                each(words for _, words in bodies if words),
            )
            by_words = {known.words: known for known in removed if known.kind == "review"}
            for row, words in bodies:
                if words in by_words:
                    self._claim(row, by_words[words])

    def _pair_bare_removals(self) -> None:
        """Format 1's removals also hold where the readers now make something else of a row."""
        query = f"SELECT {TRACE} FROM known WHERE words = '' AND source = ''"
        bare = list(map(Trace._make, self._tables.run(query)))
        if not bare:
            return
        by_id = {(t.doc_id, "" if t.has_long_id else t.entity_id): t for t in bare}
        owners = {trace.entity_id for trace in bare}
        formerly = {now: olds & owners for now, olds in self._former_entities().items()}
        unmet = sorted(owners.difference(*formerly.values()))[:_UNMET_ENTITIES]
        for row in self._rows("SELECT * FROM wanted w WHERE NOT exact AND words <> ''"):
            new, related = row.trace, formerly[row.trace.entity_id]
            keys = [(new.doc_id, entity_id) for entity_id in ("", *related)]
            if olds := related.union(unmet if new.distinctive or new.author else ()):
                earlier = self._first_identities(row)
                keys += [(content_hash(old, one), "") for old in olds for one in earlier]
            if found := next((by_id[key] for key in keys if key in by_id), None):
                self._claim(row, found)

    def _pair_cleaned(self) -> None:
        """Reviews of format 1 that now have another text as well as another entity."""
        is_first = f"{LOOSE} AND source = '' AND removed = 0"
        owners = f"SELECT entity_id FROM wom_traces WHERE {is_first} LIMIT {_CANDIDATES}"
        if not (some := sorted({entity_id for (entity_id,) in self._database.run(owners)})):
            return
        formerly = self._former_entities()
        for row in self._rows("SELECT * FROM wanted w WHERE NOT exact AND uid = ''"):
            if not (item := self._item(row.item)).uncleaned:
                continue
            olds = {*formerly[row.trace.entity_id], *some[:_UNMET_ENTITIES], slug(item.author)}
            ids = {content_hash(old, one) for old in olds for one in self._first_identities(row)}
            ids |= {row.trace.doc_id} if row.named else set()
            self._fetch(
                "entity_id {listed} AND doc_id {listed} AND source = ''", each(olds), each(ids)
            )
            for known in self._known(
                "entity_id {listed} AND doc_id {listed} AND source = '' AND claimed = 0",
                *(each(olds), each(ids)),
            ):
                texts = self._texts(row.item, known)
                if known.doc_id != row.trace.doc_id or (
                    texts and letters(texts[0]) == item.uncleaned
                ):
                    self._claim(row, known)
                    break

    def _former_entities(self) -> dict[str, set[str]]:
        """For each of the rows' entities, itself and those that its paired reviews were under."""
        formerly: dict[str, set[str]] = defaultdict(set)
        for now, old in self._tables.run(
            "SELECT entity_id, entity_id FROM wanted UNION SELECT w.entity_id, k.entity_id"
            " FROM wanted w JOIN pairs p USING (item) JOIN known k ON k.uid = p.uid"
        ):
            formerly[now].add(old)
        return formerly

    def _first_identities(self, row: _Row) -> set[str]:
        item = self._item(row.item)
        if item.document is None:
            return set()
        return identity.first_identities(row.trace, item.document, item.author, item.uncleaned)

    def _item(self, item: int) -> Item:
        return pickle.loads(self._tables.run("SELECT body FROM items WHERE item = ?", item)[0][0])


def create_tables(staging: Staging) -> None:
    for statement in _TABLES:
        staging.tables.run(statement)


def pages(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while page := list(islice(remaining, size)):
        yield page


def _with_id(trace: Trace) -> Trace:
    if trace.doc_id:
        return trace
    return trace._replace(doc_id=trace.derived_id(trace.entity_id))
