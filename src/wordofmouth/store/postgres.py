"""PostgreSQL. Nothing outlives a transaction, so that PgBouncer may hand each to any backend."""

import re
from contextlib import suppress
from typing import Any, ClassVar

import psycopg
from psycopg.errors import ConnectionTimeout, LockNotAvailable

from wordofmouth.errors import WomError
from wordofmouth.store.database import Database, Row, StoreError

_WRITERS_LOCK = 7827309
_CONNECT_SECONDS = 10


class _NoAnswer(psycopg.OperationalError):
    pass


class _Connection(psycopg.Connection[Row]):
    """Has a deadline of its own, since a frozen server or a cut network enforces none."""

    patience: float | None = None

    def wait_at_most(self, seconds: float) -> None:
        self.patience = seconds

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        deadline = self.patience and 1.5 * self.patience
        try:
            return super().wait(gen, interval, timeout or deadline)
        except psycopg.errors._WaitTimeout:
            with suppress(psycopg.Error):
                self.cancel_safe(timeout=0.5)
            self.close()
            raise _NoAnswer(f"no answer in {deadline:g} seconds") from None


class PostgresDatabase(Database):
    _FRAGMENTS: ClassVar = {
        "each": "json_array_elements_text(CAST(? AS json))",
        "listed": "= ANY (ARRAY(SELECT json_array_elements_text(CAST(? AS json))))",
        "among": "= ANY (ARRAY(",
        "number": "BIGINT",
        "bytes": "BYTEA",
        "clustered": "",
        "tables": "SELECT tablename FROM pg_tables"
        " WHERE schemaname = ANY (current_schemas(false)) AND tablename ~ '^wom_'",
    }
    _PLACEHOLDER = "%s"
    _failure = psycopg.Error

    def __init__(self, url: str) -> None:
        self._url = re.sub(r"^\w+(\+\w+)?", "postgresql", url)
        try:
            self._settings = psycopg.conninfo.conninfo_to_dict(self._url)
        except psycopg.Error:
            # The driver's message may quote the password.
            raise WomError(
                "The PostgreSQL URL is malformed. Write postgresql://user:password@host:port/name,"
                " with special characters percent-encoded."
            ) from None
        host, name = (str(self._settings.get(part, "")) for part in ("host", "dbname"))
        if "@" in host + name:
            raise WomError("The PostgreSQL URL's password has an @ or a /. Write %40 or %2F.")
        self.name = f"postgresql://{host}/{name}"
        super().__init__()

    def _connect(self, patience: float) -> _Connection:
        timeout = self._settings.get("connect_timeout", min(_CONNECT_SECONDS, int(patience) + 1))
        return _Connection.connect(
            self._url, autocommit=True, prepare_threshold=None, connect_timeout=timeout
        )

    def _begin(self, connection: _Connection) -> None:
        connection.execute(
            f"BEGIN; SET LOCAL lock_timeout = '{connection.patience}s'; SET LOCAL jit = off;"
            f" SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"
        )

    def _fetch(self, connection: _Connection, statement: str, parameters: Row) -> list[Row]:
        cursor = connection.execute(statement, parameters, binary=True)
        return cursor.fetchall() if cursor.description else []

    def _is_timeout(self, error: Exception) -> bool:
        return isinstance(error, _NoAnswer | ConnectionTimeout | LockNotAvailable)

    def _was_dropped(self, error: StoreError) -> bool:
        """The server was restarted, or closed its idle connections."""
        cause = error.__cause__
        if dropped := isinstance(cause, psycopg.OperationalError) and not self._is_timeout(cause):
            self._disconnect()
        return dropped

    def _explain(self, error: Exception) -> StoreError:
        cause = str(error).partition("\n")[0]
        return StoreError(f"Cannot use the store {self.name}: {cause}. Check the server and URL.")
