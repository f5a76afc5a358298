"""The wording of one side of an answer, and of "why?" or "show me more" after any answer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from wordofmouth.answer import Answer, Evidence, Polarity, Tally, Topic
from wordofmouth.stages.wording.quotes import quote

QUOTES = 3
_CITATION = re.compile(r'(?<="|…) \[(\d+)\]')


def side_text(topics: Sequence[Topic], side: Polarity) -> str:
    sentences = []
    for topic in topics:
        if len(topics) > 1:
            sentences.append(topic.question[0].upper() + topic.question[1:])
        for tally in topic.entities:
            sentences.append(_side_counts(tally, side))
            own = [item for item in topic.evidence if item.entity == tally.id]
            shown = own[: max(1, QUOTES // len(topics) // len(topic.entities))]
            sentences += [f"{quote(item, topic.question)}." for item in shown]
    return " ".join(sentences)


def unquoted(answer: Answer) -> list[Evidence]:
    """What the text does not quote, taking from each theme, topic or entity in turn."""
    quoted = set(map(int, _CITATION.findall(answer.text)))
    groups: dict[tuple[str, str], list[Evidence]] = defaultdict(list)
    labels = _labels(answer)
    for item in _reasons_first(answer, quoted) if answer.kind == "ranking" else answer.evidence:
        if item.citation not in quoted:
            groups[item.entity, labels[item.citation]].append(item)
    return [item for turn in zip_longest(*groups.values()) for item in turn if item]


def further_text(answer: Answer, quoted: int, left: int) -> str:
    """Quotes the first `quoted` of the evidence. `left` counts what no reply has yet quoted."""
    labels = _labels(answer)
    sentences: list[str] = []
    for item in answer.evidence[:quoted]:
        who = "The FAQ" if item.kind == "faq" else "Another review" if sentences else "One review"
        sentences.append(f"{who}{labels[item.citation]} says {quote(item, answer.question or '')}.")
    closing = f"There {'is 1' if left == 1 else f'are {left:,}'} more." if left else "That is all."
    return " ".join([*sentences, closing])


def exhausted_text(answer: Answer) -> str:
    passages = len(answer.evidence)
    quoted = "the only passage" if passages == 1 else f"all {passages:,} passages"
    return f"There is nothing more: I have quoted {quoted} that I found on this."


def _reasons_first(answer: Answer, quoted: set[int]) -> list[Evidence]:
    """In the ranking's order, and first what takes the side of the leader's quote."""
    places = {tally.id: place for place, tally in enumerate(answer.entities)}
    lead = next((e for e in answer.evidence if e.citation in quoted), answer.evidence[0])
    side = lead.stance or lead.polarity
    return sorted(
        answer.evidence, key=lambda e: (places[e.entity], side not in (e.stance, e.polarity))
    )


def _labels(answer: Answer) -> dict[int, str]:
    names = {own.id: f" of {own.name}" for own in answer.entities if len(answer.entities) > 1}
    places = [(at, e.citation, t.name) for t in answer.themes for at, e in enumerate(t.evidence)]
    themes = {citation: f", on {name}," for _, citation, name in sorted(places, reverse=True)}
    return {
        e.citation: names.get(e.entity, "") + themes.get(e.citation, "") for e in answer.evidence
    }


def _side_counts(tally: Tally, side: Polarity) -> str:
    mixed = 0 if side == "neutral" else tally.mixed
    count, partly = getattr(tally, side) + mixed, ", at least in part" if mixed else ""
    if not tally.mentions:
        return f"No review of {tally.name} mentions this."
    if tally.mentions == 1:
        verdict = f"is {side}{partly}" if count else f"is not {side}"
        return f"The one review of {tally.name} that mentions this {verdict}."
    among = f"the {tally.mentions:,} reviews of {tally.name} that mention this"
    number, verb = f"{count:,}" if count else "None", "are" if count > 1 else "is"
    return f"{number} of {among} {verb} {side}{partly}."
