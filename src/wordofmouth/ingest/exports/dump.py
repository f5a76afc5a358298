"""The JSON lines that `wom export` writes, which import again without loss."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.entries import Entry, Input, Removal
from wordofmouth.store.database import storable
from wordofmouth.store.documents import Document, Key, Part, short_id
from wordofmouth.store.features import SIDES
from wordofmouth.store.pool import Entity

MARK, VERSION = "wordofmouth", 1


def entry_record(entity: Entity, document: Document | None) -> dict[str, Any]:
    fields = asdict(document) if document else {"entity_id": entity.id}
    about = {"entity_name": entity.name, "entity_kind": entity.kind, "aliases": entity.aliases}
    return {MARK: VERSION, **about, **fields}


def removal_record(key: Key) -> dict[str, Any]:
    return {MARK: VERSION, "removed": key}


def is_dump(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get(MARK), str)


def dump_input(name: str, records: Callable[[], Iterator[tuple[int, Any]]]) -> Input:
    def entries() -> Iterator[tuple[int, Entry | Removal]]:
        for line, record in records():
            if is_dump(record) and record[MARK].removesuffix(".0") != str(VERSION):
                raise WomError(f"{name} was exported by a later release. Upgrade wordofmouth.")
            try:
                yield line, _read(record)
            except (KeyError, TypeError, ValueError) as error:
                raise WomError(
                    f"{name}, line {line} is not as `wom export` wrote it. Export it again, "
                    "or edit a CSV export instead."
                ) from error

    rows = sum(isinstance(e, Entry) and e.document is not None for _, e in entries())
    return Input(name, rows, entries)


def _read(record: dict[str, Any]) -> Entry | Removal:
    if "removed" in record:
        entity_id, kind, doc_id = map(_id, record["removed"])
        return Removal((entity_id, kind, doc_id))
    name, kind = storable(record["entity_name"]), storable(record["entity_kind"])
    entity = Entity(_id(record["entity_id"]), name, kind, tuple(map(storable, record["aliases"])))
    if "text" not in record:
        return Entry(entity)
    text = storable(record["text"])
    parts = tuple(
        Part(int(start), int(end), side, sentence and int(sentence))
        for start, end, side, sentence in record["parts"]
    )
    reach = max((part.end for part in parts), default=0)
    if (
        record["kind"] not in ("review", "faq")
        or reach != len(text)
        or not all(
            0 <= p.start <= p.end and p.side in SIDES and 0 <= (p.sentence or 0) < 2**31
            for p in parts
        )
    ):
        raise ValueError("the parts do not fit the text")
    date = record["date"] and datetime.date.fromisoformat(record["date"]).isoformat()
    group = record["traveller_type"] and storable(record["traveller_type"])
    rating = record["rating"] and float(record["rating"])
    key = entity.id, record["kind"], _id(record["doc_id"])
    return Entry(entity, Document(*key, text, parts, date, rating, group))


def _id(text: str) -> str:
    return short_id(storable(text))
