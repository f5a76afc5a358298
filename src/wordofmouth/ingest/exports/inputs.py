"""Recognising a file and checking all of it, before anything is stored."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports import binary, dump, feeds, track, values
from wordofmouth.ingest.exports.cleaning import clean_text
from wordofmouth.ingest.exports.dates import DateOrder
from wordofmouth.ingest.exports.delimited import delimited_grid
from wordofmouth.ingest.exports.entries import Blank, Entry, Input, Reason
from wordofmouth.ingest.exports.file_names import series_of, stem_of, subject_in, telling_folders
from wordofmouth.ingest.exports.headings import CONTENT_ROLES, ROLES, roles_of, words_of
from wordofmouth.ingest.exports.json_rows import json_rows, lists_records, with_records_opened
from wordofmouth.ingest.exports.json_text import json_reader
from wordofmouth.ingest.exports.language import usual_languages
from wordofmouth.ingest.exports.layout import Layout, entities_layout, reviews_layout
from wordofmouth.ingest.exports.marks import Marks, mark_of
from wordofmouth.ingest.exports.reviews import (
    MAX_REVIEW_CHARACTERS,
    Conventions,
    read_blank,
    read_entity,
    read_row,
)
from wordofmouth.ingest.exports.roles import ENTITY_ROLES, NoTextError
from wordofmouth.ingest.exports.sample import Sample
from wordofmouth.ingest.exports.streams import detect_encoding, open_bytes, open_text
from wordofmouth.ingest.exports.survey import Survey
from wordofmouth.ingest.exports.table import OVERFLOW, Table, grid_table
from wordofmouth.ingest.profiles import profiles
from wordofmouth.store.documents import content_hash
from wordofmouth.store.pool import Entity

# With a comment or code fence above, so that the error speaks of JSON.
_JSON_START = re.compile(r'(?:(?://|#|```).*\n\s*)*(?:\{|\[\s*[\[\]{"])')
_ABOUT_ENTITY = (*ENTITY_ROLES, "kind", "aliases", "city", "region", "address")


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what is otherwise guessed. `columns` maps a role to a column, or to "".

    `entities` is the file that lists the entities. Reviews join it on the id that both have.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    name: str | None = None
    encoding: str | None = None
    separator: str | None = None
    date_order: DateOrder | None = None
    entities: Path | None = None

    def __post_init__(self) -> None:
        if self.columns.get("status"):
            raise WomError("Status columns are found by name. Leave them out with --column status=")
        if unknown := self.columns.keys() - {*ROLES, "status"}:
            raise WomError(f"There is no role {min(unknown)}. Use one of {', '.join(ROLES)}.")
        if self.name is not None and not values.parse_name(self.name):
            raise WomError("The name is empty. Give the name of what is reviewed.")


def read_inputs(paths: Sequence[Path], options: ReadOptions) -> list[Input]:
    """Files that give their entities ids come first, so that the others can refer to them."""
    folders, inputs, refusals = telling_folders(paths), list[Input](), dict[Path, WomError]()
    for path in paths:
        try:
            inputs += _file_inputs(path, folders.get(path, ""), options)
        except NoTextError as error:
            refusals[path] = error
    platforms = {found.platform for found in inputs}
    entity_files = {profile.entity_file for profile in profiles() if profile.platform in platforms}
    for path, refusal in refusals.items():
        if path.name not in entity_files:
            raise refusal
    return sorted(
        inputs,
        key=lambda found: (
            bool(found.columns) and "entity_id" not in found.columns,
            "question" in found.columns,
        ),
    )


def read_entities(path: Path, options: ReadOptions) -> Iterator[Entity]:
    """The ids, names, kinds and aliases in a file that lists entities."""
    table, layout = _entities_table(path, options)
    Survey(table, layout)
    entities = (read_entity(layout.cells(row)) for _, row in table.rows() if OVERFLOW not in row)
    return (entity for entity in entities if entity.name)


def _entities_table(path: Path, options: ReadOptions) -> tuple[Table, Layout]:
    opened = _open(path, ReadOptions(encoding=options.encoding))
    if not opened or not isinstance(table := opened[0], Table):
        raise WomError(f"{path} is not a table of entities. Give one with columns id and name.")
    if not (sample := table.sample()).rows:
        raise WomError(f"{path} lists no entities. Give one a row, under columns id and name.")
    return table, entities_layout(table.name, sample)


def _joined(sample: Sample, options: ReadOptions) -> dict[str, str]:
    """Of several ids, such as a product's and its variant's, the one that the entities go by."""
    ids = [column for column in sample.values if "entity_id" in roles_of(column)]
    if not options.entities or len(ids) < 2 or options.name is not None:
        return {}
    listed = _entities_table(options.entities, options)[1].columns.get("entity_id", ())
    shared = [column for column in ids if words_of(column) in map(words_of, listed)]
    return {"entity_id": shared[0]} if shared else {}


def _file_inputs(path: Path, folder: str, options: ReadOptions) -> list[Input]:
    inputs, refusals = [], []
    for opened in _open(path, options):
        try:
            if isinstance(opened, Table):
                inputs.append(_table_input(opened, path, folder, options))
            else:
                inputs.append(opened)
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
    subject = stem_of(path)
    if magic.startswith(b"SQLite format"):
        raise WomError(f"{path} is a database. Use a store on its own, or `wom export` it first.")
    if magic.startswith(b"PAR1"):
        return [Table(str(path), subject, partial(binary.parquet_rows, path))]
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return [with_records_opened(table, path) for table in binary.sheet_tables(path, subject)]
    encoding = options.encoding or detect_encoding(path)
    if encoding is None:
        raise WomError(f"{path} is not text. Give a CSV, JSON, XLSX or Parquet file.")
    with open_text(path, encoding) as text:
        head = text.read(4096).lstrip()
    if feeds.is_feed(head):
        return [Table(str(path), subject, partial(feeds.feed_rows, path))]
    if head.startswith("<"):
        raise WomError(f"{path} is HTML or XML, and no feed. Give CSV, JSON, XLSX or Parquet.")
    if not _JSON_START.match(head):
        grid = delimited_grid(path, encoding, options.separator)
        return [with_records_opened(grid_table(str(path), subject, grid), path)]
    read = json_reader(path, encoding, lists_records)
    _, first = next(read(), (0, {}))
    if track.is_knowledge(first):
        return [track.knowledge_input(str(path), first)]
    if dump.is_dump(first):
        return [dump.dump_input(str(path), read)]
    return [Table(str(path), subject, partial(json_rows, path, read))]


def _table_input(table: Table, path: Path, folder: str, options: ReadOptions) -> Input:
    sample = table.sample()
    if not sample.rows:
        raise _empty(table.name)
    given = _joined(sample, options) | dict(options.columns)
    layout = reviews_layout(table.name, sample, given, options.name is not None)
    profile = layout.profile
    survey = Survey(table, layout, None if "status" in options.columns else Marks(sample))
    texts = chain.from_iterable(layout.columns.get(role, ()) for role in sorted(CONTENT_ROLES))
    cells = chain.from_iterable(map(sample.filled, texts))
    conventions = Conventions(
        survey.dates.order(table.name, options.date_order),
        survey.ratings,
        usual_languages(list(map(_own_words, cells))),
    )
    subject = _subject(table, path, layout)
    name = options.name
    if not layout.columns.keys() & {*ENTITY_ROLES, "question"}:
        name = name or subject or folder or "reviews"
    name = name and values.parse_name(name)
    # Such a platform's files hold only ids, and are kept one to a place.
    lone_name = subject if profile.file_names and len(survey.entity_ids) == 1 else ""

    @lru_cache(maxsize=1024)
    def entity_of(*about: str) -> Entity:
        cells = {role: cell for role, cell in zip(_ABOUT_ENTITY, about, strict=True) if cell}
        entity = read_entity({"kind": profile.kind} | cells)
        otherwise = lone_name if entity.id else profile.otherwise
        return replace(entity, name=name or entity.name or otherwise)

    def entries() -> Iterator[tuple[int, Entry | Blank | Reason]]:
        for line, row in table.rows():
            cells, mark = layout.cells(row), mark_of(row, survey.marks)
            if OVERFLOW in row:
                yield line, "malformed"
            elif mark == "owner_reply":
                yield line, mark
            elif profile.required and profile.required not in cells:
                yield line, "no_text"
            else:
                entity = entity_of(*(cells.get(role, "") for role in _ABOUT_ENTITY))
                entry: Entry | Reason = "unpublished"
                if mark != "unpublished":
                    entry = read_row(cells, entity, conventions, deleted=bool(mark))
                if entry == "no_text" or entry == "unpublished":
                    yield line, read_blank(cells, entity, conventions, entry)
                else:
                    yield line, entry

    site = _site(path, subject, layout) if profile.local_ids or not profile.platform else ""
    return Input(
        table.name,
        survey.rows,
        entries,
        layout.described() | ({"status": ", ".join(survey.marks)} if survey.marks else {}),
        name,
        platform=profile.platform,
        source="/".join(filter(None, (profile.platform, site))),
        unused=survey.unused,
        scales=survey.scales,
    )


def _own_words(cell: str) -> str:
    return clean_text(cell[:MAX_REVIEW_CHARACTERS]) if "Google" in cell else cell


def _subject(table: Table, path: Path, layout: Layout) -> str:
    """What the file is about, by the file beside it, its caption or its name. May be ""."""
    profile = layout.profile
    if profile.entity_file and (beside := path.with_name(profile.entity_file)).is_file():
        with suppress(WomError, StopIteration):
            return next(read_entities(beside, ReadOptions())).name
    if profile.caption and (found := re.search(profile.caption, table.caption)):
        return found[1]
    is_named_by_platform = profile.file_names and re.fullmatch(profile.file_names, table.subject)
    return "" if is_named_by_platform else subject_in(table.subject)


def _site(path: Path, subject: str, layout: Layout) -> str:
    """Two sites' files may both be reviews.csv, but then differ in their folders or headings."""
    keys = [words_of(column) for column in layout.columns.get("entity_id", ())]
    return content_hash(series_of(path, subject), *keys)


def _empty(name: str) -> WomError:
    return NoTextError(f"{name} is empty: it has no rows of reviews. Export it again.")
