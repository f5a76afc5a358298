"""Finds the topics of an entity's reviews in their own words, and counts the opinions on each."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from wordofmouth.answer import Evidence, Tally, plain_json
from wordofmouth.stages.aggregate.topic import topic_of
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.stages.protocols import Query
from wordofmouth.stages.read.reader import Reader
from wordofmouth.store.pool import Pool

_TRIED_PHRASES = 48
_SAME_ROWS = 0.6
_WORD = r"[^\W\d_][\w'-]{1,24}"
_VERDICTS = "good|great|nice|lovely|friendly|helpful|amazing|excellent|poor|bad|terrible"
_COPULA = r"(?:is|was|are|were|isn't|wasn't|aren't|weren't)\b"
# What reviewers pass judgement on is the subject of "is", or a short phrase after "the".
_JUDGED = re.compile(
    rf"\b(?:the|our|my|their|its) ({_WORD}(?: {_WORD})?) {_COPULA}"
    rf"|\b({_WORD}) {_COPULA}"
    rf"|\b(?:the|{_VERDICTS}) ({_WORD})"
    r"(?=\s*(?:[,.;!]|$)| (?:and|but|for|in|at|to|with)\b)"
)
_NOT_TOPICS = re.compile(
    r"it|i|we|you|he|she|they|there|here|this|that|these|those|which|what|who|and|but|so|as|or|one"
    r"|all|also|both|really|\w*(?:thing|things|body|one)|place|time|day|way|best|worst|only|same"
    r"|rest|end|first|next|last|most|part|problem|issue|downside|stay|experience|overall|"
    + _VERDICTS
)


@dataclass(frozen=True, slots=True)
class SummaryTopic:
    """`question` gives the same counts when asked; `quotes` has the best sentence of each side."""

    topic: str
    question: str
    mentions: int
    positive: int
    negative: int
    mixed: int
    neutral: int
    quotes: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True)
class Summary:
    id: str
    name: str
    reviews: int
    topics: tuple[SummaryTopic, ...]

    def to_dict(self) -> dict[str, Any]:
        return plain_json(self)


def summarise(reader: Reader, pool: Pool, limit: int) -> Summary:
    """Each common phrase is asked as a question, and dropped if it finds an earlier one's rows."""
    entity = pool.entity
    taken: list[set[int]] = []
    topics = []
    for phrase in _common_phrases(pool):
        text = f"What about the {phrase}?"
        question = Question(text, reader.encoder.question(text))
        [hits] = reader.read(Query(Plan((), "opinion"), question, (pool,)))
        rows = {hit.row for hit in hits.found if hit.snippet.kind == "review"}
        if rows and all(len(rows & seen) < _SAME_ROWS * len(rows) for seen in taken):
            taken.append(rows)
            found = topic_of(question, [hits])
            topics.append(_summary_topic(phrase, text, found.entities[0], found.evidence))
    topics.sort(key=lambda topic: -topic.mentions)
    return Summary(entity.id, entity.name, pool.reviews, tuple(topics[:limit]))


def _common_phrases(pool: Pool) -> list[str]:
    own_words = {*re.findall(_WORD, pool.entity.name.lower()), pool.entity.kind}
    reviews: dict[str, set[str]] = defaultdict(set)
    judged: Counter[str] = Counter()
    for snippet in pool.snippets:
        if snippet.kind == "review":
            text = snippet.text.lower()
            found = [match[match.lastindex or 0] for match in _JUDGED.finditer(text)]
            judged.update(found)
            for phrase in (*found, *re.findall(_WORD, text)):
                reviews[phrase].add(snippet.document)
    phrases = [
        phrase
        for phrase in judged
        if not own_words.issuperset(words := phrase.split())
        and not any(map(_NOT_TOPICS.fullmatch, words))
    ]
    return sorted(phrases, key=lambda phrase: -judged[phrase] * len(reviews[phrase]))[
        :_TRIED_PHRASES
    ]


def _summary_topic(
    phrase: str, question: str, tally: Tally, evidence: tuple[Evidence, ...]
) -> SummaryTopic:
    firsts = {item.polarity: item for item in reversed(evidence)}
    quotes = tuple(item for side, item in firsts.items() if side in ("positive", "negative"))
    counts = tally.mentions, tally.positive, tally.negative, tally.mixed, tally.neutral
    return SummaryTopic(phrase, question, *counts, quotes)
