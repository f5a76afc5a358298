"""Entities for a name that stands alone: the caller's `entity`, or a picker's search box."""

from collections.abc import Iterable
from itertools import pairwise

from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.stages.understand.phrases import Phrase
from wordofmouth.store import names
from wordofmouth.store.lexicon import EVERYDAY, VARIANTS, rarity
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

_SHORTLIST_PER_KEY, _SEARCHED_WORDS, _CHOICES_SHOWN = 50, 8, 5
_LEAST_LIKENESS, _GARBLED = 0.75, 86


def resolve(store: Store, id_or_name: str, phrase: Phrase | None) -> Entity:
    if entity := store.entity(id_or_name) or store.entity(text := id_or_name.strip()):
        return entity
    # A bare number is a mistyped id far more often than it is the "22" of "Restaurant 22".
    found = list(phrase.entities) if phrase and (phrase.whole or not text.isdigit()) else []
    found = [e for e in found if e.name.casefold() == text.casefold()] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise WomError(f"{text[:80]!r} fits several entities: {_listed(found)}. Give its id.")
    near = search(store, text, _CHOICES_SHOWN)
    some = near or store.entities(_CHOICES_SHOWN, 0)
    hint = f"Did you mean {_listed(near)}?" if near else f"Use one such as {_listed(some)}."
    raise UnknownEntityError(
        f"No entity has the id or name {text[:80]!r}. {hint if some else 'Import reviews first.'}"
    )


def _listed(entities: list[Entity]) -> str:
    shown = [f"{e.name} ({e.id})" if e.name != e.id else e.id for e in entities[:_CHOICES_SHOWN]]
    return ", ".join(shown + ["..."] * (len(entities) > _CHOICES_SHOWN))


def search(store: Store, text: str, limit: int) -> list[Entity]:
    if not (words := names.name_words(text)[:_SEARCHED_WORDS]):
        return store.entities(limit, 0)
    keys = [names.whole_key("".join(words)), *(names.word_key(a + b) for a, b in pairwise(words))]
    keys += [k for w in words for k in (names.word_key(w), names.head_key(w), *names.typo_keys(w))]
    found = store.entities_by_key(keys, max(limit, _SHORTLIST_PER_KEY))
    scores = {entity: _likeness(words, entity) for some in found.values() for entity in some}
    if by_id := store.entity(text.strip()):
        scores[by_id] = 2.0
    liked = [entity for entity, score in scores.items() if score >= _LEAST_LIKENESS]
    return sorted(liked, key=lambda e: (-scores[e], len(e.name), e.name, e.id))[:limit]


def _likeness(typed: tuple[str, ...], entity: Entity) -> float:
    """About 1 if every typed word begins a word of the name, and more if the name begins so."""
    from rapidfuzz.fuzz import ratio

    joined, telling = "".join(typed), [word for word in typed if rarity(word) >= EVERYDAY] or typed

    def to_name(name: names.Name) -> float:
        if name.joined.startswith(joined):
            return 1.2 if name.joined == joined else 1.1
        best = (max(w.startswith(p) or ratio(p, w) / 100 for w in name.words) for p in telling)
        return sum(best) / len(telling)

    return max(map(to_name, names.names_of(entity)), default=0.0)


def garbled(text: str, entities: Iterable[Entity]) -> tuple[Entity, ...]:
    """The entity whose name this all but is. Another model is not a slip."""
    from rapidfuzz.fuzz import ratio

    words = names.name_words(text)
    likeness = {
        name: max(ratio(own, "".join(words)) for own in (name.joined, name.joined_core))
        for entity in entities
        for name in names.names_of(entity)
        if all(word in name.joined for word in words if word in VARIANTS or not word.isalpha())
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return (best.entity,) if best and likeness[best] >= _GARBLED else ()
