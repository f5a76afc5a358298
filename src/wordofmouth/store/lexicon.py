"""Each language's words, sorted by how much they say about a name.

The index of names is made with `stem` and the English `rarity`, whatever a question's language.
"""

import re
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from typing import Any

from wordofmouth.languages.vocabulary import LANGUAGES, table, unaccented

EVERYDAY, UNCOMMON, COINED = 1.0, 2.0, 3.0


def _vocabulary(code: str) -> dict[str, Any]:
    return table(code, "understanding")


_IN_NAMES: dict[str, str] = _vocabulary("en")["foreign"]
_SPELLINGS: dict[str, str] = _vocabulary("en")["spellings"]
_UNINFLECTED = frozenset(_vocabulary("en")["classes"]["function"].split())
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul, where a word's end is not marked.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
_LETTERS = rf"[^\W_{_UNSPACED}]+(?:[\u0300-\u036f]+[^\W_{_UNSPACED}]*)*"
WORD = re.compile(
    r"[Bb](?i:(?:ed)? ?(?:&|and|'?n'?) ?b(?:reakfast)?s?)\b"
    rf"|{_LETTERS}(?:['’]{_LETTERS})*|&|(?<=\w)\+(?![^\W\d_])"
    rf"|{'|'.join(_IN_NAMES['unspaced_type'].split())}|[{_UNSPACED}]"
)
# Outside English, it parts two words: "l'Ondine", "Ondine'de".
ELISION = re.compile(r"(?<=\w)['’](?![sS]\b)(?=\w)")
_BED_AND_BREAKFAST = re.compile(r"b(?:ed)? ?(?:&|and|n) ?b(?:reakfast)?s?")


@lru_cache(maxsize=8_192)
def stem(word: str) -> str:
    """One spelling for a word's cases, accents, plural, possessive, abbreviations and "-our"."""
    folded = unaccented(word.casefold(), "NFKD").replace("’", "'")
    bare = folded.replace("'", "")
    if bare in _UNINFLECTED:
        return bare
    if _BED_AND_BREAKFAST.fullmatch(bare):
        return "bnb"
    bare = folded.removesuffix("'s").replace("'", "")
    if len(bare) > 3 and bare[-1] == "s" and bare[-2] != "s" and bare[-2].isalpha():
        bare = bare[:-1]
    if len(bare) > 5 and bare.endswith("our"):
        bare = bare[:-2] + "r"
    return _SPELLINGS.get(bare, bare)


def stems(text: str) -> list[str]:
    return list(map(stem, WORD.findall(text)))


@cache
def word_list(name: str, code: str = "en") -> frozenset[str]:
    """The "topic" words are dishes, dates and technologies: capitalised, and yet not names."""
    words = (LANGUAGES / code / f"{name}-words.txt").read_text(encoding="utf-8").split()
    return frozenset(map(stem, words) if name == "topic" else words)


@cache
def codes() -> tuple[str, ...]:
    """The languages that have words, English first."""
    found = {path.parent.name for path in LANGUAGES.glob("*/understanding.toml")}
    return ("en", *sorted(found - {"en"}))


