"""Short, verbatim quotes with their citations."""

import re
from unicodedata import category

from wordofmouth.answer import Evidence
from wordofmouth.languages.replies import ENGLISH, Replies

MAX_QUOTE_CHARACTERS = 200
_CLAUSE_START = re.compile(
    r"(?<=[,;:.!?] )|(?<=[，、；：。！？])|(?<= )(?=(?:but|and|however|although|the)\b)", re.I
)
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？\n]+")
_GAPS = " ，、；：。！？"
_BARE_REPLY = re.compile(r"(?:yes|no|nope|sure|of course)\b\W*(?:\w+\W*){0,5}", re.IGNORECASE)


def quote(item: Evidence, question: str, say: Replies = ENGLISH) -> str:
    return marked(f"{uncited_quote(item, question)} [{item.citation}]", item, say)


def marked(words: str, item: Evidence, say: Replies = ENGLISH) -> str:
    """A review's `words`, with their language and translation unless that is the reply's."""
    if item.language is None or item.language == say.language:
        return words
    key = "quote.translated" if item.translation else "quote.foreign"
    language = say.language_name(item.language)
    return say(key, quote=words, language=language, translation=_translation(item))


def uncited_quote(item: Evidence, question: str) -> str:
    """An FAQ is quoted by its answer, and with its question where the answer is a bare "No"."""
    text = item.text
    if item.kind == "faq" and item.span:
        reply = text[slice(*item.span)]
        text = text if _BARE_REPLY.fullmatch(reply) or len(reply.split()) < 4 else reply
    start, end = (
        (0, len(text)) if len(text) <= MAX_QUOTE_CHARACTERS else _excerpt(item, text, question)
    )
    return _clipped(text, start, end)


def _translation(item: Evidence) -> str:
    """It is of the whole review. A long one is cut to the sentences about where the quote is."""
    text = item.translation or ""
    if len(text) <= MAX_QUOTE_CHARACTERS:
        return _clipped(text, 0, len(text))
    starts = [0, *(match.end() for match in _SENTENCE_END.finditer(text.rstrip()[:-1]))]
    first, last = item.span or (0, len(item.text))
    start = min(starts, key=lambda at: abs(at - first))
    end = next((at for at in starts if at - start >= 0.8 * (last - first)), len(text))
    return _clipped(text, start, min(end, _end(text, start)))


def _clipped(text: str, start: int, end: int) -> str:
    before, after = "…" * (start > 0), "…" * (end < len(text))
    words = text[start:end].strip().rstrip(".,;:。，、；：") or text[start:end]
    return f'{before}"{words}"{after}'


def _excerpt(item: Evidence, text: str, question: str) -> tuple[int, int]:
    """The stretch, from a clause's start to a word's end, with most of the question's words."""
    stems = {word[:5] for word in re.findall(r"\w{4,}", question.lower())}
    starts = [0] if item.kind == "faq" else [0, *(m.end() for m in _CLAUSE_START.finditer(text))]

    def matches(start: int) -> int:
        opening = text[start : start + MAX_QUOTE_CHARACTERS * 2 // 3].lower()
        return sum(stem in opening for stem in stems)

    start = max(starts, key=matches)
    return start, _end(text, start)


def _end(text: str, start: int) -> int:
    """The last space or mark within reach. Failing that, a letter keeps its vowels and accents."""
    end = start + MAX_QUOTE_CHARACTERS
    if end >= len(text):
        return len(text)
    if (gap := max(text.rfind(mark, end - MAX_QUOTE_CHARACTERS // 2, end) for mark in _GAPS)) > 0:
        return gap
    return next((at for at in range(end, start, -1) if category(text[at])[0] != "M"), end)
