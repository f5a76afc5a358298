"""One connection to SQLite or PostgreSQL, behind one dialect of SQL.

Queries are written with `?` for parameters and the few `{fragments}` in which the two differ.
"""

import json
import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

from wordofmouth.errors import WomError, needs_extra

LOCK_WAIT_SECONDS = 60
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

Row = tuple[Any, ...]


class StoreError(WomError):
    """The database failed or cannot be reached. The request itself may be fine."""


def storable(text: str) -> str:
    """Without the characters that neither database takes."""
    return _UNSTORABLE.sub("\ufffd", text)


def each(values: Iterable[str | tuple[str, ...]]) -> str:
    """The parameter of `{each}`, a table of texts named `value`, or of `{keys}`, one of keys."""
    return json.dumps([storable(value) if isinstance(value, str) else value for value in values])


class Database:
    """Safe to share between threads, which take turns."""

    name: str
    _FRAGMENTS: ClassVar[dict[str, str]]
    _BEGIN: ClassVar[tuple[str, ...]]
    _PLACEHOLDER: ClassVar[str]
    _failure: type[Exception]

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._statements: dict[str, str] = {}
        self._in_transaction = False
        try:
            self._connection = self._connect()
        except self._failure as error:
            raise self._explain(error) from error

    def run(self, sql: str, *parameters: object) -> list[Row]:
        """Run one statement, and return its rows if it has any."""
        with self._lock:
            try:
                return self._fetch(self._translate(sql), parameters)
            except self._failure as error:
                raise self._explain(error) from error

    def mapping(self, sql: str) -> dict[Any, Any]:
        """The rows of a query for two columns."""
        return dict(self.run(sql))

    def run_many(self, sql: str, rows: Sequence[Row]) -> None:
        with self._lock:
            try:
                self._connection.cursor().executemany(self._translate(sql), rows)
            except self._failure as error:
                raise self._explain(error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and one writer at a time across processes."""
        with self._lock:
            try:
                for statement in self._BEGIN:
                    self.run(statement)
                    self._in_transaction = True
                yield
                self.run("COMMIT")
            except BaseException:
                with suppress(self._failure):
                    self._connection.rollback()
                raise
            finally:
                self._in_transaction = False

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _translate(self, sql: str) -> str:
        if sql not in self._statements:
            self._statements[sql] = sql.format(**self._FRAGMENTS).replace("?", self._PLACEHOLDER)
        return self._statements[sql]

    def _connect(self) -> Any:
        raise NotImplementedError

    def _fetch(self, statement: str, parameters: Row) -> list[Row]:
        raise NotImplementedError

    def _explain(self, error: Exception) -> StoreError:
        raise NotImplementedError


class SqliteDatabase(Database):
    """Uses the rollback journal: write-ahead logging can corrupt a file before SQLite 3.51.3.

    The store thus stays one file, and a removed review lingers in no log.
    """

    _FRAGMENTS: ClassVar = {
        "each": "json_each(?)",
        "keys": "SELECT key AS place, json_extract(value, '$[0]') AS entity_id,"
        " json_extract(value, '$[1]') AS kind, json_extract(value, '$[2]') AS doc_id"
        " FROM json_each(?)",
        "among": "IN (SELECT * FROM (",
        "number": "INTEGER",
        "bytes": "BLOB",
        "clustered": "WITHOUT ROWID",
        "tables": "SELECT name FROM sqlite_master",
    }
    _BEGIN = ("BEGIN IMMEDIATE",)
    _PLACEHOLDER = "?"
    _failure = sqlite3.Error
    _ADVICE: ClassVar = {
        "FULL": "Free some disk space and run it again; what was stored is intact.",
        "IOERR": "Check the disk's free space and run it again; what was stored is intact.",
        "BUSY": "Another program is holding it. Try again when that has finished.",
        "READONLY": "Make the file and its folder writable.",
        "CANTOPEN": "Check that its folder exists and that you may use it.",
        "NOTADB": "Give the path of a store, or a new path.",
    }

    def __init__(self, path: Path | None) -> None:
        """With no path, a scratch database that spills to disk and leaves no file."""
        self.name = str(path or "in the temporary folder")
        self._file = path.absolute() if path else ""
        super().__init__()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._file,
            LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        if self._file:
            connection.execute("PRAGMA secure_delete = ON")
            # A spill would lock readers out for the rest of a transaction, not only its commit.
            connection.execute("PRAGMA cache_spill = 16384")
        return connection

    def _fetch(self, statement: str, parameters: Row) -> list[Row]:
        return self._connection.execute(statement, parameters).fetchall()

    def _explain(self, error: Exception) -> StoreError:
        code = getattr(error, "sqlite_errorname", "SQLITE_").split("_")[1]
        advice = self._ADVICE.get(code, "Restore it from a backup, or import into a new store.")
        return StoreError(f"Cannot use the store {self.name}: {error}. {advice}")


class PostgresDatabase(Database):
    _FRAGMENTS: ClassVar = {
        "each": "json_array_elements_text(CAST(? AS json))",
        "keys": "SELECT place, value ->> 0 AS entity_id, value ->> 1 AS kind, value ->> 2 AS doc_id"
        " FROM json_array_elements(CAST(? AS json)) WITH ORDINALITY AS keys (value, place)",
        "among": "= ANY (ARRAY(",
        "number": "BIGINT",
        "bytes": "BYTEA",
        "clustered": "",
        "tables": "SELECT tablename FROM pg_tables"
        " WHERE schemaname = ANY (current_schemas(false)) AND tablename ~ '^wom_'",
    }
    _BEGIN = ("BEGIN", "SELECT pg_advisory_xact_lock(7827309)")
    _PLACEHOLDER = "%s"

    def __init__(self, url: str) -> None:
        with needs_extra("postgres"):
            import psycopg

        self._psycopg = psycopg
        self._failure = psycopg.Error
        self._url = re.sub(r"^\w+(\+\w+)?", "postgresql", url)
        self._closed = False
        try:
            self._settings = psycopg.conninfo.conninfo_to_dict(self._url)
        except psycopg.Error:
            # The driver's message may quote the password.
            raise WomError(
                "The PostgreSQL URL is malformed. Write postgresql://user:password@host:port/name,"
                " with special characters percent-encoded."
            ) from None
        if "@" in str(self._settings.get("host", "")) + str(self._settings.get("dbname", "")):
            raise WomError("The PostgreSQL URL's password has an @ or a /. Write %40 or %2F.")
        host, name = (self._settings.get(part, "") for part in ("host", "dbname"))
        self.name = f"postgresql://{host}/{name}"
        super().__init__()

    def close(self) -> None:
        self._closed = True
        super().close()

    def _connect(self) -> Any:
        timeout = self._settings.get("connect_timeout", 10)
        connection = self._psycopg.connect(self._url, autocommit=True, connect_timeout=timeout)
        connection.execute(f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'; SET jit = off")
        return connection

    def _fetch(self, statement: str, parameters: Row) -> list[Row]:
        try:
            cursor = self._connection.execute(statement, parameters, binary=True)
        except self._psycopg.OperationalError:
            if self._in_transaction or self._closed or not self._connection.closed:
                raise
            # The server was restarted, or dropped an idle connection.
            self._connection = self._connect()
            cursor = self._connection.execute(statement, parameters, binary=True)
        return cursor.fetchall() if cursor.description else []

    def _explain(self, error: Exception) -> StoreError:
        cause = str(error).partition("\n")[0]
        return StoreError(f"Cannot use the store {self.name}: {cause}. Check the server and URL.")


def is_url(location: str | Path) -> bool:
    return bool(re.match(r"postgres(ql)?(\+\w+)?://", str(location), re.IGNORECASE))


def connect(location: str | Path) -> Database:
    """A missing SQLite file is created."""
    if is_url(location):
        return PostgresDatabase(str(location))
    if scheme := re.match(r"([\w+]{2,})://", str(location)):
        raise WomError(f"A {scheme[1]} URL cannot be a store. Give a path or a postgresql:// URL.")
    return SqliteDatabase(Path(location))
