"""Short, verbatim quotes with their citations."""

import re

from wordofmouth.answer import Evidence

MAX_QUOTE_CHARACTERS = 200
_CLAUSE_START = re.compile(r"(?<=[,;:.!?] )|(?<= )(?=(?:but|and|however|although|the)\b)", re.I)
_BARE_REPLY = re.compile(r"(?:yes|no|nope|sure|of course)\b\W*(?:\w+\W*){0,5}", re.IGNORECASE)


def quote(item: Evidence, question: str) -> str:
    return f"{uncited_quote(item, question)} [{item.citation}]"


def uncited_quote(item: Evidence, question: str) -> str:
    """An FAQ is quoted by its answer, and with its question where the answer is a bare "No"."""
    text = item.text
    if item.kind == "faq" and item.span:
        reply = text[slice(*item.span)]
        text = text if _BARE_REPLY.fullmatch(reply) or len(reply.split()) < 4 else reply
    start, end = (
        (0, len(text)) if len(text) <= MAX_QUOTE_CHARACTERS else _excerpt(item, text, question)
    )
    before, after = "…" * (start > 0), "…" * (end < len(text))
    words = text[start:end].strip().rstrip(".,;:") or text[start:end]
    return f'{before}"{words}"{after}'


def _excerpt(item: Evidence, text: str, question: str) -> tuple[int, int]:
    """The stretch, from a clause's start to a word's end, with most of the question's words."""
    stems = {word[:5] for word in re.findall(r"\w{4,}", question.lower())}
    starts = [0] if item.kind == "faq" else [0, *(m.end() for m in _CLAUSE_START.finditer(text))]

    def matches(start: int) -> int:
        opening = text[start : start + MAX_QUOTE_CHARACTERS * 2 // 3].lower()
        return sum(stem in opening for stem in stems)

    start = max(starts, key=matches)
    end = start + MAX_QUOTE_CHARACTERS
    if end >= len(text):
        return start, len(text)
    return start, max(text.rfind(" ", start, end), start + MAX_QUOTE_CHARACTERS // 2)