class Language:
    """What `languages/<code>/understanding.toml` says. One with no such file borrows English."""

    def __init__(self, code: str) -> None:
        self.code, self.has_words = code, code == "en" or code in codes()
        self.vocabulary = _vocabulary(code if self.has_words else "en")
        self.words = {k: frozenset(self.stems(v)) for k, v in self.vocabulary["classes"].items()}
        self.kinds = [frozenset(self.stems(nouns)) for nouns in self.vocabulary["kinds"]]
        in_names = {key: frozenset(stems(words)) for key, words in _IN_NAMES.items()}
        self.function = self.words["function"] | in_names["link"]
        # Words that say what sort of thing a name belongs to, and that people leave out of it.
        self.types = self.words["type"].union(
            *self.kinds[:2], in_names["type"], in_names["unspaced_type"]
        )
        # The least rarity of a word whose capital marks a name.
        self.least_capitalised = UNCOMMON if "capitalised_nouns" in self.vocabulary else 0.5
        self.rarity = lru_cache(4_096)(self._rarity)
        self.meanings = cache(self._meanings)

    def spaced(self, text: str) -> str:
        """As long as `text`, with its elided words set apart."""
        return text if self.code == "en" else ELISION.sub(" ", text)

    def stems(self, text: str) -> list[str]:
        return stems(self.spaced(text))

    def terms(self, text: str) -> list[str]:
        """The stems, with each of the vocabulary's compounds as one."""
        text = " ".join(["", *self.stems(text), ""])
        for apart, together in self.meanings("compounds").items():
            text = text.replace(apart, together)
        return text.split()

    def nouns(self, text: str) -> list[str]:
        return (words := self.terms(text)) + self.tags(words)

    def tags(self, words: list[str]) -> list[str]:
        """One for each of the `kinds` that these terms name. They are alike in every language."""
        return [f"#{n}" for n, kind in enumerate(self.kinds) if not kind.isdisjoint(words)]

    def classes(self, words: Iterable[str]) -> set[str]:
        """The vocabulary's classes that any of these stems is in."""
        own = set(words)
        return {name for name, members in self.words.items() if not members.isdisjoint(own)}

    def meant(self, table: str, words: Iterable[str]) -> list[str]:
        """The keys that these stems stand under in one of the vocabulary's tables."""
        return [own for word in words if (own := self.meanings(table).get(word))]

    def points(self, text: str) -> bool:
        """Whether it has an ordinal, or a word such as "other"."""
        words = self.terms(text)
        return bool(self.meant("ordinals", words) or self.words["other"].intersection(words))

    def plain_degree(self, word: str) -> str:
        """ "Quiet" for "quietest", "big" for "bigger", and any other word as it is."""
        return self._degrees.get(word.lower(), word)

    def is_slip(self, word: str) -> bool:
        """Whether a stem is no word, but an everyday one with a letter or two amiss."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extractOne

        if len(word) < 4 or self.rarity(word) < COINED:
            return False
        everyday = word_list("everyday", self.code if self.has_words else "en")
        # A short name is often one letter from a word, as "Sony" is, but seldom has its letters.
        alike = [w for w in everyday if w[0] == word[0] and (word[5:] or set(w) == set(word))]
        return bool(extractOne(word, alike, scorer=OSA.distance, score_cutoff=1 + (len(word) > 8)))

    def _meanings(self, table: str) -> dict[str, str]:
        pairs = self.vocabulary[table].items()
        if table == "compounds":
            return {f" {' '.join(self.stems(k))} ": f" {stem(v)} " for k, v in pairs}
        own = {word: key for key, words in pairs for word in self.stems(words)}
        if table == "amounts":
            spelt = {stem(k): v for k, v in self.vocabulary["spellings"].items() if v.isdecimal()}
            return {str(n): str(n) for n in range(100)} | spelt | own
        return own

    @cached_property
    def _degrees(self) -> dict[str, str]:
        return {
            root + ending: plain
            for plain in reversed(self.vocabulary["adjectives"].split())
            for root in (plain, plain + plain[-1], plain[:-1], plain[:-1] + "i")
            for ending in self.vocabulary["degrees"]
        }

    def _rarity(self, word: str) -> float:
        """How strongly a stem suggests a name: from 0, for "the", to `COINED`, for no word."""
        if word in self.function:
            return 0.0
        if word in self.types:
            return 0.5
        if word.isdigit() or (word[:-2].isdigit() and word.endswith(("st", "nd", "rd", "th"))):
            return EVERYDAY if len(word) < 4 else UNCOMMON
        if len(word) == 1 or word in VARIANTS or word in self.words["scenery"]:
            return EVERYDAY
        if word in word_list("topic"):
            return EVERYDAY
        if word in word_list("everyday", self.code if self.has_words else "en"):
            return EVERYDAY
        if self is not ENGLISH:  # An English word stands out more in another language.
            return rarity(word) if rarity(word) != EVERYDAY else UNCOMMON
        return UNCOMMON if len(word) == 2 or word in word_list("dictionary") else COINED


language = cache(Language)
ENGLISH = language("en")
rarity = ENGLISH.rarity
# Words that tell one model in a product line from another.
VARIANTS = ENGLISH.words["variant"]
