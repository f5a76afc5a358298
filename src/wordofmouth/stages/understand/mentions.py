"""Finding the names of entities in a text."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.understand import lookup
from wordofmouth.stages.understand.phrases import Phrase, PhraseTree
from wordofmouth.store.lexicon import (
    COINED,
    TYPE_WORDS,
    UNCOMMON,
    VARIANTS,
    WORD,
    WORDS,
    rarity,
    stem,
)
from wordofmouth.store.names import name_words
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

FAINT, LIKELY, FIRM = 1.5, 2.5, 3.5
SMALL_STORE = 50
_WORD_AND_GAP = re.compile(f"({WORD.pattern})")
_CLAUSE_BREAK = re.compile(r"[;?!\n]|(?<=\w{3})\.\s")


class Mention(NamedTuple):
    """A `faint` one is as likely to be ordinary words ("the bridge"), and needs other support."""

    start: int
    end: int
    phrase: Phrase
    strength: float

    @property
    def entities(self) -> tuple[Entity, ...]:
        return self.phrase.entities

    @property
    def faint(self) -> bool:
        return self.strength < FIRM


class _Words:
    def __init__(self, text: str) -> None:
        pieces = _WORD_AND_GAP.split(text)
        self.text, self.written, self.gaps = text, pieces[1::2], pieces[::2]
        self.stems, self.places = tuple(map(stem, self.written)), [*accumulate(map(len, pieces))]

    def beside(self, at: int, gap: int) -> str:
        """The stem at `at`, if no punctuation in `gap` parts it from its neighbour."""
        joins = 0 <= at < len(self.stems) and not self.gaps[gap].strip(" \"'“”*-")
        return self.stems[at] if joins else ""

    def is_capitalised(self, at: int) -> bool:
        chosen = at > 0 and self.gaps[at].strip()[-1:] not in (".", "?", "!")
        return chosen and self.written[at][0].isupper() and rarity(self.stems[at]) > 0


class MentionFinder:
    def __init__(self, store: Store) -> None:
        self._store, self._tree = store, PhraseTree(store)

    def find(self, text: str) -> list[Mention]:
        """The longest names in `text`, in order and without overlaps."""
        words, phrase_of, free = _Words(text), self._current_tree().phrase, 0
        is_small = self._store.entity_count() <= SMALL_STORE
        mentions: list[Mention] = []
        for first in range(size := len(words.stems)):
            phrases, stop = [], first
            while (stop := stop + 1) <= size and (phrase := phrase_of(words.stems[first:stop])):
                phrases += [phrase] * bool(phrase.entities)
            for phrase in reversed(phrases if first >= free or mentions[-1].faint else ()):
                stop = first + len(phrase.words)
                strength = _in_context(phrase, words, first, stop, is_small)
                if strength >= (FIRM if first < free else FAINT):
                    del mentions[len(mentions) - (first < free) :]
                    free = stop + _type_words(words, stop)
                    start, end = words.places[2 * first], words.places[2 * free - 1]
                    end -= 2 * _is_possessive(text[start:end], phrase)
                    mentions.append(Mention(start, end, phrase, strength))
                    break
        return mentions

    def resolve(self, id_or_name: str) -> Entity:
        """The one entity that a caller means by an id, a name, an alias or a short form."""
        words = name_words(id_or_name)
        return lookup.resolve(self._store, id_or_name, self._current_tree().phrase(words or ("?",)))

    def search(self, text: str, limit: int) -> list[Entity]:
        """The best entities for what has been typed so far."""
        return lookup.search(self._store, text, limit)

    def _current_tree(self) -> PhraseTree:
        if self._tree.generation != self._store.generation:
            self._tree = PhraseTree(self._store)
        return self._tree


def _in_context(phrase: Phrase, words: _Words, first: int, stop: int, is_small: bool) -> float:
    before, after = words.beside(first - 1, first), words.beside(stop, stop)
    written = words.text[words.places[2 * first] : words.places[2 * stop - 1]]
    full = phrase.whole and stop - first > 1 and phrase.best[0].covered.bit_count() > 1
    coined = any(rarity(word) == COINED or not word.isalpha() for word in phrase.words)
    if written.isdigit():
        return FIRM * (phrase.whole and (len(written) > 4 or words.gaps[first].endswith("#")))
    if _CLAUSE_BREAK.search(written) and not any(written in f.name.text for f in phrase.best):
        return 0.0
    # As "Acorn" is part of "Acorn Road", "Golden" of "Golden Dragon" and "K8" of "K8 Pro".
    goes_on = after not in TYPE_WORDS and bool(after) and words.is_capitalised(stop)
    numbered = after[:1].isdigit() and words.written[stop][0].isdigit() and not full
    if (
        (after in VARIANTS and (goes_on or written[-1].isdigit()))
        or (numbered and words.beside(stop + 1, stop + 1) not in WORDS["counted"])
        or (not phrase.has_core and (goes_on or WORDS["landmark"] & {after, phrase.words[-1]}))
        or (stop - first == 1 and (after in WORDS["landmark"] or (goes_on and not coined)))
        or (not phrase.leading and not coined and before and words.is_capitalised(first - 1))
    ):
        return 0.0
    capitals = any(map(words.is_capitalised, range(first, stop)))
    typed = bool(_type_words(words, stop)) or phrase.words[-1] in TYPE_WORDS - WORDS["part"]
    framed = before in WORDS["definite"] or after in WORDS["owning"]
    strength = phrase.strength + 1.25 * capitals + 0.5 * (framed + typed)
    if before in WORDS["naming"]:
        return strength + 2.0
    if before in WORDS["indefinite"] or (before in WORDS["locating"] and not phrase.leading):
        return min(strength - 1, FIRM if full and (coined or capitals) else LIKELY - 0.25)
    is_marked = capitals or coined or typed or (full and framed) or stop - first > 2
    is_telling = phrase.leading or phrase.has_core
    # Among few names, an uncommon word is seldom one of them by chance.
    if is_small and is_telling and max(map(rarity, phrase.words)) >= UNCOMMON:
        return strength + (FIRM - LIKELY)
    return strength if is_marked and (is_telling or framed) else min(strength, FIRM - 0.25)


def _type_words(words: _Words, stop: int) -> int:
    """How many words a mention takes in with "... hotel" or "... guest house"."""
    after = words.beside(stop, stop)
    if after in TYPE_WORDS and words.beside(stop + 1, stop + 1) in TYPE_WORDS - WORDS["part"]:
        return 2
    return after in TYPE_WORDS and (after not in WORDS["part"] or words.is_capitalised(stop))


def _is_possessive(written: str, phrase: Phrase) -> bool:
    """Whether a closing "'s" is no part of the name."""
    own = re.search(r"(\w+)['’]s$", written)
    spellings = " ".join(fit.name.text for fit in phrase.best) if own else ""
    return own is not None and not re.search(rf"(?i){own[1]}['’]?s", spellings)


def mask_names(text: str, mentions: Sequence[Mention]) -> str:
    for mention in reversed(mentions):
        if not mention.faint:
            text = text[: mention.start] + NAME_MASK + text[mention.end :]
    return text
