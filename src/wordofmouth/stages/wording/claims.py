"""Reads a candidate answer as claims: which side each clause takes, and for how many reviews."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from wordofmouth.answer import Polarity
from wordofmouth.stages.wording.material import NUMBER_WORDS

# A word of `_AMOUNTS`, "plural", "unstated" or "unclear"; a count of reviews; or a share of them.
Amount = str | int | float
PolarityReader = Callable[[Sequence[str]], Sequence[Polarity]]

_pattern = partial(re.compile, flags=re.IGNORECASE)

NUMBER = rf"(?:\d[\d,]*|{'|'.join(NUMBER_WORDS[1:])})"
PEOPLE = (
    r"(?:guest|customer|review|reviewer|person|patron|diner|visitor|user|buyer|comment|opinion"
    r"|owner|reader|report|complaint)"
)
_PAST = r"(?:(?:past|previous|recent|former|prior|other|positive|negative|good|bad) )*"
_SUBJECT = (
    r"(?:(?:only|just|the|there (?:is|are|was|were)) )*(?:some|others?|another|most|many|half|rest"
    rf"|a (?:few|couple|third)|several|an? {_PAST}{PEOPLE}|{NUMBER})\b"
)
# What follows a quantity that counts reviewers, and not rooms or drinks.
_SPEAKS = (
    rf"(?:(?: out)?(?: of)?(?: the| their)?(?: {NUMBER})? {_PAST}"
    rf"(?:{PEOPLE}s?|people|others?|them)\b|(?: out)? of(?: the)? {NUMBER}\b|\W*$"
    r"|(?: \w+ly| also)? (?:says?|said|f(?:i|ou)nds?|fe(?:el|lt)s?|th(?:ink|ought)s?|who|that"
    r"|(?:did|do|was|were|is|are|ha[dsv]e?)(?:n't)?|complain|report|describe|like|love|agree"
    r"|disagree|\w+ed|\w+ing)\b)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[.!?][\"'])\s+")
_CLAUSE_END = _pattern(
    r"[;:] |,? ?\b(?:but|while|whereas|however|although|though|yet|except|despite)\b,? ?"
    rf"|(?:,? (?:and|with)|,) (?={_SUBJECT}{_SPEAKS})|(?:,? and|,) (?=the (?:other|rest))"
)
_VERDICT = _pattern(
    r"\A(?:unfortunately,? )?(?:yes|no(?=[,.!]))\b(?:,? (?:it|they|there) "
    r"(?:is|are|do|does|has|have)(?: not|n't)?(?:[.,!](?: and)?| and))?[,.! ]*"
)
_DISPUTED = _pattern(
    r"\b(?:mix(?:ed|ture)?|split|divided|var(?:y|ies)|conflicting|differ(?:ing)?|hit or miss)\b"
)
_DISSENT = _pattern(
    r"\b(?:disagree[sd]?|otherwise|the opposite|(?:did|do|does|was|were)(?:n't| not))\W*$"
)
_FRACTION = _pattern(rf"\b(a|{NUMBER})[ -](third|quarter|fourth|fifth)s?\b")
_PARTS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5}
_COUNT = _pattern(rf"\b(?<!no )({NUMBER}){_SPEAKS}")
_PLURAL = _pattern(rf"(?<!to )(?<!to the )(?<!to our )(?<!on the )\b(?:{PEOPLE}s|people)\b")
_AMOUNTS: dict[Amount, re.Pattern[str]] = {
    1: _pattern(rf"\b(?:another|(?:an?|a single|the only|the other) {_PAST}{PEOPLE})\b"),
    "all": _pattern(
        rf"\b(?<!at )(?<!almost )(?<!nearly )(?:(?:all|every|both){_SPEAKS}|everyone|unanimous"
        r"|universal|(?<=s )(?:all|both) )"
    ),
    "most": _pattern(
        r"\b(?:(?<!the )most|most part|mostly|mainly|majority|(?:almost|nearly) (?:all|every\w*))\b"
    ),
    "half": _pattern(r"\bhalf\b"),
    "many": _pattern(rf"\b(?:many|several|multiple|numerous|a lot of){_SPEAKS}"),
    "few": _pattern(rf"\b(?:few|couple|minority){_SPEAKS}"),
    "some": _pattern(
        rf"\b(?:(?:some|the rest){_SPEAKS}|some(?: \w+)? reviews"
        rf"|(?<!many )(?<!few )(?<!most )(?<!several )other(?:s\b| {PEOPLE}s))"
    ),
}


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    side: Polarity | Literal["disputed"]
    amount: Amount


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text.strip()) if sentence]


def clauses(text: str) -> list[str]:
    parts = (part for sentence in sentences(text) for part in _CLAUSE_END.split(sentence))
    return [part.strip(" ,") for part in parts if re.search(r"\w", part)]


def statements(text: str) -> str:
    """`text` without its questions, such as a closing offer."""
    return " ".join(sentence for sentence in sentences(text) if not sentence.endswith("?"))


def without_verdict(text: str) -> str:
    """`text` without an opening yes or no, which sentiment alone cannot support."""
    rest = _VERDICT.sub("", text)
    return rest[:1].upper() + rest[1:]


def number(word: str) -> int:
    word = word.lower()
    return NUMBER_WORDS.index(word) if word in NUMBER_WORDS else int(word.replace(",", ""))


def read_claims(text: str, polarities: PolarityReader) -> Iterator[Claim]:
    parts = clauses(text)
    previous: Polarity = "neutral"
    for clause, polarity in zip(parts, polarities(parts), strict=True):
        if _DISPUTED.search(clause):
            yield Claim(clause, "disputed", "unstated")
            continue
        if _DISSENT.search(clause) and previous != "neutral":
            polarity = "negative" if previous == "positive" else "positive"
        previous = polarity
        yield Claim(clause, polarity, _amount(clause))


def _amount(clause: str) -> Amount:
    if fraction := _FRACTION.search(clause):
        parts = 1 if fraction[1].lower() == "a" else number(fraction[1])
        return parts / _PARTS[fraction[2].lower()]
    counts = [number(count[1]) for count in _COUNT.finditer(clause)]
    rest = _COUNT.sub("", clause)
    amounts = [*counts, *(amount for amount, pattern in _AMOUNTS.items() if pattern.search(rest))]
    if len(amounts) > 1:
        return "unclear"
    return amounts[0] if amounts else "plural" if _PLURAL.search(clause) else "unstated"
