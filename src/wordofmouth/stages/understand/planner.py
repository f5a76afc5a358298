"""Makes a turn's plan."""

import re
from dataclasses import dataclass, field

from wordofmouth.dialogue import Turn
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.plan import Form, Plan, Question
from wordofmouth.stages.protocols import Detector, Tracker
from wordofmouth.stages.understand.detect import HeadDetector
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.topics import split_topics
from wordofmouth.stages.understand.tracking.mentions import MentionFinder
from wordofmouth.store.filters import Filters
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

_FIGURE = re.compile(r"\bhow (?:much|long|far|many|big|heavy|often)\b|\bwhat time", re.IGNORECASE)
_YES_NO = re.compile(
    r"(?:^|[,.:;-] |\bso )(?:is|are|was|were|do|does|did|can|could|will"
    r"|would|has|have|should|any)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Planner:
    store: Store
    finder: MentionFinder
    encoder: Encoder
    tracker: Tracker
    detector: Detector = field(default_factory=HeadDetector)

    def plan(
        self, turns: tuple[Turn, ...], entity: Entity | None, filters: Filters, position: int = 0
    ) -> Plan:
        inquiry = Inquiry(turns, entity, filters, self.store, self.finder, self.encoder, position)
        [intent] = self.detector.detect([inquiry])
        if intent == "other":
            return Plan(turns, intent)
        [focus] = self.tracker.track([inquiry])
        topics = split_topics(inquiry, focus.question) if focus.entities else ()
        questions = [Question(t, inquiry.vectors(t), _form(t), intent != "opinion") for t in topics]
        return Plan(
            turns,
            intent,
            questions=tuple(questions),
            entities=focus.entities,
            candidates=focus.candidates,
            unknown_name=focus.unknown_name,
            filters=filters,
            position=position,
        )

    def question(self, text: str) -> Question:
        return Question(text, self.encoder.question(text), _form(text))


def _form(text: str) -> Form:
    return "figure" if _FIGURE.search(text) else "yes_no" if _YES_NO.search(text) else "open"
