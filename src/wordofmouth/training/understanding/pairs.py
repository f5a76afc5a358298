"""A second opinion on detection: a weight for each word and each pair of words.

A booking turn can mean much the same as a question for reviews, but is seldom phrased the same.
This model needs no encoder, so it learns from every turn, and picks the hard ones for the heads.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from wordofmouth.answer import SEEKING
from wordofmouth.models.heads import PAIR_SLOTS, pair_slots
from wordofmouth.training.understanding.markup import Example

_WEIGHT_BESIDE_HEADS = 1.0


def fit_pairs(examples: Sequence[Example]) -> np.ndarray:
    """The weights, and then the bias."""
    sure = [e for e in examples if len({own in SEEKING for own in e.labels["intent"]}) == 1]
    model = _model().fit(*_table(sure))
    return _WEIGHT_BESIDE_HEADS * np.append(model.coef_, model.intercept_)


def hardest_first(examples: Sequence[Example]) -> list[Example]:
    counts, seeks = _table(examples)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    logits = cross_val_predict(_model(), counts, seeks, cv=folds, method="decision_function")
    return [examples[at] for at in np.argsort(np.where(seeks, logits, -logits))]


def _model() -> LogisticRegression:
    return LogisticRegression(C=30, solver="liblinear", random_state=0)


def _table(examples: Sequence[Example]) -> tuple[csr_array, np.ndarray]:
    slots = [pair_slots(example.text) for example in examples]
    sizes = np.array(list(map(len, slots)))
    rows = np.arange(len(slots), dtype=np.int32).repeat(sizes)
    columns = np.concatenate(slots).astype(np.int32)
    counts = csr_array((sizes[rows] ** -0.5, (rows, columns)), (len(slots), PAIR_SLOTS))
    return counts, np.array([example.labels["intent"][0] in SEEKING for example in examples])
