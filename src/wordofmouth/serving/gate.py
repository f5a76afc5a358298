"""The way in for every request: access, the queue's limit, the body's limits, and the tally."""

import asyncio
import time
import traceback
import zlib

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordofmouth.serving.access import check_access, is_public
from wordofmouth.serving.errors import log, refusal
from wordofmouth.serving.metrics import Metrics
from wordofmouth.serving.settings import Settings

MAX_BODY_BYTES = 2 * 2**20
# Rasa sends a conversation's every event, and often the bot's whole domain.
MAX_WEBHOOK_BYTES = 16 * 2**20
BODY_SECONDS = 30

_REPLY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        b" require-trusted-types-for 'script'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Gate:
    """ASGI middleware. It refuses before it reads a body, so that a refusal costs little."""

    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app = app
        self._settings = settings
        self._metrics = metrics
        self._in_hand = 0
        metrics.in_hand.set_function(lambda: self._in_hand)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 0

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_REPLY_HEADERS]
            await send(message)

        try:
            await self._admit(Request(scope, receive), reply)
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
        path = request.scope["path"]
        if is_public(path) or path == "/metrics":
            return await self._app(request.scope, request.receive, send)
        if self._in_hand >= self._settings.queue:
            raise HTTPException(
                429, "The service is busy. Try again shortly.", {"Retry-After": "1"}
            )
        self._in_hand += 1
        try:
            limit = MAX_WEBHOOK_BYTES if path == "/webhook" else MAX_BODY_BYTES
            unread = [{"type": "http.request", "body": await _read_body(request, limit)}]

            async def receive() -> Message:
                return unread.pop() if unread else await request.receive()

            return await self._app(request.scope, receive, send)
        finally:
            self._in_hand -= 1


async def _read_body(request: Request, limit: int) -> bytes:
    _check_size(int(request.headers.get("content-length", 0)), limit)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for piece in request.stream():
                body += piece
                _check_size(len(body), limit)
    except TimeoutError:
        raise HTTPException(408, f"The body took over {BODY_SECONDS} s. Send it again.") from None
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding == "identity":
        return bytes(body)
    if encoding not in ("deflate", "gzip"):
        raise HTTPException(415, "The Content-Encoding is unknown. Use deflate, gzip or none.")
    try:
        inflated = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, limit + 1)
    except zlib.error:
        raise HTTPException(400, f"The body is not valid {encoding} data. Send it plain.") from None
    _check_size(len(inflated), limit)
    return inflated


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The body is over {limit // 2**20} MiB. Send less at a time.")
