"""Naming a point in reviewers' own words: "small room", "no parking", "value for money"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from wordofmouth.languages.vocabulary import table
from wordofmouth.stages.read.words import WORD, stem
from wordofmouth.store.lexicon import EVERYDAY, rarity
from wordofmouth.store.pool import Entity

_TOKEN = re.compile(r"[^\W_]+(?:'t\b)?|[^\w\s'-]")
_PARTICIPLES = "ed", "ing"
_REACH, _USUAL_SHARE = 4, 0.2
_SHORTEST, _LONGEST = 2, 24
# With no list of a language's little words, any word of fewer bytes than this is taken for one.
_SHORTEST_UNLISTED = 5
# A name nearly always has a capital, and seldom an article or an adjective.
_CAPITALS_OF_A_NAME, _OPENERS_OF_A_NAME, _USES_OF_A_NAME = 0.8, 0.2, 15


class Thing(NamedTuple):
    """ "pool", and "the pool"."""

    noun: str
    phrase: str


@cache
def phrases(language: str | None) -> "Phrases":
    return Phrases(language or "en")


class Phrases:
    """By a language's `points.toml`. Without one, a point is named by any longer word."""

    def __init__(self, language: str) -> None:
        own = table(language, "points")
        self._is_listed = bool(own)
        self._grammar, self._questions = own.get("grammar", {}), own.get("questions", {})

        def words(*kinds: str) -> frozenset[str]:
            return frozenset(word for kind in kinds if own for word in own["words"][kind].split())

        self._copulas, self._degrees = words("copulas"), words("degrees")
        self._negations, self._determiners = words("negations"), words("determiners")
        self._between = words("copulas", "degrees", "negations", "links")
        self._openers = words("determiners", "degrees", "verdicts")
        self._empty = frozenset(map(stem, self._between | self._openers | words("general")))
        self.vague = words("vague")
        self._wholes = frozenset(map(stem, words("wholes")))

    def question(self, kind: str, name: str) -> str:
        """The "thing", "point" or "fact" question about `name`."""
        template: str = self._questions.get(kind, "{Name}?")
        return template.format(name=name, Name=name[:1].upper() + name[1:])

    def is_topical(self, key: str) -> bool:
        """Whether a stem may be what a point is about."""
        return self._has_content(key) and key not in self._wholes

    def is_taste(self, wish: str) -> bool:
        """As "soft beds" is: the most praised beds may well be firm."""
        return "taste" in self._grammar and bool(re.search(self._grammar["taste"], wish.lower()))

    def subjects(self, texts: Iterable[str]) -> Counter[Thing]:
        """What the texts pass judgement on, as in "the pool was", by how often."""
        pattern, found = self._grammar.get("subject"), Counter[Thing]()
        for text in texts if pattern else ():
            for match in re.finditer(pattern, text.lower().replace("’", "'")):
                if self.is_topical(stem(noun := match["noun"])):
                    noun = noun.capitalize() if self._grammar.get("capitalised_nouns") else noun
                    article = self._grammar.get("article") or match["article"]
                    found[Thing(noun, article + noun)] += 1
        return found

    def is_thing(self, word: str, texts: Iterable[str]) -> bool:
        """Whether a text has it as "the pool was" or "the pool."."""
        return any(
            own == word
            and before in self._determiners
            and (after in self._copulas or not after.isalnum())
            for words in map(_tokens, texts)
            for (before, own), after in zip(pairwise(words), [*words[2:], "."], strict=False)
        )

    def is_name(self, key: str, texts: Sequence[str]) -> bool:
        """Whether the stem is a host's or a street's name, by how these texts write it."""
        uses = [
            (before.lower(), word)
            for words in map(_TOKEN.findall, texts[:_USES_OF_A_NAME])
            for before, word in pairwise([".", *words])
            if stem(word) == key
        ]
        capitals = [before for before, word in uses if word.istitle()]
        opened = sum(before in self._openers for before, _ in uses)
        if len(capitals) < _CAPITALS_OF_A_NAME * len(uses) or opened > _OPENERS_OF_A_NAME * len(
            uses
        ):
            return False
        if any(before.isalnum() for before in capitals):
            return not self._grammar.get("capitalised_nouns") or len(uses) > _REACH
        return self is phrases("en") and all(rarity(word.lower()) > EVERYDAY for _, word in uses)

    def described(self, texts: Iterable[str]) -> Counter[str]:
        """How often each stem stands where a noun or an adjective does: "the X", "X was"."""
        found: Counter[str] = Counter()
        openers, copulas = self._openers, self._copulas
        for words in map(_tokens, texts):
            found.update(
                {
                    stem(word)
                    for before, word, after in zip(
                        ["", *words], words, [*words[1:], ""], strict=False
                    )
                    if before in openers
                    or after in copulas
                    or (before in copulas and not word.endswith(_PARTICIPLES))
                }
            )
        return found

    def name_of(self, key: str, texts: Sequence[str]) -> str:
        """The stem `key` with the word that these texts usually put with it, or else by itself."""
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        for words in map(_tokens, texts):
            at = next((at for at, word in enumerate(words) if stem(word) == key), None)
            for partner, phrase in self._phrases(words, at) if at is not None else ():
                forms[partner][phrase] += 1
        alone = forms.pop("", Counter())
        least = max(2, _USUAL_SHARE * len(texts)) if alone else 0
        usual = sorted(
            (k for k in forms if forms[k].total() >= least), key=lambda k: -forms[k].total()
        )
        chosen = next((forms[k] for k in usual if k == "not" or not self.is_name(k, texts)), alone)
        name = next((name for name, _ in chosen.most_common(1)), key)
        return _as_written(name, texts) if self._grammar.get("capitalised_nouns") else name

    def _has_content(self, key: str) -> bool:
        is_word = _SHORTEST <= len(key) <= _LONGEST and key.isalpha() and key not in self._empty
        return is_word and (self._is_listed or len(key.encode()) >= _SHORTEST_UNLISTED)

    def _phrases(self, words: list[str], at: int) -> Iterator[tuple[str, str]]:
        """The word alone, and with the nearest topical word on each side: (its stem, the name)."""
        alone = self._phrase(words, at, at)
        yield "" if alone == words[at] else "not", alone
        for step in (-1, 1):
            for other in range(at + step, at + step * (_REACH + 1), step):
                if not 0 <= other < len(words):
                    break
                if words[other] not in self._between:
                    if self._has_content(stem(words[other])):
                        yield stem(words[other]), self._phrase(words, *sorted((at, other)))
                    break

    def _phrase(self, words: list[str], first: int, last: int) -> str:
        before = [word for word in words[max(first - 3, 0) : first] if word not in self._degrees]
        kept = [word for word in words[first : last + 1] if word not in self._degrees]
        if len(kept) > 2 and self._copulas.issuperset(kept[1:-1]):
            kept = [kept[0], kept[-1]][:: -1 if self._grammar.get("adjective_first") else 1]
        elif before and before[-1] in self._negations:
            kept = [*before[-2 if before[-1] == "t" else -1 :], *kept]
        if " ".join(compound := [kept[-1], *words[last + 1 : last + 2]]) in self._grammar.get(
            "compounds", ()
        ):
            kept[-1:] = compound
        elided = self._grammar.get("elided", ())
        text = "".join(f"{word}'" if word in elided else f"{word} " for word in kept)
        return text.strip().replace("n t ", "n't ")


def own_stems(entity: Entity) -> set[str]:
    """The entity itself is no point about it."""
    return set(map(stem, WORD.findall(f"{entity.name} {entity.kind}")))


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().replace("’", "'"))


def _as_written(name: str, texts: Sequence[str]) -> str:
    """Each word with the capital that it has inside a sentence."""
    spellings = Counter(word for text in texts for word in WORD.findall(text)[1:])
    return WORD.sub(lambda word: max(word[0], word[0].title(), key=spellings.__getitem__), name)
