"""What each turn did to the conversation's focus, and what a pointer picks out of that."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from wordofmouth.store.lexicon import ENGLISH, Language
from wordofmouth.store.pool import Entity

Entities = tuple[Entity, ...]
_SHARED_BEGINNING = 5  # "Cheaper" describes what was called "cheap".


class Meant(NamedTuple):
    """If `unsure`, just one of `entities`, or something unknown."""

    entities: Entities
    unsure: bool = False


def distinct(entities: Iterable[Entity | None]) -> Entities:
    return tuple(dict.fromkeys(filter(None, entities)))


@lru_cache(maxsize=8_192)
def kind_words(entity: Entity) -> frozenset[str]:
    """The noun and the tags that can stand for an entity: from its kind, or else from its name."""
    own = ENGLISH.terms(entity.kind)[-1:]
    return frozenset(own + ENGLISH.tags(own or ENGLISH.terms(entity.name)))


def same_kind(one: Entity, other: Entity) -> bool:
    """True also where the data does not say."""
    ours, theirs = kind_words(one), kind_words(other)
    return not ours or not theirs or not ours.isdisjoint(theirs)


def of_kind(entities: Iterable[Entity], words: Iterable[str]) -> Entities:
    return distinct(entity for entity in entities if not kind_words(entity).isdisjoint(words))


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
    """As of `turn`. With a `page`, the caller's entity, only it and the user move the focus."""

    steps: list[Step] = field(default_factory=list)
    page: Entity | None = None
    turn: int = 0
    language: Language = ENGLISH

    @property
    def latest(self) -> Step:
        own = (s for s in reversed(self.steps) if s.by_user or not self.page or not s.entities)
        return next(own, Step(-1, False))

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

    def described(self, words: list[str], entities: Entities, listing: Step | None) -> Entities:
        """Those that fit the words best by name, kind and what a list said; none if none do."""
        terms, said = self.language.terms, listing.said if listing else {}
        telling, scores = set(words) - self.language.function, dict[Entity, int]()
        for e in entities:
            named = terms(" ".join((e.kind, e.name, *e.aliases)))
            heard = {word[:_SHARED_BEGINNING] for word in [*terms(said.get(e, "")), *kind_words(e)]}
            scores[e] = sum(3 * (w in named) or w[:_SHARED_BEGINNING] in heard for w in telling)
        return tuple(e for e, score in scores.items() if score == max(scores.values()) > 0)

    def resolve(self, pointer: str, anchor: Entities) -> Meant | None:
        """None if it points at nothing. `anchor` is what "the other one" is other than."""
        language, options, focus = self.language, self.options(), self.latest.entities
        has = language.classes(words := language.nouns(pointer))
        count = max([1, *(int(n) for n in language.meant("amounts", words) if n.isdecimal())])
        if pointer[-1].isdecimal() or ("counter" in has and words[0] in language.words["counter"]):
            return self._at([count - 1], words)
        middle = [str(len(options) // 2)] if "middle" in has else []
        if places := language.meant("ordinals", words) or middle:
            first = int(places[0]) - (count - 1) * places[0].startswith("-")
            return self._at(range(first, first + count), words)
        if "page" in has and self.page:
            return Meant((self.page,))
        if has & {"other", "previous"}:
            earlier = [e for e in of_kind(self.recent(), words) or self.recent() if e not in anchor]
            others = tuple(e for e in options if e in earlier)
            if count > 1 or anchor[1:] or re.search(language.vocabulary["plural"], pointer.lower()):
                return Meant(others or options)
            visited = {step.entities for step in self.steps}
            fresh = tuple(e for e in others if (e,) not in visited and "other" in has)
            meant = fresh if fresh and len(fresh) in (1, len(others)) else tuple(earlier[:1])
            return Meant(meant, len(meant) != 1)
        if has & {"pair", "all"} and options:
            is_pair = "pair" in has and not self.steps[-1].listed
            return Meant(focus if focus[1:] else self.alike()[1::-1] if is_pair else options)
        # Only a description that singles something out counts: "the hotel" of two does not.
        words = [word for word in words if word not in language.words["generic"]]
        fitting = self.described(words, options, self.listing())
        if 0 < len(fitting) < len(options):
            in_focus = tuple(entity for entity in fitting if entity in focus)
            return Meant(in_focus or fitting, len(fitting) > 1 and not focus)
        alike = (of_kind((*step.entities, *step.said), words) for step in reversed(self.steps))
        return None if of_kind(focus, words) else next(map(Meant, filter(None, alike)), None)

    def _at(self, places: Sequence[int], words: list[str]) -> Meant:
        in_order = distinct(entity for step in self.steps for entity in step.entities)
        named = of_kind(in_order, words)
        alike = named or tuple(e for e in in_order if same_kind(e, in_order[-1]))
        lists = (step.listed for step in reversed(self.steps) if step.listed)
        fitting = (own for own in lists if not named or {*own} & {*named})
        items = next(fitting, alike if len(alike) > 1 else in_order)
        chosen = [items[place] if -len(items) <= place < len(items) else None for place in places]
        return Meant(distinct(items if None in chosen else chosen), None in chosen)
