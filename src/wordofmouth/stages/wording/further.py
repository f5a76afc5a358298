"""The wording of one side of an answer, and of "why?" or "show me more" after any answer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from wordofmouth.answer import Answer, Evidence, Polarity, Tally, Topic
from wordofmouth.languages.replies import Replies
from wordofmouth.stages.wording.counted import capitalized
from wordofmouth.stages.wording.quotes import quote

QUOTES = 3
_CITATION = re.compile(r'(?<="|…) \[(\d+)\]')


def side_text(topics: Sequence[Topic], side: Polarity, say: Replies) -> str:
    sentences = []
    for topic in topics:
        if len(topics) > 1:
            sentences.append(capitalized(topic.question))
        for tally in topic.entities:
            sentences.append(_side_counts(tally, side, say))
            own = [item for item in topic.evidence if item.entity == tally.id]
            shown = own[: max(1, QUOTES // len(topics) // len(topic.entities))]
            sentences += [f"{quote(item, topic.question, say)}." for item in shown]
    return " ".join(sentences)


def unquoted(answer: Answer) -> list[Evidence]:
    """What the text does not quote, taking from each theme, topic or entity in turn."""
    quoted = set(map(int, _CITATION.findall(answer.text)))
    groups: dict[tuple[str, str], list[Evidence]] = defaultdict(list)
    themes = _themes(answer)
    for item in _reasons_first(answer, quoted) if answer.kind == "ranking" else answer.evidence:
        if item.citation not in quoted:
            groups[item.entity, themes.get(item.citation, "")].append(item)
    return [item for turn in zip_longest(*groups.values()) for item in turn if item]


def further_text(answer: Answer, quoted: int, left: int, say: Replies) -> str:
    """Quotes the first `quoted` of the evidence. `left` counts what no reply has yet quoted."""
    names, themes = {own.id: own.name for own in answer.entities}, _themes(answer)
    sentences: list[str] = []
    for item in answer.evidence[:quoted]:
        about = say("further.of", name=names[item.entity]) if len(names) > 1 else ""
        if theme := themes.get(item.citation):
            about += say("further.on", theme=theme)
        who = "faq" if item.kind == "faq" else "next" if sentences else "first"
        words = quote(item, answer.question or "", say)
        sentences.append(say(f"further.{who}", about=about, quote=words))
    return " ".join([*sentences, say("further.left", n=left)])


def _reasons_first(answer: Answer, quoted: set[int]) -> list[Evidence]:
    """In the ranking's order, and first what takes the side of the leader's quote."""
    places = {tally.id: place for place, tally in enumerate(answer.entities)}
    lead = next((e for e in answer.evidence if e.citation in quoted), answer.evidence[0])
    side = lead.stance or lead.polarity
    return sorted(
        answer.evidence, key=lambda e: (places[e.entity], side not in (e.stance, e.polarity))
    )


def _themes(answer: Answer) -> dict[int, str]:
    """For each citation, the theme that lists it earliest."""
    places = [(at, e.citation, t.name) for t in answer.themes for at, e in enumerate(t.evidence)]
    return {citation: name for _, citation, name in sorted(places, reverse=True)}


def _side_counts(tally: Tally, side: Polarity, say: Replies) -> str:
    if not tally.mentions:
        return say("topic.unmentioned", name=tally.name)
    mixed = 0 if side == "neutral" else tally.mixed
    key = f"side.{side}_of_one" if tally.mentions == 1 else f"side.{side}"
    count = getattr(tally, side) + mixed
    return say(key, n=count, mixed=mixed, mentions=tally.mentions, name=tally.name)
