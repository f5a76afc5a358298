"""What a turn asks for, with a follow-up laid over the request that it follows."""

from dataclasses import dataclass, replace
from typing import cast

from wordofmouth.answer import SEEKING, Intent, Polarity
from wordofmouth.stages.understand.conversation import Conversation
from wordofmouth.stages.understand.filters import Wording
from wordofmouth.stages.understand.utterance import Utterance

RANKINGS = ("ranking", "compare")
_FOLLOWED_TURNS = 24
_FOLLOW_UPS = ("ellipsis", "since", "again", "more", "widen")
_WITH_NOTHING_TO_FOLLOW = {"ellipsis": "topic", "since": "trend", "more": "help"}


@dataclass(frozen=True, slots=True)
class Request:
    """`utterance` has the question, and its entities are those in focus at `turn`.

    `topics` are a ranking's wishes or a trend's topic, and `phrases` the filters by their labels.
    """

    act: str
    intent: Intent
    utterance: Utterance
    turn: int
    topics: list[str]
    phrases: dict[str, Wording]
    side: Polarity | None
    shown: int = 0


def request_of(talk: Conversation, turn: int, first: int | None = None) -> Request:
    """No turn before `first` is followed."""
    own, first = _alone(talk, turn), turn - _FOLLOWED_TURNS if first is None else first
    if own.act not in _FOLLOW_UPS:
        return own
    if not (earlier := _preceding(talk, turn, first)):
        return replace(own, act=_WITH_NOTHING_TO_FOLLOW.get(own.act, "themes"), topics=[])
    refers = own.utterance.refers or talk.follows_which(turn)
    kept = replace(earlier, phrases=earlier.phrases | own.phrases, shown=0)
    match own.act:
        case "more":
            return replace(earlier, shown=earlier.shown + 1)
        case "widen":
            return replace(kept, phrases={}, side=None)
        case "since":
            phrases = {k: v for k, v in earlier.phrases.items() if k != "period"} | own.phrases
            return replace(kept, act="trend", phrases=phrases, side=None)
        case "ellipsis" if earlier.act in RANKINGS and not refers:
            return replace(kept, utterance=own.utterance, topics=own.topics)
        case "ellipsis":
            act = "trend" if earlier.act == "trend" else "topic"
            return replace(own, act=act, phrases=kept.phrases)
    if earlier.act in RANKINGS and refers:
        kept = replace(kept, act="topic" if earlier.topics else "themes", side=None)
    return replace(kept, side=own.side or kept.side, turn=turn if refers else kept.turn)


def follows_host(talk: Conversation, turn: int) -> bool:
    """Whether the latest entities were a host bot's offer, and no answer from reviews."""
    earlier = _preceding(talk, turn, turn - _FOLLOWED_TURNS)
    return not earlier or (earlier.intent not in SEEKING and earlier.act != "ranking")


def _preceding(talk: Conversation, turn: int, first: int) -> Request | None:
    """The latest request before `turn`, past thanks and small talk."""
    own = (at for at in reversed(range(max(first, 0), turn)) if talk.turns[at].speaker == "U")
    asked = (_alone(talk, n) for n in own if talk.multilingual or talk.languages[n].code == "en")
    found = next((request for request in asked if request.act not in ("chat", "help")), None)
    return found and request_of(talk, found.turn, first)


def _alone(talk: Conversation, turn: int) -> Request:
    """The heads' labels, mended where the conversation or the turn's own spans rule them out."""
    utterance = talk.utterance(turn)
    act, intent, side = (utterance.labels[head] for head in ("act", "intent", "side"))
    is_specific = utterance.labels["specific"] == "yes"
    changes = utterance.refers or utterance.phrases or side != "both"
    if act in ("themes", "again", "pick") and talk.names_a_part(turn):
        act = "topic" if act == "themes" else "ellipsis"
    elif act == "pick" or utterance.is_bare:
        # "The Acorn", after "Which shall I book?", is a choice and asks nothing.
        is_choice = talk.reply_before(turn).endswith("?") or not utterance.refers
        is_chat = is_choice and not talk.follows_which(turn)
        act, intent = ("chat", "other") if is_chat else ("again", intent)
    elif act == "compare" and not is_specific and any(s.role == "rival" for s in utterance.spans):
        act = "again"  # "How does X compare?"
    elif act == "again" and not changes:
        act = "chat" if intent == "other" and talk.reply_before(turn).endswith("?") else "ellipsis"
    is_asked = not utterance.language.has_words and utterance.question.endswith(("?", "？", "؟"))
    if act in ("chat", "help") and (intent != "other" or is_asked):
        act = "topic"
    if act in ("topic", "compare", "ellipsis") and intent == "other":
        intent = "database"
    topics = utterance.topics or [utterance.question.rstrip("?")]
    topics = topics if is_specific or act == "ellipsis" else []
    is_either = side == "both" or (side == "positive" and "rating" in utterance.phrases)
    wanted = None if is_either else cast(Polarity, side)
    return Request(act, cast(Intent, intent), utterance, turn, topics, utterance.phrases, wanted)
