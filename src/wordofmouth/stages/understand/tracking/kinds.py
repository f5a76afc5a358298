"""Matching a description, such as "the Italian place", to entities."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from wordofmouth.store.lexicon import EATERIES, FUNCTION_WORDS, LODGINGS, stem_set, stems
from wordofmouth.store.names import names_of
from wordofmouth.store.pool import Entity

_FAMILIES = (
    LODGINGS | stem_set("accommodation lodging"),
    EATERIES,
    stem_set("apartment condo flat rental"),
    stem_set("earbuds earphones headphones headset"),
    stem_set("computer laptop notebook"),
    stem_set("cellphone phone smartphone"),
    stem_set("television tv"),
)
FAMILY_WORDS = frozenset().union(*_FAMILIES)
_SHARED_BEGINNING = 5  # "cheaper" describes what was called "cheap".


@lru_cache(maxsize=16)
def kind_nouns(kinds: frozenset[str]) -> frozenset[str]:
    return frozenset(noun for kind in kinds for noun in stems(kind)[-1:])


@lru_cache(maxsize=8_192)
def kind_words(entity: Entity) -> frozenset[str]:
    """The nouns that can stand for an entity: from its kind, or else from its name."""
    own = frozenset(stems(entity.kind)[-1:])
    if not own:
        name = " ".join(stems(entity.name)).replace("guest house", "guesthouse")
        own = FAMILY_WORDS.intersection(name.split())
    return own.union(*(family for family in _FAMILIES if family & own))


@lru_cache(maxsize=8_192)
def own_words(entity: Entity) -> frozenset[str]:
    """The words of its kind and its names, and each pair of the latter run together."""
    own = set(stems(entity.kind))
    for name in names_of(entity):
        own.update(name.words, map(str.__add__, name.words, name.words[1:]))
    return frozenset(own)


def same_kind(one: Entity, other: Entity) -> bool:
    """True also where the data does not say."""
    ours, theirs = kind_words(one), kind_words(other)
    return not ours or not theirs or not ours.isdisjoint(theirs)


def best_described(
    description: Sequence[str], entities: Sequence[Entity], said: Mapping[Entity, str]
) -> tuple[Entity, ...]:
    """Those that fit the stems best by name, kind and what was `said` of each; none if none do."""
    wanted = [word for word in description if word not in FUNCTION_WORDS]
    scores = [_fit(wanted, entity, said.get(entity, "")) for entity in entities]
    best = max(scores, default=0)
    return tuple(e for e, score in zip(entities, scores, strict=True) if score == best > 0)


def _fit(wanted: list[str], entity: Entity, said: str) -> int:
    named = own_words(entity)
    heard = {word[:_SHARED_BEGINNING] for word in stems(said)}
    kinds = kind_words(entity)
    return sum(
        3 if word in named else (word in kinds) + (word[:_SHARED_BEGINNING] in heard)
        for word in wanted
    )
