"""Entities for a name that stands alone: the caller's `entity`, or a picker's search box."""

from itertools import pairwise

from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.stages.understand.phrases import PhraseTree
from wordofmouth.store import names
from wordofmouth.store.lexicon import EVERYDAY, rarity
from wordofmouth.store.pool import Entity

_SHORTLIST_PER_KEY, _SEARCHED_WORDS, _CHOICES_SHOWN, _LEAST_LIKENESS = 50, 8, 5, 0.75


class Lookup(PhraseTree):
    def resolve(self, id_or_name: str) -> Entity:
        """The one entity that a caller means by an id, a name, an alias or a short form."""
        if entity := self.store.entity(id_or_name) or self.store.entity(id_or_name.strip()):
            return entity
        text, phrase = id_or_name.strip(), self.phrase(names.name_words(id_or_name) or ("?",))
        # A bare number is a mistyped id far more often than it is the "22" of "Restaurant 22".
        found = list(phrase.entities) if phrase and (phrase.whole or not text.isdigit()) else []
        found = [e for e in found if e.name.casefold() == text.casefold()] or found
        if len(found) == 1:
            return found[0]
        if found:
            raise WomError(f"{text[:80]!r} fits several entities: {_listed(found)}. Give its id.")
        some = (near := self.search(text, _CHOICES_SHOWN)) or self.search("", _CHOICES_SHOWN)
        hint = f"Did you mean {_listed(near)}?" if near else f"Use one such as {_listed(some)}."
        hint = hint if some else "Import reviews first."
        raise UnknownEntityError(f"No entity has the id or name {text[:80]!r}. {hint}")

    def search(self, text: str, limit: int) -> list[Entity]:
        """The best entities for what has been typed so far."""
        if not (words := names.name_words(text)[:_SEARCHED_WORDS]):
            return self.store.entities(limit, 0)
        keys = [names.whole_key("".join(words)), *map(names.head_key, words)]
        keys += map(names.word_key, [*words, *map("".join, pairwise(words))])
        keys += [key for word in words for key in names.typo_keys(word)]
        found = self.store.entities_by_key(keys, max(limit, _SHORTLIST_PER_KEY))
        scores = {entity: _likeness(words, entity) for some in found.values() for entity in some}
        scores |= {by_id: 2.0} if (by_id := self.store.entity(text.strip())) else {}
        liked = [entity for entity, score in scores.items() if score >= _LEAST_LIKENESS]
        return sorted(liked, key=lambda e: (-scores[e], len(e.name), e.name, e.id))[:limit]


def _listed(entities: list[Entity]) -> str:
    shown = [f"{e.name} ({e.id})" if e.name != e.id else e.id for e in entities[:_CHOICES_SHOWN]]
    return ", ".join(shown + ["..."] * (len(entities) > _CHOICES_SHOWN))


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
