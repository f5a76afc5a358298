"""Reading a store's content back, in pages, so that no read keeps writers waiting."""

from collections.abc import Iterator
from typing import Any

from wordofmouth.store.database import Database
from wordofmouth.store.documents import DOCUMENT_COLUMNS, Document, Key
from wordofmouth.store.schema import FORMAT_VERSION, read_state

_PAGE = 256
_SELECT = f"SELECT number, {DOCUMENT_COLUMNS} FROM wom_documents"
_LACKING = "AND NOT EXISTS (SELECT 1 FROM wom_features WHERE document = number AND model = ?)"


def document(database: Database, key: Key) -> Document | None:
    rows = database.run(f"{_SELECT} WHERE entity_id = ? AND kind = ? AND doc_id = ?", *key)
    return Document.from_row(rows[0][1:]) if rows else None


def documents(database: Database, lacking: str | None = None) -> Iterator[list[Document]]:
    """Pages of all documents, or of those without a model's features, in the order of import."""
    condition, parameters = (_LACKING, [lacking]) if lacking else ("", [])
    query, last = f"{_SELECT} WHERE number > ? {condition} ORDER BY number LIMIT {_PAGE}", 0
    while rows := database.run(query, last, *parameters):
        yield [Document.from_row(row[1:]) for row in rows]
        last = rows[-1][0]


def count_lacking(database: Database, model: str) -> int:
    return database.run(f"SELECT COUNT(*) FROM wom_documents WHERE TRUE {_LACKING}", model)[0][0]


def summary(database: Database) -> dict[str, Any]:
    """`models` says for how many reviews and FAQs each model has features."""
    counts = database.mapping("SELECT kind, COUNT(*) FROM wom_documents GROUP BY kind")
    kinds = database.mapping("SELECT kind, entities FROM wom_kinds ORDER BY entities DESC, kind")
    [(first, last)] = database.run("SELECT MIN(date), MAX(date) FROM wom_documents")
    return {
        "store": database.name,
        "format_version": FORMAT_VERSION,
        "entities": sum(kinds.values()),
        "reviews": counts.get("review", 0),
        "faqs": counts.get("faq", 0),
        "removed": database.run("SELECT COUNT(*) FROM wom_removed WHERE kind <> 'name'")[0][0],
        "first_date": first,
        "last_date": last,
        "kinds": {kind: count for kind, count in kinds.items() if kind},
        "model": read_state(database, "model"),
        "models": database.mapping("SELECT model, COUNT(*) FROM wom_features GROUP BY model"),
    }
