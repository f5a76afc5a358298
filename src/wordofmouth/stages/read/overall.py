"""What sentences and whole reviews come to, where no topic is asked about."""

from dataclasses import replace
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np

from wordofmouth.answer import Polarity
from wordofmouth.languages.vocabulary import table
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.hits import Hit, Hits
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.stages.protocols import Query, Selection
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.read.sides import hits_of, side_chances
from wordofmouth.store.pool import Details, Pool

SIGNS: dict[Polarity | None, int] = {"positive": 1, "negative": -1, "neutral": 0, None: 0}
_POLARITIES: dict[int, Polarity] = {1: "positive", -1: "negative", 0: "neutral"}
_GOOD_RATING, _BAD_RATING = 0.75, 0.5
_BLOCK, _SAMPLE = 512, 200

_questions: WeakKeyDictionary[Encoder, Question] = WeakKeyDictionary()
_opinions: WeakKeyDictionary[Pool, list[Hit]] = WeakKeyDictionary()
_tones: WeakKeyDictionary[Pool, float] = WeakKeyDictionary()
_verdicts: WeakKeyDictionary[Pool, tuple[Hit, ...]] = WeakKeyDictionary()


def overall_question(reader: Reader) -> Question:
    if (question := _questions.get(reader.encoder)) is None:
        text = table("en", "points")["questions"]["overall"]
        question = _questions[reader.encoder] = Question(text, reader.encoder.question(text))
    return question


def opinions(reader: Reader, pool: Pool) -> list[Hit]:
    """Every review sentence with its own polarity, in reading order."""
    if (found := _opinions.get(pool)) is None:
        rows, scores = np.flatnonzero(~pool.is_faq), np.ones(len(pool.snippets), np.float32)
        blocks = (Selection(scores, rows[at : at + _BLOCK]) for at in range(0, len(rows), _BLOCK))
        overall = overall_question(reader)
        read = (hits_of(reader.encoder.matcher, overall, pool, block) for block in blocks)
        found = _opinions[pool] = [hit for hits in read for hit in hits.found]
    return found


def verdicts(reader: Reader, pool: Pool) -> Hits:
    """A sentence for each review, with the side of its rating, or else of most of its sentences."""
    if (found := _verdicts.get(pool)) is None:
        reviews = groupby(opinions(reader, pool), lambda hit: hit.snippet.document)
        found = _verdicts[pool] = tuple(_verdict(list(own)) for _, own in reviews)
    return Hits(pool, found)


def tone(reader: Reader, pool: Pool) -> float:
    """From -1 to 1: how far praise outweighs complaint, in an even sample of the sentences."""
    if (found := _tones.get(pool)) is None:
        rows = np.flatnonzero(~pool.is_faq)
        if not len(rows):
            return 0
        sample, question = rows[:: len(rows) // _SAMPLE + 1], overall_question(reader).vectors
        logits = reader.encoder.matcher.sides(question, pool.features, sample)
        chances, _ = side_chances(logits, np.zeros(len(sample), np.float32))
        found = _tones[pool] = float(np.mean(chances[:, 0] - chances[:, 1]))
    return found


def read_or_overall(reader: Reader, plan: Plan, pools: tuple[Pool, ...]) -> list[list[Hits]]:
    """Each pool's hits for each of the plan's questions, or with none, its reviews' verdicts."""
    if plan.questions:
        return [reader.read(Query(plan, question, pools)) for question in plan.questions]
    return [[verdicts(reader, pool) for pool in pools]]


def rated(details: Details) -> Polarity | None:
    if details.rating is None or not details.scale:
        return None
    share = details.rating / details.scale
    return _POLARITIES[(share >= _GOOD_RATING) - (share <= _BAD_RATING)]


def _verdict(sentences: list[Hit]) -> Hit:
    leaning = sum(SIGNS[hit.polarity] * hit.certainty for hit in sentences)
    side = rated(sentences[0].snippet.details) or _POLARITIES[(leaning > 0) - (leaning < 0)]
    best = max(sentences, key=lambda hit: (hit.polarity == side, hit.certainty))
    return best if best.polarity == side else replace(best, polarity=side, certainty=0)
