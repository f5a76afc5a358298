"""Listening at once, and stopping without dropping a request."""

import signal
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

import uvicorn

from wordofmouth.errors import WomError
from wordofmouth.progress import running
from wordofmouth.serving import connections
from wordofmouth.serving.access import is_loopback
from wordofmouth.serving.app import create_app
from wordofmouth.serving.settings import Settings
from wordofmouth.store.database import StoreError

if TYPE_CHECKING:
    from wordofmouth.assistant import Assistant

DRAIN_SECONDS = 60
_BACKLOG = 2_048
_ACCEPTED_AT_ONCE = 32


def serve(
    open_assistant: Callable[[], "Assistant"], settings: Settings, *, open_page: bool = False
) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests in hand. Needs the main thread."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as opened:
        opened.callback(signal.signal, signal.SIGTERM, before)
        with started(settings) as server:
            url = f"{server.url}/"
            print(f"Serving {url} (API reference: {url}docs). Stop with Ctrl-C.", file=sys.stderr)
            if open_page:
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            with running("Starting"):
                server.answer_with(opened.enter_context(open_assistant()))
            while not server.stopped.wait(1):  # An endless wait is deaf to Ctrl-C on Windows.
                pass


class Server(uvicorn.Server):
    """Requests for the reviews wait until `answer_with` is called. The rest are served at once."""

    def __init__(self, listener: socket.socket, settings: Settings) -> None:
        self.opening: Future[Assistant] = Future()
        self.stopped = threading.Event()
        self._listener, self._style = listener, settings.style
        self._idle = connections.IdleConnections(connections.connection_limit())
        host, port = listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        config = uvicorn.Config(
            create_app(self.opening, settings),
            loop="asyncio",
            http=partial(connections.Connection, self._idle),  # type: ignore[arg-type]
            backlog=_ACCEPTED_AT_ONCE,
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=bool(settings.proxies),
            forwarded_allow_ips=list(settings.proxies),
            server_header=False,
            timeout_keep_alive=connections.IDLE_SECONDS,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        super().__init__(config)

    def answer_with(self, assistant: "Assistant") -> None:
        # Whatever loads on first use loads now, and a style that cannot be used fails now.
        assistant.answer_many(["Is it any good?"], style=self._style, second_reading=False)
        self.opening.set_result(assistant)

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            super().run([self._listener])
        finally:
            self.stopped.set()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # asyncio accepts a whole backlog before any connection is closed to make room, and
        # would run out of files. The system's own queue can be long.
        self._listener.listen(_BACKLOG)

    async def on_tick(self, counter: int) -> bool:
        while self._idle.close_oldest(connections.IDLE_SECONDS):
            pass
        return await super().on_tick(counter)


@contextmanager
def started(settings: Settings) -> Iterator[Server]:
    """A server on a thread of its own, which finishes the requests in hand on the way out."""
    with _listen(settings) as listener:
        server = Server(listener, settings)
        threading.Thread(target=server.run, daemon=True).start()
        try:
            while not server.started and not server.stopped.is_set():
                time.sleep(0.005)
            yield server
        finally:
            if not server.opening.done():
                server.opening.set_exception(StoreError("The service stopped before it was ready."))
            server.should_exit = True
            server.stopped.wait()


def _listen(settings: Settings) -> socket.socket:
    host = settings.host.strip("[]")
    if settings.token is None and not is_loopback(host):
        raise WomError(
            f"Listening on {host!r} would let other machines read the reviews. "
            "Set WOM_TOKEN to a secret, or leave out --host."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, settings.port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise WomError(
            f"Cannot listen on {host} port {settings.port}: {cause}. Change --host or --port."
        ) from error
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
