"""What each turn did to the conversation's focus, and what a pointer picks out of that."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from wordofmouth.stages.understand.tracking.kinds import best_described, kind_words, same_kind
from wordofmouth.stages.understand.tracking.pointers import MIDDLE, Pointer
from wordofmouth.store.pool import Entity

Entities = tuple[Entity, ...]

_PLURAL_VERB = re.compile(r",? (?:which )?(?:are|both|all)\b")


def distinct(entities: Iterable[Entity]) -> Entities:
    return tuple(dict.fromkeys(entities))


@dataclass(frozen=True, slots=True)
class Reference:
    """`text[start:end]` means `entities`. If `unsure`, just one of them, or something unknown."""

    start: int
    end: int
    entities: Entities
    unsure: bool = False
    named: bool = True
    masked: bool = True


@dataclass(slots=True)
class Step:
    """A turn that referred to something.

    With `entities` it put them in focus. Without, it left the focus open: between `choices`, or
    on an `unknown` name. `listed` is what "the second one" counts through, if this turn is a list;
    an item that the knowledge lacks is None.
    """

    turn: int
    by_user: bool
    text: str
    references: list[Reference]
    entities: Entities = ()
    choices: Entities = ()
    rejected: Entities = ()
    passing: Entities = ()
    unknown: str | None = None
    listed: tuple[Entity | None, ...] = ()


@dataclass(slots=True)
class History:
    steps: list[Step] = field(default_factory=list)

    @property
    def focus(self) -> Entities:
        return self.steps[-1].entities if self.steps else ()

    def recent(self) -> Entities:
        """Every entity that came up, the latest first."""
        return distinct(
            entity
            for step in reversed(self.steps)
            for entity in (*step.entities, *step.choices, *step.passing, *step.rejected)
        )

    def current_list(self) -> Step | None:
        """The latest list, unless the talk has moved on to something that is not on it."""
        for step in reversed(self.steps):
            if step.listed:
                return step if set(self.focus) <= set(step.listed) else None
        return None

    def options(self) -> Entities:
        """What there is to choose between: the current list, or all of the focus's kind."""
        if listing := self.current_list():
            return distinct(filter(None, listing.listed))
        recent = self.recent()
        return tuple(entity for entity in reversed(recent) if same_kind(entity, recent[0]))

    def last_two(self) -> Entities:
        recent = self.recent()
        return tuple(entity for entity in recent if same_kind(entity, recent[0]))[1::-1]

    def resolve(self, pointer: Pointer, anchor: Entities) -> tuple[Entities, bool] | None:
        """The entities meant, and whether it is only one of them. None if it points at nothing.

        `anchor` is what "the other one" is other than.
        """
        if not self.steps:
            return None
        match pointer.sort:
            case "position":
                return self._at_places(pointer)
            case "other" | "others":
                return self._others(pointer, anchor)
            case "previous":
                earlier = [e for e in self._of_kind(pointer, self.recent()) if e not in anchor]
                return (tuple(earlier[:1]), False) if earlier else None
            case "description":
                return self._described(pointer)
        together = self._together(pointer.sort == "pair")
        return (together, False) if together else None

    def _together(self, pair: bool) -> Entities:
        options = self.options()
        if len(self.focus) > 1 and (pair or self.steps[-1].listed):
            return self.focus
        if pair and len(options) > 2:
            alone = self._visited()
            return alone[1::-1] if len(alone) > 1 else options
        return options if len(options) > 1 else self.recent()[1::-1]

    def _visited(self) -> Entities:
        """The entities that had the focus to themselves since the current list, latest first."""
        listing = self.current_list()
        steps = [s for s in self.steps if listing is None or s.turn > listing.turn]
        alone = distinct(s.entities[0] for s in reversed(steps) if len(s.entities) == 1)
        return tuple(entity for entity in alone if same_kind(entity, alone[0]))

    def _of_kind(self, pointer: Pointer, entities: Entities) -> Entities:
        kinds = set(pointer.description)
        return tuple(e for e in entities if kinds & kind_words(e)) or entities

    def _at_places(self, pointer: Pointer) -> tuple[Entities, bool]:
        kinds = set(pointer.description)
        lists = [step.listed for step in reversed(self.steps) if step.listed]
        of_kind = [own for own in lists if any(e and kinds & kind_words(e) for e in own)]
        in_order = distinct(entity for step in self.steps for entity in step.entities)
        alike = self._of_kind(pointer, in_order)
        if not kinds:
            alike = tuple(entity for entity in alike if same_kind(entity, alike[-1]))
        elif any(kinds & kind_words(entity) for entity in alike):
            lists = of_kind
        items: Sequence[Entity | None] = next(iter(lists), alike if len(alike) > 1 else in_order)
        places = [len(items) // 2 if place == MIDDLE else place for place in pointer.places]
        chosen = [items[place] if -len(items) <= place < len(items) else None for place in places]
        if None in chosen:
            return distinct(filter(None, items)), True
        return distinct(filter(None, chosen)), False

    def _others(self, pointer: Pointer, anchor: Entities) -> tuple[Entities, bool] | None:
        options = self._of_kind(pointer, self.options())
        others = tuple(entity for entity in options if entity not in anchor)
        if not others and len(anchor) > 1:
            return options, False  # "Is one quieter than the other?"
        others = others or tuple(e for e in self.recent() if e not in anchor)[:1]
        if pointer.sort == "others" and not others:
            return None  # "Is it bigger than the others?"
        if pointer.sort == "others" or len(others) < 2:
            return others, not others
        if self.current_list() is None:
            return others[-1:], False
        visited = [entity for entity in self._visited() if entity in others]
        fresh = tuple(entity for entity in others if entity not in visited)
        if len(fresh) == 1:
            return fresh, False
        return (tuple(visited[:1]), False) if visited else (others, True)

    def _described(self, pointer: Pointer) -> tuple[Entities, bool] | None:
        """Only a description that singles something out counts: "the hotel" of two does not."""
        options = self.options()
        listing = self.current_list()
        said = said_of_each(listing) if listing else {}
        fitting = best_described(pointer.description, options, said) if len(options) > 1 else ()
        if fitting and len(fitting) < len(options):
            if len(fitting) == 1:
                return fitting, False
            in_focus = tuple(entity for entity in fitting if entity in self.focus)
            return in_focus or fitting, not self.focus
        noun = pointer.description[-1]
        if any(noun in kind_words(entity) for entity in self.focus):
            return None
        for step in reversed(self.steps):
            earlier = [e for e in (*step.entities, *step.passing) if noun in kind_words(e)]
            if earlier:
                return best_described(pointer.description, earlier, {}), False
        return None


def said_of_each(step: Step) -> dict[Entity, str]:
    """The stretch of a turn that is about each entity that it names."""
    text, references = step.text, step.references
    cuts = [0]
    for one, following in pairwise(references):
        between = text[one.end : following.start]
        breaks = (
            max(between.rfind(mark) for mark in marks)
            for marks in ((". ", "? ", "! ", "\n", ";"), (",", " and ", " or ", " but ", " while "))
        )
        cuts.append(one.end + next((at for at in breaks if at >= 0), 0))
    # What follows "A, B and C are ..." is said of them all, and sets none apart.
    shared = references and _PLURAL_VERB.match(text, references[-1].end)
    cuts.append(references[-1].end if shared else len(text))
    said: dict[Entity, str] = {}
    for reference, (start, end) in zip(references, pairwise(cuts), strict=False):
        for entity in reference.entities:
            said[entity] = said.get(entity, "") + text[start:end]
    return said
