"""Turns that only change the entity, such as "what about X?", and the question that they repeat."""

import re
from itertools import dropwhile

from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking import wording
from wordofmouth.stages.understand.tracking.discourse import Discourse
from wordofmouth.stages.understand.tracking.pointers import POINTING_WORDS
from wordofmouth.stages.understand.tracking.steps import Step
from wordofmouth.store.lexicon import stem_set, stems

_INTERJECTIONS = stem_set("""
    actually ah alright cool got great hmm nice oh ok okay perfect right so sorry thank thanks uh um
    wait well yeah yep yes
""")
_AGAIN = stem_set("""
    again also as asking better compare compared comparison different either instead mean meant
    question same talking too versus vs well worse
""")
_FILLER = _AGAIN | stem_set("""
    a about against and any at but can case check could course do does for forget go how hows i im
    in is it its just mind never next no nope not now of on one or please rather than thanks that
    the then there thing this to true was what whats with you
""")
_FILLER |= stem_set("base basic new newer normal older plain regular standard")
_SAYS_LITTLE = _INTERJECTIONS | _FILLER | POINTING_WORDS
_LEAD_INS = _INTERJECTIONS | stem_set("about also and how i no not now or same the what")
_VERBS = stem_set("are can could do does has have hows is was whats will would")
_REPEATS = re.compile(
    r"\?|\babout\b|\bmean|\bsame\b|\bcompar|^\W*(?:and|or|now|no|not|sorry|vs|versus)\b",
    re.IGNORECASE,
)
_OFFERS = re.compile(
    r"\b(?:book|reserv|order|buy|prefer|would you like|shall i)[^.?!]*\?", re.IGNORECASE
)
_AGREES = re.compile(
    r"\W*(?:yes|yeah|yep|right|correct|exactly|that one)\b[\w ,.!']{0,16}", re.IGNORECASE
)
_LONGEST = 100
_MOST_NEW_WORDS = 5


def carried_question(inquiry: Inquiry) -> str:
    """The masked question that the last turn asks: an earlier one, after "what about X?"."""
    return (may_be_bare(inquiry) and _carried(Discourse(inquiry))) or inquiry.question


def question_of(discourse: Discourse) -> str:
    """The same, with the names masked that the whole conversation shows to be names."""
    return _carried(discourse) or _masked(
        discourse.inquiry, len(discourse.inquiry.turns) - 1, discourse.now
    )


def may_be_bare(inquiry: Inquiry) -> bool:
    """A quick test that most questions fail."""
    if len(inquiry.turns) < 2 or len(inquiry.question) > _LONGEST:
        return False
    words = stems(inquiry.question.replace(NAME_MASK, ""))
    new = sum(word not in _SAYS_LITTLE for word in words)
    if not new:
        return True
    leads = len(words) <= _MOST_NEW_WORDS or words[0] in _LEAD_INS
    return leads and new <= _MOST_NEW_WORDS and _VERBS.isdisjoint(words[:3])


def _carried(discourse: Discourse) -> str | None:
    inquiry, last = discourse.inquiry, len(discourse.inquiry.turns) - 1
    if not _is_bare(inquiry, last, discourse.now) or not _repeats_a_question(discourse):
        return None
    steps = {step.turn: step for step in discourse.history.steps}
    for turn in reversed(range(last)):
        text = inquiry.turns[turn].text
        if inquiry.turns[turn].speaker == "U" and not _says_nothing(text, steps.get(turn)):
            return _masked(inquiry, turn, steps.get(turn)) if wording.is_question(text) else None
    return None


def _is_bare(inquiry: Inquiry, turn: int, step: Step | None) -> bool:
    text = inquiry.turns[turn].text
    return _says_nothing(text, step) if step else confirms(inquiry)


def confirms(inquiry: Inquiry) -> bool:
    """ "Yes", in reply to "Do you mean X?"."""
    *earlier, last = inquiry.turns
    return bool(earlier and _AGREES.fullmatch(last.text) and wording.asks_which(earlier[-1].text))


def _says_nothing(text: str, step: Step | None) -> bool:
    for reference in reversed(step.references if step else ()):
        text = f"{text[: reference.start]} {text[reference.end :]}"
    words = list(dropwhile(_INTERJECTIONS.__contains__, stems(text)))
    # "How is X?" is a question of its own, unlike "is X the same?" and "and how is X?".
    repeats = _VERBS.isdisjoint(words) or words[0] == "and" or not _AGAIN.isdisjoint(words)
    return repeats and _FILLER.issuperset(words)


def _repeats_a_question(discourse: Discourse) -> bool:
    """ "The Acorn, please" in reply to "Which shall I book?" is a choice, and asks nothing."""
    *earlier, last = discourse.inquiry.turns
    if not earlier:
        return False
    offered = earlier[-1].speaker == "S" and _OFFERS.search(earlier[-1].text)
    asked_which = wording.asks_which(earlier[-1].text)
    return bool(asked_which or not offered or _REPEATS.search(last.text))


def _masked(inquiry: Inquiry, turn: int, step: Step | None) -> str:
    text = inquiry.turns[turn].text
    if step is None:
        return inquiry.masked(turn)
    for reference in reversed(step.references):
        if reference.masked:
            text = text[: reference.start] + NAME_MASK + text[reference.end :]
    return text
