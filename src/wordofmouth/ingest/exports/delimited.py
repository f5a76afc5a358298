"""CSV and TSV files."""

import csv
import io
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.streams import open_text
from wordofmouth.ingest.exports.table import HEADER_SEARCH_ROWS, Grid, find_header

MAX_LINE_CHARACTERS = 10_000_000
_SNIFF_CHARACTERS = 200_000
_SEPARATORS = ",\t;|"
# Databases escape quotes with a backslash, and some TSV exports do not quote at all.
_OTHER_QUOTING: tuple[dict[str, Any], ...] = ({"escapechar": "\\"}, {"quoting": csv.QUOTE_NONE})


class _QuotingError(WomError):
    pass


def delimited_grid(path: Path, encoding: str, separator: str | None) -> partial[Grid]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    grid = partial(_grid, path, encoding, delimiter=separator or _separator(path, encoding))
    try:
        _widths(grid())
    except _QuotingError:
        for quoting in _OTHER_QUOTING if grid.keywords["delimiter"] == "\t" else _OTHER_QUOTING[:1]:
            try:
                if len(_widths(grid(**quoting))) == 1:
                    return partial(grid, **quoting)
            except _QuotingError:
                continue
        raise
    return grid


def _widths(grid: Grid) -> set[int]:
    return {len(row) for _, row in grid if any(row)}


def _separator(path: Path, encoding: str) -> str:
    """The one that reveals the likeliest header."""
    with open_text(path, encoding) as file:
        head = file.read(_SNIFF_CHARACTERS)

    def likeness(separator: str) -> tuple[int, ...]:
        reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
        rows = list(islice(filter(any, reader), HEADER_SEARCH_ROWS))
        if not rows:
            return ()
        place, looks = find_header(rows)
        width = len(rows[place])
        return *looks[:2], width > 1, sum(len(row) == width for row in rows[place:]), width

    return max(_SEPARATORS, key=likeness)


def _grid(path: Path, encoding: str, **dialect: Any) -> Grid:
    with open_text(path, encoding) as file:
        lines = iter(partial(file.readline, MAX_LINE_CHARACTERS), "")
        reader = csv.reader(lines, strict=True, skipinitialspace=True, **dialect)
        line = 1
        try:
            for row in reader:
                yield line, [cell.strip() for cell in row]
                line = reader.line_num + 1
        except csv.Error as error:
            raise _QuotingError(
                f"{path}, line {line}: a quotation mark is unclosed or misplaced ({error}). "
                'Put the whole cell in quotes, and write each " inside it as "".'
            ) from error
