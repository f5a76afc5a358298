"""One pass over all of a table, which refuses it if it would be misread."""

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.dates import DateColumn
from wordofmouth.ingest.exports.headings import CONTENT_ROLES
from wordofmouth.ingest.exports.layout import Layout
from wordofmouth.ingest.exports.marks import Marks
from wordofmouth.ingest.exports.ratings import RatingColumn
from wordofmouth.ingest.exports.table import MAX_COLUMNS, OVERFLOW, Table
from wordofmouth.ingest.exports.values import is_rounded_id

_MAX_MALFORMED_SHARE = 0.02


class Survey:
    """`entity_ids` has only the first two, and `marks` the columns that mark rows."""

    def __init__(self, table: Table, layout: Layout, marks: Marks | None = None) -> None:
        self.rows = 0
        self.dates = DateColumn()
        self.ratings = RatingColumn("".join(layout.columns.get("rating", ())), layout.profile)
        self.entity_ids: set[str] = set()
        headings = dict.fromkeys(table.header, "")
        malformed = first_malformed = 0
        for line, row in table.rows():
            self.rows += 1
            if marks:
                marks.add(row)
            if OVERFLOW in row:
                malformed, first_malformed = malformed + 1, first_malformed or line
                continue
            if len(headings) < MAX_COLUMNS:
                headings.update(row)
            cells = layout.cells(row)
            self.dates.add(cells.get("date", ""), line)
            if cells.keys() & {*CONTENT_ROLES, "title", "translation"}:  # A row of totals has none.
                self.ratings.add(cells)
            if is_rounded_id(entity_id := cells.get("entity_id", "")):
                raise WomError(
                    f"{table.name}, line {line}: a spreadsheet has rounded the id to {entity_id}. "
                    "Use the export as it was downloaded."
                )
            if entity_id and len(self.entity_ids) < 2:
                self.entity_ids.add(entity_id)
        if malformed > _MAX_MALFORMED_SHARE * self.rows:
            raise WomError(
                f"{table.name}, line {first_malformed}: more cells than the header has columns. "
                "Put quotes around each cell that contains the separator."
            )
        self.scales = self.ratings.settle()
        self.marks = marks.readers() if marks else {}
        used = set(self.marks).union(*layout.columns.values())
        self.unused = tuple(heading for heading in headings if heading not in used)
