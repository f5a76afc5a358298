"""What a turn does with its references: asks about them, refuses them, lists them."""

import re

from wordofmouth.stages.understand.tracking import wording
from wordofmouth.stages.understand.tracking.steps import (
    Entities,
    History,
    Reference,
    Step,
    distinct,
)
from wordofmouth.store.pool import Entity

_LIST_NUMBER = re.compile(r"(?:^|(?<=[\s(]))(\d\d?)[.):]\s")


def complete_user_step(step: Step, history: History) -> None:
    text = step.text
    refused = [r for r in step.references if wording.is_refused(text, r)]
    wanted = [r for r in step.references if r not in refused] if refused else step.references
    is_aside = wording.is_aside if wanted[1:] else wording.is_aside_to_focus
    if (wanted[1:] or history.focus) and (asides := [r for r in wanted if is_aside(text, r)]):
        # They are part of the topic, so selection must see them.
        step.references = [r for r in step.references if r not in asides]
        wanted = [r for r in wanted if r not in asides]
    asked = (wanted[1:] and wording.asked_about(text, wanted)) or wanted
    step.rejected = _sure(refused)
    entities = tuple(entity for entity in _sure(asked) if entity not in step.rejected)
    step.passing = tuple(e for e in _sure(wanted) if e not in entities)
    if not any(r.named and not r.entities for r in asked):
        step.unknown = None

    if unsure := next((reference for reference in asked if reference.unsure), None):
        step.choices = tuple(e for e in unsure.entities if e not in step.rejected)
        step.listed = step.choices if unsure.named else ()
        if len(step.choices) == 1 and step.rejected:
            step.entities, step.choices = step.choices, ()
    elif not entities:
        step.entities = _what_is_left(step.rejected, history)
    else:
        if len(asked) == 1 and wording.compares_with_focus(text, asked[0]):
            entities = distinct((*(step.passing or _rival(entities, history)), *entities))
        step.entities = entities
        if all(reference.named for reference in wanted):
            named = distinct((*_sure(wanted), *entities)) if len(entities) == 1 else entities
            step.listed = named if len(named) > 1 else ()


def complete_system_step(step: Step, history: History) -> None:
    text, references = step.text, step.references
    unsure = distinct(e for r in references if r.unsure for e in r.entities)
    step.entities = _sure(references)
    previous = history.steps[-1] if history.steps else None
    if wording.asks_which(text):
        step.choices = step.listed = distinct((*step.entities, *unsure))
        step.entities = ()
        step.unknown = previous.unknown if previous else None
    elif not step.entities:
        step.choices = step.listed = unsure
    elif numbered := _numbered(step):
        step.listed = numbered
        step.entities = distinct(filter(None, numbered))
    elif len(step.entities) > 1:
        named = step.entities
        idle = _sure(
            [r for r in references if wording.is_unavailable(text, r) or wording.is_aside(text, r)]
        )
        step.entities = tuple(entity for entity in named if entity not in idle) or named
        step.passing = tuple(entity for entity in named if entity not in step.entities)
        # A reply about the two that were asked about does not replace the list they came from.
        echoes = previous and previous.by_user and set(previous.entities) == set(named)
        step.listed = () if echoes or len(step.entities) == 1 else step.entities


def _sure(references: list[Reference]) -> Entities:
    return distinct(e for r in references if not r.unsure for e in r.entities)


def _rival(entities: Entities, history: History) -> Entities:
    """The "it" of "is it quieter than X?"."""
    focus = tuple(entity for entity in history.focus if entity not in entities)
    return focus or tuple(entity for entity in history.options() if entity not in entities)[-1:]


def _what_is_left(rejected: Entities, history: History) -> Entities:
    """After "not the Acorn", the rest of what was in focus or on offer."""
    rest = tuple(entity for entity in history.focus if entity not in rejected)
    return rest or tuple(entity for entity in history.options() if entity not in rejected)


def _numbered(step: Step) -> tuple[Entity | None, ...]:
    """For "1. ... 2. ...", the first entity under each number."""
    starts: list[int] = []
    for number in _LIST_NUMBER.finditer(step.text):
        if int(number[1]) == len(starts) + 1:
            starts.append(number.end())
    if len(starts) < 2:
        return ()
    sure = [reference for reference in step.references if not reference.unsure]
    items = tuple(
        next((r.entities[0] for r in sure if start <= r.start < end), None)
        for start, end in zip(starts, [*starts[1:], len(step.text)], strict=True)
    )
    return items if any(items) else ()
