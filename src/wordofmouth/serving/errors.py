"""Every refusal has one shape, which is also the one that OpenAI's clients read."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.store.database import StoreError

log = logging.getLogger("wordofmouth")

_MEANINGS = {
    400: "The body cannot be read.",
    401: "The token is missing or wrong.",
    403: "Another web origin or host name, or a write that the token does not allow.",
    404: "No such entity or review.",
    408: "The body was too slow to arrive.",
    413: "The body is too large.",
    415: "The body is not marked as JSON, or is compressed with neither deflate nor gzip.",
    422: "A value is invalid or over a limit, or a field is unknown, such as a misspelt filter.",
    429: "The queue is full, or a visitor is over the rate limit. Wait `Retry-After` seconds.",
    503: "The store cannot be reached, or the service is starting or stopping.",
}


@dataclass(frozen=True, slots=True)
class Cause:
    """`message` is one line: the cause, then the next step. `code` is the HTTP status."""

    message: str
    code: str


@dataclass(frozen=True, slots=True)
class Refusal:
    error: Cause


REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": meaning} for status, meaning in _MEANINGS.items()
}


class JsonReply(JSONResponse):
    """Escapes all but ASCII, so that neither a terminal's C1 codes nor half an emoji get out."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JsonReply:
    return JsonReply({"error": {"message": message, "code": str(status)}}, status, headers)


def busy() -> HTTPException:
    return HTTPException(429, "The service is busy. Try again shortly.", {"Retry-After": "1"})


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(WomError)
    async def bad_input(_: Request, error: WomError) -> JsonReply:
        return refusal(404 if isinstance(error, UnknownEntityError) else 422, str(error))

    @app.exception_handler(StoreError)
    async def store_down(_: Request, error: StoreError) -> JsonReply:
        log.error("%s", error)
        message = "The store cannot be used just now. Try again, or see the service's log."
        return refusal(503, message, {"Retry-After": "1"})

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JsonReply:
        message = error.detail
        if error.status_code == 400:
            message = "The body cannot be read. Send JSON in UTF-8, without deep nesting."
        elif message == HTTPStatus(error.status_code).phrase:
            message += ". See /docs for the routes."
        return refusal(error.status_code, message, error.headers)

    @app.exception_handler(RequestValidationError)
    async def wrong_shape(_: Request, error: RequestValidationError) -> JsonReply:
        if isinstance(error.body, bytes):
            return refusal(
                415, "The body is not marked as JSON. Set Content-Type: application/json."
            )
        # Of the ways in which a value fails a union, the deepest is the one that was meant.
        fault = max(error.errors(), key=lambda fault: len(fault["loc"]))
        if fault["type"] == "json_invalid":
            cause = f"{fault['ctx']['error']} (character {fault['loc'][1]})"
            return refusal(422, f"The body is not valid JSON: {cause}. Correct it.")
        place = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
        return refusal(422, f"{place!r:.100}: {fault['msg']}. See /docs for the fields.")
