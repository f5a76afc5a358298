"""JSON lines, arrays and API responses, as flat rows."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.streams import open_text
from wordofmouth.ingest.exports.table import Cells, cell_text

MAX_VALUE_CHARACTERS = 500_000_000
MAX_DEPTH = 20
_CHUNK = 2**20

# Numbers stay as they were written, so that long ids lose no digit.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
_ROW_LIST = re.compile(r"(reviews?|faqs?|questions)([ _]?(list|data))?$", re.IGNORECASE)


def json_values(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, or each item of a top-level array, with its line number."""
    with open_text(path, encoding) as file:
        text, place, line, open_arrays = "", 0, 1, 0
        while True:
            gap = _BETWEEN_VALUES.match(text, place)
            assert gap
            place, line = gap.end(), line + gap[0].count("\n")
            open_arrays += gap[0].count("[") - gap[0].count("]")
            try:
                value, end = _DECODER.raw_decode(text, place)
            except RecursionError:
                raise _too_deep(path) from None
            except json.JSONDecodeError as error:
                if len(text) - place > MAX_VALUE_CHARACTERS:
                    raise WomError(
                        f"{path} has one JSON value of over {MAX_VALUE_CHARACTERS:,} characters. "
                        "Write it as JSON lines, a review on each."
                    ) from None
                # Only an error in the last line read can be the end of the chunk.
                cut_off = "\n" not in text[error.pos :] or error.msg.startswith("Unterminated")
                if cut_off and (more := file.read(max(_CHUNK, len(text) - place))):
                    text, place = text[place:] + more, 0
                    continue
                if place == len(text) and not open_arrays:
                    return
                line += text.count("\n", place, error.pos)
                raise WomError(
                    f"{path}, line {line}: not valid JSON ({error.msg}). "
                    "Fix it, or export the file again if it was cut off."
                ) from None
            yield line, value
            place, line = end, line + text.count("\n", place, end)


def json_rows(path: Path, encoding: str) -> Iterator[tuple[int, Cells]]:
    values = json_values(path, encoding)
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0][1], dict):
        first = [(first[0][0], record) for record in _unwrapped(first[0][1])]
    for line, value in chain(first, values):
        yield from ((line, cells) for cells in record_rows(value, path))


def record_rows(record: Any, path: Path, depth: int = 0) -> Iterator[Cells]:
    """One row, or a row for each review listed in the record, which then describes their entity."""
    cells: Cells = {}
    listed: list[Any] = []
    fields = record if isinstance(record, dict) else {"text": record}
    has_list = False
    for name, value in _leaves(fields, path, depth):
        if isinstance(value, list) and _ROW_LIST.search(name):
            listed += value
            has_list = True
        elif cell := cell_text(value):
            cells[name] = cell
    if not has_list:
        yield from [cells] if cells else []
        return
    about = {f"entity.{name}": cell for name, cell in cells.items()}
    for item in listed:
        yield from (about | own for own in record_rows(item, path, depth + 1))


def _leaves(record: dict[str, Any], path: Path, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > MAX_DEPTH:
        raise _too_deep(path)
    for name, value in record.items():
        if isinstance(value, dict):
            yield from (
                (f"{name}.{inner}", leaf) for inner, leaf in _leaves(value, path, depth + 1)
            )
        else:
            yield name, value


def _unwrapped(document: dict[str, Any]) -> list[Any]:
    """The records of a file that is a single object."""
    values = list(document.values())
    if any(_ROW_LIST.search(name) and isinstance(v, list) for name, v in document.items()):
        return [document]
    if len(values) > 1 and all(isinstance(value, list) for value in values):
        return [{"name": name, "reviews": reviews} for name, reviews in document.items()]
    for name in ("data", "results", "items", "records", "rows", "entries"):
        if isinstance(document.get(name), list):
            return document[name]
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]
    if len(values) > 1 and all(isinstance(v, dict) and v.keys() & values[0] for v in values):
        return [{"id": key} | record for key, record in document.items()]
    return [document]


def _too_deep(path: Path) -> WomError:
    return WomError(f"{path} is nested over {MAX_DEPTH} levels deep. Export flat records.")
