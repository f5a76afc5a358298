"""Reading the recent turns of a conversation into steps."""

from collections.abc import Sequence

from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking import wording
from wordofmouth.stages.understand.tracking.kinds import FAMILY_WORDS, kind_nouns, own_words
from wordofmouth.stages.understand.tracking.mentions import Mention
from wordofmouth.stages.understand.tracking.naming import Naming, is_quoting
from wordofmouth.stages.understand.tracking.pointers import Pointer, find_pointers
from wordofmouth.stages.understand.tracking.roles import complete_system_step, complete_user_step
from wordofmouth.stages.understand.tracking.steps import (
    Entities,
    History,
    Reference,
    Step,
    distinct,
)
from wordofmouth.stages.understand.tracking.strangers import StrangerCheck
from wordofmouth.stages.understand.tracking.words import Words, words_of
from wordofmouth.store.lexicon import stem_set

_NAMING_TURNS = 12
_WATCHED_TURNS = 12  # How far back unknown names are looked for.
# With none of these words, a turn does not lean on more than the latest name.
_LEANING = stem_set("""
    against among apart aside beat beside besides between but close compare compared comparison
    compatible connect dont except excluding far forget ignore instead near not pair rather scrap
    skip stack sync than them these those versus vs which work
""")


class Discourse:
    """`now` is the last turn's step, if it has one, and `history` holds those before it.

    With `glance`, it stops at the latest turn that names an entity if nothing after that needs
    more, and `is_complete` is then false.
    """

    def __init__(self, inquiry: Inquiry, glance: bool = False) -> None:
        self.inquiry = inquiry
        self.history = History()
        self._last = len(inquiry.turns) - 1
        self._pointers: dict[int, list[Pointer]] = {}
        naming: list[int] = []
        for first in range(self._last, -1, -1):
            if firm := [mention for mention in inquiry.mentions(first) if not mention.faint]:
                naming.append(first)
                if glance and len(naming) == 1 and self._stands_alone(first, firm):
                    break
                if len(naming) > _NAMING_TURNS:
                    break
        self.is_complete = first == 0 or len(naming) > 1
        earlier = [turn for turn in naming[:2] if turn < self._last]
        self._watched = max([*earlier, self._last - _WATCHED_TURNS]) + 1
        if inquiry.entity:
            self.history.steps.append(Step(-1, False, "", [], (inquiry.entity,)))
        for turn in range(first, self._last):
            if step := self._read(turn):
                self.history.steps.append(step)
        self.now = self._read(self._last)

    def _stands_alone(self, naming: int, firm: list[Mention]) -> bool:
        """Whether a turn names one entity, and no turn from there on points at anything else."""
        inquiry, entity = self.inquiry, firm[0].entities[0]
        if any(mention.ambiguous or mention.entities[0] != entity for mention in firm):
            return False
        if any(mention.faint for mention in inquiry.mentions(self._last)):
            return False
        for turn in range(naming, self._last + 1):
            text = inquiry.turns[turn].text
            if inquiry.turns[turn].speaker == "S":
                if wording.asks_which(text) or (
                    turn == naming and is_quoting(text[: firm[0].start])
                ):
                    return False
            elif (
                turn in (naming, self._last) and not _LEANING.isdisjoint(words_of(text).stems)
            ) or any(
                pointer.sort != "description"
                or not own_words(entity).issuperset(pointer.description)
                for pointer in self._pointers_of(turn)
            ):
                return False
        return True

    def _pointers_of(self, turn: int) -> list[Pointer]:
        if turn not in self._pointers:
            words = words_of(self.inquiry.turns[turn].text)
            taken = _words_in(words, [m for m in self.inquiry.mentions(turn) if not m.faint])
            self._pointers[turn] = find_pointers(
                words, kind_nouns(self.inquiry.store.kinds()), taken
            )
        return self._pointers[turn]

    def _read(self, turn: int) -> Step | None:
        by_user = self.inquiry.turns[turn].speaker == "U"
        text = self.inquiry.turns[turn].text
        naming = Naming(self.inquiry, self.history, turn, text)
        step = Step(turn, by_user, text, naming.references())
        watched = turn >= self._watched or (by_user and self._is_queried(turn))
        if by_user and (turn == self._last or self.history.steps) and self._pointers_of(turn):
            self._add_pointers(step, naming)
        if watched and (by_user or not step.references):
            self._add_stranger(step, naming)
        if by_user and step.references:
            complete_user_step(step, self.history)
        elif not by_user and (step.references or wording.asks_which(text)):
            complete_system_step(step, self.history)
        else:
            return None
        return step

    def _is_queried(self, turn: int) -> bool:
        """Whether the reply to a turn asks what it meant."""
        return turn < self._last and wording.asks_which(self.inquiry.turns[turn + 1].text)

    def _add_pointers(self, step: Step, naming: Naming) -> None:
        words = words_of(step.text)
        taken = _words_in(words, step.references)
        named = distinct(e for r in step.references if not r.unsure for e in r.entities)
        # "Both" and "the hotel" add nothing beside names, unless they are set against them.
        idle = bool(step.references) and not wording.compares(step.text)
        for pointer in self._pointers_of(step.turn):
            if not taken.isdisjoint(range(pointer.first, pointer.stop)):
                continue
            if idle and pointer.sort in ("description", "pair", "all"):
                continue
            if pointer.sort in ("pair", "all") and not wording.is_question(step.text):
                continue
            if meant := self._pointed_at(pointer, named, naming):
                span = words.span(pointer.first, pointer.stop)
                masked = pointer.sort == "description" and pointer.stop - pointer.first > 2
                step.references.append(Reference(*span, *meant, named=False, masked=masked))
                named += () if meant[1] or pointer.sort == "other" else meant[0]
        step.references.sort(key=lambda reference: reference.start)

    def _pointed_at(
        self, pointer: Pointer, named: Entities, naming: Naming
    ) -> tuple[Entities, bool] | None:
        if not self.history.steps:
            return ((), True) if pointer.sort in ("position", "other") else None
        meant = self.history.resolve(pointer, named or self.history.focus)
        if meant is None and pointer.sort == "description" and pointer.is_generic:
            siblings = naming.sibling(pointer.description)
            return (siblings, len(siblings) > 1) if siblings else None
        return meant

    def _add_stranger(self, step: Step, naming: Naming) -> None:
        turns = self.inquiry.turns
        answered = step.by_user and step.turn < self._last and turns[step.turn + 1].speaker == "S"
        # A host bot talks of trains and museums too. Those that it took in its stride do not count.
        typed_only = not step.by_user or (answered and not self._is_queried(step.turn))
        words = words_of(step.text)
        if typed_only and FAMILY_WORDS.isdisjoint(words.stems):
            return
        taken = _words_in(words, [r for r in step.references if r.masked or not r.named])
        check = StrangerCheck(self.inquiry, step.turn, words, taken, self.history.focus)
        if found := check.find_typed() if typed_only else check.find():
            start, end = words.span(*found)
            name = step.text[start:end]
            if words.before(found[0]) == "the":
                name = name.removesuffix("'s").removesuffix("’s")
            entities = naming.garbled(name)
            step.unknown = None if entities else name
            kept = [r for r in step.references if r.end <= start or r.start >= end]
            step.references = [*kept, Reference(start, end, entities, unsure=not entities)]
            step.references.sort(key=lambda reference: reference.start)


def _words_in(words: Words, spans: Sequence[wording.Span]) -> set[int]:
    return {index for span in spans for index in words.within(span.start, span.end)}
