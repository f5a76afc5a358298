"""All that an import has read, kept on disk, so that memory does not grow with the files.

The store is not touched until every file has been read to its end.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from wordofmouth.errors import WomError
from wordofmouth.ingest import identity
from wordofmouth.ingest.exports.entries import Blank, Entry, Input, Reason, Removal
from wordofmouth.ingest.exports.roles import ENTITY_ROLES
from wordofmouth.ingest.report import Report
from wordofmouth.store.catalogue import Description, completed
from wordofmouth.store.database import Database, Row, Scratch
from wordofmouth.store.documents import Document, slug
from wordofmouth.store.pool import Entity
from wordofmouth.store.traces import Trace, trace_of

TRACE = ", ".join(Trace._fields)

# A subject is an entity as one input describes it. An item is a row that adds a document or
# removes one, and has a mark, which is a trace, for each version that it knows of. Entities that
# the import `created` are dropped if they stay empty. `named` has those that this input has named.
# `blanks` are rows with nothing to count, and are marked as removed if they have no text.
_TABLES = (
    "CREATE TABLE subjects (subject INTEGER PRIMARY KEY, input, id, slug, placed, newest, body,"
    " entity_id)",
    "CREATE UNIQUE INDEX subjects_by_body ON subjects (input, id, slug, placed)",
    "CREATE INDEX subjects_by_slug ON subjects (input, slug)",
    "CREATE TABLE items (item INTEGER PRIMARY KEY, input, line, subject, body)",
    f"CREATE TABLE marks (item, input, subject, named, alone, exact, {TRACE})",
    "CREATE INDEX marks_by_item ON marks (item)",
    "CREATE INDEX marks_by_input ON marks (input)",
    "CREATE INDEX marks_by_subject ON marks (subject)",
    f"CREATE TABLE blanks (input, slug, {TRACE})",
    "CREATE TABLE created (entity_id PRIMARY KEY)",
    "CREATE TABLE named (entity_id PRIMARY KEY, newest)",
    "CREATE TABLE listed (id, slug, body, used)",
    "CREATE INDEX listed_by_id ON listed (id)",
    "CREATE INDEX listed_by_slug ON listed (slug)",
)
_BUFFER_ROWS = 500
_UNNAMED_SOURCE = "?"


class Subject(NamedTuple):
    """`entity` has no id or no name where the input gives none. `kept` is one without reviews."""

    entity: Entity
    source: str
    kept: bool = False
    removed: bool = False
    descriptions: tuple[Description, ...] = ()


class Item(NamedTuple):
    """With no `document`, a removal. One that `is_row` counts in the report."""

    document: Document | None
    unread: tuple[str, ...] = ()
    is_row: bool = True
    author: str = ""
    uncleaned: str = ""


class Staging:
    """`listed` gives names, kinds and aliases to the entities that have reviews or FAQs."""

    def __init__(
        self,
        inputs: list[Input],
        listed: Iterable[Entity] = (),
        progress: Callable[[int], object] = lambda rows: None,
    ) -> None:
        self.inputs, self.report = inputs, Report(inputs)
        self.tables = Scratch()
        self._items = 0
        try:
            for statement in _TABLES:
                self.tables.run(statement)
            for entity in listed:
                row = entity.id, slug(entity.name), pickle.dumps(entity), False
                self.tables.insert("listed", [row])
            for number, one in enumerate(inputs):
                self._read(number, one, progress)
            if inputs and not self.tables.run("SELECT 1 FROM subjects LIMIT 1"):
                raise nothing_usable(self.report)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.tables.close()

    def subjects(self, number: int) -> Iterator[tuple[int, str, Subject]]:
        """Each with its number and newest date. The fuller come first, for the rest to refer to."""
        for subject, newest, body in self.tables.stream(
            "SELECT subject, newest, body FROM subjects WHERE input = ?"
            " ORDER BY id = '', id = '' AND placed = '', subject",
            number,
        ):
            yield subject, newest, pickle.loads(body)

    def only_entity(self, store: Database | None) -> Entity | None:
        """What a file of FAQs that names no entity is about. Refuses it if that is in doubt."""
        if not (unnamed := list(filter(_names_no_entity, self.inputs))):
            return None
        rows = self.tables.run(
            "SELECT body FROM subjects WHERE id || slug <> ''"
            " GROUP BY IIF(id = '', slug, id), IIF(id = '', placed, '') LIMIT 2"
        )
        known = [pickle.loads(body).entity for (body,) in rows]
        if store and not known:
            known = [Entity(*row) for row in store.run("SELECT id, name FROM wom_entities LIMIT 2")]
        if len(known) != 1:
            raise WomError(
                f"{unnamed[0].name} does not say what its questions are about. "
                "Add a name column, or use `wom import --name NAME`."
            )
        return known[0]

    def skip(self, reason: Reason, number: int, line: int) -> None:
        self.report.skip(reason, f"{self.inputs[number].name}, line {line}")

    def _read(self, number: int, given: Input, progress: Callable[[int], object]) -> None:
        source = given.source or _UNNAMED_SOURCE
        items: list[Row] = []
        marks: list[Row] = []
        subjects: dict[tuple[Subject, str], int] = {}
        rows = 0
        for line, entry in given.entries():
            rows += not isinstance(entry, Entry | Removal) or _is_row(entry)
            if isinstance(entry, Blank):
                self.skip(entry.reason, number, line)
                trace = trace_of(entry.document, source, author=entry.author)
                trace = trace._replace(entity_id=entry.entity.id, removed=entry.reason == "no_text")
                self.tables.insert("blanks", [(number, slug(entry.entity.name), *trace)])
            elif not isinstance(entry, Entry | Removal):
                self.skip(entry, number, line)
            elif not (entry.entity.id or entry.entity.name or _names_no_entity(given)):
                self.skip("no_entity", number, line)
            else:
                found = _traces(entry, source)
                newest = max((trace.date or "" for trace in found), default="")
                described = _subject(entry, source, has_item=bool(found)), newest
                if described not in subjects:
                    subjects[described] = self._add_subject(number, *described)
                if found:
                    self._items += 1
                    subject, flags = subjects[described], _flags(entry)
                    items.append((self._items, number, line, subject, pickle.dumps(_item(entry))))
                    marks += [(self._items, number, subject, *flags, *trace) for trace in found]
            if max(rows, len(items), len(subjects)) >= _BUFFER_ROWS:
                self._flush(items, marks, rows, progress)
                items, marks, subjects, rows = [], [], {}, 0
        self._flush(items, marks, rows, progress)

    def _flush(
        self, items: list[Row], marks: list[Row], rows: int, progress: Callable[[int], object]
    ) -> None:
        self.tables.insert("items", items)
        self.tables.insert("marks", marks)
        self.report.rows += rows
        progress(rows)

    def _add_subject(self, number: int, subject: Subject, newest: str) -> int:
        entity = subject.entity
        place = slug(f"{entity.city} {entity.address}")
        key = number, entity.id, slug(entity.name), place
        for found, before, body in self.tables.run(
            "SELECT subject, newest, body FROM subjects"
            " WHERE input = ? AND id = ? AND slug = ? AND placed = ?",
            *key,
        ):
            first: Subject = pickle.loads(body)
            if (merged := _merged(first, subject)) != first or newest > before:
                update = "UPDATE subjects SET newest = ?, body = ? WHERE subject = ?"
                self.tables.run(update, max(newest, before), pickle.dumps(merged), found)
            return found
        self.tables.insert("subjects", [(None, *key, newest, pickle.dumps(subject), None)])
        return self.tables.run("SELECT last_insert_rowid()")[0][0]

    def drop_repeats(self, number: int) -> None:
        """Drop the rows that repeat another of the same input, or are an earlier version of it."""
        for key, condition, repeats in (
            ("identity", "alone", lambda *_: True),
            ("doc_id, identity", "named", lambda *_: True),
            ("doc_id", "named AND kind = 'review'", self._is_version),
        ):
            rows = self.tables.stream(
                f"SELECT json_array(s.entity_id, kind, {key}), item FROM marks m"
                " JOIN subjects s USING (subject) WHERE m.input = ? AND s.entity_id > ''"
                f" AND identity <> '' AND uid = '' AND NOT removed AND {condition}"
                f" ORDER BY 1, {'date DESC, ' * (key == 'doc_id')}item",
                number,
            )
            for _, group in groupby(rows, lambda row: row[0]):
                first, *others = dict.fromkeys(item for _, item in group)
                for item in others:
                    if repeats(first, item):
                        self._drop(number, item)

    def _is_version(self, *items: int) -> bool:
        query = f"SELECT body, {TRACE} FROM items JOIN marks USING (item) WHERE item = ?"
        rows = [self.tables.run(query, item)[0] for item in items]
        one, other = (Trace._make(row[1:]) for row in rows)
        texts = (pickle.loads(row[0]).document.text for row in rows)
        return identity.is_version(one, other, identity.likeness(*texts))

    def _drop(self, number: int, item: int) -> None:
        [(line,)] = self.tables.run("SELECT line FROM items WHERE item = ?", item)
        self.skip("duplicate", number, line)
        for table in ("items", "marks"):
            self.tables.run(f"DELETE FROM {table} WHERE item = ?", item)


def _names_no_entity(given: Input) -> bool:
    """Whether it is a file of FAQs that leaves it to the others to say what they are about."""
    return bool(given.columns) and not (given.entity_name or given.columns.keys() & ENTITY_ROLES)


def nothing_usable(report: Report) -> WomError:
    return WomError(
        f"{report.inputs[0].name} has nothing usable in its {report.rows:,} rows: "
        f"{report.describe(report.skipped) or 'it is empty'}. "
        "Give a file of reviews, or name the right columns with `wom import --column`."
    )


def _is_row(entry: Entry | Removal) -> bool:
    return isinstance(entry, Entry) and entry.document is not None


def _item(entry: Entry | Removal) -> Item:
    if isinstance(entry, Removal):
        return Item(None, is_row=False)
    if entry.deleted:
        return Item(None)
    return Item(entry.document, entry.unread, True, entry.author, entry.uncleaned)


def _flags(entry: Entry | Removal) -> tuple[bool, bool, bool]:
    """Whether it has an id, whether its content alone identifies it, and whether its id does."""
    if isinstance(entry, Removal) or entry.traces:
        return True, False, False
    named = bool(entry.document and entry.document.doc_id)
    return named, entry.unique_content, entry.identity is None and not entry.deleted


def _traces(entry: Entry | Removal, source: str) -> tuple[Trace, ...]:
    if isinstance(entry, Removal) or entry.traces or not entry.document:
        return entry.traces
    # Other exports, and the stores of earlier releases, have a translation as the text.
    versions = dict.fromkeys((entry.document, entry.document.in_english()))
    found = (trace_of(one, source, entry.identity or "", entry.author) for one in versions)
    return tuple(trace._replace(removed=int(entry.deleted)) for trace in found)


def _subject(entry: Entry | Removal, source: str, has_item: bool) -> Subject:
    if isinstance(entry, Removal):
        return Subject(entry.entity, source, False, entry.whole, entry.descriptions)
    return Subject(entry.entity, source, not has_item, False, entry.descriptions)


def _merged(first: Subject, other: Subject) -> Subject:
    return Subject(
        completed(first.entity, other.entity),
        first.source,
        first.kept or other.kept,
        first.removed or other.removed,
        first.descriptions or other.descriptions,
    )
