"""The word lists that reading and splitting use, from every language's `ingest.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_LANGUAGES = Path(__file__).parent


@cache
def words(key: str) -> frozenset[str]:
    """A list that is written as words between spaces, such as "filler.topic_free"."""
    return frozenset(word for listed in _lists(key) for word in listed.split())


def any_of(key: str) -> str:
    """A list of regular expressions, as one."""
    return f"(?:{'|'.join(pattern for listed in _lists(key) for pattern in listed)})"


@cache
def table(language: str, name: str) -> dict[str, Any]:
    """One of a language's files, such as "figures". It is empty if the language has none."""
    paths = {path.parent.name: path for path in _LANGUAGES.glob(f"*/{name}.toml")}
    return tomllib.loads(paths[language].read_text("utf-8")) if language in paths else {}


def _lists(key: str) -> list[Any]:
    table, name = key.split(".")
    return [language[table][name] for language in _languages() if name in language.get(table, ())]


@cache
def _languages() -> list[dict[str, Any]]:
    paths = sorted(_LANGUAGES.glob("*/ingest.toml"))
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
