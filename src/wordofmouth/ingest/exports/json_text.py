"""Decoding JSON a record at a time, so that memory does not grow with the file."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.streams import open_text

MAX_VALUE_CHARACTERS = 500_000_000
MAX_DEPTH = 20
_CHUNK = 2**20

# Numbers stay as they were written, so that long ids lose no digit.
_decoder = partial(
    json.JSONDecoder, parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
DECODER = _decoder()
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
_LIST_START = re.compile(r'"([^"\\]{1,50})"\s*:\s*\[(?=\s*\{)')
_PLACEHOLDER = "\0"

JsonValues = Iterator[tuple[int, Any]]


class _Rest(str):
    """The text after a list, from its closing bracket, or "" if there is much of it."""


class _ListInFile(list[Any]):
    """Holds nothing, and reads its items whenever it is iterated."""

    def __init__(self, read: Callable[[], JsonValues]) -> None:
        self._read = read

    def __iter__(self) -> Iterator[Any]:
        return (item for _, item in self._read() if not isinstance(item, _Rest))


def json_reader(
    path: Path, encoding: str, lists_records: Callable[[str], bool]
) -> Callable[[], JsonValues]:
    """Reads each top-level value, or each item of a top-level array, with its line number.

    A large object that is nearly all one list of records keeps that list in the file.
    """
    with open_text(path, encoding) as file:
        head = file.read(_CHUNK)
    starts = (found.end() for found in _LIST_START.finditer(head) if lists_records(found[1]))
    if len(head) == _CHUNK and head.lstrip().startswith("{") and (start := next(starts, 0)):
        items = partial(_values, path, encoding, start)
        [(_, rest)] = deque(items(), maxlen=1)

        def with_items(record: dict[str, Any]) -> dict[str, Any]:
            return {k: _ListInFile(items) if v == [_PLACEHOLDER] else v for k, v in record.items()}

        with suppress(ValueError, RecursionError):
            document = _decoder(object_hook=with_items).decode(
                f'{head[:start]}"{_PLACEHOLDER}"{rest}'
            )
            return lambda: iter([(1, document)])
    return partial(_values, path, encoding)


def _values(path: Path, encoding: str, list_start: int = 0) -> JsonValues:
    """With `list_start`, the items of the list that opens there, and then what follows it."""
    with open_text(path, encoding) as file:
        text, place, open_arrays = "", 0, int(list_start > 0)
        line = 1 + file.read(list_start).count("\n")
        while True:
            gap = _BETWEEN_VALUES.match(text, place)
            assert gap
            if list_start and "]" in gap[0]:
                rest = text[place + gap[0].index("]") :] + file.read(_CHUNK)
                yield line, _Rest("" if file.read(1) else rest)
                return
            place, line = gap.end(), line + gap[0].count("\n")
            open_arrays += gap[0].count("[") - gap[0].count("]")
            try:
                value, end = DECODER.raw_decode(text, place)
            except RecursionError:
                raise too_deep(path) from None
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


def too_deep(path: Path) -> WomError:
    return WomError(f"{path} is nested over {MAX_DEPTH} levels deep. Export flat records.")
