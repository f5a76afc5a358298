"""Reading the bodies of requests, within limits on size, time and memory."""

import asyncio
import re
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.exceptions import HTTPException
from starlette.requests import Request

from wordofmouth.serving.access import EMBED_PATH
from wordofmouth.serving.errors import busy

MAX_BODY_BYTES = 2 * 2**20
MAX_HELD_BYTES = 256 * 2**20
BODY_SECONDS = 30
_SMALL_BYTES = 64 * 2**10
_CHAT_PATH = "/v1/chat/completions"
# Rasa sends a conversation's every event, and a chat window its every photo.
_OWN_LIMITS = {"/webhook": 16 * 2**20, _CHAT_PATH: 64 * 2**20, EMBED_PATH: _SMALL_BYTES}
# A photo, sound or file in base64, whose / and + some JSON writers escape.
_ATTACHMENT = re.compile(rb'(;base64,|"(?:file_)?data":\s*+")(?:[\w+/=]++|\\[/nu])*+')


class Bodies:
    """While large bodies hold too much memory between them, only small ones are taken."""

    def __init__(self) -> None:
        self._held = 0

    @asynccontextmanager
    async def read(self, request: Request) -> AsyncIterator[bytes]:
        path = request.scope["path"]
        limit, body = _OWN_LIMITS.get(path, MAX_BODY_BYTES), bytearray()
        _check_size(int(request.headers.get("content-length", 0)), limit)
        try:
            await self._receive(request, body, limit)
            whole = _inflated(body, request.headers.get("content-encoding", "identity"), limit)
            if path == _CHAT_PATH and len(whole) > MAX_BODY_BYTES:
                whole = await asyncio.to_thread(_ATTACHMENT.sub, rb"\1", whole)
                _check_size(len(whole), MAX_BODY_BYTES)
            yield whole
        finally:
            self._held -= len(body)

    async def _receive(self, request: Request, body: bytearray, limit: int) -> None:
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for piece in request.stream():
                    body += piece
                    self._held += len(piece)
                    _check_size(len(body), limit)
                    if len(body) > _SMALL_BYTES and self._held > MAX_HELD_BYTES:
                        raise busy()
        except TimeoutError:
            message = f"The body took over {BODY_SECONDS} s. Send it again."
            raise HTTPException(408, message, {"Connection": "close"}) from None


def _inflated(body: bytearray, encoding: str, limit: int) -> bytes:
    if encoding.lower() == "identity":
        return bytes(body)
    if encoding.lower() not in ("deflate", "gzip"):
        raise HTTPException(415, "The Content-Encoding is unknown. Use deflate, gzip or none.")
    try:
        inflated = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, limit + 1)
    except zlib.error:
        raise HTTPException(400, f"The body is not valid {encoding} data. Send it plain.") from None
    _check_size(len(inflated), limit)
    return inflated


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        most = f"{limit // 2**20} MiB" if limit >= 2**20 else f"{limit // 2**10} KiB"
        raise HTTPException(413, f"The body is over {most}. Send less at a time.")
