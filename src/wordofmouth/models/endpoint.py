"""A client for the OpenAI-compatible chat completions endpoint that the user names."""

import json
import math
import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any, Self

import httpx2

from wordofmouth.errors import WomError

DEFAULT_TIMEOUT, MAX_TIMEOUT = 20.0, 3600.0
MAX_REPLY_BYTES = 1 << 20
_REPLY_TOKENS, _REASONING_TOKENS = 160, 4_096
_MAX_REQUESTS = 6
_QUOTED_CHARACTERS = 300
_ROUTE = "/chat/completions"
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")

# A role and its content.
Message = tuple[str, str]


class EndpointError(Exception):
    """A request gave no usable reply. The message is one line that users may see."""


@dataclass(frozen=True, slots=True)
class _Options:
    """Reasoning models refuse a temperature and `max_tokens`, and need room to think first.

    Some servers refuse a `response_format`, and then the instructions alone ask for JSON.
    """

    greedy: bool = True
    limit_name: str = "max_tokens"
    least_tokens: int = 0
    structured: bool = True

    def as_json(self, tokens: int, schema: Mapping[str, Any] | None) -> dict[str, Any]:
        options: dict[str, Any] = {self.limit_name: max(tokens, self.least_tokens)}
        if self.greedy:
            options["temperature"] = 0
        if schema and self.structured:
            described = {"name": "reply", "strict": True, "schema": schema}
            options["response_format"] = {"type": "json_schema", "json_schema": described}
        return options

    def without_refused(self, error: bytes) -> Self:
        if b"max_completion_tokens" in error and self.limit_name == "max_tokens":
            return replace(self, limit_name="max_completion_tokens", least_tokens=_REASONING_TOKENS)
        if self.structured and re.search(rb"response_format|json_schema", error):
            return replace(self, structured=False)
        return replace(self, greedy=False) if b"temperature" in error else self


class Endpoint:
    """`url` is the API's root, such as http://localhost:11434/v1. `timeout` is in seconds."""

    def __init__(
        self, url: str, model: str, api_key: str = "", timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        self._url, self.model, self._timeout = _route(url), model, timeout
        if not 0 < timeout <= MAX_TIMEOUT:
            raise WomError(
                f"The LLM's time-out is not between 0 and {MAX_TIMEOUT:.0f} seconds. "
                "Set WOM_LLM_TIMEOUT to a number such as 20."
            )
        if not re.fullmatch(r"[!-~]*", api_key):
            raise WomError("The LLM's key has a space or an odd character. Check WOM_LLM_API_KEY.")
        self._key, self._options = api_key, _Options()
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            # A proxy from the environment would take a local request off this machine.
            trust_env=not _LOOPBACK.fullmatch(self._url.host),
        )

    @classmethod
    def from_environment(cls) -> Self:
        url, model, key, timeout = (
            os.environ.get(f"WOM_LLM_{name}", "").strip()
            for name in ("URL", "MODEL", "API_KEY", "TIMEOUT")
        )
        if not url or not model:
            raise WomError(
                "The LLM has no endpoint or no model. Set WOM_LLM_URL to an "
                "OpenAI-compatible API, such as http://localhost:11434/v1, and WOM_LLM_MODEL."
            )
        try:
            seconds = float(timeout or DEFAULT_TIMEOUT)
        except ValueError:
            seconds = math.nan
        return cls(url, model, key, seconds)

    def structured(
        self, messages: Sequence[Message], schema: Mapping[str, Any], tokens: int = _REPLY_TOKENS
    ) -> dict[str, Any]:
        """The reply's JSON object. Not every server keeps to `schema`, so check its values."""
        try:
            reply = json.loads(_FENCE.sub("", self.complete(messages, tokens, schema)))
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise EndpointError("The LLM's reply is not a JSON object.")
        return reply

    def complete(
        self,
        messages: Sequence[Message],
        tokens: int = _REPLY_TOKENS,
        schema: Mapping[str, Any] | None = None,
    ) -> str:
        """Asks again when the reply shows how, and keeps what it learns about the model."""
        turns = [{"role": role, "content": content} for role, content in messages]
        deadline = time.monotonic() + self._timeout
        for _ in range(_MAX_REQUESTS):
            options = sent = self._options
            request = {"model": self.model, "messages": turns, **options.as_json(tokens, schema)}
            response, body = self._post(request, deadline)
            if response.is_success:
                text, finish_reason = _completion(body)
                if text.strip() and finish_reason not in ("length", "content_filter"):
                    return text
                reason = f"The LLM did not finish (finish_reason: {self._quoted(finish_reason)})."
                if finish_reason == "length":
                    options = replace(options, least_tokens=_REASONING_TOKENS)
            else:
                status, said = response.status_code, self._quoted(_error_message(body))
                reason = f"The LLM answered with HTTP {status}{': ' + said if said else '.'}"
                if status == 429 and (wait := _retry_after(response)) < deadline - time.monotonic():
                    time.sleep(wait)
                    continue
                if status in (400, 422):
                    options = options.without_refused(body)
            if options == sent:
                break
            self._options = options
        raise EndpointError(reason)

    def _post(self, request: dict[str, Any], deadline: float) -> tuple[httpx2.Response, bytes]:
        late = EndpointError(f"The LLM did not answer within {self._timeout:g} seconds.")
        left, body = max(deadline - time.monotonic(), 0.001), bytearray()
        try:
            with self._client.stream("POST", self._url, json=request, timeout=left) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise EndpointError("The LLM's reply is over 1 MiB.")
                    if time.monotonic() > deadline:
                        raise late
        except httpx2.TimeoutException as error:
            raise late from error
        except httpx2.HTTPError as error:
            raise EndpointError(f"The LLM cannot be reached ({type(error).__name__}).") from error
        return response, bytes(body)

    def _quoted(self, said: str) -> str:
        """One short line without the key, which some servers repeat, whole or starred."""
        words = said.encode(errors="replace").decode().split()
        secrets = {"***", self._key} - {""}
        line = " ".join("[key]" if any(s in word for s in secrets) else word for word in words)
        return "".join(filter(str.isprintable, line[:_QUOTED_CHARACTERS]))


def _completion(body: bytes) -> tuple[str, str]:
    """The text without the model's thoughts, and why it ended."""
    try:
        choice = json.loads(body)["choices"][0]
        text = _THOUGHTS.sub("", choice["message"].get("content") or "")
        text.encode()  # JSON can carry half of a surrogate pair, which is not text.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise EndpointError("The LLM's reply is not a chat completion with text.") from error
    return text, str(choice.get("finish_reason") or "none")


def _error_message(body: bytes) -> str:
    try:
        return str(json.loads(body)["error"]["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return body.decode(errors="replace")


def _retry_after(response: httpx2.Response) -> float:
    """Seconds, from a header that gives them or a date."""
    given = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(given))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(given).timestamp() - time.time())
    return 1.0


def _route(root: str) -> httpx2.URL:
    problem = WomError(
        "The LLM's address is not an http or https URL. "
        "Set WOM_LLM_URL to one like http://localhost:11434/v1."
    )
    try:
        url = httpx2.URL(root)
    except httpx2.InvalidURL as error:
        raise problem from error
    if url.scheme not in ("http", "https") or not url.host:
        raise problem
    return url.copy_with(path=url.path.rstrip("/").removesuffix(_ROUTE) + _ROUTE)
