"""Reading a recipe, and checking it before any work starts."""

import tomllib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from wordofmouth.errors import WomError, needs_extra

with needs_extra("train"):
    from pydantic import TypeAdapter, ValidationError

Settings = TypeVar("Settings")

SYSTEMS = {
    "reader": "training.reader",
    "understanding": "training.understanding",
    "fluent": "training.fluent",
    "papers": "research.training",
}


def train_recipe(path: Path, overrides: Mapping[str, Any]) -> None:
    """Hand the recipe's table, less its `system`, to that system's `train`."""
    table = read_recipe(path) | dict(overrides)
    system = table.pop("system", None)
    if not isinstance(system, str) or system not in SYSTEMS:
        raise WomError(f"{path} names no known `system`. Set it to one of: {', '.join(SYSTEMS)}.")
    with needs_extra("train"):
        import_module(f"wordofmouth.{SYSTEMS[system]}").train(table)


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
