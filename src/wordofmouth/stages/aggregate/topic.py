"""One question's hits as counts, figures, and evidence in the order of citation."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from wordofmouth.answer import Evidence, Tally, Topic, Value
from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.aggregate.figures import figures_in
from wordofmouth.stages.aggregate.tally import tally, tally_with_verdict
from wordofmouth.stages.hits import Hit, Hits
from wordofmouth.stages.plan import Question
from wordofmouth.store.pool import Pool

_MASKED_NAME = re.compile(rf"(?:\b[Tt]he )?{re.escape(NAME_MASK)}(['’]s)?")
# A doubtful sentence's figure is often of something else.
_FIGURE_SHARE, _FIGURE_MERIT = 0.6, 1.3
_FEWEST_CHARACTERS, _MOST_CHARACTERS = 25, 140
_AWKWARD = re.compile(r'\A(?:and|but|so|or)\b|"|\?\Z')


def topic_of(question: Question, found: Sequence[Hits], language: str = "en") -> Topic:
    """Evidence starts with each entity's best quotes, larger side first. The rest is by score."""
    figures = {
        id(hit): figures_in(
            _reply(hit), question.text, hit.snippet.details.language or "en", language
        )
        for hits in (found if question.form == "figure" else ())
        for hit in hits.found
        if hit.score >= _FIGURE_SHARE * hits.found[0].score
    }
    leads = [(hits, hit) for hits in found for hit in _leads(question, hits, figures)]
    led = {id(hit) for _, hit in leads}
    ordered = leads + [(hits, hit) for hits in found for hit in hits.found if id(hit) not in led]
    evidence = tuple(hit.evidence(own.pool.entity.id, n) for n, (own, hit) in enumerate(ordered, 1))
    values = tuple(
        Value(item.entity, text, item.citation)
        for item, (_, hit) in zip(evidence, ordered, strict=True)
        for text in dict.fromkeys(figures.get(id(hit), ()))
    )
    tallies = tuple(
        tally_with_verdict(hits, question.factual)
        if question.form == "yes_no"
        else tally(hits.pool, hits.found)
        for hits in found
    )
    return Topic(
        unmasked(question.text, [hits.pool for hits in found], language), tallies, evidence, values
    )


def unmasked(question: str, pools: Sequence[Pool], language: str) -> str:
    """Other languages have no one word for "it", and get the names back."""
    if language != "en":
        return question.replace(NAME_MASK, " / ".join(pool.entity.name for pool in pools))
    return _MASKED_NAME.sub(lambda name: "its" if name[1] else "it", question)


def together(
    topics: Sequence[Topic], found: Sequence[Sequence[Hits]]
) -> tuple[Topic, tuple[Topic, ...]]:
    """All topics as one, and where there are several, each with citations to match.

    A sentence is listed once, or once for each side where the topics differ on it.
    """
    if len(topics) == 1:
        return topics[0], ()
    merged: dict[tuple[object, ...], Evidence] = {}
    for item in sorted((e for topic in topics for e in topic.evidence), key=lambda e: e.citation):
        merged.setdefault(identity(item), replace(item, citation=len(merged) + 1))
    cited = []
    for topic in topics:
        evidence = tuple(merged[identity(item)] for item in topic.evidence)
        values = (replace(v, citation=evidence[v.citation - 1].citation) for v in topic.values)
        cited.append(replace(topic, evidence=evidence, values=tuple(values)))
    tallies: tuple[Tally, ...] = tuple(
        tally(own[0].pool, (hit for hits in own for hit in hits.found))
        for own in zip(*found, strict=True)
    )
    question = " ".join(topic.question for topic in topics)
    all_values = tuple(value for topic in cited for value in topic.values)
    return Topic(question, tallies, tuple(merged.values()), all_values), tuple(cited)


def _leads(question: Question, hits: Hits, figures: dict[int, list[str]]) -> list[Hit]:
    """The best quote of each side, the larger side first, and last the best serious report."""

    def side(hit: Hit) -> str | None:
        if hit.snippet.kind == "faq":
            return "faq"
        if question.form == "yes_no":
            return hit.stance
        return None if question.factual or hit.polarity == "neutral" else hit.polarity

    def merit(hit: Hit) -> float:
        certainty = hit.certainty if side(hit) in ("yes", "no", "positive", "negative") else 1
        worth = _FIGURE_MERIT if figures.get(id(hit)) else 1
        return worth * hit.score * certainty * readability(hit)

    best: dict[tuple[bool, str | None], Hit] = {}
    for hit in sorted(hits.found, key=merit, reverse=True):
        best.setdefault((hit.serious, side(hit)), hit)
    reviews: Counter[str | None] = Counter(
        own for own, _ in {(side(hit), hit.snippet.document) for hit in hits.found}
    )
    reviews[None] = 0
    reviews["faq"] = len(hits.found) + 1 if question.factual else -1
    return [best[key] for key in sorted(best, key=lambda key: (key[0], -reviews[key[1]]))]


def readability(hit: Hit) -> float:
    """A good quote is a whole, short statement: not one word, a question or half a sentence."""
    if hit.snippet.kind == "faq":
        return 1
    text = hit.snippet.text
    share = min(len(text) / _FEWEST_CHARACTERS, _MOST_CHARACTERS / max(len(text), 1), 1)
    return share**0.3 * (0.75 if _AWKWARD.search(text) else 1)


def _reply(hit: Hit) -> str:
    snippet = hit.snippet
    return snippet.text[slice(*snippet.span)] if snippet.kind == "faq" else snippet.text


def identity(item: Evidence) -> tuple[object, ...]:
    return item.entity, item.kind, item.document, item.sentence, item.polarity, item.stance
