"""Text that fills a box on a form without giving an opinion."""

import re

from wordofmouth.ingest.exports.cleaning import letters
from wordofmouth.store.documents import Side

_PLACEHOLDER = re.compile(
    r"n ?a|nil|null|nan|none|no|nothing|test|text|x+|undefined|not applicable|deleted|removed"
    r"|no (comments?|reviews?|text|title|positives?|negatives?)( (given|provided|available|text))?"
    r"|(one|two|three|four|five|\d) stars?|nothing to (say|add)|(please )?(see|as) (above|below)"
    r"|there are no comments available for this review|this review has no comments?"
    r"|(this|the) (user|guest|customer) (didn t|did not) (write|leave) a (review|comment).{0,40}"
    r"|.{0,100}this is an automated posting|div 0|ref|value|name"
)
_DENIAL = re.compile(
    r"\b(nothing|no|none|nil|not much|not a lot|very little|n?o?t think|t fault)\b"
)
_PRAISE = re.compile(r"\b(good|great|fine|ok|okay|perfect|excellent|loved|liked|lovely|enjoyed)\b")
_REAL_COMPLAINT = re.compile(
    r"\b(not|nothing|no|t)( was| is)?( very| really)? (good|great|ok|fine)$"
)
_TOPIC_FREE = frozenset(
    """a about absolutely actually all amazing an any anything apart at bad be been better can
    cannot comes complain complaint complaints could couldn did didn dislike disliked don
    else enjoy enjoyed everything excellent experience experiences fantastic fault find fine
    for good great had happy have honest honestly i important improve in is issue issues it
    just like liked little lot loved lovely major me mention mind much negative negatives
    nil no none not nothing of ok okay our particular perfect pleasant positive positives
    problem problems really report s say single specific stay t that the there theres thing
    think this to unhappy us very was we were whatsoever with wonderful wrong""".split()  # noqa: SIM905
)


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
