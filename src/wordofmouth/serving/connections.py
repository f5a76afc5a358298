"""Connections that are idle or stalled are closed in time, and sooner to make room for others."""

import asyncio
import sys
import time
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# Above the minute for which load balancers and clients keep an idle connection for reuse.
IDLE_SECONDS = 75
MAX_CONNECTIONS = 4_096
MAX_HEAD_BYTES = 64 * 2**10


def connection_limit() -> int:
    """Raises the limit on open files if it can. Half are left for the store and new arrivals."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MAX_CONNECTIONS
    if 0 <= soft < wanted:
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
        return resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2
    return MAX_CONNECTIONS


class IdleConnections:
    """Those that wait for their client to send or to read, the longest waiting first."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._since: dict[asyncio.Transport, float] = {}

    def note(self, transport: asyncio.Transport, idle: bool) -> None:
        self._since.pop(transport, None)
        if idle:
            self._since[transport] = time.monotonic()

    def close_oldest(self, idle_seconds: float = 0) -> bool:
        transport = next(iter(self._since), None)
        if transport is None or time.monotonic() - self._since[transport] < idle_seconds:
            return False
        del self._since[transport]
        transport.abort()
        return True


class Connection(HttpToolsProtocol):
    """Uvicorn itself times out only the gap between a reply and the next request's first byte."""

    def __init__(self, idle: IdleConnections, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._idle = idle
        self._head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._note()
        if len(self.connections) > self._idle.limit:
            self._idle.close_oldest()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._idle.note(self.transport, idle=False)

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES:
            self.transport.abort()

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._head_bytes = 0
        self._note()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._head_bytes = 0

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._note()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._note()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._note()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._note()

    def _note(self) -> None:
        cycle = self.cycle
        idle = not cycle or cycle.response_complete or cycle.more_body or self.flow.write_paused
        self._idle.note(self.transport, idle and self in self.connections)
