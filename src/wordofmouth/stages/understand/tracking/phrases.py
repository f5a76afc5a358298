"""The phrases that can name an entity: a tree of words, grown from the store's index on demand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wordofmouth.stages.understand.tracking.alignment import (
    Fit,
    extend,
    fit_phrase,
    may_be_misspelt,
)
from wordofmouth.store.lexicon import COINED, EVERYDAY, FUNCTION_WORDS, VARIANTS, rarity
from wordofmouth.store.names import (
    MAX_NAME_WORDS,
    head_key,
    names_of,
    typo_keys,
    whole_key,
    word_key,
)
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

ENTITIES_PER_KEY = 12
_CAPACITY = 50_000  # Phrases and their entities, at about a kilobyte each.
_NEW_WORDS = 4_096  # After this many, the words that begin no name are forgotten.


@dataclass(frozen=True, slots=True)
class Sense:
    """The entities that a phrase names best, and how much it sounds like a name out of context.

    `plain` marks a phrase of everyday words, and `respaced` one with more words than the name.
    `spellings` are the names as the data has them.
    """

    entities: tuple[Entity, ...]
    strength: float
    whole: bool
    has_core: bool
    leading: bool
    plain: bool
    spellings: tuple[str, ...]
    crowded: bool
    respaced: bool


@dataclass(eq=False)
class Phrase:
    """`entities` may have the phrase in a name. If it is `crowded`, so may many others.

    Names are fitted only when asked for: most phrases are passed on the way to a longer one.
    """

    words: tuple[str, ...]
    entities: tuple[Entity, ...]
    crowded: bool
    longer: dict[str, "Phrase | None"] = field(default_factory=dict)

    @cached_property
    def fits(self) -> list[Fit]:
        names = (name for entity in self.entities for name in names_of(entity))
        return [fit for name in names for fit in fit_phrase(name, self.words)]

    @cached_property
    def sense(self) -> Sense | None:
        return _sense(self.words, self.fits, self.crowded)


class PhraseTree:
    """Valid for one generation of the store. Threads may share it: a race only repeats work."""

    def __init__(self, store: Store) -> None:
        self.generation = store.generation
        self._store = store
        self._openings: dict[str, Phrase | None] = {}
        self._size = 0
        self._new_words = 0

    @property
    def full(self) -> bool:
        return self._size > _CAPACITY

    def openings(self, words: Sequence[str]) -> list[Phrase | None]:
        """For each word, the phrase that it begins. New words cost one query together."""
        try:
            return list(map(self._openings.__getitem__, words))
        except KeyError:
            if self._new_words > _NEW_WORDS + len(words):
                self._openings = {w: p for w, p in self._openings.copy().items() if p}
                self._new_words = 0
            self._open({word for word in words if word not in self._openings})
            return self.openings(words)

    def _open(self, words: set[str]) -> None:
        self._new_words += len(words)
        found = self._fetch(key for word in words for key in _opening_keys(word))
        slips = {word for word in words if word_key(word) not in found and may_be_misspelt(word)}
        found |= self._fetch(key for word in slips for key in typo_keys(word))
        for word in words:
            exact = found.get(word_key(word), [])
            crowded = len(exact) > ENTITIES_PER_KEY
            keys = [whole_key(word), *(typo_keys(word) if word in slips else ())]
            heads = () if crowded else found.get(head_key(word), ())
            longer = [e for e in heads if word in slips or _may_begin_a_word(word, e)]
            others = [entity for key in keys for entity in found.get(key, ())]
            self._openings[word] = self._phrase((word,), [*exact, *others, *longer], crowded)

    def extended(self, phrase: Phrase, word: str) -> Phrase | None:
        if word not in phrase.longer:
            words = (*phrase.words, word)
            entities, crowded = [], False
            if phrase.crowded and len(words) <= MAX_NAME_WORDS:
                pair = word_key(phrase.words[-1] + word)
                found = self._fetch([pair, whole_key("".join(words))])
                entities = [entity for some in found.values() for entity in some]
                crowded = len(found.get(pair, ())) > ENTITIES_PER_KEY
            if crowded or not entities:
                entities += [fit.name.entity for fit in phrase.fits if extend(fit, word)]
            phrase.longer[word] = self._phrase(words, entities, crowded)
        return phrase.longer[word]

    def _fetch(self, keys: Iterable[str]) -> dict[str, list[Entity]]:
        wanted = list(set(keys))
        return self._store.entities_by_key(wanted, ENTITIES_PER_KEY + 1) if wanted else {}

    def _phrase(
        self, words: tuple[str, ...], entities: list[Entity], crowded: bool
    ) -> Phrase | None:
        self._size += 1 + len(entities)
        phrase = Phrase(words, tuple(dict.fromkeys(entities)), crowded)
        return phrase if crowded or (entities and phrase.fits) else None


def _opening_keys(word: str) -> list[str]:
    """The head finds "Limehouse" for the "lime" of "lime house"."""
    has_head = len(word) >= 3 and word not in FUNCTION_WORDS
    return [word_key(word), whole_key(word), *[head_key(word)] * has_head]


def _may_begin_a_word(word: str, entity: Entity) -> bool:
    return len(word) <= 4 or bool(entity.aliases) or word in entity.name.casefold()


def _sense(words: tuple[str, ...], fits: list[Fit], crowded: bool) -> Sense | None:
    closed = [fit for fit in fits if not fit.open and fit.covered & fit.name.core]
    if not closed:
        return None
    fewest = min(fit.typos for fit in closed)
    closed = [fit for fit in closed if fit.typos == fewest]
    whole = [fit for fit in closed if fit.whole]
    best = whole or _without_longer_models(words, closed)
    entities = tuple(sorted({fit.name.entity for fit in best}, key=lambda e: (e.name, e.id)))
    has_core = any(fit.has_core for fit in best)
    leading = any(fit.first == 0 for fit in best)
    strength = max(fit.weight for fit in best) + 0.75 * (bool(whole) + has_core) + 0.5 * leading
    if fewest and len(words) == 1:
        # "Hilton" is one slip from the end of "Pizza Hut Cherry Hinton".
        if rarity(words[0]) < COINED or not (leading or has_core or len(words[0]) >= 7):
            return None
        strength -= 0.75 if len(words[0]) > 4 else 2.0
    if not whole and _is_locality(words, best):
        strength = min(strength, len(words) - 1.0)
    is_model = len(words) > 1 and words[0].isdigit() and words[1] in VARIANTS
    strength += is_model
    plain = not fewest and not is_model and all(rarity(word) <= EVERYDAY for word in words)
    respaced = all(fit.covered.bit_count() < len(words) for fit in best)
    spellings = tuple(dict.fromkeys(fit.name.text for fit in best))
    return Sense(
        entities,
        strength,
        bool(whole),
        has_core,
        leading,
        plain,
        spellings,
        crowded and not whole,
        respaced,
    )


def _without_longer_models(words: tuple[str, ...], fits: list[Fit]) -> list[Fit]:
    """ "iPhone 15" is the Apple iPhone 15, and not the Apple iPhone 15 Pro."""
    finished = {fit.name.words for fit in fits if not fit.next_word}
    fits = [
        fit
        for fit in fits
        if not fit.next_word or fit.name.words[: fit.covered.bit_length()] not in finished
    ]
    if words[-1] in VARIANTS or words[-1][-1].isdigit():
        return [fit for fit in fits if fit.next_word not in VARIANTS] or fits
    return fits


def _is_locality(words: tuple[str, ...], fits: list[Fit]) -> bool:
    """A town's name turns up at any place in many names. A chain's or a brand's keeps its place."""
    return (
        len({fit.name.entity for fit in fits}) >= 3
        and len({fit.first for fit in fits}) > 1
        and not any(character.isdigit() for word in words for character in word)
    )
