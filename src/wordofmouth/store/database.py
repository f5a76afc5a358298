"""Connections to SQLite or PostgreSQL, behind one dialect of SQL.

Queries are written with `?` for parameters and the few `{fragments}` in which the two differ.
"""

import json
import os
import re
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

from wordofmouth.errors import WomError, needs_extra

WAIT_SECONDS = 20.0
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

Row = tuple[Any, ...]

# Closing a connection that came through a fork would end the parent's session or its locks.
_inherited: list[object] = []


class StoreError(WomError):
    """The database failed or cannot be reached. The request itself may be fine."""


def storable(text: str) -> str:
    """Without the characters that neither database takes."""
    return _UNSTORABLE.sub("\ufffd", text)


def each(values: Iterable[str]) -> str:
    """The parameter of `{each}`, a table of texts named `value`, or of `{listed}`, a test."""
    return json.dumps([storable(value) for value in values])


class Database:
    """Safe to share between threads and across a fork: each caller borrows a connection.

    Once one call has waited in vain, those queued behind it give up quickly, until one succeeds.
    """

    name: str
    damaged = False
    _FRAGMENTS: ClassVar[dict[str, str]]
    _PLACEHOLDER: ClassVar[str]
    _failure: type[Exception]

    def __init__(self) -> None:
        self._statements: dict[str, str] = {}
        self._idle: list[Any] = []
        self._process = os.getpid()
        self._thread = threading.local()
        self._closed = False
        self._hurried_until = 0.0
        with self._borrowed():
            pass

    def run(self, sql: str, *parameters: object) -> list[Row]:
        """Run one statement, and return its rows if it has any."""
        try:
            with self._borrowed() as connection:
                return self._fetch(connection, self._translate(sql), parameters)
        except StoreError as error:
            if self._pinned() or not self._was_dropped(error):
                raise
        with self._borrowed() as connection:
            return self._fetch(connection, self._translate(sql), parameters)

    def mapping(self, sql: str, *parameters: object) -> dict[Any, Any]:
        """The rows of a query for two columns."""
        return dict(self.run(sql, *parameters))

    def run_many(self, sql: str, rows: Sequence[Row]) -> None:
        if rows:
            with self._borrowed() as connection:
                connection.cursor().executemany(self._translate(sql), rows)

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        if rows:
            self.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    @contextmanager
    def transaction(self, commit: bool = True) -> Iterator[None]:
        """All or nothing, and one writer at a time. Within another, it is part of that one."""
        if self._pinned():
            yield
            return
        self.follow()
        self.run("SELECT 1")  # Replaces a connection that the server has dropped.
        with self._borrowed() as connection:
            self._thread.connection = connection
            try:
                self._begin(connection)
                yield
                self.run("COMMIT" if commit else "ROLLBACK")
            except BaseException:
                with suppress(self._failure):
                    connection.rollback()
                raise
            finally:
                self._thread.connection = None

    def follow(self) -> None:
        """Make sure that the next statement reaches what is now at the store's location."""

    def close(self) -> None:
        self._closed = True
        self._disconnect()

    def _pinned(self) -> Any:
        if self._process != os.getpid():
            _inherited.append((self._idle, self._thread))
            self._idle, self._thread, self._process = [], threading.local(), os.getpid()
        return getattr(self._thread, "connection", None)

    @contextmanager
    def _borrowed(self) -> Iterator[Any]:
        if self._closed:
            raise StoreError(f"The store {self.name} is closed. Open it again.")
        pinned, idle = self._pinned(), self._idle
        connection = pinned
        try:
            if not pinned:
                hurried = time.monotonic() < self._hurried_until
                patience = WAIT_SECONDS / 20 if hurried else WAIT_SECONDS
                with suppress(IndexError):
                    connection = idle.pop()
                connection = connection or self._connect(patience)
                connection.wait_at_most(patience)
            yield connection
            self._hurried_until = 0.0
        except self._failure as error:
            if self._is_timeout(error):
                self._hurried_until = time.monotonic() + WAIT_SECONDS
            raise self._explain(error) from error
        finally:
            if connection and not pinned:
                if idle is self._idle and not connection.closed:
                    idle.append(connection)
                else:
                    connection.close()

    def _disconnect(self) -> None:
        """Close the idle connections now, and those in use when they come back."""
        self._pinned()
        idle, self._idle = self._idle, []
        with suppress(IndexError):
            while True:
                idle.pop().close()

    def _translate(self, sql: str) -> str:
        if sql not in self._statements:
            self._statements[sql] = sql.format(**self._FRAGMENTS).replace("?", self._PLACEHOLDER)
        return self._statements[sql]

    def _begin(self, connection: Any) -> None:
        raise NotImplementedError

    def _connect(self, patience: float) -> Any:
        raise NotImplementedError

    def _fetch(self, connection: Any, statement: str, parameters: Row) -> list[Row]:
        raise NotImplementedError

    def _is_timeout(self, error: Exception) -> bool:
        raise NotImplementedError

    def _was_dropped(self, error: StoreError) -> bool:
        """Whether a new connection may do better."""
        return False

    def _explain(self, error: Exception) -> StoreError:
        raise NotImplementedError


