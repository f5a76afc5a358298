"""JSON lines, arrays and API responses, as flat rows."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from wordofmouth.ingest.exports.headings import CONTENT_ROLES, roles_of
from wordofmouth.ingest.exports.json_text import DECODER, MAX_DEPTH, JsonValues, too_deep
from wordofmouth.ingest.exports.table import Cells, Table, cell_text

_MAX_LITERAL_CHARACTERS = 1_000_000
_REVIEWS = re.compile(
    r"(reviews?|faqs?|(?<!properties\.)questions)([ _.]?(list|data|items|edges|nodes|received))?$",
    re.IGNORECASE,
)
_PAGE = re.compile(
    r"(?i)(^|\.)(data|results?|items|records|rows|entries|entry|features|edges|hits)$"
)
_ENVELOPE = re.compile(r"^((data|result|response)\.)+")


def json_rows(path: Path, read: Callable[[], JsonValues]) -> Iterator[tuple[int, Cells]]:
    values = read()
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0][1], dict):
        values = zip(repeat(first[0][0]), _keyed_records(first.pop()[1]))
    for line, value in chain(first, values):
        yield from ((line, cells) for cells in record_rows(value, path))


def lists_records(name: str) -> bool:
    return bool(_REVIEWS.search(name) or _PAGE.search(name))


def record_rows(record: Any, path: Path, depth: int = 0) -> Iterator[Cells]:
    """One row, or a row for each record listed in it. Around reviews, it describes their entity."""
    cells: Cells = {}
    reviews: list[list[Any]] = []
    pages: list[list[Any]] = []
    for name, value in _leaves(
        record if isinstance(record, dict) else {"text": record}, path, depth
    ):
        if isinstance(value, list) and _REVIEWS.search(name):
            reviews.append(value)
        elif isinstance(value, list) and _PAGE.search(name) and all(map(_is_record, value)):
            pages.append(value)
        elif cell := cell_text(value):
            cells[name] = cell
    if reviews:
        about = {f"entity.{_ENVELOPE.sub('', name)}": cell for name, cell in cells.items()}
    elif pages and not any(roles_of(name).keys() & CONTENT_ROLES for name in _prose(cells)):
        about = {}
    else:
        yield from [cells] if cells else []
        return
    for item in chain.from_iterable(reviews or pages):
        yield from (about | own for own in record_rows(item, path, depth + 1))


def with_records_opened(table: Table, path: Path) -> Table:
    """Reads a cell that holds a JSON or Python record as columns, or a list of reviews as rows."""
    columns = [
        column
        for column, values in table.sample().values.items()
        if isinstance(first := _literal(next(filter(None, values), "")), dict)
        or (isinstance(first, list) and _REVIEWS.search(column))
    ]
    if not columns:
        return table

    def rows() -> Iterator[tuple[int, Cells]]:
        for line, cells in table.rows():
            record = cells | {c: _literal(cells[c]) for c in columns if c in cells}
            yield from ((line, opened) for opened in record_rows(record, path))

    lists_reviews = any(map(_REVIEWS.search, columns))
    header = () if lists_reviews else tuple(c for c in table.header if c not in columns)
    return replace(table, rows=rows, header=header)


def _literal(cell: str) -> Any:
    if cell.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return DECODER.decode(cell)
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            return ast.literal_eval(cell) if len(cell) < _MAX_LITERAL_CHARACTERS else cell
    return cell


def _is_record(value: Any) -> bool:
    return isinstance(value, dict)


def _prose(cells: Cells) -> Iterator[str]:
    """An API's "message": "OK" is no review."""
    return (name for name, cell in cells.items() if name != "message" or len(cell.split()) > 5)


def _leaves(record: dict[Any, Any], path: Path, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > MAX_DEPTH:
        raise too_deep(path)
    for name, value in record.items():
        if name == "feed" and _is_record(value) and _is_record(value.get("entry")):
            yield "entry", [value["entry"]]  # A feed of one entry has no list.
        elif isinstance(value := _merged(value), dict):
            yield from (
                (f"{name}.{inner}", leaf) for inner, leaf in _leaves(value, path, depth + 1)
            )
        else:
            yield str(name), value


def _merged(value: Any) -> Any:
    """Google Play lists a review's parts, each in a record of one field."""
    if isinstance(value, list) and value and all(_is_record(v) and len(v) == 1 for v in value):
        parts = {name: part for record in value for name, part in record.items()}
        if all(str(name).endswith("Comment") for name in parts):
            return parts
    return value


def _keyed_records(document: dict[str, Any]) -> list[Any]:
    """The records of a file that is a single object, which may hold them under names or ids."""
    values = list(document.values())
    if any(isinstance(v, list) and _REVIEWS.search(name) for name, v in document.items()):
        return [document]
    if pages := [v for name, v in document.items() if isinstance(v, list) and _PAGE.match(name)]:
        return pages[0]
    if len(values) > 1 and all(isinstance(value, list) for value in values):
        return [{"name": name, "reviews": reviews} for name, reviews in document.items()]
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]
    if len(values) > 1 and all(isinstance(v, dict) and v.keys() & values[0] for v in values):
        return [{"id": key} | record for key, record in document.items()]
    return [document]
