"""The phrases that can name an entity: a tree of words, grown from the store's index on demand."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from wordofmouth.stages.understand.alignment import fit_phrase, may_be_misspelt
from wordofmouth.store import names
from wordofmouth.store.lexicon import COINED, VARIANTS, rarity
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

_ENTITIES_PER_KEY = 12
_PHRASES_KEPT = 16_384


class Phrase:
    """`fits` are to the names that have these words. If it is `crowded`, so have many others."""

    def __init__(self, words: tuple[str, ...], entities: Sequence[Entity], crowded: bool) -> None:
        self.words, self.crowded = words, crowded
        own = (name for entity in dict.fromkeys(entities) for name in names.names_of(entity))
        self.fits = [fit for name in own for fit in fit_phrase(name, words)]
        closed = [fit for fit in self.fits if not fit.open and fit.covered & fit.name.core]
        self.typos = min((fit.typos for fit in closed), default=0)
        closed = [fit for fit in closed if fit.typos == self.typos]
        whole = [fit for fit in closed if not fit.name.content & ~fit.covered]
        # "iPhone 15" is the Apple iPhone 15, and not the Apple iPhone 15 Pro.
        base = [f for f in closed if not VARIANTS & {*f.name.words[f.covered.bit_length() :][:1]}]
        self.best = whole or base or closed
        self.whole, self.leading = bool(whole), any(fit.first == 0 for fit in self.best)
        self.has_core = any(not fit.name.core & ~fit.covered for fit in self.best)
        meant = {fit.name.entity for fit in self.best}
        self.entities = tuple(sorted(meant, key=lambda entity: entity.name + entity.id))

    @cached_property
    def strength(self) -> float:
        """How much it sounds like a name, out of context."""
        words, weight = self.words, max(fit.weight for fit in self.best)
        strength = weight + 0.75 * (self.whole + self.has_core) + 0.5 * self.leading
        if self.typos and len(words) == 1:
            # "Hilton" is one slip from the end of "Pizza Hut Cherry Hinton".
            likely = rarity(words[0]) == COINED and (self.leading or self.has_core)
            return likely * (strength - (0.75 if len(words[0]) > 4 else 2.0))
        # A town's name turns up at any place in many names. A chain's or a brand's keeps its place.
        is_town = len(self.entities) > 2 and len({fit.first for fit in self.best}) > 1
        if is_town and not self.whole and "".join(words).isalpha():
            return min(strength, len(words) - 1.0)
        return strength + (words[0].isdigit() and not VARIANTS.isdisjoint(words))


class PhraseTree:
    """Threads may share it: a race only repeats work."""

    def __init__(self, store: Store) -> None:
        self.store, self._grown = store, lru_cache(_PHRASES_KEPT)(self._grow)

    def phrase(self, words: tuple[str, ...]) -> Phrase | None:
        """None if no name has these words, and so none has more."""
        return self._grown(words, self.store.generation)

    def _grow(self, words: tuple[str, ...], generation: object) -> Phrase | None:
        word, key = words[-1], names.word_key("".join(words[-2:]))
        keys, entities = [key, names.whole_key("".join(words))], []
        if len(words) == 1:
            keys += names.typo_keys(word) * may_be_misspelt(word)
            # The head finds "Limehouse" for the "lime" of "lime house".
            keys += [names.head_key(word)] * (len(word) >= 3 and rarity(word) > 0)
        elif len(words) <= names.MAX_NAME_WORDS and (shorter := self.phrase(words[:-1])):
            entities = [fit.name.entity for fit in shorter.fits if fit.extended(word)]
            keys *= shorter.crowded
        else:
            return None
        found = self.store.entities_by_key(keys, _ENTITIES_PER_KEY + 1) if keys else {}
        crowded = len(found.get(key, ())) > _ENTITIES_PER_KEY
        phrase = Phrase(words, [e for some in found.values() for e in some] + entities, crowded)
        return phrase if crowded or phrase.fits else None
