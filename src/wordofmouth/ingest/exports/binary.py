"""Spreadsheets and Parquet files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from wordofmouth.errors import WomError, needs_extra
from wordofmouth.ingest.exports.json_rows import record_rows
from wordofmouth.ingest.exports.streams import open_bytes
from wordofmouth.ingest.exports.table import Cells, Grid, Table, cell_text, grid_table


def sheet_tables(path: Path, subject: str) -> list[Table]:
    """A table for each visible sheet that has cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with open_bytes(path) as file, CalamineWorkbook.from_filelike(file) as book:
            visible = [s for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = [
                book.get_sheet_by_name(sheet.name, load_merged_cells=False) for sheet in visible
            ]
    except CalamineError as error:
        raise WomError(
            f"Cannot read {path} as a spreadsheet: {error}. "
            "Unzip it if it is an archive, or save it again as XLSX or CSV with no password."
        ) from error
    sheets = [sheet for sheet in sheets if sheet.start is not None]
    if len(sheets) == 1:
        return [grid_table(str(path), subject, partial(_sheet_grid, sheets[0]))]
    return [grid_table(f"{path} [{s.name}]", s.name, partial(_sheet_grid, s)) for s in sheets]


def _sheet_grid(sheet: Any) -> Grid:
    for line, row in enumerate(sheet.iter_rows(), 1):
        yield line, [cell_text(value) for value in row]


def parquet_rows(path: Path) -> Iterator[tuple[int, Cells]]:
    with needs_extra("parquet"):
        import pyarrow
        import pyarrow.parquet

    with open_bytes(path) as file:
        try:
            batches = pyarrow.parquet.ParquetFile(file, pre_buffer=False).iter_batches(1_000)
            records = (record for batch in batches for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield from ((number, cells) for cells in record_rows(record, path))
        except (pyarrow.ArrowException, OSError) as error:
            raise WomError(f"{path} is a damaged Parquet file. Export it again.") from error
