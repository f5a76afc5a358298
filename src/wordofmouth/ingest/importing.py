"""Filling a store from checked inputs, a batch to a transaction, so that it can stop anywhere."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from rapidfuzz import fuzz

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.entries import Entry, Input, Reason, Removal
from wordofmouth.ingest.exports.roles import ENTITY_ROLES
from wordofmouth.ingest.ledger import ROW_NUMBER_CHARACTERS, Ledger
from wordofmouth.ingest.report import Report
from wordofmouth.store import catalogue, inventory, writing
from wordofmouth.store.database import Database, SqliteDatabase, connect
from wordofmouth.store.documents import Document, Key
from wordofmouth.store.pool import Entity
from wordofmouth.store.schema import is_blank, prepare

BATCH_ROWS = 256
BATCH_CHARACTERS = 200_000
_EDIT_SIMILARITY = 65
_PASSED_OVER: dict[str, Reason] = {"unchanged": "already_stored", "removed": "removed"}


@dataclass
class _Batch:
    rows: int = 0
    characters: int = 0
    entities: dict[str, Entity] = field(default_factory=dict)
    documents: list[Document] = field(default_factory=list)
    removals: list[Key] = field(default_factory=list)


@dataclass
class Importer:
    """`mirror` also deletes what the inputs lack, and `replace` trusts short ids to mean the same.

    `progress` is told of each number of rows done.
    """

    database: Database
    dry_run: bool = False
    mirror: bool = False
    replace: bool = False
    progress: Callable[[int], object] = lambda rows: None

    def run(self, inputs: list[Input], listed: Iterable[Entity] = ()) -> Report:
        """`listed` gives names, kinds and aliases to the entities that have reviews or FAQs."""
        report = Report(inputs)
        with closing(Ledger(None if self.mirror else self.database)) as ledger:
            ledger.list_entities(listed)
            batches = (b for one in inputs for b in self._batches(one, ledger, report))
            if self.dry_run:
                deque(batches, maxlen=0)
            else:
                self._store(batches)
                self._describe_entities(ledger)
            if self.mirror:
                self._discard_unseen(ledger)
        if inputs and not report.entities and not report.skipped["removed"]:
            raise WomError(
                f"{inputs[0].name} has nothing usable in its {report.rows:,} rows: "
                f"{report.describe(report.skipped) or 'it is empty'}. "
                "Give English reviews, or name the right columns with `wom import --column`."
            )
        return report

    def _batches(self, source: Input, ledger: Ledger, report: Report) -> Iterator[_Batch]:
        subject = _subject(source, ledger)
        batch = _Batch()
        for line, entry in source.entries():
            if isinstance(entry, Removal):
                batch.removals.append(entry.key)
                continue
            is_row = not isinstance(entry, Entry) or entry.document is not None
            batch.rows += is_row
            report.rows += is_row
            if isinstance(entry, Entry) and entry.deleted:
                reason: Reason | None = "removed"
            elif isinstance(entry, Entry):
                reason = _add(entry, subject or entry.entity, batch, ledger, report)
            else:
                reason = entry
            if reason:
                report.skip(reason, f"{source.name}, line {line}")
            if batch.rows >= BATCH_ROWS or batch.characters >= BATCH_CHARACTERS:
                yield self._without_stored(batch, source, report)
                batch = _Batch()
        yield self._without_stored(batch, source, report)

    def _without_stored(self, batch: _Batch, source: Input, report: Report) -> _Batch:
        standings = writing.standings(self.database, batch.documents)
        pairs = list(zip(batch.documents, standings, strict=True))
        if "review_id" in source.columns and "unchanged" not in standings:
            self._check_ids([d for d, standing in pairs if standing == "changed"], source)
        batch.documents = [d for d, standing in pairs if standing in ("new", "changed")]
        report.imported += len(batch.documents)
        report.updated += standings.count("changed")
        report.skipped += Counter(_PASSED_OVER[s] for s in standings if s in _PASSED_OVER)
        return batch

    def _check_ids(self, changed: list[Document], source: Input) -> None:
        """Refuse to overwrite reviews with others that only share their row numbers."""
        numbered = [d for d in changed if len(d.doc_id) <= ROW_NUMBER_CHARACTERS]
        if self.replace or self.mirror or len(numbered) < 2:
            return
        pairs = ((new, inventory.document(self.database, new.key)) for new in numbered)
        edits = sum(old is not None and _is_edit(old.text, new.text) for new, old in pairs)
        if 2 * edits < len(numbered):
            raise WomError(
                f"The ids in column {source.columns['review_id']} of {source.name} belong to other "
                "reviews in the store. Keep both with --column review_id= "
                "or overwrite them with --replace."
            )

    def _store(self, batches: Iterable[_Batch]) -> None:
        for batch in batches:
            if batch.removals:
                with self.database.transaction():
                    writing.bar(self.database, batch.removals)
            writing.put(self.database, batch.entities.values(), batch.documents)
            self.progress(batch.rows)

    def _describe_entities(self, ledger: Ledger) -> None:
        """Bring stored entities up to the fullest description, whichever row or file had it."""
        for page in ledger.descriptions():
            stored = catalogue.find_entities(self.database, (entity.id for entity in page))
            known = [entity for entity in page if entity.id in stored]
            writing.put(self.database, known, [])

    def _discard_unseen(self, ledger: Ledger) -> None:
        for page in inventory.documents(self.database):
            writing.discard(self.database, [d.key for d in page if not ledger.has_seen(d.key)])
        entities = catalogue.all_entities(self.database)
        if unseen := [(n, entity) for n, entity in entities if not ledger.has_seen((entity.id,))]:
            with writing.changing(self.database):
                catalogue.drop_entities(self.database, unseen)


def open_target(location: str | Path, create: bool, dry_run: bool = False) -> Database:
    """The store to import into. A dry run gets a scratch one in place of a new one."""
    exists = "://" in str(location) or Path(location).exists()
    if not exists and not create:
        raise WomError(f"There is no store {location}. Name the files to import into it.")
    database = connect(location) if exists or not dry_run else SqliteDatabase(None)
    try:
        if dry_run and is_blank(database):
            database.close()
            database = SqliteDatabase(None)
        prepare(database, create)
        if not dry_run:
            writing.update_names(database)
    except BaseException:
        database.close()
        raise
    return database


def _is_edit(old: str, new: str) -> bool:
    return old in new or fuzz.ratio(old[:500], new[:500]) > _EDIT_SIMILARITY


def _subject(source: Input, ledger: Ledger) -> Entity | None:
    """The entity of a file of FAQs that names none."""
    if not source.columns or source.entity_name or source.columns.keys() & set(ENTITY_ROLES):
        return None
    if entity := ledger.only_entity():
        return entity
    raise WomError(
        f"{source.name} does not say what its questions are about. "
        "Add a name column, or use `wom import --name NAME`."
    )


def _add(
    entry: Entry, given: Entity, batch: _Batch, ledger: Ledger, report: Report
) -> Reason | None:
    entity = ledger.resolve(given)
    if not isinstance(entity, Entity):
        return entity
    if entry.document:
        document = ledger.admit(entry, entity)
        if document is None:
            return "duplicate"
        batch.documents.append(document)
        batch.characters += len(document.text)
        report.unread.update(entry.unread)
    if entity.id not in batch.entities and ledger.is_first_use(entity):
        report.entities += 1
        report.unnamed_entities += entity.name == entity.id and not given.name
    batch.entities[entity.id] = entity
    return None
