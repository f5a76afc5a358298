"""The store's tables and their format version."""

from wordofmouth.errors import WomError
from wordofmouth.store import names
from wordofmouth.store.database import Database

FORMAT_VERSION = 1

# Entities and documents are the truth; kinds, names and features are derived from them.
# A row of wom_removed with an empty kind and doc_id stands for a whole entity, and one of kind
# 'name' has that entity's slug as its doc_id, for exports that give no ids.
_TABLES = (
    "CREATE TABLE wom_state (key TEXT PRIMARY KEY, value TEXT NOT NULL) {clustered}",
    """CREATE TABLE wom_entities (
        number {number} PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
        kind TEXT NOT NULL, aliases TEXT NOT NULL, slug TEXT NOT NULL)""",
    "CREATE INDEX wom_entities_by_slug ON wom_entities (slug)",
    "CREATE TABLE wom_kinds (kind TEXT PRIMARY KEY, entities BIGINT NOT NULL) {clustered}",
    "CREATE TABLE wom_names (key TEXT, entity BIGINT, PRIMARY KEY (key, entity)) {clustered}",
    "CREATE INDEX wom_names_by_entity ON wom_names (entity)",
    """CREATE TABLE wom_documents (
        number {number} PRIMARY KEY, digest TEXT NOT NULL, entity_id TEXT NOT NULL,
        kind TEXT NOT NULL, doc_id TEXT NOT NULL, text TEXT NOT NULL, parts TEXT NOT NULL,
        date TEXT, rating DOUBLE PRECISION, traveller_type TEXT,
        UNIQUE (entity_id, kind, doc_id))""",
    """CREATE TABLE wom_features (
        document BIGINT NOT NULL, model TEXT NOT NULL, layout {bytes} NOT NULL,
        vectors {bytes} NOT NULL, PRIMARY KEY (document, model))""",
    """CREATE TABLE wom_removed (
        entity_id TEXT, kind TEXT, doc_id TEXT,
        PRIMARY KEY (entity_id, kind, doc_id)) {clustered}""",
)


def prepare(database: Database, create: bool) -> None:
    """Check that this release can read the store. With `create`, an empty database becomes one."""
    if create and is_blank(database):
        with database.transaction():
            if is_blank(database):
                _create(database)
    if "wom_state" not in (tables := _tables(database)):
        advice = "Give another path" if tables else "Fill it with `wom import FILE --into STORE`"
        raise WomError(f"{database.name} is not a wordofmouth store. {advice}.")
    if (version := read_state(database, "format")) != str(FORMAT_VERSION):
        raise WomError(
            f"{database.name} has store format {version}, and this release reads "
            f"{FORMAT_VERSION}. Upgrade wordofmouth."
        )


def is_blank(database: Database) -> bool:
    return not _tables(database)


def is_cache(database: Database) -> bool:
    """Whether the store only mirrors some files."""
    return read_state(database, "files") is not None


def read_state(database: Database, key: str) -> str | None:
    rows = database.run("SELECT value FROM wom_state WHERE key = ?", key)
    return rows[0][0] if rows else None


def write_state(database: Database, key: str, value: object) -> None:
    database.run(
        "INSERT INTO wom_state VALUES (?, ?)"
        " ON CONFLICT (key) DO UPDATE SET value = excluded.value",
        key,
        str(value),
    )


def _tables(database: Database) -> set[str]:
    return {name for (name,) in database.run("{tables}")}


def _create(database: Database) -> None:
    for statement in _TABLES:
        database.run(statement)
    for key, value in {"format": FORMAT_VERSION, "names": names.VERSION, "generation": 0}.items():
        write_state(database, key, value)
