"""Giving a store's content back."""

import csv
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, TextIO

from wordofmouth.store import catalogue, inventory, traces
from wordofmouth.store.database import Database
from wordofmouth.store.documents import Document
from wordofmouth.store.inventory import Stored
from wordofmouth.store.pool import Entity
from wordofmouth.store.traces import Removed, Trace

MARK, VERSION = "wordofmouth", 2

_CSV_COLUMNS = (
    *("entity_id", "entity_name", "category", "aliases", "review_id", "date", "rating"),
    *("traveller_type", "text", "liked", "disliked", "question", "answer"),
    *("rating_scale", "city", "address", "language", "translation"),
)
_WITHOUT_DOCUMENTS = (
    f"{catalogue.SELECT_ENTITIES} e"
    " WHERE NOT EXISTS (SELECT 1 FROM wom_documents WHERE entity_id = e.id) ORDER BY number"
)


def write_json_lines(database: Database, file: TextIO) -> None:
    """Everything but the features. `history` is what the store knows things again by."""
    for record in _records(database):
        print(json.dumps({MARK: VERSION} | record), file=file)


def write_csv(database: Database, file: TextIO) -> None:
    """For spreadsheets, which need the byte-order mark and must not run a review as a formula."""
    file.write("\ufeff")
    writer = csv.writer(file)
    writer.writerow(_CSV_COLUMNS)
    for page in _pages(database):
        for entity, (_, _, document) in page:
            about = [entity.id, entity.name, entity.kind, "|".join(entity.aliases), document.doc_id]
            details = [document.date, document.rating, document.traveller_type]
            rest = [document.scale, entity.city, entity.address]
            rest += [document.language, document.translation]
            writer.writerow(map(_inert, [*about, *details, *_text_cells(document), *rest]))


def _records(database: Database) -> Iterator[dict[str, Any]]:
    described: set[str] = set()

    def history(entity_id: str, found: Iterable[Trace] = ()) -> dict[str, Any]:
        """An entity's descriptions go with the first of its records."""
        rows = {"traces": sorted(found, key=repr)}
        if entity_id in described:
            return {"history": rows}
        described.add(entity_id)
        known = catalogue.descriptions(database, "entity_id = ?", entity_id)
        return {"history": rows | {"descriptions": sorted(known)}}

    for page in _pages(database):
        seen = traces.by_uid(database, (stored.uid for _, stored in page))
        for entity, (_, uid, document) in page:
            fields = {"uid": uid} | asdict(document) | history(entity.id, seen.get(uid, ()))
            yield _about(entity) | fields
    for entity in map(catalogue.entity_from_row, database.run(_WITHOUT_DOCUMENTS)):
        yield _about(entity) | history(entity.id)
    alone = traces.select(database, f"removed IN ({Removed.ALONE:d}, {Removed.ELSEWHERE:d})")
    for group in sorted(traces.grouped(sorted(alone, key=repr)).values(), key=repr):
        entity_id, kind, doc_id = group[0][1:4]
        about = [_about(e) for _, e in catalogue.find_entities(database, [entity_id]).values()]
        yield {"removed": [entity_id, kind, doc_id]} | dict(*about) | history(entity_id, group)
    for (entity_id,) in sorted(database.run("SELECT id FROM wom_removed_entities")):
        group = traces.select(
            database, f"entity_id = ? AND removed = {Removed.WITH_ENTITY:d}", entity_id
        )
        yield {"removed": [entity_id, "", ""]} | history(entity_id, group)


def _about(entity: Entity) -> dict[str, Any]:
    names = {"entity_name": entity.name, "entity_kind": entity.kind, "aliases": entity.aliases}
    return names | {"city": entity.city, "address": entity.address, "entity_id": entity.id}


def _pages(database: Database) -> Iterator[list[tuple[Entity, Stored]]]:
    for page in inventory.pages(database):
        entities = catalogue.find_entities(database, (one.document.entity_id for one in page))
        pairs = ((entities.get(one.document.entity_id), one) for one in page)
        yield [(found[1], one) for found, one in pairs if found]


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
