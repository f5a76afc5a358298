"""Stored reviews whose rows have come back without text, or unpublished.

An export from before the text was written or approved looks the same, so dates decide.
"""

from typing import NamedTuple

from wordofmouth.ingest import identity
from wordofmouth.ingest.identity import Ids
from wordofmouth.ingest.matching import pages
from wordofmouth.ingest.staging import TRACE, Staging
from wordofmouth.store import traces
from wordofmouth.store.database import Database, each
from wordofmouth.store.traces import Trace

_PAGE = 500
# Where more than this, and than half of the rest, have lost their text, the export left it out.
_FEW = 3


class Withdrawn(NamedTuple):
    """`is_sure` if its text is gone, in a file with a later date than any stored for its entity.

    One that awaits moderation again may well come back.
    """

    trace: Trace
    is_sure: bool


def find(database: Database, staging: Staging, number: int, ids: Ids) -> list[Withdrawn]:
    """Call it once the input's other rows are paired, and before they are stored."""
    tables, found = staging.tables, dict[str, Trace]()
    columns = TRACE.replace(
        "entity_id",
        "COALESCE((SELECT MIN(s.entity_id) FROM subjects s WHERE s.input = b.input"
        " AND s.id = b.entity_id AND s.slug = b.slug), NULLIF(b.entity_id, ''), b.slug)",
    )
    rows = tables.stream(f"SELECT {columns} FROM blanks b WHERE input = ? ORDER BY 2", number)
    for page in pages(map(Trace._make, rows), _PAGE):
        blank = {(row.entity_id, row.doc_id): row for row in page}
        for known in traces.select(
            database,
            "entity_id {listed} AND doc_id {listed} AND kind = 'review' AND removed = 0",
            *(each(set(keys)) for keys in zip(*blank, strict=True)),
        ):
            row = blank.get((known.entity_id, known.doc_id))
            if row and identity.is_edit(row, known, ids, lambda: 0):
                found[known.uid] = known._replace(removed=row.removed)
    for (uid,) in tables.run("SELECT uid FROM pairs WHERE uid {listed}", each(found)):
        found.pop(uid, None)
    if not found:
        return []
    [(newest,)] = tables.run(
        "SELECT MAX(date) FROM (SELECT date FROM marks WHERE input = ?"
        " UNION ALL SELECT date FROM blanks WHERE input = ?)",
        *(number, number),
    )
    stored = database.mapping(
        "SELECT entity_id, MAX(date) FROM wom_traces WHERE entity_id {listed} AND date > ''"
        " GROUP BY entity_id",
        each({known.entity_id for known in found.values()}),
    )
    [(paired,)] = tables.run("SELECT COUNT(*) FROM pairs")
    are_few = len(found) <= max(_FEW, paired / 2)
    outdated = {entity_id for entity_id, date in stored.items() if date < (newest or "")}
    return [
        Withdrawn(known, are_few and bool(known.removed) and known.entity_id in outdated)
        for known in found.values()
    ]
