"""Listening, and stopping without dropping a request."""

import signal
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

import uvicorn

from wordofmouth.assistant import Assistant
from wordofmouth.errors import WomError
from wordofmouth.serving.access import is_loopback
from wordofmouth.serving.app import create_app
from wordofmouth.serving.settings import Settings

DRAIN_SECONDS = 60
# Above the minute for which load balancers and clients keep an idle connection for reuse.
_KEEP_ALIVE_SECONDS = 75


def serve(assistant: Assistant, settings: Settings, *, open_page: bool = False) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests in hand. Needs the main thread."""
    with listen(settings) as listener:
        server = create_server(assistant, settings)
        host, port = listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
        # Uvicorn raises the signal again once it has drained; that should end only this call.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            print(f"Serving {url} (API reference: {url}docs). Stop with Ctrl-C.", file=sys.stderr)
            if open_page:
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            server.run([listener])
        signal.signal(signal.SIGTERM, before)


def listen(settings: Settings) -> socket.socket:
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


def create_server(assistant: Assistant, settings: Settings) -> uvicorn.Server:
    # Whatever loads on first use loads now, and a style that cannot be used fails now.
    assistant.answer("Is it any good?", style=settings.style)
    config = uvicorn.Config(
        create_app(assistant, settings),
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    return uvicorn.Server(config)
