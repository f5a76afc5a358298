"""Recognising a file and checking all of it, before anything is stored."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports import binary, dump, track, values
from wordofmouth.ingest.exports.delimited import delimited_grid
from wordofmouth.ingest.exports.entries import Entry, Input, Reason
from wordofmouth.ingest.exports.headings import ROLES
from wordofmouth.ingest.exports.json_rows import json_rows, json_values
from wordofmouth.ingest.exports.reviews import read_entity, read_row
from wordofmouth.ingest.exports.roles import ENTITY_ROLES, Columns, NoTextError
from wordofmouth.ingest.exports.streams import detect_encoding, open_bytes, open_text
from wordofmouth.ingest.exports.table import OVERFLOW, Cells, Table, grid_table
from wordofmouth.store.pool import Entity

_MAX_MALFORMED_SHARE = 0.02
# With a comment or code fence above, so that the error speaks of JSON.
_JSON_START = re.compile(r'(?:(?://|#|```).*\n\s*)*(?:\{|\[\s*[\[\]{"])')
_ABOUT_ENTITY = (*ENTITY_ROLES, "kind", "aliases")
_NOT_THE_SUBJECT = re.compile(
    r"\b(reviews?|export(ed)?|copy|\d{4} ?\d\d ?\d\d|\d{4} \d\d)\b|\(\d+\)", re.IGNORECASE
)


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what is otherwise guessed. `columns` maps a role to a column, or to ""."""

    columns: Mapping[str, str] = field(default_factory=dict)
    name: str | None = None
    encoding: str | None = None
    separator: str | None = None
    date_order: values.DateOrder | None = None

    def __post_init__(self) -> None:
        if unknown := self.columns.keys() - set(ROLES):
            raise WomError(f"There is no role {min(unknown)}. Use one of {', '.join(ROLES)}.")
        if self.name is not None and not values.parse_name(self.name):
            raise WomError("The name is empty. Give the name of what is reviewed.")


def read_inputs(paths: Sequence[Path], options: ReadOptions) -> list[Input]:
    """Files that give their entities ids come first, so that the others can refer to them."""
    inputs = [found for path in paths for found in _file_inputs(path, options)]
    return sorted(
        inputs,
        key=lambda found: (
            bool(found.columns) and "entity_id" not in found.columns,
            "question" in found.columns,
        ),
    )


def read_entities(path: Path, options: ReadOptions) -> Iterator[Entity]:
    """The ids, names, kinds and aliases in a file that lists entities."""
    opened = _open(path, ReadOptions(encoding=options.encoding))
    if not opened or not isinstance(table := opened[0], Table):
        raise WomError(f"{path} is not a table of entities. Give one with columns id and name.")
    columns = Columns(table.name, table.sample(), {}).for_entities()
    _check_rows(table, columns)
    entities = (
        read_entity(cells) for _, cells in _by_role(table, columns) if OVERFLOW not in cells
    )
    return (entity for entity in entities if entity.name)


def _file_inputs(path: Path, options: ReadOptions) -> list[Input]:
    inputs, refusals = [], []
    for opened in _open(path, options):
        try:
            inputs.append(_table_input(opened, options) if isinstance(opened, Table) else opened)
        except NoTextError as refusal:  # A workbook may have a summary sheet too.
            refusals.append(refusal)
    if not inputs:
        raise refusals[0] if refusals else _empty(str(path))
    return inputs


def _open(path: Path, options: ReadOptions) -> Sequence[Table | Input]:
    if path.exists() and not path.is_file():
        raise WomError(f"{path} is a folder or a pipe, not a file. Name the files to read.")
    with open_bytes(path) as file:
        magic = file.read(16)
    subject = Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
    if magic.startswith(b"SQLite format"):
        raise WomError(f"{path} is a database. Use a store on its own, or `wom export` it first.")
    if magic.startswith(b"PAR1"):
        return [Table(str(path), subject, partial(binary.parquet_rows, path))]
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return binary.sheet_tables(path, subject)
    encoding = options.encoding or detect_encoding(path)
    if encoding is None:
        raise WomError(f"{path} is not text. Give a CSV, JSON, XLSX or Parquet file.")
    with open_text(path, encoding) as text:
        head = text.read(4096).lstrip()
    if head.startswith("<"):
        raise WomError(f"{path} is HTML or XML. Give a CSV, JSON, XLSX or Parquet file.")
    if not _JSON_START.match(head):
        return [grid_table(str(path), subject, delimited_grid(path, encoding, options.separator))]
    _, first = next(json_values(path, encoding), (0, {}))
    if track.is_knowledge(first):
        return [track.knowledge_input(str(path), first)]
    if dump.is_dump(first):
        return [dump.dump_input(str(path), partial(json_values, path, encoding))]
    return [Table(str(path), subject, partial(json_rows, path, encoding))]


def _table_input(table: Table, options: ReadOptions) -> Input:
    sample = table.sample()
    if not any(sample.values()):
        raise _empty(table.name)
    columns = Columns(table.name, sample, options.columns).for_reviews(options.name is not None)
    rows = _check_rows(table, columns)
    order = options.date_order or "dmy"
    if "date" in columns and not options.date_order:
        dates = ((line, cells.get(columns["date"], "")) for line, cells in table.rows())
        order = values.date_order(dates, table.name)
    name = options.name
    if name is None and not columns.keys() & {*ENTITY_ROLES, "question"}:
        spaced = re.sub(r"[-_.\s]+", " ", table.subject)
        name = " ".join(_NOT_THE_SUBJECT.sub(" ", spaced).split()) or "reviews"
    name = name and values.parse_name(name)

    @lru_cache(maxsize=1024)
    def entity_of(*about: str) -> Entity:
        entity = read_entity(
            {r: cell for r, cell in zip(_ABOUT_ENTITY, about, strict=True) if cell}
        )
        return replace(entity, name=name) if name else entity

    def entries() -> Iterator[tuple[int, Entry | Reason]]:
        for line, cells in _by_role(table, columns):
            entity = entity_of(*(cells.get(role, "") for role in _ABOUT_ENTITY))
            yield line, "malformed" if OVERFLOW in cells else read_row(cells, entity, order)

    return Input(table.name, rows, entries, columns, name)


def _by_role(table: Table, columns: Mapping[str, str]) -> Iterator[tuple[int, Cells]]:
    wanted = [*columns.items(), (OVERFLOW, OVERFLOW)]
    for line, cells in table.rows():
        yield line, {role: cells[column] for role, column in wanted if column in cells}


def _check_rows(table: Table, columns: Mapping[str, str]) -> int:
    """Count the rows, and refuse a table that would be misread."""
    rows = malformed = first_malformed = 0
    for line, cells in table.rows():
        rows += 1
        if OVERFLOW in cells:
            malformed, first_malformed = malformed + 1, first_malformed or line
        elif values.is_rounded_id(entity_id := cells.get(columns.get("entity_id", ""), "")):
            raise WomError(
                f"{table.name}, line {line}: a spreadsheet has rounded the id to {entity_id}. "
                "Use the export as it was downloaded."
            )
    if malformed > _MAX_MALFORMED_SHARE * rows:
        raise WomError(
            f"{table.name}, line {first_malformed}: more cells than the header has columns. "
            "Put quotes around each cell that contains the separator."
        )
    return rows


def _empty(name: str) -> WomError:
    return NoTextError(f"{name} is empty: it has no rows of reviews. Export it again.")
