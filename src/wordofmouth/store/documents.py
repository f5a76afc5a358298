"""A review or an FAQ as the store keeps it."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from wordofmouth.store.database import Row

Kind = Literal["review", "faq"]
Side = Literal["liked", "disliked"]
Key = tuple[str, str, str]

MAX_ID_CHARACTERS = 200
ENGLISH = "en"
# Thai, Lao, Burmese, Khmer, Japanese and Chinese, for a character class.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"

_WORD = re.compile(r"\w+")
_WORD_WITH_VOWEL_SIGNS = re.compile("[\\w\u0900-\u0963\u0966-\u0eff\u1000-\u1049\u1780-\u17d3]+")


class Part(NamedTuple):
    """A stretch of a review's text, or an FAQ's answer. With `sentence`, it is not split again."""

    start: int
    end: int
    side: Side | None = None
    sentence: int | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """`date` is an ISO date. `rating` is as the export has it, and `scale` the best there is.

    `language` is the ISO 639-1 code of `text`, and None stands for English. `translation` is the
    export's English for it.
    """

    entity_id: str
    kind: Kind
    doc_id: str
    text: str
    parts: tuple[Part, ...]
    date: str | None = None
    rating: float | None = None
    traveller_type: str | None = None
    scale: float | None = None
    language: str | None = None
    translation: str | None = None

    @property
    def key(self) -> Key:
        return self.entity_id, self.kind, self.doc_id

    @property
    def digest(self) -> str:
        """Changes whenever anything but the ids does."""
        numbers = [None if n is None else float(n) for n in (self.rating, self.scale)]
        details = self.date, self.traveller_type, self.language, self.translation
        return content_hash(self.text, self.parts, *numbers, *details)

    def in_english(self) -> "Document":
        """Its translation as a review of its own, where it has one."""
        if not (text := self.translation):
            return self
        return replace(
            self, text=text, parts=(Part(0, len(text)),), language=ENGLISH, translation=None
        )

    def to_row(self) -> Row:
        """Its fields in order, as plain values."""
        parts = json.dumps(self.parts, separators=(",", ":"))
        details = self.date, self.rating, self.traveller_type, self.scale, self.language
        return (*self.key, self.text, parts, *details, self.translation)

    @classmethod
    def from_row(cls, row: Row) -> "Document":
        entity_id, kind, doc_id, text, parts, *details = row
        parts = tuple(Part(*part) for part in json.loads(parts))
        return cls(entity_id, kind, doc_id, text, parts, *details)


def letters(text: str) -> str:
    """What is left to compare when case, spacing and punctuation are set aside."""
    words = " ".join(_WORD.findall(text := text.casefold()))
    if len(words.encode()) + words.count(" ") > 2 * len(words):  # Mostly in a script of Asia.
        return " ".join(_WORD_WITH_VOWEL_SIGNS.findall(text))
    return words


def content_hash(*values: object) -> str:
    return hashlib.blake2b(json.dumps(values).encode(), digest_size=8).hexdigest()


def join_parts(
    pieces: Iterable[tuple[str, Side | None, int | None]], separator: str
) -> tuple[str, tuple[Part, ...]]:
    """One text from (text, side, sentence) pieces, and where each lies in it."""
    texts, parts, start = [], [], 0
    for text, side, sentence in pieces:
        texts.append(text)
        parts.append(Part(start, start + len(text), side, sentence))
        start += len(text) + len(separator)
    return separator.join(texts), tuple(parts)


def faq_document(entity_id: str, doc_id: str, question: str, answer: str) -> Document:
    text = f"{question} {answer}"
    return Document(entity_id, "faq", doc_id, text, (Part(len(question) + 1, len(text)),))


def usual_scale(highest: float) -> float:
    """The smallest usual scale that holds these ratings, for those that come without one."""
    return next((scale for scale in (5.0, 10.0, 100.0) if highest <= scale), highest)


def slug(name: str) -> str:
    """The id of an entity that an export gives only a name."""
    return short_id("-".join(name.casefold().replace("’", "'").split()))


def short_id(text: str) -> str:
    """An id that fits in a database's index."""
    return text if len(text) <= MAX_ID_CHARACTERS else f"{text[:100]}~{content_hash(text)}"
