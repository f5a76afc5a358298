"""Choosing the entities that a turn is about."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from wordofmouth.errors import WomError
from wordofmouth.files import read_json
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.vectors import sigmoid
from wordofmouth.stages.protocols import Focus
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking.choice import (
    Option,
    Weights,
    best_option,
    options_of,
    question_cues,
)
from wordofmouth.stages.understand.tracking.discourse import Discourse
from wordofmouth.stages.understand.tracking.follow_ups import (
    confirms,
    may_be_bare,
    question_of,
)
from wordofmouth.stages.understand.tracking.kinds import kind_words, same_kind
from wordofmouth.stages.understand.tracking.steps import Entities, Step, distinct
from wordofmouth.store.lexicon import stems
from wordofmouth.store.pool import Entity

WEIGHTS_FILE, WEIGHTS_VERSION = "tracker.json", 1
MAX_CANDIDATES = 8
_SMALL_STORE = 50
_ADDRESSED = 0.5
_GOES_ON = re.compile(r"\W*(?:and|what about|how about)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Choice:
    """A turn that the wording alone does not settle."""

    question: str
    cues: list[str]
    options: list[Option]


class LearnedTracker:
    def __init__(self, bundle: Bundle) -> None:
        path = bundle.providing("tracker").folder / WEIGHTS_FILE
        saved = read_json(path)
        if not isinstance(saved, dict) or saved.get("version") != WEIGHTS_VERSION:
            raise WomError(f"{path} is not a tracker that this release reads. Train it again.")
        self._weights: Weights = saved["weights"]

    def track(self, inquiries: Sequence[Inquiry]) -> list[Focus]:
        return [decide(narrow(inquiry), self._weights) for inquiry in inquiries]


def decide(found: Focus | Choice, weights: Weights) -> Focus:
    if isinstance(found, Focus):
        return found
    return Focus(found.question, best_option(found.options, found.cues, weights).entities)


def narrow(inquiry: Inquiry) -> Focus | Choice:
    """The focus, where names and pointers settle it, and otherwise what there is to choose from."""
    discourse = Discourse(inquiry, glance=not may_be_bare(inquiry))
    question, steps = question_of(discourse), discourse.history.steps
    if discourse.now:
        return _focus_of(inquiry, question, discourse.now)
    if inquiry.entity and not _goes_on_about_another(inquiry, steps):
        return Focus(question, (inquiry.entity,))
    if not steps:
        faint = _faintly_named(inquiry)
        return Focus(question, faint) if faint else _without_context(inquiry, question)
    if not steps[-1].entities:
        if len(steps[-1].choices) == 1 and confirms(inquiry):
            return Focus(question, steps[-1].choices)
        return _focus_of(inquiry, question, steps[-1])
    focus, fits = steps[-1].entities, {}
    has_more = not discourse.is_complete or len(steps) > 1 or len(focus) > 1
    if (
        has_more
        and len(inquiry.store.kinds()) > 1
        and _may_be_another_kind(inquiry, question, focus)
    ):
        discourse = discourse if discourse.is_complete else Discourse(inquiry)
        fits = _fits_by_kind(discourse, question)
    elif not discourse.is_complete and len(focus) == 1:
        return Focus(question, focus)
    return Choice(question, question_cues(question), options_of(inquiry, discourse.history, fits))


def _focus_of(inquiry: Inquiry, question: str, step: Step) -> Focus:
    if step.entities:
        return Focus(question, step.entities)
    candidates = step.choices
    if step.unknown and not candidates:
        candidates = tuple(inquiry.finder.search(step.unknown, 3))
    if not candidates and not step.unknown and not step.rejected:
        return _without_context(inquiry, question)
    return Focus(question, (), candidates[:MAX_CANDIDATES], step.unknown)


def _goes_on_about_another(inquiry: Inquiry, steps: list[Step]) -> bool:
    """On one entity's page, "and the breakfast?" stays with another that was just asked about."""
    last = len(inquiry.turns) - 1
    just_named = any(step.by_user and step.turn >= last - 2 for step in steps)
    return confirms(inquiry) or (just_named and bool(_GOES_ON.match(inquiry.question)))


def _faintly_named(inquiry: Inquiry) -> Entities:
    """The last resort in a conversation that has no clear name: "the place is ask"."""
    earlier = (
        m for turn in reversed(range(len(inquiry.turns) - 1)) for m in inquiry.mentions(turn)
    )
    return next((m.entities for m in earlier if m.has_core and len(m.entities) == 1), ())


def _without_context(inquiry: Inquiry, question: str) -> Focus:
    """The only entity, or the only one of the kind asked about; else a short list to pick from."""
    count = inquiry.store.entity_count()
    hinted = distinct(e for m in inquiry.mentions(len(inquiry.turns) - 1) for e in m.entities)
    if count > _SMALL_STORE or (hinted and count > 1):
        return Focus(question, (), hinted[:MAX_CANDIDATES])
    everything = inquiry.store.entities(_SMALL_STORE, 0)
    words = stems(question)
    nouns = {noun for article, noun in pairwise(words) if article == "the"}
    fitting = tuple([entity for entity in everything if nouns & kind_words(entity)] or everything)
    if len(fitting) == 1 and (len(everything) == 1 or all(entity.kind for entity in everything)):
        return Focus(question, fitting)
    return Focus(question, (), fitting if len(fitting) <= MAX_CANDIDATES else ())


def _fit(inquiry: Inquiry, question: str, entity: Entity) -> float:
    return float(sigmoid(inquiry.logits(question, inquiry.pool(entity)).max(initial=-math.inf)))


def _may_be_another_kind(inquiry: Inquiry, question: str, focus: Entities) -> bool:
    mixed = any(not same_kind(entity, focus[0]) for entity in focus[1:])
    return mixed or all(_fit(inquiry, question, entity) < _ADDRESSED for entity in focus)


def _fits_by_kind(discourse: Discourse, question: str) -> dict[Entity, float]:
    """How well the focus's reviews, and those of the last entities of another kind, match."""
    focus = discourse.history.focus
    for step in reversed(discourse.history.steps):
        if focus and any(not same_kind(entity, focus[0]) for entity in step.entities):
            return {e: _fit(discourse.inquiry, question, e) for e in (*focus, *step.entities)}
    return {}
