"""Who may ask and who may write: the checks of host name, web origin and token."""

import hmac
import ipaddress
import re

from starlette.exceptions import HTTPException
from starlette.requests import Request

from wordofmouth.serving.settings import Settings

EMBED_PATH = "/v1/embed/answer"
_PUBLIC_PATHS = frozenset({"/", "/docs", "/openapi.json", "/health", "/ready"})
_RASA_PATHS = frozenset({"/webhook", "/actions"})
_WRITING_METHODS = frozenset({"PUT", "DELETE"})


def is_public(path: str) -> bool:
    """These hold nothing from the store, so they need no token and wait in no queue."""
    return path in _PUBLIC_PATHS or path.startswith("/static/")


def is_loopback(host: str) -> bool:
    if host in ("127.0.0.1", "localhost"):
        return True
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def check_access(request: Request, settings: Settings) -> None:
    if settings.token is None:
        _check_host(request, settings)
    if request.scope["path"] == EMBED_PATH:
        if request.headers.get("origin") not in settings.embed_origins:
            raise HTTPException(403, "This site may not ask here. Serve with --embed-origin.")
    elif not is_public(request.scope["path"]):
        _check_origin(request)
        _check_token(request, settings)


def sharing_headers(request: Request, settings: Settings) -> list[tuple[bytes, bytes]]:
    """Other sites may load the question box's files, and listed ones may read its answers."""
    path = request.scope["path"]
    if not settings.embed_origins or not (path == EMBED_PATH or path.startswith("/static/")):
        return [(b"cross-origin-resource-policy", b"same-origin")]
    headers = [(b"cross-origin-resource-policy", b"cross-origin"), (b"vary", b"Origin")]
    if (origin := request.headers.get("origin", "")) in settings.embed_origins:
        headers += [
            (b"access-control-allow-origin", origin.encode()),
            (b"access-control-allow-headers", b"Content-Type"),
            (b"access-control-expose-headers", b"Retry-After"),
            (b"access-control-max-age", b"3600"),
        ]
    return headers


def _check_host(request: Request, settings: Settings) -> None:
    """A site that points its own name at 127.0.0.1 is its own origin, but still sends its name."""
    name = _without_port(request.headers.get("host", ""))
    if not is_loopback(name) and name not in map(_without_port, settings.allowed_hosts):
        raise HTTPException(
            403, "The Host header is not this machine. Use localhost, or serve with --allow-host."
        )


def _without_port(host: str) -> str:
    return re.sub(r":\d+$", "", host.lower())


def _check_origin(request: Request) -> None:
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        foreign = site not in ("same-origin", "none")
    else:
        origin = headers.get("origin")
        foreign = origin is not None and origin.partition("://")[2] != headers.get("host")
    if foreign:
        raise HTTPException(
            403, "Pages of other origins may not use this service. Call it from your own server."
        )


def _check_token(request: Request, settings: Settings) -> None:
    writer = settings.write_token or settings.token
    writing = request.method in _WRITING_METHODS
    if not writing and settings.token is None:
        return
    if writer is None:
        raise HTTPException(403, "Writing needs a token. Serve with WOM_WRITE_TOKEN set.")
    given = _given_token(request).encode()
    if hmac.compare_digest(given, writer.encode()):
        return
    if not settings.token or not hmac.compare_digest(given, settings.token.encode()):
        message = "The token is missing or wrong. Send the header Authorization: Bearer TOKEN."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    if writing:
        raise HTTPException(403, "That token may only read. Send the write token.")


def _given_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    # Rasa puts an endpoint's token in the query.
    return request.query_params.get("token", "") if request.scope["path"] in _RASA_PATHS else ""
