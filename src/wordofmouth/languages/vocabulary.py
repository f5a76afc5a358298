"""The word lists that reading and splitting use, from every language's `ingest.toml`."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any, Literal

LANGUAGES = Path(__file__).parent


@cache
def words(key: str, language: str | None = None) -> frozenset[str]:
    """A list of words between spaces, such as "filler.topic_free", of one language or of all."""
    return frozenset(word for listed in _lists(key, language) for word in listed.split())


def any_of(key: str, language: str | None = None) -> str:
    """A list of regular expressions, as one."""
    patterns = [pattern for listed in _lists(key, language) for pattern in listed]
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def by_language(key: str) -> dict[str, Any]:
    """Each language's own list. Those that have no folder share one, under ""."""
    table, name = key.split(".")
    return {
        code: own[table][name] for code, own in _languages().items() if name in own.get(table, ())
    }


def unaccented(text: str, form: Literal["NFD", "NFKD"] = "NFD") -> str:
    """With "NFKD", ligatures and full-width letters become plain ones too."""
    if text.isascii():
        return text
    parts = unicodedata.normalize(form, text)
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", parts))


@cache
def table(language: str, name: str) -> dict[str, Any]:
    """One of a language's files, such as "figures". It is empty if the language has none."""
    paths = {path.parent.name: path for path in LANGUAGES.glob(f"*/{name}.toml")}
    return tomllib.loads(paths[language].read_text("utf-8")) if language in paths else {}


def _lists(key: str, language: str | None) -> list[Any]:
    return [own for code, own in by_language(key).items() if language in (None, code)]


@cache
def _languages() -> dict[str, dict[str, Any]]:
    paths = {path.parent.name: path for path in sorted(LANGUAGES.glob("*/ingest.toml"))}
    paths[""] = LANGUAGES / "ingest.toml"
    return {code: tomllib.loads(path.read_text(encoding="utf-8")) for code, path in paths.items()}
