"""What the wording around a reference says of it: refused, compared, in passing or asked about."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol, TypeVar

from wordofmouth.store.lexicon import stems

_NEARBY = 60


class Span(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


AnySpan = TypeVar("AnySpan", bound=Span)


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


_ASKS_WHICH = _pattern(r"\b(?:do|did|are)\ you\ (?:mean|asking\ about|referring\ to)\b(?!\ to\b)")
_COMPARES = _pattern(r"\b(?:than|compar\w+|versus|vs|against|as\ \w+\ as)\b")

_REFUSAL = _pattern(r"""
    (?: (?<!why\ )(?<!or\ )\bnot | \b(?:other|rather)\ than | \binstead\ of | \bbesides
      | \b(?:any|every)(?:thing|where)\ but | \bexcept | \b(?:apart|aside)\ from | \bexcluding
      | \bforget | \bnever\ ?mind | \bskip | \bscrap | \bscratch | \bignore | \bruled?\ out
      | \bnot\ (?:interested|keen|asking|talking) | \b(?:that|which)\ isn['’]?t
      | \b(?:i|we)\ \w+(?:n['’]?t|\ not)\ (?:really\ )?(?:want|like|care|mean|fancy|need|ask) )
    \ (?:(?:at|about|for|in|on)\ )?(?:the\ )?$
""")
_CONDITION = _pattern(r"\ (?:if|unless|to\ be|to\ have)\b")
_DISMISSAL = _pattern(r"\ is\ out\b")
_UNAVAILABLE = _pattern(r"""
    \ (?:is|was|are|has|had|does)(?:\ currently|\ sadly|\ unfortunately)?
    (?: (?:n['’]t|\ not|\ no\ longer)\ (?:available|open)
      | (?:\ no|(?:n['’]t|\ not)\ have(?:\ any)?)\ (?:rooms|tables|vacanc|availab)
      | \ (?:unavailable|fully\ booked|booked\ up|full\b(?!\ \w)|closed)
      | \ (?:sold\ out|out\ of\ stock|discontinued) )
""")
_FAILED = _pattern(
    r"(?:\bunable|n['’]t|\bnot)\ (?:able\ )?(?:to\ )?(?:book|reserve|get)\b[\w\ ]{0,24}$"
)
_RELATION = r"""
    \b(?: (?:works?|pairs?|connects?|syncs?|compatible)\ (?:well\ )?(?:with|to)
        | (?:close|closer|closest|next|walk|distance|far|away|minutes?|miles?)\ (?:to|from|of)
        | near | opposite | beside )
    \ (?:the\ |my\ |an?\ )?$
"""
_ASIDE = _pattern(_RELATION)
_ASIDE_TO_FOCUS = _pattern(rf"""
    \b(?:it|they|these|those|(?:the|this|that)(?:\ \w+)?)\s
    (?:(?:a|also|easy|located|quite|really|short|still|too|very|walking|within)\ )* {_RELATION}
""")
_SENTENCE_END = _pattern(
    r"[?!\n]|\.(?=\s|$)|[,;]\s(?=(?:but\ |so\ )?(?:is|are|does|do|how|what)\b)"
)
_ASKING = _pattern(r"""
    \? | ^\W*(?:(?:and|but|so|also|ok|okay)\W+)?
      (?:is|are|was|does|do|did|can|could|would|will|has|have|any|tell|compare
        |hows?|whats?|which|where)\b
    | \b(?:know|wonder\w*|curious|tell\ me|check|find\ out)\b
""")
_SET_AGAINST = _pattern(r"""
    \b(?: than | compar\w+(?:\ it|\ that|\ this)?\ (?:to|with|against) | versus | vs\.? | against
        | as\ \w+(?:\ \w+)?\ as | beat | (?:it|this|that)(?:\ one)?\ (?:or|and) )
    \ (?:(?:at|in|on|those\ at|that\ of)\ )?(?:the\ )?$
""")
_AGAINST_FOCUS = _pattern(r"""
    \b(?: (?:than|to|with|as|or|versus|vs\.?)\ (?:it|this|that|them|theirs?|those|these)\b\ ?\w*\W*$
        | compares?\b | comparison\b | stacks?\ up\b )
""")
_BULLET = _pattern(r"(?:(?:^|\s)\d\d?[.)]|(?:^|\n)\s*[-*•])\s+\**(?:the\s)?$")
_BETWEEN_ITEMS = _pattern(r",?\s*(?:and|or|&)?\s*(?:the\s+)?")
_PLACE_OF_BRANCH = _pattern(r"\W*(?:\w+\W+){0,3}?(?:in|at|on|near|by)\b[^.?!]{0,40}|\ \w+")


def _lead(text: str, span: Span) -> str:
    return text[max(span.start - _NEARBY, 0) : span.start]


def asks_which(text: str) -> bool:
    """Whether a system's turn asks what the user meant, outside any review that it quotes."""
    asks = "you mean" in text or "you asking" in text or "you referring" in text
    return asks and _ASKS_WHICH.search(text.partition('"')[0]) is not None


def is_refused(text: str, span: Span) -> bool:
    refused = _REFUSAL.search(_lead(text, span)) and not _CONDITION.match(text, span.end)
    return bool(refused or _DISMISSAL.match(text, span.end))


def is_unavailable(text: str, span: Span) -> bool:
    return bool(_UNAVAILABLE.match(text, span.end) or _FAILED.search(_lead(text, span)))


def is_aside(text: str, span: Span) -> bool:
    """The name only places another, as in "X is close to Y"."""
    return _ASIDE.search(_lead(text, span)) is not None


def is_aside_to_focus(text: str, span: Span) -> bool:
    """As in "does it work with X?", but not "are there shops close to X?"."""
    return _ASIDE_TO_FOCUS.search(_lead(text, span)) is not None


def is_question(text: str) -> bool:
    """Or a few words, such as "wifi speed"."""
    return _ASKING.search(text) is not None or text.count(" ") < 4


def asked_about(text: str, spans: Sequence[AnySpan]) -> list[AnySpan]:
    """Those in a question: only the second name of "I am staying at X. Is Y any good?"."""
    for span in spans:
        text = text[: span.start] + "x" * (span.end - span.start) + text[span.end :]
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    asks = [_ASKING.search(text[start:end]) for start, end in pairwise(ends)]
    return [span for span in spans if asks[bisect_right(ends, span.start) - 1]]


def compares(text: str) -> bool:
    return _COMPARES.search(text) is not None


def compares_with_focus(text: str, span: Span) -> bool:
    """As in "is it quieter than X?" and "how does X compare?"."""
    return bool(_SET_AGAINST.search(_lead(text, span)) or _AGAINST_FOCUS.search(text, span.end))


def is_list_item(text: str, span: Span) -> bool:
    return _BULLET.search(_lead(text, span)) is not None


def are_listed(text: str, one: Span, other: Span) -> bool:
    start, end = min(one.end, other.end), max(one.start, other.start)
    return _BETWEEN_ITEMS.fullmatch(text, start, end) is not None


def beside(text: str, span: Span) -> list[str]:
    """The stems that may say which of several is meant: "... in the centre", "the hotel ..."."""
    after = _PLACE_OF_BRANCH.match(text, span.end)
    return stems(text[max(span.start - _NEARBY, 0) : span.end])[-4:] + stems(
        after[0] if after else ""
    )
