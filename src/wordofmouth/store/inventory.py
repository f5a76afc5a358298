"""Reading a store's content back, in pages, so that no read keeps writers waiting."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from wordofmouth.errors import WomError
from wordofmouth.store.database import Database, Row, each, storable
from wordofmouth.store.documents import ENGLISH, Document
from wordofmouth.store.features import SnippetEncoder, model_key
from wordofmouth.store.schema import AUTOMATIC_MODEL, FORMAT_VERSION, read_state
from wordofmouth.store.traces import Removed

COLUMNS = (
    "number, uid, entity_id, kind, doc_id, text, parts, date, rating, traveller_type, scale,"
    " language, translation"
)
TABLES = "wom_documents JOIN wom_texts USING (body)"
_PAGE = 256
_CHOICES_SHOWN = 5

LANGUAGE = f"COALESCE(language, '{ENGLISH}')"
_TRANSLATED = (
    "EXISTS (SELECT 1 FROM wom_texts t"
    " WHERE t.body = wom_documents.body AND t.translation IS NOT NULL)"
)


def readable(multilingual: bool) -> str:
    """The condition for a document that such an encoder can read, if only in translation."""
    return "TRUE" if multilingual else f"({LANGUAGE} = '{ENGLISH}' OR {_TRANSLATED})"


def text_read(multilingual: bool) -> str:
    return "text" if multilingual else "COALESCE(translation, text)"


class Stored(NamedTuple):
    number: int
    uid: str
    document: Document

    @classmethod
    def from_row(cls, row: Row) -> "Stored":
        return cls(row[0], row[1], Document.from_row(row[2:]))


def select(database: Database, condition: str, *parameters: object) -> list[Stored]:
    rows = database.run(f"SELECT {COLUMNS} FROM {TABLES} WHERE {condition}", *parameters)
    return list(map(Stored.from_row, rows))


def by_uid(database: Database, uids: Iterable[str]) -> dict[str, Stored]:
    return {one.uid: one for one in select(database, "uid {listed}", each(set(uids)))}


def find(database: Database, entity_id: str | None, kind: str, name: str) -> Stored | None:
    """The one document that has `name` as its doc_id or uid."""
    within, given = "kind = ?", [storable(name), kind]
    if entity_id is not None:
        within, given = f"{within} AND entity_id = ?", [*given, storable(entity_id)]
    found = select(database, f"doc_id = ? AND {within} LIMIT {_CHOICES_SHOWN}", *given)
    found = found or select(database, f"uid = ? AND {within}", *given)
    if len(ids := {one.document.entity_id for one in found}) > 1:
        raise several_entities(ids)
    if len(found) > 1:
        choices = ", ".join(f"{one.uid} ({one.document.text[:40]!r})" for one in found)
        raise WomError(f"Several {kind}s have the id {name}. Give the uid of one: {choices}.")
    return found[0] if found else None


def several_entities(ids: Iterable[str]) -> WomError:
    shown = ", ".join(sorted(ids)[:_CHOICES_SHOWN])
    return WomError(f"That fits several entities: {shown}. Give --entity one id.")


def pages(database: Database, lacking: SnippetEncoder | None = None) -> Iterator[list[Stored]]:
    """All documents, or those that an encoder has yet to read, in the order of import."""
    condition, parameters = (_lacking(lacking), [model_key(lacking)]) if lacking else ("TRUE", [])
    query, last = f"number > ? AND {condition} ORDER BY number LIMIT {_PAGE}", 0
    while page := select(database, query, last, *parameters):
        yield page
        last = page[-1].number


def documents(
    database: Database, lacking: SnippetEncoder | None = None
) -> Iterator[list[Document]]:
    return ([one.document for one in page] for page in pages(database, lacking))


def review_counts(database: Database, multilingual: bool) -> dict[str, int]:
    return database.mapping(
        "SELECT entity_id, COUNT(*) FROM wom_documents"
        f" WHERE kind = 'review' AND {readable(multilingual)} GROUP BY entity_id"
    )


def count_unreadable(database: Database, multilingual: bool) -> int:
    query = "SELECT COUNT(*) FROM wom_documents WHERE kind = 'review' AND NOT "
    return database.run(query + readable(multilingual))[0][0]


def languages(database: Database, kind: str = "review") -> dict[str, int]:
    """How many documents are in each, the commonest first."""
    return database.mapping(
        f"SELECT {LANGUAGE}, COUNT(*) FROM wom_documents WHERE kind = ? GROUP BY 1"
        " ORDER BY 2 DESC, 1",
        kind,
    )


def entity_kinds(database: Database) -> dict[str, str]:
    """By id, in the order of import."""
    return database.mapping("SELECT id, kind FROM wom_entities ORDER BY number")


def review_texts(database: Database, entity_id: str, language: str, limit: int) -> list[str]:
    """Those that there are in that language, which for English includes translations."""
    query = (
        f"SELECT {text_read(language != ENGLISH)} FROM {TABLES} WHERE entity_id = ? AND"
        f" kind = 'review' AND ({LANGUAGE} = ? OR (? = '{ENGLISH}' AND {_TRANSLATED}))"
        " ORDER BY number LIMIT ?"
    )
    return [text for (text,) in database.run(query, entity_id, language, language, limit)]


def count_lacking(database: Database, encoder: SnippetEncoder) -> int:
    query = f"SELECT COUNT(*) FROM wom_documents WHERE {_lacking(encoder)}"
    return database.run(query, model_key(encoder))[0][0]


def _lacking(encoder: SnippetEncoder) -> str:
    encoded = "SELECT 1 FROM wom_features WHERE document = number AND model = ?"
    return f"{readable(encoder.multilingual)} AND NOT EXISTS ({encoded})"


def summary(database: Database) -> dict[str, Any]:
    """`models` says for how many reviews and FAQs each model has features."""
    counts = database.mapping("SELECT kind, COUNT(*) FROM wom_documents GROUP BY kind")
    kinds = database.mapping("SELECT kind, entities FROM wom_kinds ORDER BY entities DESC, kind")
    [(first, last)] = database.run("SELECT MIN(date), MAX(date) FROM wom_documents")
    [(removed,)] = database.run(
        "SELECT COUNT(DISTINCT uid) + (SELECT COUNT(*) FROM wom_removed_entities) FROM wom_traces"
        f" WHERE removed IN ({Removed.ALONE:d}, {Removed.ELSEWHERE:d})"
    )
    return {
        "store": database.name,
        "format_version": FORMAT_VERSION,
        "entities": sum(kinds.values()),
        "reviews": counts.get("review", 0),
        "faqs": counts.get("faq", 0),
        "removed": removed,
        "first_date": first,
        "last_date": last,
        "kinds": {kind: count for kind, count in kinds.items() if kind},
        "languages": languages(database),
        "model": read_state(database, "model") or read_state(database, AUTOMATIC_MODEL) or None,
        "models": database.mapping(
            "SELECT model, COUNT(*) FROM wom_features WHERE document >= 0 GROUP BY model"
        ),
    }
