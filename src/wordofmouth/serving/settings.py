"""Where the service listens, who may use it, and how much it takes on."""

import re
from dataclasses import dataclass, field

from wordofmouth.answer import Style
from wordofmouth.errors import WomError


@dataclass(frozen=True, slots=True)
class Settings:
    """`token` guards everything. With a `write_token`, that one alone may change the store.

    `queue` is the most requests in hand at once, and `style` the wording where a request has none.
    """

    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = field(default=None, repr=False)
    write_token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    queue: int = 256
    style: Style = "counted"

    def __post_init__(self) -> None:
        for token in (self.token, self.write_token):
            if token is not None and not re.fullmatch("[!-~]+", token):
                raise WomError(
                    "A token is empty, or has a space or a character outside ASCII. "
                    "Make one with: openssl rand -hex 24"
                )
