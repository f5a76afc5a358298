"""Naming a point in reviewers' own words: "small room", "no parking", "value for money"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from wordofmouth.languages import vocabulary
from wordofmouth.stages.read.words import WORD, stem
from wordofmouth.store.pool import Entity

_TOKEN = re.compile(r"[^\W_]+(?:'t\b)?|[^\w\s'-]")
_BETWEEN = "copulas", "degrees", "negations", "links"
_PARTICIPLES = "ed", "ing"
_REACH, _USUAL_SHARE = 4, 0.2
_SHORTEST, _LONGEST = 2, 24


class Thing(NamedTuple):
    """ "pool", and "the pool"."""

    noun: str
    phrase: str


@cache
def _words(*kinds: str) -> frozenset[str]:
    lists = vocabulary.english("points")["words"]
    return frozenset(word for kind in kinds for word in lists[kind].split())


@cache
def _empty_stems() -> frozenset[str]:
    kinds = *_BETWEEN, "determiners", "verdicts", "general"
    return frozenset(map(stem, _words(*kinds) | vocabulary.words("language.foreign")))


@cache
def _whole_stems() -> frozenset[str]:
    return frozenset(map(stem, _words("wholes")))


def is_topical(key: str) -> bool:
    """Whether a stem may be what a point is about."""
    return _has_content(key) and key not in _whole_stems()


def _has_content(key: str) -> bool:
    return _SHORTEST <= len(key) <= _LONGEST and key.isalpha() and key not in _empty_stems()


def own_stems(entity: Entity) -> set[str]:
    """The entity itself is no point about it."""
    return set(map(stem, WORD.findall(f"{entity.name} {entity.kind}")))


def things(texts: Iterable[str]) -> Counter[str]:
    """What the texts pass judgement on, as in "the pool was" or "the pool.", by how often."""
    found: Counter[str] = Counter()
    for words in map(_tokens, texts):
        for (before, word), after in zip(pairwise(words), [*words[2:], "."], strict=False):
            is_judged = after in _words("copulas") or not after.isalnum()
            if is_judged and before in _words("determiners") and _has_content(stem(word)):
                found[word] += 1
    return found


def described(texts: Iterable[str]) -> Counter[str]:
    """How often each stem stands where a noun or an adjective does: "the X", "too X", "X was"."""
    found: Counter[str] = Counter()
    openers, copulas = _words("determiners", "degrees", "verdicts"), _words("copulas")
    for words in map(_tokens, texts):
        found.update(
            {
                stem(word)
                for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False)
                if before in openers
                or after in copulas
                or (before in copulas and not word.endswith(_PARTICIPLES))
            }
        )
    return found


def name_of(key: str, texts: Sequence[str]) -> str:
    """The stem `key` with the word that these texts usually put with it, or else by itself."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for words in map(_tokens, texts):
        at = next((at for at, word in enumerate(words) if stem(word) == key), None)
        for partner, phrase in _phrases(words, at) if at is not None else ():
            forms[partner][phrase] += 1
    alone = forms.pop("", Counter())
    usual = max(forms.values(), key=Counter.total, default=alone)
    is_usual = usual.total() >= max(2, _USUAL_SHARE * len(texts)) or not alone
    return next((name for name, _ in (usual if is_usual else alone).most_common(1)), key)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().replace("’", "'"))


def _phrases(words: list[str], at: int) -> Iterator[tuple[str, str]]:
    """The word alone, and with the nearest topical word on each side: (that word's stem, name)."""
    alone = _phrase(words, at, at)
    yield "" if alone == words[at] else "not", alone
    for step in (-1, 1):
        for other in range(at + step, at + step * (_REACH + 1), step):
            if not 0 <= other < len(words):
                break
            if words[other] not in _words(*_BETWEEN):
                if _has_content(stem(words[other])):
                    yield stem(words[other]), _phrase(words, min(at, other), max(at, other))
                break


def _phrase(words: list[str], first: int, last: int) -> str:
    before = [word for word in words[max(first - 3, 0) : first] if word not in _words("degrees")]
    kept = [word for word in words[first : last + 1] if word not in _words("degrees")]
    if len(kept) > 2 and _words("copulas").issuperset(kept[1:-1]):
        kept = [kept[-1], kept[0]]
    elif before and before[-1] in _words("negations"):
        kept = [*before[-2 if before[-1] == "t" else -1 :], *kept]
    return " ".join(kept).replace("n t ", "n't ")
