"""Judging: each chosen sentence's polarity on the topic asked, and the tallies by review."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from wordofmouth.answer import Evidence, Tally, Topic
from wordofmouth.knowledge.shelf import Shelf, Snippet
from wordofmouth.models.reading import NAME_MASK, POLARITIES, SERIOUS, Floats, Reading
from wordofmouth.stages.detect import intent_of
from wordofmouth.stages.protocols import Query, Selection
from wordofmouth.stages.serious import is_serious

# What the column that a reviewer wrote in adds to the logits of positive, negative and neutral.
# The encoder's own reach about 25, so only its surest readings overrule the column.
_SIDES = {None: 0, "liked": 1, "disliked": 2}
_SIDE_LOGITS = np.array([[0, 0, 0], [20, 0, 0], [0, 20, 0]], np.float32)
_QUOTABLE_CHARACTERS = 120
_MASKED_NAME = re.compile(rf"(?:\b[Tt]he )?{re.escape(NAME_MASK)}(['’]s)?")


def judge(query: Query, selections: Sequence[Selection]) -> Topic:
    """Evidence starts with each entity's best quotes, larger side first. The rest is by score."""
    reading = query.inquiry.read(query.question)
    found = [
        _weigh(reading, shelf, selection)
        for shelf, selection in zip(query.shelves, selections, strict=True)
    ]
    ordered = [item for leads, _ in found for item in leads]
    ordered += [item for _, rest in found for item in rest]
    evidence = tuple(Evidence(citation=n, **item) for n, item in enumerate(ordered, 1))
    question = _MASKED_NAME.sub(lambda name: "its" if name[1] else "it", query.question)
    return Topic(question, tally(query.shelves, evidence), evidence)


def merge(
    shelves: Sequence[Shelf], topics: Sequence[Topic]
) -> tuple[tuple[Tally, ...], tuple[Evidence, ...], tuple[Topic, ...]]:
    """The counts and evidence of all topics together, and the topics with citations to match.

    A sentence is listed once, or once for each polarity where the topics differ on it.
    """
    if len(topics) == 1:
        return topics[0].entities, topics[0].evidence, ()
    merged: dict[tuple[object, ...], Evidence] = {}
    for item in sorted((e for topic in topics for e in topic.evidence), key=lambda e: e.citation):
        merged.setdefault(_identity(item), replace(item, citation=len(merged) + 1))
    cited = tuple(
        replace(
            topic,
            evidence=tuple(
                replace(item, citation=merged[_identity(item)].citation) for item in topic.evidence
            ),
        )
        for topic in topics
    )
    return tally(shelves, merged.values()), tuple(merged.values()), cited


def tally(shelves: Sequence[Shelf], evidence: Iterable[Evidence]) -> tuple[Tally, ...]:
    """A review with sentences on both sides is mixed; one with only plain mentions is neutral."""
    reviews: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for item in evidence:
        reviews[item.entity, item.polarity].add(item.doc_id)
    tallies = []
    for shelf in shelves:
        liked, disliked, plain = (reviews[shelf.entity.id, side] for side in POLARITIES)
        tallies.append(
            Tally(
                shelf.entity.id,
                shelf.entity.name,
                shelf.reviews,
                mentions=len(liked | disliked | plain),
                positive=len(liked - disliked),
                negative=len(disliked - liked),
                mixed=len(liked & disliked),
                neutral=len(plain - liked - disliked),
            )
        )
    return tuple(tallies)


def _identity(item: Evidence) -> tuple[object, ...]:
    return item.entity, item.kind, item.doc_id, item.sentence, item.polarity


def _weigh(reading: Reading, shelf: Shelf, selection: Selection) -> tuple[list[dict], list[dict]]:
    """The fields of one shelf's evidence: the items to quote, and the rest."""
    rows = selection.rows[np.argsort(-selection.scores[selection.rows], kind="stable")]
    snippets = [shelf.snippets[row] for row in rows.tolist()]
    features, scores = shelf.features[rows], selection.scores[rows]
    logits = reading.polarity_logits(features) + _SIDE_LOGITS[[_SIDES[s.side] for s in snippets]]
    polarities = [POLARITIES[side] for side in logits.argmax(1).tolist()]
    items = [
        {
            "entity": shelf.entity.id,
            "kind": snippet.kind,
            "doc_id": snippet.doc_id,
            "text": snippet.text,
            "score": round(score, 4),
            "sentence": snippet.sentence,
            "span": snippet.span,
            "polarity": polarity if snippet.kind == "review" else None,
            "serious": snippet.kind == "review"
            and polarity == "negative"
            and is_serious(snippet.text, gravity),
        }
        for snippet, score, polarity, gravity in zip(
            snippets, scores.tolist(), polarities, features[:, SERIOUS].tolist(), strict=True
        )
    ]
    leads: dict[tuple[object, ...], int] = {}
    for index in np.argsort(-_quotability(snippets, scores, logits), kind="stable").tolist():
        leads.setdefault((items[index]["polarity"], items[index]["serious"]), index)
    sides = Counter(side for side, _ in {(item["polarity"], item["doc_id"]) for item in items})
    opinions = (
        ["negative", "positive"]
        if sides["negative"] > sides["positive"]
        else ["positive", "negative"]
    )
    order = (
        [*opinions, "neutral", None]
        if intent_of(reading) == "opinion"
        else [None, *opinions, "neutral"]
    )
    quoted = sorted(
        leads.values(), key=lambda i: (items[i]["serious"], order.index(items[i]["polarity"]))
    )
    return [items[i] for i in quoted], [item for i, item in enumerate(items) if i not in quoted]


def _quotability(snippets: Sequence[Snippet], scores: Floats, logits: Floats) -> Floats:
    """A good sentence to quote is surely on the topic, clearly on its side, and short."""
    certainty = 1 / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
    lengths = np.array([len(s.text) + 100 * ('"' in s.text) for s in snippets], np.float32)
    brevity = np.sqrt(_QUOTABLE_CHARACTERS / np.maximum(lengths, _QUOTABLE_CHARACTERS))
    return scores * np.where([s.kind == "faq" for s in snippets], 1, certainty * brevity)
