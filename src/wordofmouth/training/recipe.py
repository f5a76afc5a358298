"""Reading a recipe, and checking it before any work starts."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from wordofmouth.errors import WomError, needs_extra
from wordofmouth.training.data import DATA_VARIABLE, DEFAULT_FOLDER

with needs_extra("train"):
    from pydantic import TypeAdapter, ValidationError

Settings = TypeVar("Settings")

SYSTEMS = {
    "reader": "training.reader",
    "understanding": "training.understanding",
    "fluent": "training.fluent",
    "papers": "research.training",
}


def train_recipe(path: Path, overrides: Mapping[str, Any], changes: Iterable[str] = ()) -> None:
    """Hand the recipe's table, less its `system`, to that system's `train`."""
    table = read_recipe(path) | dict(overrides)
    for change in changes:
        key, _, text = change.partition("=")
        if not (text and _set(table, key.split("."), _value(text))):
            raise WomError(f"--set {change} changes nothing in {path}. Write TABLE.KEY=VALUE.")
    system = table.pop("system", None)
    if not isinstance(system, str) or system not in SYSTEMS:
        raise WomError(f"{path} names no known `system`. Set it to one of: {', '.join(SYSTEMS)}.")
    data = table.setdefault("data", os.environ.get(DATA_VARIABLE) or DEFAULT_FOLDER)
    if data != DEFAULT_FOLDER and not Path(str(data)).is_dir():
        raise WomError(f"There is no folder {data}. Correct --data, `data` or {DATA_VARIABLE}.")
    with needs_extra("train"):
        import_module(f"wordofmouth.{SYSTEMS[system]}").train(table)


def _set(table: dict[str, Any], keys: list[str], value: Any) -> bool:
    """Set a key in every table that the earlier keys match, and say whether there was one."""
    first, *rest = keys
    if not rest:
        table[first] = value
        return True
    inner = [own for key, own in table.items() if fnmatchcase(key, first) and isinstance(own, dict)]
    return sum(_set(own, rest, value) for own in inner) > 0


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def read_recipe(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise WomError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise WomError(f"{path} is not valid TOML: {error}. Fix it and try again.") from error


def check(table: Any, shape: type[Settings], source: str = "the recipe") -> Settings:
    """Build a dataclass or pydantic model from a table. An unknown key at any depth is refused."""
    try:
        return TypeAdapter(shape).validate_python(table, extra="forbid")
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            raise WomError(f"Unknown key `{key}` in {source}. Fix its spelling.") from error
        place = f"`{key}` in {source}" if key else source
        cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
        raise WomError(f"Cannot use {place}: {cause}. Correct it and try again.") from error
