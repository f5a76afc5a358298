"""For a question that nothing answers, the matter in it that the reviews do speak of."""

import re
from dataclasses import replace

from wordofmouth.stages.plan import Question
from wordofmouth.stages.protocols import Query
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.read.signals import word_weights
from wordofmouth.stages.read.words import WORD, stem, word_index
from wordofmouth.store.pool import Pool

_LEAST_WEIGHT, _SURE = 0.08, 0.8
_SENTENCES_TRIED = 50


def nearby_question(reader: Reader, query: Query) -> str | None:
    """ "What about the breakfast?" after "Is there gluten-free breakfast?", if that is answered."""
    text, weights = query.question.text, word_weights(query.question.vectors)
    words = [word for word in WORD.findall(text) if weights.get(stem(word), 0) >= _LEAST_WEIGHT]
    things = [word.lower() for word in words if any(_is_a_thing(word, p) for p in query.pools)]
    if not things or len(words) < 2:
        return None
    offered = f"What about the {max(things, key=lambda word: weights[stem(word)])}?"
    question = Question(offered, reader.encoder.question(offered))
    found = reader.read(replace(query, question=question))
    return offered if any(hits.found and hits.found[0].score >= _SURE for hits in found) else None


def _is_a_thing(word: str, pool: Pool) -> bool:
    """Whether a review passes judgement on "the" such a thing, so that it is no quality or act."""
    if stem(word) in map(stem, WORD.findall(f"{pool.entity.name} {pool.entity.kind}")):
        return False
    subject = re.compile(rf"(?:^|\b(?:the|our|my) ){word} (?:is|was|are|were)", re.IGNORECASE)
    rows = word_index(pool).get(stem(word), ())[:_SENTENCES_TRIED]
    return any(subject.search(pool.snippets[row].text) for row in rows)
