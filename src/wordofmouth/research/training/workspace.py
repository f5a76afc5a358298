"""Where finished work is kept, under names that change whenever its inputs do."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def model_stamp(model: str) -> list[tuple[str, int]]:
    """Changes when the files of a model in a folder do. Empty for a model on the hub."""
    return [(path.name, path.stat().st_mtime_ns) for path in sorted(Path(model).glob("*"))]


def remembered(
    path: Path,
    title: str,
    items: Sequence[Item],
    compute: Callable[[list[Item]], Sequence[Any]],
    chunk: int,
) -> list[Any]:
    """`compute`'s JSON value for each item, worked out in chunks and never twice.

    Items are known by their `repr`, and those of like length share a chunk.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    keys = [digest(repr(item)) for item in items]
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value TEXT)")
        known = dict(database.execute("SELECT key, value FROM results"))
        waiting = {key: item for key, item in zip(keys, items, strict=True) if key not in known}
        order = sorted(waiting, key=lambda key: len(repr(waiting[key])))
        for first in tqdm(range(0, len(order), chunk), title, disable=not order, mininterval=2):
            part = order[first : first + chunk]
            values = map(json.dumps, compute([waiting[key] for key in part]))
            rows = list(zip(part, values, strict=True))
            with database:
                database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
            known.update(rows)
    return [json.loads(known[key]) for key in keys]
