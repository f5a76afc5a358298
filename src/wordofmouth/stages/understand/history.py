"""What each turn did to the conversation's focus, and what a pointer picks out of that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from wordofmouth.store.lexicon import (
    FUNCTION_WORDS,
    KINDS,
    VOCABULARY,
    WORDS,
    classes,
    meanings,
    stems,
)
from wordofmouth.store.pool import Entity

Entities = tuple[Entity, ...]
ORDINALS = {word: int(place) for word, place in meanings("ordinals").items()}
_SHARED_BEGINNING = 5  # "Cheaper" describes what was called "cheap".


class Meant(NamedTuple):
    """If `unsure`, just one of `entities`, or something unknown."""

    entities: Entities
    unsure: bool = False


def distinct(entities: Iterable[Entity | None]) -> Entities:
    return tuple(dict.fromkeys(filter(None, entities)))


def nouns(text: str) -> list[str]:
    for apart, together in VOCABULARY["compounds"].items():
        text = text.lower().replace(apart, together)
    return stems(text)


@lru_cache(maxsize=8_192)
def kind_words(entity: Entity) -> frozenset[str]:
    """The nouns that can stand for an entity: from its kind, or else from its name."""
    own = frozenset(nouns(entity.kind)[-1:])
    return own.union(*(kind for kind in KINDS if not kind.isdisjoint(own or nouns(entity.name))))


def same_kind(one: Entity, other: Entity) -> bool:
    """True also where the data does not say."""
    ours, theirs = kind_words(one), kind_words(other)
    return not ours or not theirs or not ours.isdisjoint(theirs)


def best_described(
    words: Sequence[str], entities: Entities, said: Mapping[Entity, str]
) -> Entities:
    """Those that fit the words best by name, kind and what was `said` of each; none if none do."""

    def fit(entity: Entity) -> int:
        named = set(nouns(" ".join((entity.kind, entity.name, *entity.aliases))))
        heard = {word[:_SHARED_BEGINNING] for word in nouns(said.get(entity, ""))}
        return sum(
            3 * (word in named) or word in kind_words(entity) or word[:_SHARED_BEGINNING] in heard
            for word in set(words) - FUNCTION_WORDS
        )

    scores = list(map(fit, entities))
    return tuple(e for e, score in zip(entities, scores, strict=True) if score == max(scores) > 0)


@dataclass(slots=True)
class Step:
    """A turn that put `entities` in focus, or left it open: on `choices`, or an `unknown` name.

    `said` has the turn's words on each entity that came up. `listed` is what "the second one"
    counts through; an item that the store lacks is None.
    """

    turn: int
    by_user: bool
    entities: Entities = ()
    choices: Entities = ()
    unknown: str | None = None
    listed: tuple[Entity | None, ...] = ()
    said: dict[Entity, str] = field(default_factory=dict)
    numbered: bool = False


@dataclass(slots=True)
class History:
    """With a `page`, the entity that the caller knows, only it and the user move the focus."""

    steps: list[Step] = field(default_factory=list)
    page: Entity | None = None

    @property
    def latest(self) -> Step:
        own = (s for s in reversed(self.steps) if s.by_user or not self.page or not s.entities)
        return next(own, Step(-1, False))

    def turn_to(self, page: Entity | None, turn: int) -> None:
        if page and page != self.page:
            self.page = page
            self.steps.append(Step(turn - 1, True, (page,)))

    def recent(self) -> Entities:
        """Every entity that came up, the latest first."""
        return distinct(e for s in reversed(self.steps) for e in (*s.entities, *s.choices, *s.said))

    def listing(self) -> Step | None:
        """The latest list, unless the talk has moved on to something that is not on it."""
        step = next((step for step in reversed(self.steps) if step.listed), None)
        return step if step and set(self.steps[-1].entities) <= set(step.listed) else None

    def alike(self) -> Entities:
        recent = self.recent()
        return tuple(entity for entity in recent if same_kind(entity, recent[0]))

    def options(self) -> Entities:
        """What there is to choose between: the current list, or all of the focus's kind."""
        return distinct(listing.listed) if (listing := self.listing()) else self.alike()[::-1]

    def resolve(self, pointer: str, anchor: Entities) -> Meant | None:
        """None if it points at nothing. `anchor` is what "the other one" is other than."""
        words, options, focus = nouns(pointer), self.options(), self.latest.entities
        has, places = classes(words), [ORDINALS[word] for word in words if word in ORDINALS]
        count = max(int(word) if word.isdecimal() and len(word) < 3 else 1 for word in [*words, ""])
        if pointer[-1].isdecimal() or ("counter" in has and words[0] in WORDS["counter"]):
            return self._at([count - 1], words)
        if places[1:] == [-1]:
            return self._at([-1 - places[0]], words)  # "The second to last".
        if places or "middle" in has:
            first = [*places, len(options) // 2][0]
            return self._at(range(-count, 0) if first < 0 else range(first, first + count), words)
        if "page" in has and self.page:
            return Meant((self.page,))
        if has & {"other", "previous"}:
            return self._others(
                words, anchor, count > 1 or pointer.endswith("s") or len(anchor) > 1
            )
        if has & {"pair", "all"} and options:
            is_pair = "pair" in has and not self.steps[-1].listed
            return Meant(focus if focus[1:] else self.alike()[1::-1] if is_pair else options)
        return self._described([word for word in words if word not in WORDS["generic"]])

    def _at(self, places: Sequence[int], words: list[str]) -> Meant:
        in_order = distinct(entity for step in self.steps for entity in step.entities)
        of_kind = _of_kind(in_order, words)
        alike = of_kind or tuple(e for e in in_order if same_kind(e, in_order[-1]))
        lists = (step.listed for step in reversed(self.steps) if step.listed)
        fitting = (own for own in lists if not of_kind or {*own} & {*of_kind})
        items = next(fitting, alike if len(alike) > 1 else in_order)
        chosen = [items[place] if -len(items) <= place < len(items) else None for place in places]
        return Meant(distinct(items if None in chosen else chosen), None in chosen)

    def _others(self, words: list[str], anchor: Entities, several: bool) -> Meant:
        earlier = [e for e in _of_kind(self.recent(), words) or self.recent() if e not in anchor]
        others = tuple(e for e in self.options() if e in earlier)
        if several:
            return Meant(others or self.options())
        visited = {step.entities for step in self.steps}
        fresh = tuple(e for e in others if (e,) not in visited and "other" in classes(words))
        meant = fresh if fresh and len(fresh) in (1, len(others)) else tuple(earlier[:1])
        return Meant(meant, len(meant) != 1)

    def _described(self, words: list[str]) -> Meant | None:
        """Only a description that singles something out counts: "the hotel" of two does not."""
        listing, options, focus = self.listing(), self.options(), self.latest.entities
        fitting = best_described(words, options, listing.said if listing else {})
        if 0 < len(fitting) < len(options):
            in_focus = tuple(entity for entity in fitting if entity in focus)
            return Meant(in_focus or fitting, len(fitting) > 1 and not focus)
        of_kind = (_of_kind((*step.entities, *step.said), words) for step in reversed(self.steps))
        meant = () if _of_kind(focus, words) else next(filter(None, of_kind), ())
        return Meant(meant) if meant else None


def _of_kind(entities: Entities, words: list[str]) -> Entities:
    return distinct(entity for entity in entities if not kind_words(entity).isdisjoint(words))
