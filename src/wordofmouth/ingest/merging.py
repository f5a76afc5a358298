"""What a batch of rows does to the store, once each is paired with a review or known to be new."""

from dataclasses import replace
from typing import Literal, NamedTuple

from wordofmouth.ingest import identity
from wordofmouth.ingest.exports.cleaning import repeats_body
from wordofmouth.ingest.exports.entries import Reason
from wordofmouth.ingest.staging import Item
from wordofmouth.store import catalogue, inventory, traces, writing
from wordofmouth.store.database import Database, each
from wordofmouth.store.documents import Document, content_hash
from wordofmouth.store.inventory import Stored
from wordofmouth.store.traces import Removed, Trace

Outcome = Literal["new", "changed"] | Reason


class Change(NamedTuple):
    """A staged item, the review that it was paired with, and its traces, the current one first."""

    number: int
    line: int
    item: Item
    uid: str | None
    traces: list[Trace]


class Merge:
    """Make one, `add` each change and `write`, all in one transaction."""

    def __init__(self, database: Database, batch: list[Change], replace: bool) -> None:
        self._database, self._replace = database, replace
        paired = [change.uid for change in batch if change.uid]
        wished = [_wished_uid(change) for change in batch if not change.uid]
        self._seen = traces.by_uid(database, [*paired, *wished])
        self._stored = inventory.by_uid(database, paired)
        entity_ids = (change.traces[0].entity_id for change in batch)
        self._removed_entities = catalogue.removed_entities(database, entity_ids)
        self._new: dict[str, Document] = {}
        self._changed: dict[str, Document] = {}
        self._removals: dict[int, list[str]] = {}
        self._traces: list[Trace] = []
        self._confirmed: list[tuple[str, str, str]] = []
        self.gone: list[Trace] = []
        self.vacated: set[str] = set()
        self.shared_ids = 0

    def add(self, change: Change) -> Outcome:
        row, document = change.traces[0], change.item.document
        stored = self._stored.get(change.uid or "")
        seen = self._seen.get(change.uid or "", [])
        if document is None:
            return self._remove(change, stored, seen)
        document = replace(document, entity_id=row.entity_id, doc_id=row.doc_id)
        if row.entity_id in self._removed_entities:
            return "removed"
        if not seen:
            self._new[self._record(change, self._free_uid(change), Removed.NO)] = document
            return "new"
        if stored is None:
            if seen[0].removed != Removed.WITH_ENTITY:
                self._record(change, seen[0].uid, seen[0].removed, seen[0].entity_id)
            return "removed"
        outcome = self._revise(stored, document, row, seen)
        self._record(change, stored.uid, Removed.NO)
        return outcome

    def write(self) -> bool:
        """True if any review was added or changed."""
        database = self._database
        writing.insert(database, list(self._new.items()))
        writing.update(database, [(self._stored[u], new) for u, new in self._changed.items()])
        database.run_many(
            "UPDATE wom_traces SET entity_id = ?, source = ? WHERE uid = ? AND source = ''",
            self._confirmed,
        )
        database.insert("wom_traces", self._traces)
        for how, uids in self._removals.items():
            self.gone += writing.remove(database, uids, how)
        if changed := bool(self._new or self._changed):
            writing.announce_change(database)
            self._count_shared_ids()
        return changed

    def _remove(self, change: Change, stored: Stored | None, seen: list[Trace]) -> Outcome:
        removed = seen[0].removed if seen else change.traces[0].removed
        self._record(change, seen[0].uid if seen else self._free_uid(change), removed)
        if stored:
            self._removals.setdefault(change.traces[0].removed, []).append(stored.uid)
        return "deleted"

    def _revise(self, stored: Stored, document: Document, row: Trace, seen: list[Trace]) -> Outcome:
        old = self._changed.get(stored.uid, stored.document)
        now = traces.trace_of(old)
        # The first id stays, since row numbers move and answers have cited it.
        document = replace(document, doc_id=old.doc_id)
        if document.text == old.text and not self._replace:
            document = _with_language(document, old)
        is_own = any(row.doc_id == one.doc_id or one.source in ("", row.source) for one in seen)
        is_moved = document.entity_id != old.entity_id
        if is_moved:
            self.vacated.add(old.entity_id)
        if row.source and not row.uid and any(not one.source for one in seen):
            self._confirmed.append((document.entity_id, row.source, stored.uid))
        if row.digest == now.digest and not is_moved:
            return "already_stored" if is_own else "duplicate"
        if not (self._replace or is_moved):
            if row.words == now.words and not (row.doc_id == old.doc_id or _gave(row, now, seen)):
                return "duplicate"
            if not is_own and row.words != now.words and repeats_body(document.text, old.text):
                return "duplicate"
            if _with_details(document, old) == old:
                return "already_stored"
            if _is_superseded(row, now, seen):
                return "superseded"
        self._changed[stored.uid] = document
        is_filled_in = replace(document, scale=old.scale, language=old.language) == old
        return "already_stored" if is_filled_in and not old.language else "changed"

    def _record(self, change: Change, uid: str, removed: int, entity_id: str = "") -> str:
        """Keep the traces that tell of something new. A row number's wanderings do not."""
        seen = self._seen.setdefault(uid, [])
        for trace in change.traces:
            if trace.uid or _gist(trace) not in map(_gist, seen):
                trace = trace._replace(
                    uid=uid, removed=int(removed), entity_id=entity_id or trace.entity_id
                )
                if trace not in seen:
                    seen.append(trace)
                    self._traces.append(trace)
        return uid

    def _free_uid(self, change: Change) -> str:
        uid = _wished_uid(change)
        while self._seen.get(uid):
            uid = content_hash(uid, change.number)
            self._seen |= traces.by_uid(self._database, {uid} - self._seen.keys())
        return uid

    def _count_shared_ids(self) -> None:
        [(self.shared_ids,)] = self._database.run(
            "SELECT COUNT(*) FROM wom_documents d WHERE uid {listed} AND EXISTS (SELECT 1 FROM"
            " wom_documents o WHERE o.entity_id = d.entity_id AND o.kind = d.kind"
            " AND o.doc_id = d.doc_id AND o.number < d.number)",
            each(self._new),
        )


def _with_details(new: Document, old: Document) -> Document:
    """An export with fewer columns takes nothing away."""
    details = ("date", "rating", "scale", "traveller_type")
    return replace(new, **{d: getattr(old, d) for d in details if getattr(new, d) is None})


def _with_language(new: Document, old: Document) -> Document:
    """What has counted goes on counting, though another file may make a short text look foreign."""
    if new.translation:
        return new
    return replace(new, language=old.language, translation=old.translation)


def _wished_uid(change: Change) -> str:
    return change.traces[0].uid or traces.first_uid(change.traces[0])


def _gist(trace: Trace) -> tuple[object, ...]:
    return trace.digest, trace.identity, trace.has_long_id and trace.doc_id


def _gave(row: Trace, now: Trace, seen: list[Trace]) -> bool:
    """Whether the row's source is the one that the stored version came from."""
    return any(one.source in ("", row.source) and one.digest == now.digest for one in seen)


def _is_superseded(row: Trace, now: Trace, seen: list[Trace]) -> bool:
    """Whether the row is a version from before the stored one."""
    if row.words == now.words:
        return not identity.is_redated(row, now) and any(row.digest == one.digest for one in seen)
    is_older = bool(row.date and now.date and row.date < now.date)
    return is_older or any(row.words == one.words for one in seen)
