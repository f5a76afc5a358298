"""Judging: the evidence on a topic in citation order, and the tallies by review."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from wordofmouth.answer import Evidence, Tally, Topic
from wordofmouth.models.reading import NAME_MASK, POLARITIES
from wordofmouth.stages.aggregate.findings import Findings
from wordofmouth.stages.protocols import Query, Selection
from wordofmouth.store.pool import Pool

_MASKED_NAME = re.compile(rf"(?:\b[Tt]he )?{re.escape(NAME_MASK)}(['’]s)?")


def judge(query: Query, selections: Sequence[Selection]) -> Topic:
    """Evidence starts with each entity's best quotes, larger side first. The rest is by score."""
    reading = query.inquiry.read(query.question)
    found = [Findings(reading, *pair) for pair in zip(query.pools, selections, strict=True)]
    ordered = [(own, index) for own in found for index in own.leads]
    ordered += [(own, index) for own in found for index in own.rest]
    evidence = tuple(own.evidence(index, n) for n, (own, index) in enumerate(ordered, 1))
    question = _MASKED_NAME.sub(lambda name: "its" if name[1] else "it", query.question)
    return Topic(question, tally(query.pools, evidence), evidence)


def merge(
    pools: Sequence[Pool], topics: Sequence[Topic]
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
    return tally(pools, merged.values()), tuple(merged.values()), cited


def tally(pools: Sequence[Pool], evidence: Iterable[Evidence]) -> tuple[Tally, ...]:
    """A review with sentences on both sides is mixed; one with only plain mentions is neutral."""
    reviews: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for item in evidence:
        reviews[item.entity, item.polarity].add(item.document)
    tallies = []
    for pool in pools:
        liked, disliked, plain = (reviews[pool.entity.id, side] for side in POLARITIES)
        tallies.append(
            Tally(
                pool.entity.id,
                pool.entity.name,
                pool.reviews,
                mentions=len(liked | disliked | plain),
                positive=len(liked - disliked),
                negative=len(disliked - liked),
                mixed=len(liked & disliked),
                neutral=len(plain - liked - disliked),
            )
        )
    return tuple(tallies)


def _identity(item: Evidence) -> tuple[object, ...]:
    return item.entity, item.kind, item.document, item.sentence, item.polarity
