"""The JSON lines that `wom export` writes, which import again without loss."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports.entries import Entry, Input, Removal
from wordofmouth.store.catalogue import Description
from wordofmouth.store.database import storable
from wordofmouth.store.documents import Document, Part, short_id, usual_scale
from wordofmouth.store.exporting import MARK, VERSION
from wordofmouth.store.features import SIDES
from wordofmouth.store.pool import Entity
from wordofmouth.store.traces import Removed, Trace, first_uid, grouped, trace_of

Record = dict[str, Any]


def is_dump(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get(MARK), str)


def dump_input(name: str, records: Callable[[], Iterator[tuple[int, Any]]]) -> Input:
    highest: dict[str, float] = {}

    def entries() -> Iterator[tuple[int, Entry | Removal]]:
        for line, record in records():
            try:
                if float(record[MARK]) > VERSION:
                    raise WomError(f"{name} was exported by a later release. Upgrade wordofmouth.")
                yield from ((line, one) for one in _apart(_read(record, highest)))
            except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
                raise WomError(
                    f"{name}, line {line} is not as `wom export` wrote it. Export it again, "
                    "or edit a CSV export instead."
                ) from error

    rows = 0
    for _, entry in entries():
        if isinstance(entry, Entry) and entry.document:
            rows += 1
            if (rating := entry.document.rating or 0) > highest.get(entry.entity.id, 5):
                highest[entry.entity.id] = rating
    return Input(name, rows, entries, source=MARK)


def _apart(entry: Entry | Removal) -> list[Entry | Removal]:
    """A removed entity's record has the traces of all its reviews."""
    if isinstance(entry, Removal) and entry.traces:
        return [replace(entry, traces=tuple(own)) for own in grouped(entry.traces).values()]
    return [entry]


def _read(record: Record, highest: dict[str, float]) -> Entry | Removal:
    """Version 1 has no history, and no scales but what each entity's `highest` rating implies."""
    history = record.get("history", {})
    traces = tuple(map(_trace, history.get("traces", ())))
    described = tuple(Description(*map(storable, row)) for row in history.get("descriptions", ()))
    if "removed" in record:
        entity_id, kind, doc_id = map(_id, record["removed"])
        entity = Entity(entity_id, storable(record.get("entity_name", "")))
        if kind == "name":  # How version 1 named a removed entity.
            return Removal(entity, (), True, (Description(entity_id, entity_id, doc_id),))
        if kind and not traces:
            traces = (_first(Trace("", entity_id, kind, doc_id, removed=Removed.ALONE)),)
        if not all(trace.removed for trace in traces):
            raise ValueError("a removal with a live trace")
        return Removal(entity, traces, not kind, described)
    entity = Entity(
        _id(record["entity_id"]),
        storable(record["entity_name"]),
        storable(record["entity_kind"]),
        tuple(map(storable, record["aliases"])),
        *(storable(record.get(field, "")) for field in ("city", "address")),
    )
    if not record.keys() & {"text", "doc_id"}:
        return Entry(entity, descriptions=described)
    document = _document(entity.id, record)
    if document.rating is not None and "scale" not in record:
        document = replace(document, scale=usual_scale(highest.get(entity.id, 0)))
    current = [trace for trace in traces if trace.digest == document.digest]
    current = current or [_first(trace_of(document))]
    first = min(current, key=lambda trace: trace.doc_id != document.doc_id)
    traces = first, *(trace for trace in traces if trace != first)
    return Entry(entity, document, traces=traces, descriptions=described)


def _document(entity_id: str, record: Record) -> Document:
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
    group, language, translation = (
        record.get(field) and storable(record[field])
        for field in ("traveller_type", "language", "translation")
    )
    date, rating, scale = _date(record["date"]), *map(_number, map(record.get, ("rating", "scale")))
    key = entity_id, record["kind"], _id(record["doc_id"])
    return Document(*key, text, parts, date, rating, group, scale, language, translation)


def _trace(row: list[Any]) -> Trace:
    trace = Trace._make(_id(value) if isinstance(value, str) else value for value in row)
    if not all(isinstance(value, str) for value in (*trace[:6], *trace[7:9], trace.author)):
        raise ValueError("a hash is missing")
    return trace._replace(
        length=min(max(int(trace.length), 0), 1_000),
        date=_date(trace.date),
        rating=_number(trace.rating),
        removed=Removed(int(trace.removed)).value,
    )


def _first(trace: Trace) -> Trace:
    return trace._replace(uid=first_uid(trace))


def _date(text: str | None) -> str | None:
    return text and datetime.date.fromisoformat(text).isoformat()


def _number(value: Any) -> float | None:
    return None if value is None else float(value)


def _id(text: str) -> str:
    return short_id(storable(text))
