"""Filling a store from staged inputs, a batch to a transaction, so that it can stop anywhere."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from wordofmouth.errors import WomError
from wordofmouth.ingest import matching, withdrawals
from wordofmouth.ingest.entities import Resolver
from wordofmouth.ingest.exports.entries import Entry, Input
from wordofmouth.ingest.exports.reviews import single_review
from wordofmouth.ingest.merging import Change, Merge
from wordofmouth.ingest.report import Report
from wordofmouth.ingest.staging import Staging, nothing_usable
from wordofmouth.store import caches, catalogue, inventory, traces, writing
from wordofmouth.store.choice import choose_once
from wordofmouth.store.database import Database, Scratch, connect, each
from wordofmouth.store.documents import ENGLISH, Document, usual_scale
from wordofmouth.store.migrations import prepare
from wordofmouth.store.schema import is_cache, read_state, write_state
from wordofmouth.store.store import Store
from wordofmouth.store.traces import Removed, Trace

BATCH_ROWS = 5_000
BATCH_BYTES = 4_000_000
_API = "api"

Standing = Literal["new", "changed", "unchanged"]


class _Overtaken(Exception):
    """Another import has written since this one compared its rows with the store."""


@dataclass
class Importer:
    """`replace` trusts ids to mean the same, and lets an earlier version come back.

    `barred` are removals made elsewhere, and only those that a row meets are kept. `progress` is
    told of each number of rows stored.
    """

    database: Database
    staging: Staging
    replace: bool = False
    barred: Sequence[Trace] = ()
    progress: Callable[[int], object] = lambda rows: None
    gone: list[Trace] = field(default_factory=list)
    _unmet: set[str] = field(default_factory=set)

    def run(self) -> Report:
        """Afterwards `gone` has the traces of the stored reviews that the inputs removed."""
        staging, report = self.staging, self.staging.report
        matching.create_tables(staging)
        otherwise = staging.only_entity(self.database)
        if self.barred:
            self._unmet = {own.uid for own in self.barred if own.removed == Removed.ELSEWHERE}
            with self.database.transaction():
                traces.add(self.database, list(self.barred))
        resolver = Resolver(self.database, staging, self.replace)
        for number in range(len(staging.inputs)):
            staging.tables.run("DELETE FROM named")
            resolver.resolve(number, otherwise)
            staging.drop_repeats(number)
            self._store(number)
        if self._unmet:
            with self.database.transaction():
                self.database.run("DELETE FROM wom_traces WHERE uid {listed}", each(self._unmet))
        self._settle_entities()
        resolver.describe_the_rest()
        if staging.inputs and not staging.tables.run("SELECT 1 FROM subjects WHERE entity_id > ''"):
            raise nothing_usable(report)
        return report

    def _store(self, number: int) -> None:
        unresolved = self.staging.tables.stream(
            "SELECT line FROM items i JOIN subjects USING (subject)"
            " WHERE i.input = ? AND entity_id IS NULL",
            number,
        )
        for (line,) in unresolved:
            self.staging.skip("ambiguous_entity", number, line)
        done = 0
        while True:
            turn = read_state(self.database, "imports") or "0"
            ids = matching.Matcher(self.database, self.staging, number, self.replace).run()
            if not done:
                self._withdraw(withdrawals.find(self.database, self.staging, number, ids))
            try:
                for batch in self._batches(done):
                    turn = self._commit(number, batch, turn)
                    done = batch[-1].number
                return
            except _Overtaken:
                continue

    def _withdraw(self, found: list[withdrawals.Withdrawn]) -> None:
        report = self.staging.report
        if uids := {one.trace.uid for one in found if one.is_sure or self.replace}:
            with self.database.transaction():
                self.gone += writing.remove(self.database, list(uids), Removed.ALONE)
            report.deleted += len(uids)
        report.maybe_withdrawn += [one.trace.doc_id for one in found if one.trace.uid not in uids]

    def _batches(self, done: int) -> Iterator[list[Change]]:
        columns = ", ".join(f"w.{field}" for field in Trace._fields)
        rows = self.staging.tables.stream(
            f"SELECT item, line, body, p.uid, {columns} FROM wanted w CROSS JOIN items USING (item)"
            " LEFT JOIN pairs p USING (item) WHERE item > ? ORDER BY w.rowid",
            done,
        )
        batch: list[Change] = []
        size = 0
        for (item, line, body, uid), group in groupby(rows, lambda row: row[:4]):
            own = [Trace._make(row[4:]) for row in group]
            batch.append(Change(item, line, pickle.loads(body), uid, own))
            size += len(body)
            if len(batch) >= BATCH_ROWS or size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _commit(self, number: int, batch: list[Change], turn: str) -> str:
        report = self.staging.report
        with self.database.transaction():
            if (read_state(self.database, "imports") or "0") != turn:
                raise _Overtaken
            merge = Merge(self.database, batch, self.replace)
            outcomes = [merge.add(change) for change in batch]
            if merge.write() and self.staging.inputs[number].source != _API:
                write_state(self.database, "imports", turn := str(int(turn) + 1))
        self.gone += merge.gone
        self._unmet.difference_update(change.uid for change in batch)
        report.deleted += len({trace.uid for trace in merge.gone})
        report.shared_ids += merge.shared_ids
        for change, outcome in zip(batch, outcomes, strict=True):
            if outcome == "new" or outcome == "changed":
                if document := change.item.document:
                    report.languages[document.language or ENGLISH] += 1
                report.imported += 1
                report.updated += outcome == "changed"
            elif change.item.is_row:
                self.staging.skip(outcome, number, change.line)
            report.unread.update(change.item.unread)
        vacated = [(entity_id,) for entity_id in merge.vacated]
        self.staging.tables.run_many("INSERT OR IGNORE INTO created VALUES (?)", vacated)
        self.progress(len(batch))
        return turn

    def _settle_entities(self) -> None:
        """Remove those that an export lists as removed, and drop those that got nothing."""
        tables, report = self.staging.tables, self.staging.report
        rows = tables.stream("SELECT entity_id, body FROM subjects WHERE entity_id > '' ORDER BY 1")
        for entity_id, group in groupby(rows, lambda row: row[0]):
            subjects = [pickle.loads(body) for _, body in group]
            if any(subject.removed for subject in subjects):
                with self.database.transaction():
                    gone = writing.remove_entity(self.database, entity_id)
                self.gone += gone
                report.deleted += len({trace.uid for trace in gone})
            elif any(subject.kept for subject in subjects):
                tables.run("DELETE FROM created WHERE entity_id = ?", entity_id)
        for page in matching.pages(tables.stream("SELECT entity_id FROM created"), BATCH_ROWS):
            with self.database.transaction():
                writing.drop_if_empty(self.database, [entity_id for (entity_id,) in page])
        used = tables.stream(
            "SELECT entity_id, MAX(slug) FROM subjects WHERE entity_id > '' GROUP BY entity_id"
        )
        for page in matching.pages(used, BATCH_ROWS):
            names: dict[str, str] = dict(page)
            found = [entity for _, entity in catalogue.find_entities(self.database, names).values()]
            report.entities += len(found)
            report.unnamed_entities += sum(e.name == e.id and not names[e.id] for e in found)


def import_into(
    location: str | Path,
    staging: Staging,
    files: Sequence[Path] = (),
    *,
    replace: bool = False,
    dry_run: bool = False,
    progress: Callable[[int], object] = lambda rows: None,
    describe_model: Callable[[Database, bool], dict[str, Any] | None] = lambda *_: None,
) -> Report:
    """A dry run is one transaction that is never committed.

    `describe_model` is given the filled store, and whether this was its first import.
    """
    exists = "://" in str(location) or Path(location).exists()
    if not exists and not staging.inputs:
        raise WomError(f"There is no store {location}. Name the files to import into it.")
    if not exists:
        staging.only_entity(None)
    barred = caches.barred(files, from_cache=False)
    with (
        closing(Scratch() if dry_run and not exists else connect(location)) as database,
        database.transaction(commit=False) if dry_run else nullcontext(),
    ):
        prepare(database, create=bool(staging.inputs))
        importer = Importer(database, staging, replace, barred, progress)
        report = importer.run()
        report.model = describe_model(database, choose_once(database))
    if importer.gone and not dry_run:
        caches.purge(importer.gone)
    return report


def put_review(store: Store, fields: Mapping[str, Any]) -> tuple[Document, Standing]:
    """Add or replace one review, cleaned as an export's row is. Says how it stood before.

    `fields` has `entity_id` and `text` (or `liked` and `disliked`), and may have `review_id`,
    `title`, `date`, `rating`, `traveller_type`, `author`, `language`, `translation`, `entity_name`
    and `kind`.
    """
    database = store.database
    if is_cache(database):
        raise WomError(
            "These reviews are read from files, so an added one would be lost. "
            "Run `wom import FILE --into STORE` and use that store."
        )
    entity, document = single_review(fields)
    with database.transaction():
        known: tuple[Trace, ...] = ()
        if stored := inventory.find(database, entity.id, "review", document.doc_id):
            document = replace(document, doc_id=stored.document.doc_id)
        if document.rating is not None and not document.scale:
            document = replace(document, scale=_scale(database, document, stored))
        if stored:
            own = traces.trace_of(document, _API)._replace(uid=stored.uid)
            known = (own,)
        entry = Entry(entity, document, traces=known)
        given = Input("the review", 1, lambda: iter([(1, entry)]), source=_API)
        with closing(Staging([given])) as staging:
            report = Importer(database, staging, replace=True).run()
    store.refresh()
    if report.skipped["removed"]:
        raise WomError(
            "That review or its entity was removed. Run `wom remove --undo` to let it back in."
        )
    return document, "changed" if report.updated else "new" if report.imported else "unchanged"


def _scale(database: Database, document: Document, stored: inventory.Stored | None) -> float:
    """A bare rating is on the scale of the review that it replaces, or on its entity's."""
    rating = document.rating or 0
    scales = [stored.document.scale] if stored and stored.document.scale else []
    query = "SELECT DISTINCT scale FROM wom_documents WHERE entity_id = ? AND scale IS NOT NULL"
    scales = scales or [scale for (scale,) in database.run(query, document.entity_id)]
    return scales[0] if len(scales) == 1 and rating <= scales[0] else usual_scale(rating)
