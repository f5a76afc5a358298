"""The `counted` wording: how many reviews speak to it, the split, and a quote from each side.

It says that reviews are positive or negative, never yes or no: sentiment alone cannot tell
"Is it noisy?" from "Is it quiet?".
"""

import math
from collections.abc import Sequence

from wordofmouth.answer import Evidence, Intent, Tally, Topic
from wordofmouth.stages.protocols import Focus
from wordofmouth.stages.wording.quotes import quote

NOT_NEEDED = "That is not a question for the reviews."
THIN_EVIDENCE = 2
_WINNING_SCORE = 1.645  # One-sided 95%, in standard deviations.


def counted_text(topics: Sequence[Topic], intent: Intent) -> str:
    if len(topics) == 1:
        return _topic_text(topics[0], intent)
    return " ".join(
        f"{topic.question[0].upper()}{topic.question[1:]} {_topic_text(topic, intent)}"
        for topic in topics
    )


def no_evidence_text(tallies: Sequence[Tally], filtered: bool) -> str:
    names = listed([tally.name for tally in tallies], "or")
    reviews = "the reviews that match the filters" if filtered else "the reviews"
    return f"I found nothing on that in {reviews} or FAQs of {names}."


def clarify_text(focus: Focus) -> str:
    opening = f"I have no reviews of {focus.unknown_name}. " if focus.unknown_name else ""
    names = [entity.name for entity in focus.candidates]
    labels = [
        f"{entity.name} ({entity.id})" if names.count(entity.name) > 1 else entity.name
        for entity in focus.candidates
    ]
    if not labels:
        return f"{opening}Which one do you mean? Please give its name."
    if len(labels) == 1:
        return f"{opening}Do you mean {labels[0]}?"
    return f"{opening}Which one do you mean: {listed(labels, 'or')}?"


def winner(tallies: Sequence[Tally]) -> Tally | None:
    """The entity whose share of positive reviews is above every other's beyond fair doubt."""

    def belief(tally: Tally) -> tuple[float, float]:
        opinions = tally.positive + tally.negative + tally.mixed + 2
        share = (tally.positive + tally.mixed / 2 + 1) / opinions
        return share, share * (1 - share) / (opinions + 1)

    if len(tallies) < 2 or any(tally.mentions == tally.neutral for tally in tallies):
        return None
    best, *others = sorted(tallies, key=belief, reverse=True)
    share, variance = belief(best)
    leads = ((share - s) / math.sqrt(variance + v) for s, v in map(belief, others))
    return best if min(leads) >= _WINNING_SCORE else None


def _topic_text(topic: Topic, intent: Intent) -> str:
    sentences = []
    for tally in topic.entities:
        evidence = [item for item in topic.evidence if item.entity == tally.id]
        faq = next((item for item in evidence if item.kind == "faq"), None)
        quotes_faq = faq is not None and (intent != "opinion" or not tally.mentions)
        if faq and quotes_faq:
            sentences.append(f"The FAQ of {tally.name} says {quote(faq, topic.question)}.")
        if tally.mentions:
            sentences += [_counts(tally), *_quotes(tally, evidence, topic.question)]
        elif intent == "opinion" or not quotes_faq:
            sentences.append(f"No review of {tally.name} mentions this.")
    if intent == "opinion":
        sentences.append(comparison(topic.entities))
    return " ".join(filter(None, sentences))


def comparison(tallies: Sequence[Tally]) -> str:
    """The verdict between entities, or "" unless two of them have reviews on the topic."""
    if sum(tally.mentions > 0 for tally in tallies) < 2:
        return ""
    best = winner(tallies)
    if best is None:
        return "The counts show no clear winner."
    return f"{best.name} has the better reviews on this."


def serious_report(evidence: Sequence[Evidence], question: str) -> str:
    """Quotes the first report of something like bed bugs or theft, or gives "" if there is none."""
    serious = [item for item in evidence if item.serious]
    if not serious:
        return ""
    reports = len({(item.entity, item.document) for item in serious})
    who = "One reports" if reports == 1 else f"{reports:,} report"
    return f"{who} something serious: {quote(serious[0], question)}."


def _counts(tally: Tally) -> str:
    sides = {
        side: count
        for side in ("positive", "negative", "mixed", "neutral")
        if (count := getattr(tally, side))
    }
    if len(sides) == 1:
        subject = {1: "it is", 2: "both are"}.get(tally.mentions, "all are")
        split = f"{subject} {next(iter(sides))}"
    else:
        ranked = sorted(sides.items(), key=lambda side: -side[1])
        split = listed([f"{n:,} {'is' if n == 1 else 'are'} {side}" for side, n in ranked], "and")
    verb = "mentions" if tally.mentions == 1 else "mention"
    share = f"{tally.mentions:,} of the {tally.reviews:,} reviews of {tally.name} {verb} this"
    if tally.mentions == tally.reviews <= THIN_EVIDENCE:
        noun = "review" if tally.reviews == 1 else "reviews"
        return (
            f"{tally.name} has only {tally.reviews} {noun}, so there is little to go on: {split}."
        )
    if tally.mentions <= THIN_EVIDENCE:
        return f"Only {share}, so there is little to go on: {split}."
    return f"{share}: {split}."


def _quotes(tally: Tally, evidence: Sequence[Evidence], question: str) -> list[str]:
    """A serious report is always quoted. It stands for its side unless most complaints are mild."""
    serious = serious_report(evidence, question)
    grave = {item.document for item in evidence if item.serious}
    alone = serious and 2 * len(grave) >= tally.negative + tally.mixed
    sides = ["positive"] if alone else ["positive", "negative"]
    firsts = {item.polarity: item for item in reversed(evidence) if not item.serious}
    chosen = [
        item for item in evidence if item.polarity in sides and item is firsts.get(item.polarity)
    ]
    sentences = []
    if chosen or not serious:
        first, *rest = chosen or [firsts["neutral"]]
        text = f"{'It' if tally.mentions == 1 else 'One'} says {quote(first, question)}"
        for other in rest:
            who = "also" if other.document == first.document else "another says"
            text += f", but {who} {quote(other, question)}"
        sentences.append(f"{text}.")
    return [*sentences, serious]


def listed(items: Sequence[str], conjunction: str) -> str:
    *most, last = items
    return f"{', '.join(most)} {conjunction} {last}" if most else last
