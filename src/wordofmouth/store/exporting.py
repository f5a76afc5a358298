"""Giving a store's content back."""

import csv
import json
from collections.abc import Iterator
from typing import TextIO

from wordofmouth.ingest.exports import dump
from wordofmouth.store import catalogue, inventory
from wordofmouth.store.database import Database
from wordofmouth.store.documents import Document
from wordofmouth.store.pool import Entity

_CSV_COLUMNS = (
    *("entity_id", "entity_name", "category", "aliases", "review_id", "date", "rating"),
    *("traveller_type", "text", "liked", "disliked", "question", "answer"),
)
_WITHOUT_DOCUMENTS = (
    f"{catalogue.SELECT_ENTITIES} e"
    " WHERE NOT EXISTS (SELECT 1 FROM wom_documents WHERE entity_id = e.id) ORDER BY number"
)


def write_json_lines(database: Database, file: TextIO) -> None:
    """Everything but the features, which an import derives again."""
    for entity, document in _documents(database):
        print(json.dumps(dump.entry_record(entity, document)), file=file)
    for row in database.run(_WITHOUT_DOCUMENTS):
        print(json.dumps(dump.entry_record(catalogue.entity_from_row(row), None)), file=file)
    for key in sorted(database.run("SELECT entity_id, kind, doc_id FROM wom_removed")):
        print(json.dumps(dump.removal_record(key)), file=file)


def write_csv(database: Database, file: TextIO) -> None:
    """For spreadsheets, which need the byte-order mark and must not run a review as a formula."""
    file.write("\ufeff")
    writer = csv.writer(file)
    writer.writerow(_CSV_COLUMNS)
    for entity, document in _documents(database):
        about = [entity.id, entity.name, entity.kind, "|".join(entity.aliases), document.doc_id]
        details = [document.date, document.rating, document.traveller_type]
        writer.writerow(map(_inert, [*about, *details, *_text_cells(document)]))


def _documents(database: Database) -> Iterator[tuple[Entity, Document]]:
    for page in inventory.documents(database):
        entities = catalogue.find_entities(database, (document.entity_id for document in page))
        yield from ((entities[d.entity_id][1], d) for d in page if d.entity_id in entities)


def _text_cells(document: Document) -> list[str]:
    text = document.text
    if document.kind == "faq":
        start = document.parts[0].start
        return ["", "", "", text[:start].strip(), text[start:]]
    boxes = [
        "\n".join(text[part.start : part.end] for part in document.parts if part.side == side)
        for side in (None, "liked", "disliked")
    ]
    return [*boxes, "", ""]


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
