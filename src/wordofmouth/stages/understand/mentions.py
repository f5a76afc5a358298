"""Finding the names of entities in a text."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.understand.lookup import Lookup
from wordofmouth.stages.understand.phrases import Phrase
from wordofmouth.store.lexicon import COINED, ENGLISH, UNCOMMON, VARIANTS, WORD, Language, stem
from wordofmouth.store.pool import Entity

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
    def __init__(self, text: str, language: Language) -> None:
        pieces, self.language = _WORD_AND_GAP.split(language.spaced(text)), language
        self.text, self.written, self.gaps = text, pieces[1::2], pieces[::2]
        self.stems, self.places = tuple(map(stem, self.written)), [*accumulate(map(len, pieces))]

    def beside(self, at: int, gap: int) -> str:
        """The stem at `at`, if no punctuation in `gap` parts it from its neighbour."""
        joins = 0 <= at < len(self.stems) and not self.gaps[gap].strip(" \"'“”*-")
        return self.stems[at] if joins else ""

    def is_capitalised(self, at: int) -> bool:
        chosen = at > 0 and self.gaps[at].strip()[-1:] not in (".", "?", "!", "¿")
        is_rare = self.language.rarity(self.stems[at]) >= self.language.least_capitalised
        return chosen and self.written[at][0].isupper() and is_rare

    def is_type(self, at: int) -> bool:
        """Whether the word at `at` goes with the name before it, as in "... guest house"."""
        word, own = self.beside(at, at), self.language.types - self.language.words["part"]
        goes_on = word in own or self.beside(at + 1, at + 1) in own
        return word in self.language.types and (goes_on or self.is_capitalised(at))


class MentionFinder(Lookup):
    def find(self, text: str, language: Language = ENGLISH) -> list[Mention]:
        """The longest names in `text`, in order and without overlaps."""
        words, free = _Words(text, language), 0
        is_small = self.store.entity_count() <= SMALL_STORE
        mentions: list[Mention] = []
        for first in range(size := len(words.stems)):
            phrases, stop = [], first
            while (stop := stop + 1) <= size and (phrase := self.phrase(words.stems[first:stop])):
                phrases += [phrase] * bool(phrase.entities)
            for phrase in reversed(phrases if first >= free or mentions[-1].faint else ()):
                stop = first + len(phrase.words)
                strength = _in_context(phrase, words, first, stop, is_small)
                if strength >= (FIRM if first < free else FAINT):
                    del mentions[len(mentions) - (first < free) :]
                    free = stop + (words.is_type(stop) and 1 + words.is_type(stop + 1))
                    start, end = words.places[2 * first], words.places[2 * free - 1]
                    is_own = re.search(r"['’]s\b", phrase.best[0].name.text)
                    end -= 2 * (text.endswith(("'s", "’s"), start, end) and not is_own)
                    mentions.append(Mention(start, end, phrase, strength))
                    break
        return mentions


def _in_context(phrase: Phrase, words: _Words, first: int, stop: int, is_small: bool) -> float:
    before, after = words.beside(first - 1, first), words.beside(stop, stop)
    language = words.language
    written = words.text[words.places[2 * first] : words.places[2 * stop - 1]]
    known, rarities = language.words, [*map(language.rarity, phrase.words)]
    full = phrase.whole and stop - first > 1 and phrase.best[0].covered.bit_count() > 1
    coined = COINED in rarities or not "".join(phrase.words).isalpha()
    capitals = any(map(words.is_capitalised, range(first, stop)))
    if written.isdigit():
        return FIRM * (phrase.whole and (len(written) > 4 or words.gaps[first].endswith("#")))
    if _CLAUSE_BREAK.search(written) and not any(written in f.name.text for f in phrase.best):
        return 0.0
    # As "Acorn" is part of "Acorn Road", "Golden" of "Golden Dragon" and "K8" of "K8 Pro".
    goes_on = after not in language.types and bool(after) and words.is_capitalised(stop)
    numbered = after[:1].isdigit() and words.written[stop][0].isdigit() and not full
    if (
        (after in VARIANTS and (goes_on or written[-1].isdigit()))
        or (numbered and words.beside(stop + 1, stop + 1) not in known["counted"])
        or (not phrase.has_core and (goes_on or known["landmark"] & {after, phrase.words[-1]}))
        or (stop - first == 1 and (after in known["landmark"] or (goes_on and not coined)))
        or (not phrase.leading and not coined and before and words.is_capitalised(first - 1))
    ):
        return 0.0
    if not language.has_words:  # Any word may be an everyday one.
        return FIRM * (capitals or (phrase.has_core and not phrase.typos))
    typed = words.is_type(stop) or phrase.words[-1] in language.types - known["part"]
    framed = before in known["definite"] or after in known["owning"]
    is_called = before in known["naming"]
    strength = phrase.strength + 1.25 * capitals + 0.5 * (framed + typed) + 2 * is_called
    strength += sum(rarities) - sum(map(ENGLISH.rarity, phrase.words))
    if before in known["indefinite"] or (before in known["locating"] and not phrase.leading):
        return min(strength - 1, FIRM if full and (coined or capitals) else LIKELY - 0.25)
    is_marked = is_called or capitals or coined or typed or (full and framed) or stop - first > 2
    is_telling = phrase.leading or phrase.has_core
    # Among few names, an uncommon word is seldom one of them by chance.
    if is_small and is_telling and max(rarities) >= UNCOMMON:
        return strength + (FIRM - LIKELY)
    return strength if is_marked and (is_telling or framed) else min(strength, FIRM - 0.25)


def mask_names(text: str, mentions: Sequence[Mention]) -> str:
    for mention in reversed(mentions):
        if not mention.faint:
            text = text[: mention.start] + NAME_MASK + text[mention.end :]
    return text
