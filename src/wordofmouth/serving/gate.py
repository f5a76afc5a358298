"""The way in for every request: access, the queue's limit, the body's limits, and the tally."""

import math
import time
import traceback

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordofmouth.serving.access import EMBED_PATH, check_access, is_public, sharing_headers
from wordofmouth.serving.bodies import Bodies
from wordofmouth.serving.embedding import RateLimit
from wordofmouth.serving.errors import busy, log, refusal
from wordofmouth.serving.metrics import Metrics
from wordofmouth.serving.settings import Settings

_UNQUEUED_PATHS = frozenset({"/metrics", "/v1/progress"})
_REPLY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        b" require-trusted-types-for 'script'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Gate:
    """ASGI middleware. It refuses before it reads a body, so that a refusal costs little."""

    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app = app
        self._settings = settings
        self._metrics = metrics
        self._bodies = Bodies()
        self._visitors = RateLimit(settings.embed_rate)
        self._in_hand: set[object] = set()
        metrics.in_hand.set_function(lambda: len(self._in_hand))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, started, status = Request(scope, receive), time.perf_counter(), 0

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                sharing = sharing_headers(request, self._settings)
                message["headers"] = [*message["headers"], *_REPLY_HEADERS, *sharing]
            await send(message)

        try:
            await self._admit(request, reply)
        except ClientDisconnect:
            return
        except HTTPException as error:
            await refusal(error.status_code, error.detail, error.headers)(scope, receive, reply)
        except Exception as error:
            # Without the exception's message, which may quote what a user wrote.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, frames)
            if not status:
                message = "The service failed. Report the traceback in its log."
                await refusal(500, message)(scope, receive, reply)
        self._metrics.count_request(scope["path"], status, time.perf_counter() - started)

    async def _admit(self, request: Request, send: Send) -> None:
        check_access(request, self._settings)
        path, places = request.scope["path"], self._settings.queue
        if is_public(path) or path in _UNQUEUED_PATHS:
            return await self._app(request.scope, request.receive, send)
        if path == EMBED_PATH:
            if request.method == "OPTIONS":
                return await Response(status_code=204)(request.scope, request.receive, send)
            self._visitors.count(request)
            places = math.ceil(places / 2)
        self._check_room(places)
        # A client that is slow to send or to read holds no place in the queue.
        async with self._bodies.read(request) as body:
            self._check_room(places)
            self._in_hand.add(place := object())
            unread = [{"type": "http.request", "body": body}]

            async def receive() -> Message:
                return unread.pop() if unread else await request.receive()

            async def reply(message: Message) -> None:
                self._in_hand.discard(place)
                await send(message)

            try:
                return await self._app(request.scope, receive, reply)
            finally:
                self._in_hand.discard(place)

    def _check_room(self, places: int) -> None:
        if len(self._in_hand) >= places:
            raise busy()
