"""Text that fills a box on a form without giving an opinion."""

import re

from wordofmouth.ingest.exports.cleaning import letters
from wordofmouth.languages import vocabulary
from wordofmouth.languages.vocabulary import any_of
from wordofmouth.store.documents import Side

_PLACEHOLDER = re.compile(any_of("filler.placeholders"))
_DENIAL = re.compile(rf"\b{any_of('filler.denials')}\b")
_PRAISE = re.compile(rf"\b{any_of('filler.praise')}\b")
_REAL_COMPLAINT = re.compile(rf"\b{any_of('filler.complaints')}$")
_TOPIC_FREE = vocabulary.words("filler.topic_free")


def is_filler(text: str, side: Side | None = None) -> bool:
    """In a liked or disliked box, "Nothing really" is filler and "Nothing worked" is not."""
    if not re.search(r"[^\W\d_]{2}|[^\W\d_\x00-\u024f]", text):
        return True
    if len(text) > 200:
        return False
    words = letters(text)
    if _PLACEHOLDER.fullmatch(words):
        return True
    if side is None or not _TOPIC_FREE.issuperset(words.split()):
        return False
    if side == "liked":
        return bool(_DENIAL.search(words))
    return bool(_DENIAL.search(words) or _PRAISE.search(words)) and not _REAL_COMPLAINT.search(
        words
    )
