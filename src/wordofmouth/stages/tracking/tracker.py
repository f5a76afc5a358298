"""Choosing the entities that a turn is about."""

from collections.abc import Sequence

from wordofmouth.models.bundle import Bundle
from wordofmouth.stages.inquiry import Inquiry
from wordofmouth.stages.protocols import Focus


class LearnedTracker:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def track(self, inquiries: Sequence[Inquiry]) -> list[Focus]:
        return [self._track(inquiry) for inquiry in inquiries]

    def _track(self, inquiry: Inquiry) -> Focus:
        question = carried_question(inquiry)
        for turn in reversed(range(len(inquiry.turns))):
            if mentions := inquiry.mentions(turn):
                return Focus(question, tuple(dict.fromkeys(m.entities[0] for m in mentions)))
            if inquiry.entity:
                return Focus(question, (inquiry.entity,))
        some = tuple(inquiry.store.entities(5, 0))
        return Focus(question, some) if len(some) == 1 else Focus(question, candidates=some)


def is_bare_follow_up(inquiry: Inquiry) -> bool:
    return len(inquiry.turns) > 2 and inquiry.question.lower() == "what about [mask]?"


def carried_question(inquiry: Inquiry) -> str:
    if is_bare_follow_up(inquiry):
        return inquiry.masked(len(inquiry.turns) - 3)
    return inquiry.question
