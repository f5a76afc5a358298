"""Rows of text cells under named columns, whatever file they came from."""

import datetime
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.headings import CONTENT_ROLES, roles_of
from wordofmouth.ingest.exports.sample import Sample, is_prose

SAMPLE_ROWS = 2_000
HEADER_SEARCH_ROWS = 50
MAX_COLUMNS = 5_000

# A row has this key when it has more cells than the header has columns.
OVERFLOW = "\0overflow"

Cells = dict[str, str]
Grid = Iterator[tuple[int, list[str]]]

_DATUM = re.compile(r"[\d\s.,:/TZ+-]*\d|https?://.+")
# A code fence, and the third of the headers that Qualtrics writes.
_NO_ROW = ("```", '{"ImportId"')
# A form's question can be a heading.
_ASKS = re.compile(r"(?i)[?:]$|^(please|tell|describe|what|how|why|any)\b.*[^.!]$")


@dataclass(frozen=True)
class Table:
    """`rows` reads the file afresh at each call, and gives each row with its line number.

    Empty cells are absent from a row. `subject` is the file's or sheet's own name, and
    `caption` the first title above its header.
    """

    name: str
    subject: str
    rows: Callable[[], Iterator[tuple[int, Cells]]]
    header: tuple[str, ...] = ()
    caption: str = ""

    def sample(self) -> Sample:
        rows = [cells for _, cells in islice(self.rows(), SAMPLE_ROWS)]
        columns = dict.fromkeys([*self.header, *(column for cells in rows for column in cells)])
        columns.pop(OVERFLOW, None)
        if len(columns) > MAX_COLUMNS:
            raise WomError(
                f"{self.name} has over {MAX_COLUMNS:,} columns. Give each review a row of its own."
            )
        values = {column: [cells.get(column, "") for cells in rows] for column in columns}
        return Sample(values, len(rows), is_whole=len(rows) < SAMPLE_ROWS)


def cell_text(value: object) -> str:
    """A typed value as it would stand in a CSV file."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if isinstance(value, list):
        return "|".join(cell_text(item) for item in value if not isinstance(item, dict | list))
    return str(value).strip()


def find_header(rows: Sequence[list[str]]) -> tuple[int, tuple[int, ...]]:
    """Which of the first rows is the header, below any title, and how much it looks like one."""
    widths = [sum(map(bool, row)) for row in rows]
    usual = max(Counter(filter(None, widths)).items(), key=lambda seen: seen[::-1], default=[0])[0]

    def likeness(place: int) -> tuple[int, ...]:
        roles = {role for cell in rows[place][:MAX_COLUMNS] for role in roles_of(cell)}
        if 2 * widths[place] <= usual:
            return (-1,)
        # One stray word in a row of data must not outrank a header of unknown names.
        known = len(roles) if roles & CONTENT_ROLES or len(roles) > 1 else 0
        return bool(roles & CONTENT_ROLES), known, widths[place] >= usual, -place, usual

    best = max(range(len(rows)), key=likeness)
    return best, likeness(best)


def grid_table(name: str, subject: str, grid: Callable[[], Grid]) -> Table:
    """Read rows of cells as a table, passing over titles, empty rows and repeated headers."""
    top = [row for _, row in islice(_filled(grid()), HEADER_SEARCH_ROWS)]
    if not top:
        return Table(name, subject, lambda: iter(()))
    place, _ = find_header(top)
    header = top[place]
    if _is_data(header, [row for row in top if row != header]):
        raise WomError(f"{name} has no header row. Add a first line such as: name,review")
    columns = _distinct_names(header)

    def rows() -> Iterator[tuple[int, Cells]]:
        for line, row in islice(_filled(grid()), place + 1, None):
            if row != header:
                cells = {column: cell for column, cell in zip(columns, row, strict=False) if cell}
                if any(row[len(columns) :]):
                    cells[OVERFLOW] = "yes"
                yield line, cells

    return Table(name, subject, rows, columns, next(filter(None, top[0])) if place else "")


def _is_data(header: list[str], rows: list[list[str]]) -> bool:
    """Whether what stands where a header should is like the rows around it."""
    has_sentence = any(
        len(cell.split()) > 4 and is_prose(cell) and not _ASKS.search(cell) for cell in header
    )
    if has_sentence and not any(map(roles_of, header)):
        return True
    if header == list(map(str, range(len(header)))):
        return False
    alike = [
        cell
        for place, cell in enumerate(header)
        if _DATUM.fullmatch(cell)
        or (cell and any(row[place : place + 1] == [cell] for row in rows))
    ]
    named = [cell for cell in header if roles_of(cell) and cell not in alike]
    has_text = any("text" in roles_of(cell) for cell in named) and not has_sentence
    return bool(alike) and len(named) < 2 and not has_text


def _filled(grid: Grid) -> Grid:
    return ((line, row) for line, row in grid if any(row) and not row[0].startswith(_NO_ROW))


def _distinct_names(header: list[str]) -> tuple[str, ...]:
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {place}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(names)
