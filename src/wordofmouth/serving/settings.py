"""Where the service listens, who may use it, and how much it takes on."""

import ipaddress
import re
from dataclasses import dataclass, field

from wordofmouth.answer import Style
from wordofmouth.errors import WomError

_USUAL_PORTS = {"http": ":80", "https": ":443"}


@dataclass(frozen=True, slots=True)
class Settings:
    """`token` guards everything. With a `write_token`, that one alone may change the store.

    `queue` is the most requests in hand at once, and `style` the wording where a request has none.
    Each visitor of the `embed_origins` may ask `embed_rate` times a minute, with no token. Only
    the `proxies` are believed about a visitor's address.
    """

    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = field(default=None, repr=False)
    write_token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    queue: int = 256
    style: Style = "counted"
    embed_origins: tuple[str, ...] = ()
    embed_rate: int = 30
    proxies: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "embed_origins", tuple(map(_origin, self.embed_origins)))
        for proxy in self.proxies:
            try:
                ipaddress.ip_network(proxy)
            except ValueError:
                raise WomError(
                    f"{proxy!r} is not an IP address. Give a proxy like 10.0.0.2 or 10.0.0.0/8."
                ) from None
        for token in (self.token, self.write_token):
            if token is not None and not re.fullmatch("[!-~]+", token):
                raise WomError(
                    "A token is empty, or has a space or a character outside ASCII. "
                    "Make one with: openssl rand -hex 24"
                )


def _origin(given: str) -> str:
    """As a browser writes it in the Origin header."""
    found = re.fullmatch(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?/?", given.lower())
    if not found:
        raise WomError(
            f"{given!r} is not an origin. Give one like https://shop.example, with no path or *."
        )
    scheme, host, port = found.groups("")
    return f"{scheme}://{host}{'' if port == _USUAL_PORTS[scheme] else port}"
