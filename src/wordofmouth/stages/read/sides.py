"""The side that each chosen sentence takes: its polarity, and its stance on a yes/no question."""

from typing import get_args

import numpy as np

from wordofmouth.answer import Polarity, Stance
from wordofmouth.models.matching import Matcher
from wordofmouth.models.vectors import Floats, softmax
from wordofmouth.stages.hits import Hit, Hits
from wordofmouth.stages.plan import Question
from wordofmouth.stages.protocols import Selection
from wordofmouth.store.pool import Pool

POLARITIES: tuple[Polarity, ...] = get_args(Polarity)
_STANCES: tuple[Stance | None, ...] = (*get_args(Stance), None)

# What a liked or disliked column, and a top or bottom rating, add to the logit of their side.
# Only the reader's surest readings overrule a column, and a rating decides only the doubtful ones.
_COLUMN_LOGIT, _RATING_LOGIT = 5.0, 1.5
_SERIOUS_LOGIT = 0.0
# An FAQ often has a yes and a no in it, and it can decide a verdict alone.
_SURE_OF_AN_FAQ = 0.95
_SIGNS = {None: 0, "liked": 1, "disliked": -1}


def hits_of(matcher: Matcher, question: Question, pool: Pool, selection: Selection) -> Hits:
    rows = selection.rows[np.argsort(-selection.scores[selection.rows], kind="stable")]
    if not len(rows):
        return Hits(pool, ())
    snippets = [pool.snippets[row] for row in rows.tolist()]
    logits = matcher.sides(question.vectors, pool.features, rows)
    leanings = [
        _COLUMN_LOGIT * _SIGNS[s.side] + _RATING_LOGIT * _SIGNS[s.verdict] for s in snippets
    ]
    polarity, stance = side_chances(logits, np.array(leanings, np.float32))
    yes_no = question.form == "yes_no"
    one_sided = 1 - softmax(logits[:, :4])[:, 2]
    certainties = stance.max(1) if yes_no else polarity.max(1) * one_sided
    columns = zip(
        rows.tolist(),
        snippets,
        selection.scores[rows].tolist(),
        polarity.argmax(1).tolist(),
        stance.argmax(1).tolist(),
        certainties.tolist(),
        (pool.features.serious[rows] > _SERIOUS_LOGIT).tolist(),
        strict=True,
    )
    found = []
    for row, snippet, score, liking, answer, certainty, grave in columns:
        side = POLARITIES[liking] if snippet.kind == "review" else None
        taken = _STANCES[answer] if yes_no and (side or certainty > _SURE_OF_AN_FAQ) else None
        found.append(Hit(row, snippet, score, side, taken, certainty, grave and side == "negative"))
    return Hits(pool, tuple(found))


def side_chances(logits: Floats, leanings: Floats) -> tuple[Floats, Floats]:
    """The probabilities of `POLARITIES`, and of yes, no and neither.

    A sentence that goes both ways counts for its stronger side. What its review leans to also
    moves its stance, as far as liking and "yes" go together for this question.
    """
    liking, saying = np.tanh(logits[:, 0] - logits[:, 1]), np.tanh(logits[:, 4] - logits[:, 5])
    agreement = float(liking @ saying) / len(logits)
    polarity, stance = logits[:, [0, 1, 3]], logits[:, 4:].copy()
    for own, leaning in ((polarity, leanings), (stance, agreement * leanings)):
        own[:, 0] += np.maximum(leaning, 0)
        own[:, 1] -= np.minimum(leaning, 0)
    return softmax(polarity), softmax(stance)
