"""Entities for a name that stands alone: the caller's `entity`, or a picker's search box."""

from itertools import pairwise

from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.stages.understand.tracking.phrases import Phrase, PhraseTree
from wordofmouth.store.lexicon import EVERYDAY, rarity
from wordofmouth.store.names import (
    head_key,
    name_words,
    names_of,
    typo_keys,
    whole_key,
    word_key,
)
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

_SHORTLIST_PER_KEY = 50
_SEARCHED_WORDS = 8
_LEAST_LIKENESS = 0.75
_CHOICES_SHOWN = 5


def resolve(store: Store, tree: PhraseTree, id_or_name: str) -> Entity:
    text = id_or_name.strip()
    if entity := store.entity(id_or_name) or store.entity(text):
        return entity
    entities = _named(tree, text)
    entities = [e for e in entities if e.name.casefold() == text.casefold()] or entities
    if len(entities) == 1:
        return entities[0]
    if entities:
        raise WomError(f"{text[:80]!r} fits several entities: {_listed(entities)}. Give its id.")
    near = search(store, text, _CHOICES_SHOWN)
    some = near or store.entities(_CHOICES_SHOWN, 0)
    hint = f"{'Did you mean' if near else 'Use one such as'} {_listed(some)}{'?' if near else '.'}"
    raise UnknownEntityError(
        f"No entity has the id or name {text[:80]!r}. {hint if some else 'Import reviews first.'}"
    )


def _named(tree: PhraseTree, text: str) -> list[Entity]:
    """The entities that all of `text` names, in full or in short."""
    words = name_words(text)
    phrase: Phrase | None = next(iter(tree.openings(words[:1])), None)
    for word in words[1:]:
        phrase = phrase and tree.extended(phrase, word)
    # A bare number is a mistyped id far more often than it is the "22" of "Restaurant 22".
    if not phrase or not phrase.sense or (text.isdigit() and not phrase.sense.whole):
        return []
    return list(phrase.sense.entities)


def _listed(entities: list[Entity]) -> str:
    shown = [f"{e.name} ({e.id})" if e.name != e.id else e.id for e in entities[:_CHOICES_SHOWN]]
    return ", ".join(shown + ["..."] * (len(entities) > _CHOICES_SHOWN))


def search(store: Store, text: str, limit: int) -> list[Entity]:
    words = name_words(text)[:_SEARCHED_WORDS]
    if not words:
        return store.entities(limit, 0)
    keys = [whole_key("".join(words)), *(word_key(a + b) for a, b in pairwise(words))]
    keys += [key for word in words for key in (word_key(word), head_key(word), *typo_keys(word))]
    found = store.entities_by_key(keys, max(limit, _SHORTLIST_PER_KEY))
    scores = {entity: _likeness(words, entity) for some in found.values() for entity in some}
    if by_id := store.entity(text.strip()):
        scores[by_id] = 2.0
    liked = [entity for entity, score in scores.items() if score >= _LEAST_LIKENESS]
    return sorted(liked, key=lambda e: (-scores[e], len(e.name), e.name, e.id))[:limit]


def _likeness(typed: tuple[str, ...], entity: Entity) -> float:
    """About 1 if every typed word begins a word of the name, and more if the name begins so."""
    from rapidfuzz import fuzz

    joined = "".join(typed)
    telling = [word for word in typed if rarity(word) >= EVERYDAY] or typed

    def to_name(words: tuple[str, ...], whole: str) -> float:
        if whole.startswith(joined):
            return 1.2 if whole == joined else 1.1
        best = (
            max(1.0 if word.startswith(part) else fuzz.ratio(part, word) / 100 for word in words)
            for part in telling
        )
        return sum(best) / len(telling)

    return max((to_name(name.words, name.joined) for name in names_of(entity)), default=0.0)
