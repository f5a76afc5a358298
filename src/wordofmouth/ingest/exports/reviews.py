"""From one row's cells, named by role, to a review or an FAQ."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports import values
from wordofmouth.ingest.exports.cleaning import clean_text, letters, repeats_body
from wordofmouth.ingest.exports.entries import Entry, Reason
from wordofmouth.ingest.exports.filler import is_filler
from wordofmouth.ingest.exports.language import is_english
from wordofmouth.ingest.exports.table import Cells, cell_text
from wordofmouth.store.documents import (
    Document,
    Side,
    content_hash,
    faq_document,
    join_parts,
)
from wordofmouth.store.filters import traveller_groups
from wordofmouth.store.pool import Entity

MAX_REVIEW_CHARACTERS = 100_000
MAX_ALIASES = 50
# Two people may both write "Great stay!", but not the same paragraph.
_UNREPEATABLE_CHARACTERS = 80

_BOXES: dict[str, Side | None] = {
    "title": None,
    "text": None,
    "liked": "liked",
    "disliked": "disliked",
}
_REPLY_ROW = re.compile(r"((owner|host|business|management)[ _]?)?(reply|response)")
_FIELDS = (
    *("entity_id", "entity_name", "kind", "review_id", *_BOXES),
    *("date", "rating", "traveller_type", "author"),
)
_REFUSALS = {
    "no_text": "has no text. Send it as text, or as liked and disliked",
    "too_long": f"is over {MAX_REVIEW_CHARACTERS:,} characters long. Shorten it",
    "not_english": "is not in English. Send a translation",
}


def read_entity(cells: Cells) -> Entity:
    name = values.parse_name(cells.get("entity_name", ""))
    if not name and "entity_url" in cells:
        name = values.name_in_url(cells["entity_url"])
    kind = re.split("[|,;]", values.parse_name(cells.get("kind", "")).lower())[0].strip(" .")
    listed = cells.get("aliases", "")
    aliases = re.split("[|;\n]" if re.search("[|;\n]", listed) else ",", listed)[:MAX_ALIASES]
    return Entity(
        values.parse_id(cells.get("entity_id", "")),
        name,
        "" if kind in ("review", "faq") else kind,
        tuple(filter(None, (values.parse_name(alias.strip(" []'\"")) for alias in aliases))),
    )


def read_row(cells: Cells, entity: Entity, order: values.DateOrder) -> Entry | Reason:
    if any(len(cell) > MAX_REVIEW_CHARACTERS for cell in cells.values()):
        return "too_long"
    if _REPLY_ROW.fullmatch(entity.kind):
        return "owner_reply"
    doc_id = values.parse_id(cells.get("review_id", ""))
    if "question" in cells and "answer" in cells:
        return _read_faq(cells, entity, doc_id)
    if not cells.keys() & _BOXES.keys():
        return "no_text"
    pieces = _opinions(cells)
    if "translation" in cells and not is_english(" ".join(piece[0] for piece in pieces)):
        pieces = _opinions({"text": cells["translation"]})
    if not pieces:
        return "filler"
    text, parts = join_parts(pieces, "\n")
    if not is_english(text):
        return "not_english"
    retrieved = values.parse_date(cells["retrieved"], order) if "retrieved" in cells else None
    day = values.parse_date(cells["date"], order, retrieved) if "date" in cells else None
    date, rating = day.isoformat() if day else None, values.parse_rating(cells.get("rating", ""))
    unread = [role for role, value in (("date", date), ("rating", rating)) if value is None]
    author = letters(cells.get("author", ""))
    # Of the cells as written, so that a review keeps its id when the cleaning rules change.
    written = unicodedata.normalize("NFKC", " ".join(cells.get(box, "") for box in _BOXES))
    return Entry(
        entity,
        Document("", "review", doc_id, text, parts, date, rating, _traveller_type(cells)),
        content_hash(
            letters(written),
            None if retrieved and "ago" in cells.get("date", "") else date,
            rating,
            author,
        ),
        unique_content=bool(author) or not doc_id or len(text) >= _UNREPEATABLE_CHARACTERS,
        unread=tuple(role for role in unread if not values.is_missing(cells.get(role, ""))),
        author=author,
    )


def single_review(fields: Mapping[str, Any]) -> tuple[Entity, Document]:
    """A review sent by a program: what an import would pass over is an error here."""
    for name, value in fields.items():
        if name not in _FIELDS:
            raise WomError(f"A review has no field {name!r:.60}. Use {', '.join(_FIELDS)}.")
        if isinstance(value, dict | list | bool):
            raise WomError(f"The review's {name} is not a text or a number. Send one value.")
    cells = {name: cell for name, value in fields.items() if (cell := cell_text(value))}
    entity = read_entity(cells)
    if not entity.id:
        raise WomError("The review has no entity_id. Say what it is a review of.")
    entry = read_row(cells, entity, "dmy")
    if not isinstance(entry, Entry):
        raise WomError(f"The review {_REFUSALS.get(entry, 'gives no opinion. Leave it out')}.")
    assert entry.document
    if entry.unread or not cells.get("date", "").startswith(entry.document.date or ""):
        raise WomError("The date or rating is unreadable. Send YYYY-MM-DD and a number.")
    doc_id = entry.document.doc_id or content_hash(entity.id, entry.identity)
    document = replace(entry.document, entity_id=entity.id, doc_id=doc_id)
    return replace(entity, name=entity.name or entity.id), document


def _opinions(cells: Cells) -> list[tuple[str, Side | None, None]]:
    texts = {box: clean_text(cells[box]) for box in _BOXES if box in cells}
    texts = {box: text for box, text in texts.items() if not is_filler(text, _BOXES[box])}
    for box in ("title", "text"):
        rest = " ".join(text for other, text in texts.items() if other not in (box, "title"))
        if box in texts and rest and repeats_body(texts[box], rest):
            del texts[box]
    return [(text, _BOXES[box], None) for box, text in texts.items()]


def _read_faq(cells: Cells, entity: Entity, doc_id: str) -> Entry | Reason:
    question, answer = (
        " ".join(clean_text(cells[role]).split()) for role in ("question", "answer")
    )
    if values.is_missing(question) or not answer:
        return "no_text"
    # An FAQ is known by its question, so that a new answer replaces the old one.
    document = faq_document("", doc_id or f"q{content_hash(letters(question))}", question, answer)
    if not is_english(document.text):
        return "not_english"
    return Entry(entity, document, content_hash(letters(document.text)), unique_content=True)


def _traveller_type(cells: Cells) -> str | None:
    cell = cells.get("traveller_type", "")
    if cell.startswith("[") or "|" in cell:
        return ", ".join(traveller_groups(cell)) or None
    return values.parse_name(cell).lower() or None
