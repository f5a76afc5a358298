"""Text that fills a box on a form without giving an opinion."""

import re

from wordofmouth.languages.vocabulary import any_of, by_language, unaccented
from wordofmouth.store.documents import Side, letters

_PLACEHOLDER = re.compile(unaccented(any_of("filler.placeholders")))


class _Language:
    """Each is judged alone: "Kein Bad" is a complaint, though "bad" says nothing in English."""

    def __init__(self, code: str, topic_free: str) -> None:
        denials, praise, complaints = (
            unaccented(any_of(f"filler.{name}", code))
            for name in ("denials", "praise", "complaints")
        )
        self._topic_free = frozenset(unaccented(topic_free).split())
        self._denial, self._praise = re.compile(rf"\b{denials}\b"), re.compile(rf"\b{praise}\b")
        self._complaint = re.compile(rf"\b{complaints}$")

    def is_filler(self, words: str, side: Side) -> bool:
        if not self._topic_free.issuperset(words.split()):
            return False
        if side == "liked":
            return bool(self._denial.search(words))
        says_no_more = self._denial.search(words) or self._praise.search(words)
        return bool(says_no_more) and not self._complaint.search(words)


_LANGUAGES = [_Language(*own) for own in by_language("filler.topic_free").items()]


def is_filler(text: str, side: Side | None = None) -> bool:
    """In a liked or disliked box, "Nothing really" is filler and "Nothing worked" is not."""
    if not re.search(r"[^\W\d_]{2}|[^\W\d_\x00-\u024f]", text):
        return True
    if len(text) > 200:
        return False
    words = unaccented(letters(text))
    if _PLACEHOLDER.fullmatch(words):
        return True
    return side is not None and any(language.is_filler(words, side) for language in _LANGUAGES)
