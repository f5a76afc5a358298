"""Reading the recent turns of a conversation into steps."""

import re
from dataclasses import replace

from wordofmouth.knowledge.lexicon import VARIANTS, stems
from wordofmouth.knowledge.names import names_of
from wordofmouth.knowledge.shelf import Entity
from wordofmouth.stages.inquiry import Inquiry
from wordofmouth.stages.tracking import wording
from wordofmouth.stages.tracking.context import FAINT
from wordofmouth.stages.tracking.kinds import best_described, kind_nouns
from wordofmouth.stages.tracking.mentions import Mention
from wordofmouth.stages.tracking.pointers import Pointer, find_pointers
from wordofmouth.stages.tracking.steps import Entities, History, Reference, Step, distinct
from wordofmouth.stages.tracking.strangers import StrangerCheck
from wordofmouth.stages.tracking.words import Words

_NAMING_TURNS = 12
_WATCHED_TURNS = 12  # How far back unknown names are looked for.
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_LIST_NUMBER = re.compile(r"(?:^|(?<=[\s(]))(\d\d?)[.):]\s")


class Discourse:
    """`now` is the last turn's step, if it has one, and `history` holds those before it.

    It reads back through `depth` turns that name something, and no further.
    """

    def __init__(self, inquiry: Inquiry, depth: int = _NAMING_TURNS) -> None:
        self.inquiry = inquiry
        self.history = History()
        last = len(inquiry.turns) - 1
        naming, first = [], last
        while first > 0 and len(naming) < depth:
            first -= 1
            if any(not mention.faint for mention in inquiry.mentions(first)):
                naming.append(first)
        self.whole = first == 0 or depth == _NAMING_TURNS
        self._watched = max([*naming[:1], last - _WATCHED_TURNS]) + 1
        if inquiry.entity:
            self.history.steps.append(Step(-1, False, "", [], (inquiry.entity,)))
        for turn in range(max(min([*naming, last - _WATCHED_TURNS * self.whole]), first), last):
            if step := self._read(turn):
                self.history.steps.append(step)
        self.now = self._read(last)

    def _read(self, turn: int) -> Step | None:
        by_user = self.inquiry.turns[turn].speaker == "U"
        text = self.inquiry.turns[turn].text
        mentions = self.inquiry.mentions(turn)
        if not by_user and ('"' in text or "“" in text):
            mentions = _unquoted(text, mentions)
        references = [found for m in mentions if (found := self._named(m, turn, mentions))]
        step = Step(turn, by_user, text, references)
        is_latest = turn >= self._watched
        if is_latest or (by_user and self.history.steps and wording.MAY_POINT.search(text)):
            words = Words(text)
            if by_user:
                self._add_pointers(step, words)
            if is_latest and (by_user or not references):
                self._add_stranger(step, words)
        if not step.references and (by_user or not wording.asks_which(text)):
            return None
        return self._user_step(step) if by_user else self._system_step(step)

    def _named(self, mention: Mention, turn: int, others: list[Mention]) -> Reference | None:
        entities = mention.entities
        if mention.faint or len(entities) > 1:
            known = tuple(entity for entity in self.history.recent() if entity in entities)
            if mention.faint and not known and not self._believes(mention, turn, others):
                return None
            entities = self._narrowed(mention, turn, known)
        masked = (
            not mention.faint or " " in self.inquiry.turns[turn].text[mention.start : mention.end]
        )
        return Reference(mention.start, mention.end, entities, len(entities) > 1, masked=masked)

    def _believes(self, mention: Mention, turn: int, others: list[Mention]) -> bool:
        """A faint name that is new counts in a list of names, or if nothing else has come up."""
        text = self.inquiry.turns[turn].text
        if mention.strength <= FAINT:
            return False
        if any(not other.faint and wording.are_listed(text, mention, other) for other in others):
            return True
        if self._siblings(mention, text):
            return True
        alone = not self.history.steps and all(other.faint for other in others)
        return alone and self.inquiry.store.entity_count() > 1

    def _siblings(self, mention: Mention, text: str) -> Entities:
        """ "The Pro", after one model of a line, is that line's Pro."""
        if not self.history.focus or not VARIANTS.issuperset(
            stems(text[mention.start : mention.end])
        ):
            return ()
        line = [word for name in names_of(self.history.focus[0])[:1] for word in name.words]
        fitting = best_described(line, mention.entities, {})
        shortest = min((len(entity.name) for entity in fitting), default=0)
        return tuple(entity for entity in fitting if len(entity.name) == shortest)

    def _narrowed(self, mention: Mention, turn: int, known: Entities) -> Entities:
        """Which of a short name's entities is meant: by the words beside it, or by what came up."""
        text = self.inquiry.turns[turn].text
        if len(mention.entities) == 1:
            return mention.entities
        tagged = [e for e in mention.entities if text.startswith(f" ({e.id})", mention.end)]
        if tagged:
            return tuple(tagged)
        beside = best_described(wording.beside(text, mention), mention.entities, {})
        if 0 < len(beside) < len(mention.entities):
            return tuple(entity for entity in known if entity in beside)[:1] or beside
        in_focus = tuple(entity for entity in self.history.focus if entity in known)
        return in_focus or self._siblings(mention, text) or known or mention.entities

    def _add_pointers(self, step: Step, words: Words) -> None:
        kinds = kind_nouns(self.inquiry.store.kinds())
        taken = _words_in(words, step.references)
        named = distinct(e for r in step.references if not r.unsure for e in r.entities)
        for pointer in find_pointers(words, kinds, taken):
            if pointer.sort in ("description", "pair", "all") and self._is_idle(
                step, words, pointer
            ):
                continue
            meant = self.history.resolve(pointer, named or self.history.focus)
            if meant is None and pointer.sort in ("position", "other") and not self.history.steps:
                meant = (), True
            if meant is not None:
                span = words.span(pointer.first, pointer.stop)
                masked = pointer.sort == "description" and pointer.stop - pointer.first > 2
                step.references.append(Reference(*span, *meant, named=False, masked=masked))
                named += () if meant[1] or pointer.sort == "other" else meant[0]
        step.references.sort(key=lambda reference: reference.start)

    def _is_idle(self, step: Step, words: Words, pointer: Pointer) -> bool:
        """ "Both" and "the hotel" add nothing beside names, unless they are set against them."""
        has_names = any(reference.named for reference in step.references)
        return has_names and not wording.COMPARES.search(words.text)

    def _add_stranger(self, step: Step, words: Words) -> None:
        taken = _words_in(words, [r for r in step.references if r.masked or not r.named])
        check = StrangerCheck(self.inquiry, step.turn, words, taken, self.history.focus)
        if found := check.find():
            start, end = words.span(*found)
            step.unknown = step.text[start:end].removesuffix("'s").removesuffix("’s")
            kept = [r for r in step.references if r.end <= start or r.start >= end]
            step.references = sorted(
                [*kept, Reference(start, end, (), True)], key=lambda r: r.start
            )

    def _user_step(self, step: Step) -> Step:
        text = step.text
        refused = [r for r in step.references if wording.is_refused(text, r)]
        wanted = [r for r in step.references if r not in refused]
        if wanted[1:] or self.history.focus:
            wanted = [r for r in wanted if not wording.is_aside(text, r)]
        asked = [r for r in wanted if wording.is_asked_about(text, r)] or wanted
        step.rejected = _sure(refused)
        step.passing = tuple(e for e in _sure(step.references) if e not in _sure(asked + refused))
        if not any(r.named and not r.entities for r in asked):
            step.unknown = None
        if unsure := [reference for reference in asked if reference.unsure]:
            step.choices = tuple(e for e in unsure[0].entities if e not in step.rejected)
            step.listed = step.choices if unsure[0].named else ()
            if len(step.choices) == 1 and step.rejected:
                step.entities, step.choices = step.choices, ()
            return step
        entities = tuple(entity for entity in _sure(asked) if entity not in step.rejected)
        if not entities:
            return (
                self._after_refusal(step) if refused else replace(step, entities=self.history.focus)
            )
        if len(asked) == 1 and wording.compares_with_focus(text, asked[0]):
            entities = distinct((*(step.passing or self._rival(entities)), *entities))
        step.entities = entities
        if len(entities) > 1 and all(reference.named for reference in asked):
            step.listed = entities
        elif len(_sure(wanted)) > 1 and all(reference.named for reference in wanted):
            step.listed = _sure(wanted)
        return step

    def _rival(self, entities: Entities) -> Entities:
        """The "it" of "is it quieter than X?"."""
        focus = tuple(entity for entity in self.history.focus if entity not in entities)
        return focus or tuple(e for e in self.history.options() if e not in entities)[-1:]

    def _after_refusal(self, step: Step) -> Step:
        """ "Not the Acorn" leaves the rest of what was on offer."""
        for pool in (self.history.focus, self.history.options() if self.history.steps else ()):
            if rest := tuple(entity for entity in pool if entity not in step.rejected):
                step.entities = rest
                break
        return step

    def _system_step(self, step: Step) -> Step:
        references = step.references
        step.entities = _sure(references)
        unsure = distinct(e for r in references if r.unsure for e in r.entities)
        previous = self.history.steps[-1] if self.history.steps else None
        if wording.asks_which(step.text):
            step.choices = distinct((*step.entities, *unsure))
            step.entities = ()
            step.listed = step.choices
            step.unknown = previous.unknown if previous else None
        elif not step.entities:
            step.choices = step.listed = unsure
        elif numbered := _numbered(step):
            step.listed = numbered
        elif len(step.entities) > 1:
            # A reply about the two that were asked about does not replace the list they came from.
            echoes = previous and previous.by_user and set(previous.entities) == set(step.entities)
            step.listed = () if echoes else step.entities
        return step


def _sure(references: list[Reference]) -> Entities:
    return distinct(
        e for reference in references if not reference.unsure for e in reference.entities
    )


def _words_in(words: Words, references: list[Reference]) -> set[int]:
    return {index for r in references for index in words.within(r.start, r.end)}


def _unquoted(text: str, mentions: list[Mention]) -> list[Mention]:
    """Names in a quoted review are the reviewer's, but a quoted name alone is the speaker's."""
    quotes = [quote.span() for quote in _QUOTED.finditer(text)]
    return [
        m
        for m in mentions
        if not any(a < m.start and m.end < b and (b - a) - (m.end - m.start) > 8 for a, b in quotes)
    ]


def _numbered(step: Step) -> tuple[Entity | None, ...]:
    """For "1. ... 2. ...", the first entity under each number."""
    starts: list[int] = []
    for number in _LIST_NUMBER.finditer(step.text):
        if int(number[1]) == len(starts) + 1:
            starts.append(number.end())
    if len(starts) < 2:
        return ()
    sure = [reference for reference in step.references if not reference.unsure]
    return tuple(
        next((r.entities[0] for r in sure if start <= r.start < end), None)
        for start, end in zip(starts, [*starts[1:], len(step.text)], strict=True)
    )
