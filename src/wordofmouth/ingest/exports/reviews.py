"""From one row's cells, named by role, to a review or an FAQ."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.ingest.exports import values
from wordofmouth.ingest.exports.cleaning import (
    clean_text,
    repeats_body,
    says_deleted,
    without_markup,
)
from wordofmouth.ingest.exports.dates import DateOrder, parse_date
from wordofmouth.ingest.exports.entries import Blank, Entry, Reason
from wordofmouth.ingest.exports.filler import is_filler
from wordofmouth.ingest.exports.headings import roles_of
from wordofmouth.ingest.exports.language import ENGLISH_FILE, Usual, language_of
from wordofmouth.ingest.exports.privacy import masked
from wordofmouth.ingest.exports.ratings import RatingColumn
from wordofmouth.ingest.exports.replies import is_by_owner
from wordofmouth.ingest.exports.table import Cells, cell_text
from wordofmouth.languages.codes import language_code
from wordofmouth.store.documents import (
    ENGLISH,
    Document,
    Side,
    content_hash,
    faq_document,
    join_parts,
    letters,
)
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
_LABEL = re.compile(r"([^:?·\n]{1,80})[:?·]\s*")
_FIELDS = (
    *("entity_id", "entity_name", "kind", "review_id", *_BOXES),
    *("date", "rating", "scale", "traveller_type", "author", "language", "translation"),
)
_REFUSALS = {
    "no_text": "has no text. Send it as text, or as liked and disliked",
    "too_long": f"is over {MAX_REVIEW_CHARACTERS:,} characters long. Shorten it",
    "owner_reply": "is signed as the owner's. Leave it out",
}


@dataclass(frozen=True)
class Conventions:
    """What only a whole file shows of how to read one of its rows."""

    date_order: DateOrder = "dmy"
    ratings: RatingColumn = field(default_factory=RatingColumn)
    languages: Usual = ENGLISH_FILE


def read_entity(cells: Cells) -> Entity:
    name = values.parse_name(cells.get("entity_name", ""))
    if not name and "entity_url" in cells:
        name = values.name_in_url(cells["entity_url"])
    kind = re.split("[|,;]", values.parse_name(cells.get("kind", "")).lower())[0].strip(" .")
    city, listed = values.parse_name(cells.get("city", "")), cells.get("aliases", "")
    aliases = re.split("[|;\n]" if re.search("[|;\n]", listed) else ",", listed)[:MAX_ALIASES]
    return Entity(
        values.parse_id(cells.get("entity_id", "")),
        name,
        "" if kind in ("review", "faq") else kind,
        tuple(filter(None, (values.parse_name(alias.strip(" []'\"")) for alias in aliases))),
        city and ", ".join(filter(None, (city, values.parse_name(cells.get("region", ""))))),
        values.parse_name(cells.get("address", "")),
    )


def read_row(
    cells: Cells, entity: Entity, conventions: Conventions, deleted: bool = False
) -> Entry | Reason:
    """`deleted` says that the platform no longer shows the review."""
    if any(len(cell) > MAX_REVIEW_CHARACTERS for cell in cells.values()):
        return "too_long"
    doc_id = values.parse_id(cells.get("review_id", ""))
    if "question" in cells and "answer" in cells:
        entry = _read_faq(cells, entity, doc_id, conventions)
    elif says_deleted(cells.get("text", "")):
        entry, deleted = "filler", True
    else:
        entry = _read_review(cells, entity, doc_id, conventions)
    if deleted and not isinstance(entry, Entry) and doc_id:
        entry = Entry(entity, Document("", "review", doc_id, "", ()))
    return replace(entry, deleted=True) if deleted and isinstance(entry, Entry) else entry


def read_blank(
    cells: Cells, entity: Entity, conventions: Conventions, reason: Reason
) -> Blank | Reason:
    if not (doc_id := values.parse_id(cells.get("review_id", ""))):
        return reason
    day = parse_date(cells.get("date", ""), conventions.date_order)
    document = Document("", "review", doc_id, "", (), day.isoformat() if day else None)
    return Blank(entity, document, letters(cells.get("author", "")), reason)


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
    if "language" in cells and not _stated_language(cells):
        raise WomError(f'There is no language {cells["language"]!r:.60}. Send a code such as "de".')
    entry = read_row(cells, entity, Conventions())
    if isinstance(entry, Entry) and entry.deleted:
        entry = "filler"
    if not isinstance(entry, Entry):
        raise WomError(f"The review {_REFUSALS.get(entry, 'gives no opinion. Leave it out')}.")
    assert entry.document
    if entry.unread or not cells.get("date", "").startswith(entry.document.date or ""):
        raise WomError("The date or rating is unreadable. Send YYYY-MM-DD and a number.")
    doc_id = entry.document.doc_id or content_hash(entity.id, entry.identity)
    document = replace(entry.document, entity_id=entity.id, doc_id=doc_id)
    return replace(entity, name=entity.name or entity.id), document


def _read_review(
    cells: Cells, entity: Entity, doc_id: str, conventions: Conventions
) -> Entry | Reason:
    if not cells.keys() & {*_BOXES, "translation"}:
        return "no_text"
    author = letters(cells.get("author", ""))
    if "rating" not in cells and is_by_owner(author, letters(entity.name)):
        return "owner_reply"
    text, parts = join_parts(_opinions(cells), "\n")
    if not cells.keys() & _BOXES:
        text, parts = join_parts(_opinions({"text": cells["translation"]}), "\n")
    if not text:
        return "filler"
    translation = _translation(cells, text)
    usual = conventions.languages - {ENGLISH} if translation else conventions.languages
    language = language_of(text, usual, _stated_language(cells))
    translation = None if language == ENGLISH else translation
    order = conventions.date_order
    retrieved = parse_date(cells["retrieved"], order) if "retrieved" in cells else None
    day = parse_date(cells["date"], order, retrieved) if "date" in cells else None
    date = day.isoformat() if day else None
    rating, scale = conventions.ratings.read(cells) or (None, None)
    group = values.parse_traveller_type(cells.get("traveller_type", ""))
    unread = [role for role, value in (("date", date), ("rating", rating)) if value is None]
    # Of the cells as written, so that a review keeps its id when the cleaning rules change.
    written = letters(unicodedata.normalize("NFKC", " ".join(cells.get(b, "") for b in _BOXES)))
    is_relative = retrieved and not parse_date(cells.get("date", ""), order)
    return Entry(
        entity,
        Document(
            "", "review", doc_id, text, parts, date, rating, group, scale, language, translation
        ),
        content_hash(written or text, None if is_relative else date, rating, author),
        unique_content=bool(author) or not doc_id or len(text) >= _UNREPEATABLE_CHARACTERS,
        unread=tuple(
            r for r in unread if cells.get(r) != "0" and not values.is_missing(cells.get(r, ""))
        ),
        author=author,
        uncleaned="" if written == letters(text) else written,
    )


def _stated_language(cells: Cells) -> str | None:
    return language_code(cells["language"][:50]) if "language" in cells else None


def _translation(cells: Cells, text: str) -> str | None:
    """The export's English for a review, from a column or from Google's half of a cell."""
    if "translation" in cells:
        pieces = _opinions({"text": cells["translation"]})
    elif any("Google" in cells.get(box, "") for box in _BOXES):
        pieces = _opinions(cells, translated=True)
    else:
        return None
    found = join_parts(pieces, "\n")[0]
    is_another = letters(found) not in ("", letters(text))
    return found if is_another and language_of(found) == ENGLISH else None


def _opinions(cells: Cells, translated: bool = False) -> list[tuple[str, Side | None, None]]:
    reply = cells.get("reply", "")
    texts = {box: clean_text(cells[box], reply, translated) for box in _BOXES if box in cells}
    if texts.keys() & {"liked", "disliked"}:
        texts = {box: _without_label(text, box) for box, text in texts.items()}
    texts = {box: text for box, text in texts.items() if not is_filler(text, _BOXES[box])}
    for box in ("title", "text"):
        rest = " ".join(text for other, text in texts.items() if other not in (box, "title"))
        if box in texts and rest and repeats_body(texts[box], rest):
            del texts[box]
    return [(text, _BOXES[box], None) for box, text in texts.items()]


def _without_label(text: str, box: str) -> str:
    """A form's own label, such as "Pros:", may have been copied with what was written under it."""
    label = _LABEL.match(text)
    return text[label.end() :] if label and box in roles_of(label[1]) else text


def _read_faq(
    cells: Cells, entity: Entity, doc_id: str, conventions: Conventions
) -> Entry | Reason:
    # A customer may have asked, but the number in an answer is the one that the business gives out.
    question = " ".join(masked(without_markup(cells["question"])).split())
    answer = " ".join(without_markup(cells["answer"]).split())
    if values.is_missing(question) or not answer:
        return "no_text"
    # An FAQ is known by its question, so that a new answer replaces the old one.
    document = faq_document("", doc_id or f"q{content_hash(letters(question))}", question, answer)
    language = language_of(document.text, conventions.languages, _stated_language(cells))
    identity = content_hash(letters(document.text))
    return Entry(entity, replace(document, language=language), identity, unique_content=True)
