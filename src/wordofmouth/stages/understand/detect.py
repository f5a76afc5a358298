"""Detection: does the last turn need reviews or FAQs?"""

from collections.abc import Sequence

from wordofmouth.answer import Intent
from wordofmouth.models.reading import Reading
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking.follow_ups import carried_question


class HeadDetector:
    """Reads the last turn alone, or for "what about X?" the question that it repeats."""

    def detect(self, inquiries: Sequence[Inquiry]) -> list[Intent]:
        return [intent_of(inquiry.read(carried_question(inquiry))) for inquiry in inquiries]


def intent_of(reading: Reading) -> Intent:
    opinion, fact, database, other = reading.intents.tolist()
    if opinion + fact > database + other:
        return "opinion" if opinion >= fact else "fact"
    return "database" if database >= other else "other"
