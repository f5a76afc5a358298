"""A language's words, sorted by how much they say about a name."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

LANGUAGE = Path(__file__).parents[1] / "languages" / "en"

_LETTERS = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*"
WORD = re.compile(
    r"[Bb](?i:(?:ed)? ?(?:&|and|'?n'?) ?b(?:reakfast)?s?)\b"
    rf"|{_LETTERS}(?:['’]{_LETTERS})*|&|(?<=\w)\+(?![^\W\d_])"
)
_BED_AND_BREAKFAST = re.compile(r"b(?:ed)? ?(?:&|and|n) ?b(?:reakfast)?s?")

VOCABULARY = tomllib.loads((LANGUAGE / "understanding.toml").read_text(encoding="utf-8"))
FUNCTION_WORDS = frozenset(VOCABULARY["classes"]["function"].split())
_SPELLINGS: dict[str, str] = VOCABULARY["spellings"]


@lru_cache(maxsize=4_096)
def stem(word: str) -> str:
    """One spelling for a word's cases, accents, plural, possessive, abbreviations and "-our"."""
    folded = word.casefold()
    if not folded.isascii():
        parts = unicodedata.normalize("NFKD", folded)
        folded = "".join(part for part in parts if not unicodedata.combining(part))
    folded = folded.replace("’", "'")
    bare = folded.replace("'", "")
    if bare in FUNCTION_WORDS:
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


def meanings(table: str) -> dict[str, str]:
    """For each stem in one of the vocabulary's tables, the key that it stands under."""
    return {word: key for key, words in VOCABULARY[table].items() for word in stems(words)}


WORDS = {name: frozenset(stems(words)) for name, words in VOCABULARY["classes"].items()}
KINDS = [frozenset(stems(nouns)) for nouns in VOCABULARY["kinds"]]
# Words that say what sort of thing a name belongs to, and that people leave out of it.
TYPE_WORDS = WORDS["type"].union(*KINDS[:2])
# Words that tell one model in a product line from another.
VARIANTS = WORDS["variant"]


@cache
def word_list(name: str) -> frozenset[str]:
    """The "topic" words are dishes, dates and technologies: capitalised, and yet not names."""
    words = (LANGUAGE / f"{name}-words.txt").read_text(encoding="utf-8").split()
    return frozenset(map(stem, words) if name == "topic" else words)


def classes(words: Iterable[str]) -> set[str]:
    """The vocabulary's classes that any of these stems is in."""
    own = set(words)
    return {name for name, members in WORDS.items() if not members.isdisjoint(own)}


@lru_cache(maxsize=4_096)
def plain_degree(word: str) -> str:
    """ "Quiet" for "quietest", "big" for "bigger", and any other word as it is."""
    for plain in VOCABULARY["adjectives"].split():
        roots = (plain, plain + plain[-1], plain[:-1], plain[:-1] + "i")
        if any(word.lower() == root + ending for root in roots for ending in VOCABULARY["degrees"]):
            return plain
    return word


EVERYDAY, UNCOMMON, COINED = 1.0, 2.0, 3.0


@lru_cache(maxsize=4_096)
def rarity(word: str) -> float:
    """How strongly a stem suggests a name: from 0, for "the", to `COINED`, for no word at all."""
    if word in FUNCTION_WORDS:
        return 0.0
    if word in TYPE_WORDS:
        return 0.5
    if word.isdigit() or (word[:-2].isdigit() and word.endswith(("st", "nd", "rd", "th"))):
        return EVERYDAY if len(word) < 4 else UNCOMMON
    if len(word) == 1 or word in VARIANTS or word in WORDS["scenery"]:
        return EVERYDAY
    if word in word_list("topic") or word in word_list("everyday"):
        return EVERYDAY
    return UNCOMMON if len(word) == 2 or word in word_list("dictionary") else COINED
