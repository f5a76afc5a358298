"""Reading the recent turns of a conversation into steps."""

from wordofmouth.stages.inquiry import Inquiry
from wordofmouth.stages.tracking import wording
from wordofmouth.stages.tracking.kinds import kind_nouns
from wordofmouth.stages.tracking.naming import Naming
from wordofmouth.stages.tracking.pointers import Pointer, find_pointers
from wordofmouth.stages.tracking.roles import complete_system_step, complete_user_step
from wordofmouth.stages.tracking.steps import Entities, History, Reference, Step, distinct
from wordofmouth.stages.tracking.strangers import StrangerCheck
from wordofmouth.stages.tracking.words import Words

FULL_DEPTH = 12
_WATCHED_TURNS = 12  # How far back unknown names are looked for.


class Discourse:
    """`now` is the last turn's step, if it has one, and `history` holds those before it.

    It reads back through `depth` turns that name something, and no further.
    """

    def __init__(self, inquiry: Inquiry, depth: int = FULL_DEPTH) -> None:
        self.inquiry = inquiry
        self.history = History()
        self._last = first = len(inquiry.turns) - 1
        naming: list[int] = []
        while first > 0 and len(naming) < depth:
            first -= 1
            if any(not mention.faint for mention in inquiry.mentions(first)):
                naming.append(first)
        self.is_complete = first == 0 or depth == FULL_DEPTH
        self._watched = max([*naming[:1], self._last - _WATCHED_TURNS]) + 1
        if inquiry.entity:
            self.history.steps.append(Step(-1, False, "", [], (inquiry.entity,)))
        for turn in range(first, self._last):
            if step := self._read(turn):
                self.history.steps.append(step)
        self.now = self._read(self._last)

    def _read(self, turn: int) -> Step | None:
        by_user = self.inquiry.turns[turn].speaker == "U"
        text = self.inquiry.turns[turn].text
        naming = Naming(self.inquiry, self.history, turn, text)
        step = Step(turn, by_user, text, naming.references())
        watched = turn >= self._watched or (by_user and self._is_queried(turn))
        if by_user and (turn == self._last or (self.history.steps and wording.may_point(text))):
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
        words = Words(step.text)
        kinds = kind_nouns(self.inquiry.store.kinds())
        named = distinct(e for r in step.references if not r.unsure for e in r.entities)
        # "Both" and "the hotel" add nothing beside names, unless they are set against them.
        idle = bool(step.references) and not wording.compares(step.text)
        for pointer in find_pointers(words, kinds, _words_in(words, step.references)):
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
        if typed_only and not wording.has_type_word(step.text):
            return
        words = Words(step.text)
        taken = _words_in(words, [r for r in step.references if r.masked or not r.named])
        check = StrangerCheck(self.inquiry, step.turn, words, taken, self.history.focus)
        if found := check.find_typed() if typed_only else check.find():
            start, end = words.span(*found)
            name = step.text[start:end].removesuffix("'s").removesuffix("’s")
            entities = naming.garbled(name)
            step.unknown = None if entities else name
            kept = [r for r in step.references if r.end <= start or r.start >= end]
            step.references = [*kept, Reference(start, end, entities, unsure=not entities)]
            step.references.sort(key=lambda reference: reference.start)


def _words_in(words: Words, references: list[Reference]) -> set[int]:
    return {index for r in references for index in words.within(r.start, r.end)}