class _SqliteConnection(sqlite3.Connection):
    closed = False
    _patience = 0.0

    def wait_at_most(self, seconds: float) -> None:
        if seconds != self._patience:
            self.execute(f"PRAGMA busy_timeout = {round(1000 * seconds)}")
            self._patience = seconds


class SqliteDatabase(Database):
    """Uses the rollback journal: write-ahead logging can corrupt a file before SQLite 3.51.3.

    The store thus stays one file, and a removed review lingers in no log.
    """

    _FRAGMENTS: ClassVar = {
        "each": "json_each(?)",
        "listed": "IN (SELECT value FROM json_each(?))",
        "among": "IN (SELECT * FROM (",
        "number": "INTEGER",
        "bytes": "BLOB",
        "clustered": "WITHOUT ROWID",
        "tables": "SELECT name FROM sqlite_master",
    }
    _PLACEHOLDER = "?"
    _failure = sqlite3.Error
    _ADVICE: ClassVar = {
        "FULL": "Free some disk space and run it again; what was stored is intact.",
        "IOERR": "Check the disk's free space and run it again; what was stored is intact.",
        "BUSY": "Another program is holding it. Try again when that has finished.",
        "READONLY": "Make the file and its folder writable.",
        "CANTOPEN": "Check that it and its folder exist and that you may use them.",
        "NOTADB": "Give the path of a store, or a new path.",
    }

    def __init__(self, path: Path | None) -> None:
        self.name = str(path or "in the temporary folder")
        self._file = path and path.absolute()
        self._mode = "rwc"
        self._seen = self._stamp()
        super().__init__()
        self._mode = "rw"

    def follow(self) -> None:
        if (stamp := self._stamp()) != self._seen:
            self._disconnect()
            self._seen = stamp

    def _stamp(self) -> tuple[int, int] | None:
        with suppress(OSError):
            if self._file:
                status = self._file.stat()
                return status.st_ino, status.st_ctime_ns
        return None

    def _connect(self, patience: float) -> _SqliteConnection:
        return sqlite3.connect(
            f"{self._file.as_uri()}?mode={self._mode}" if self._file else "",
            isolation_level=None,
            check_same_thread=False,
            factory=_SqliteConnection,
            uri=True,
        )

    def _begin(self, connection: sqlite3.Connection) -> None:
        connection.execute("PRAGMA secure_delete = ON")
        # A spill would lock readers out for the rest of a transaction, not only its commit.
        connection.execute("PRAGMA cache_spill = 16384")
        connection.execute("BEGIN IMMEDIATE")

    def _fetch(self, connection: sqlite3.Connection, statement: str, parameters: Row) -> list[Row]:
        return connection.execute(statement, parameters).fetchall()

    def _is_timeout(self, error: Exception) -> bool:
        return _code(error) == "BUSY"

    def _explain(self, error: Exception) -> StoreError:
        self.damaged |= _code(error) in ("CORRUPT", "NOTADB")
        advice = self._ADVICE.get(
            _code(error), "Restore it from a backup, or import into a new store."
        )
        return StoreError(f"Cannot use the store {self.name}: {error}. {advice}")


class Scratch(SqliteDatabase):
    """One thread's tables, which spill to disk and leave no file."""

    def __init__(self) -> None:
        super().__init__(None)
        self._thread.connection = self._idle[0]
        for statement in ("PRAGMA journal_mode = OFF", "PRAGMA cache_size = -32768", "BEGIN"):
            self.run(statement)

    def stream(self, sql: str, *parameters: object) -> Iterator[Row]:
        with self._borrowed() as connection:
            yield from connection.execute(self._translate(sql), parameters)


def _code(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "SQLITE_").split("_")[1]


def connect(location: str | Path) -> Database:
    """A missing SQLite file is created."""
    if re.match(r"postgres(ql)?(\+\w+)?://", str(location), re.IGNORECASE):
        with needs_extra("postgres"):
            from wordofmouth.store.postgres import PostgresDatabase

        return PostgresDatabase(str(location))
    if scheme := re.match(r"([\w+]{2,})://", str(location)):
        raise WomError(f"A {scheme[1]} URL cannot be a store. Give a path or a postgresql:// URL.")
    return SqliteDatabase(Path(location))
