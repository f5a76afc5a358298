"""Knowing a review again that has no id, and whose text has been changed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from wordofmouth.ingest import identity
from wordofmouth.store import inventory, traces
from wordofmouth.store.database import Database
from wordofmouth.store.traces import Trace

_CANDIDATES = 50
# How much more a text must be like the review that it replaces than like any other.
_MARGIN = 10


class Missing:
    """An entity's stored reviews without ids that a file lacks. It has those in `kept`."""

    def __init__(self, database: Database, entity_id: str, kept: Sequence[str]) -> None:
        self._database, self._kept = database, kept
        found = traces.select(
            database, "entity_id = ? AND kind = 'review' AND removed = 0", entity_id
        )
        self.traces = {trace.uid: trace for trace in found if trace.has_derived_id}
        for uid in kept:
            self.traces.pop(uid, None)
        # A file that lacks much more than it repeats is another month's, or another site's.
        self._is_later_copy = 0 < len(self.traces) <= len(kept)
        self._by_clue: dict[str | None, list[Trace]] = defaultdict(list)
        for trace in self.traces.values():
            self._by_clue[trace.author or trace.date].append(trace)

    def reworded_as(self, row: Trace, text: Callable[[], str]) -> Trace | None:
        """The one that the row replaces, which is then missing no more."""
        near = [t for t in self._by_clue.get(row.author or row.date, ()) if t.uid in self.traces]
        if not (row.author or self._is_later_copy) or not 0 < len(near) <= _CANDIDATES:
            return None
        new, stored = text(), inventory.by_uid(self._database, (trace.uid for trace in near))
        alike = {uid: identity.likeness(old.document.text, new) for uid, old in stored.items()}
        fitting = [
            known
            for known in near
            if identity.is_rewording(row, known, alike.get(known.uid, 0), self._is_later_copy)
        ]
        if len(fitting) != 1:
            return None
        [known] = fitting
        if not (row.author and row.date):
            own = alike.pop(known.uid, 0)
            others = [*alike.values(), *(identity.likeness(old, new) for old in self._others)]
            if own < max(others, default=0) + _MARGIN:
                return None
        return self.traces.pop(known.uid)

    @cached_property
    def _others(self) -> list[str]:
        """Reviews that are written to a form are all alike."""
        found = inventory.by_uid(self._database, self._kept[:_CANDIDATES])
        return [one.document.text for one in found.values()]
