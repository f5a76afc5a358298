"""For a question that nothing answers, the matter in it that the reviews do speak of."""

from dataclasses import replace

from wordofmouth.languages.replies import Replies
from wordofmouth.stages.plan import Question
from wordofmouth.stages.protocols import Query
from wordofmouth.stages.read.phrases import Thing, own_stems, phrases
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.read.signals import word_weights
from wordofmouth.stages.read.words import stem, word_index
from wordofmouth.store.pool import Pool

_LEAST_WEIGHT, _SURE = 0.08, 0.8
_SENTENCES_TRIED = 50


def nearby_question(reader: Reader, query: Query, say: Replies) -> str | None:
    """ "What about the breakfast?" after "Is there gluten-free breakfast?", if that is answered."""
    weights = word_weights(query.question.vectors)
    keys = sorted((k for k in weights if weights[k] >= _LEAST_WEIGHT), key=lambda k: -weights[k])
    things = (_thing(key, pool, say.language) for key in keys for pool in query.pools)
    if len(keys) < 2 or not (thing := next(filter(None, things), None)):
        return None
    offered = say("suggest.nearby", thing=thing)
    question = Question(offered, reader.encoder.question(offered))
    found = reader.read(replace(query, question=question))
    return offered if any(hits.found and hits.found[0].score >= _SURE for hits in found) else None


def _thing(key: str, pool: Pool, language: str) -> Thing | None:
    """Where a review passes judgement on "the" such a thing, so that it is no quality or act."""
    rows = () if key in own_stems(pool.entity) else word_index(pool).get(key, ())
    judged = phrases(language).subjects(pool.snippets[row].text for row in rows[:_SENTENCES_TRIED])
    return next((thing for thing, _ in judged.most_common() if stem(thing.noun) == key), None)
