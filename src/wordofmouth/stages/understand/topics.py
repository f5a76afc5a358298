"""Splits a question on several topics ("clean and quiet?") into one question for each."""

import re

from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.understand.detect import intent_of
from wordofmouth.stages.understand.inquiry import Inquiry

MAX_PARTS = 8
_SAME_TOPIC = 0.8
_BREAK = re.compile(
    r"[,;?!&]|\.(?:\s|$)|\b(?:and|or|but|plus|also|as well as)\b(?!-)", re.IGNORECASE
)
_NAME_LIST = re.compile(
    rf"{re.escape(NAME_MASK)}(?:\s*(?:,|and|or|, and|, or|&)\s+(?:the )?{re.escape(NAME_MASK)})+"
)


def split_topics(inquiry: Inquiry, question: str) -> list[str]:
    """Only a question that the encoder takes to have several topics costs further passes."""
    if inquiry.read(question).several < 0.5:
        return [question]
    parts = [part.strip() for part in _BREAK.split(_NAME_LIST.sub(NAME_MASK, question))]
    topics: list[str] = []
    for part in [part for part in parts if re.search(r"\w", part.replace(NAME_MASK, ""))][
        -MAX_PARTS:
    ]:
        reading = inquiry.read(f"{part}?")
        repeats = any(inquiry.read(seen).topic @ reading.topic > _SAME_TOPIC for seen in topics)
        if intent_of(reading) != "other" and not repeats:
            topics.append(f"{part}?")
    return topics if len(topics) > 1 else [question]
