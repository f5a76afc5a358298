"""The store's tables and their format version."""

import os

from wordofmouth.store.database import Database

FORMAT_VERSION = 2
# The state that has the first import's choice of bundle: "" before it, and none in an older store.
AUTOMATIC_MODEL = "automatic_model"

# Features under this number are of all the documents together, and go with any change.
NO_DOCUMENT = -1

# A trace that may match a row of another entity: a removed review's, or one from format 1.
LOOSE = "(removed > 0 OR source = '')"

# Format 1 has these too. Kinds, names and features are derived from entities and documents.
FIRST_TABLES = (
    "CREATE TABLE wom_state (key TEXT PRIMARY KEY, value TEXT NOT NULL) {clustered}",
    """CREATE TABLE wom_entities (
        number {number} PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
        kind TEXT NOT NULL, aliases TEXT NOT NULL, slug TEXT NOT NULL)""",
    "CREATE INDEX wom_entities_by_slug ON wom_entities (slug)",
    "CREATE TABLE wom_kinds (kind TEXT PRIMARY KEY, entities BIGINT NOT NULL) {clustered}",
    "CREATE TABLE wom_names (key TEXT, entity BIGINT, PRIMARY KEY (key, entity)) {clustered}",
    "CREATE INDEX wom_names_by_entity ON wom_names (entity)",
    """CREATE TABLE wom_features (
        document BIGINT NOT NULL, model TEXT NOT NULL, layout {bytes} NOT NULL,
        vectors {bytes} NOT NULL, PRIMARY KEY (document, model))""",
)

# When SQLite moves a row between pages it can leave a copy, which no later deletion erases. So
# rows of wom_texts are only ever appended, or blanked at the same length, and never move.
SECOND_TABLES = (
    "ALTER TABLE wom_entities ADD COLUMN city TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE wom_entities ADD COLUMN address TEXT NOT NULL DEFAULT ''",
    "CREATE TABLE wom_removed_entities (id TEXT PRIMARY KEY) {clustered}",
    """CREATE TABLE wom_descriptions (
        entity_id TEXT NOT NULL, given_id TEXT NOT NULL, slug TEXT NOT NULL, city TEXT NOT NULL,
        address TEXT NOT NULL, source TEXT NOT NULL, newest TEXT NOT NULL)""",
    "CREATE INDEX wom_descriptions_by_entity ON wom_descriptions (entity_id)",
    "CREATE INDEX wom_descriptions_by_id ON wom_descriptions (given_id)",
    "CREATE INDEX wom_descriptions_by_slug ON wom_descriptions (slug)",
    "CREATE TABLE wom_texts (body {number} PRIMARY KEY, text TEXT NOT NULL, translation TEXT)",
    """CREATE TABLE wom_documents (
        number {number} PRIMARY KEY, uid TEXT NOT NULL, digest TEXT NOT NULL, body BIGINT NOT NULL,
        entity_id TEXT NOT NULL, kind TEXT NOT NULL, doc_id TEXT NOT NULL, parts TEXT NOT NULL,
        date TEXT, rating DOUBLE PRECISION, traveller_type TEXT, scale DOUBLE PRECISION,
        language TEXT)""",
    "CREATE UNIQUE INDEX wom_documents_by_uid ON wom_documents (uid)",
    "CREATE INDEX wom_documents_by_id ON wom_documents (entity_id, kind, doc_id)",
    """CREATE TABLE wom_traces (
        uid TEXT NOT NULL, entity_id TEXT NOT NULL, kind TEXT NOT NULL, doc_id TEXT NOT NULL,
        source TEXT NOT NULL, words TEXT NOT NULL, length INTEGER NOT NULL,
        identity TEXT NOT NULL, digest TEXT NOT NULL, date TEXT, rating DOUBLE PRECISION,
        author TEXT NOT NULL, removed INTEGER NOT NULL)""",
    "CREATE INDEX wom_traces_by_uid ON wom_traces (uid)",
    "CREATE INDEX wom_traces_by_id ON wom_traces (entity_id, doc_id)",
    "CREATE INDEX wom_traces_by_words ON wom_traces (entity_id, words)",
    f"CREATE INDEX wom_traces_loose ON wom_traces (words) WHERE {LOOSE}",
)


def tables(database: Database) -> set[str]:
    return {name for (name,) in database.run("{tables}")}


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


def announce_change(database: Database) -> None:
    """Have every reader drop what it has cached. Random, so that no other store has the same."""
    write_state(database, "generation", int.from_bytes(os.urandom(7)))
    database.run("DELETE FROM wom_features WHERE document = ?", NO_DOCUMENT)
