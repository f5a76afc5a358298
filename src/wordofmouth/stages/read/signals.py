"""What is known of each sentence's bearing on a question: the reader's logit, and plain words."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from wordofmouth.models.matching import Matcher
from wordofmouth.models.vectors import Floats, QuestionVectors, Rows, sigmoid
from wordofmouth.stages.read.words import WORD, stem, word_index
from wordofmouth.store.pool import Pool

SIGNALS = (
    "bias",
    "logit",
    "best_logit",
    "expected_hits",
    "pool_size",
    "neighbour",
    "shared_words",
    "shared_rare_words",
    "rare_words_in_review",
    "rare_words_in_pool",
    "many_hits",
)
HOPELESS = -7.0
# Near misses grow with a pool, so the cut rises with its size between the least and the largest.
# Past the size of the pools that it was fitted on, it errs on the strict side.
_LEAST_SIZE, _FITTED_SIZE, _LARGEST_SIZE, _FEW_HITS = 40, 300, 1_500, 10
_MANY_HITS = 2  # A logarithm. Past it a topic is broad, and its doubtful sentences are often right.
_FIRST_BLOCK, _LARGEST_BLOCK, _PROMISING = 160, 4_096, -1.5
_KEY_SHARE, _SHORTEST_KEY = 0.6, 4
_SORTED_TO = 256  # Parts of a logit. Small whole numbers are sorted in linear time.


def signals(matcher: Matcher, question: QuestionVectors, pool: Pool) -> tuple[Rows, Floats]:
    """The rows that are not `HOPELESS`, and a row of `SIGNALS` for each."""
    size, index = len(pool.snippets), word_index(pool)
    reviews = (~pool.follows).cumsum()
    words, in_pool = np.zeros((3, size), np.float32), 0.0
    for word, weight in word_weights(question).items():
        if (own := index.get(word)) is not None:
            rare = weight * math.log((size + 10) / len(own)) / math.log(size + 10)
            in_review = np.zeros(size + 1, np.float32)
            in_review[reviews[own]] = rare
            words[0, own] += weight
            words[1, own] += rare
            words[2] += in_review[reviews]
            in_pool += rare
    logits = relevance(matcher, question, pool, words[1])
    chances, neighbour = sigmoid(logits), np.zeros(size, np.float32)
    neighbour[1:] = chances[:-1] * pool.follows[1:]
    rows = np.flatnonzero(logits > HOPELESS)
    table = np.empty((len(SIGNALS), len(rows)), np.float32)
    table[0], table[1], table[2] = 1, logits[rows], logits.max(initial=HOPELESS)
    # Past the largest size, a common topic is judged as in a share of the pool.
    shares = max(1, min(size / _LARGEST_SIZE, float(chances.sum()) / _FEW_HITS))
    judged = max(size, _LEAST_SIZE) / shares
    table[3] = math.log1p(chances.sum() / shares)
    table[4] = math.log(judged + 10) + 0.5 * math.log(max(judged / _FITTED_SIZE, 1))
    table[5], table[6:9], table[9] = neighbour[rows], words[:, rows], in_pool
    table[10] = np.maximum(table[3] - _MANY_HITS, 0)
    return rows, table.T


def relevance(
    matcher: Matcher, question: QuestionVectors, pool: Pool, hint: Floats | float = 0
) -> Floats:
    """Tokens are matched a block at a time, likeliest rows first, until a block ends barren."""
    rough = matcher.rough(question, pool.features)
    order = np.argsort((-_SORTED_TO * (rough + 10 * hint)).astype(np.int16), kind="stable")
    logits = np.full(len(order), -np.inf, np.float32)
    done, block = 0, _FIRST_BLOCK
    while len(rows := order[done : done + block]):
        logits[rows] = rough[rows] + matcher.token_match(question, pool.features, rows)
        if logits[rows[len(rows) // 3 :]].max() < _PROMISING:
            break
        done, block = done + block, min(2 * block, _LARGEST_BLOCK)
    return logits


@lru_cache(maxsize=16)
def word_weights(question: QuestionVectors) -> Mapping[str, float]:
    """Each stem of the question, with the weight that the reader gives to its tokens."""
    words = list(WORD.finditer(question.text))
    starts, weights = [word.start() for word in words], defaultdict[str, float](float)
    for (_, end), weight in zip(question.spans, question.weights.tolist(), strict=True):
        if (at := bisect_right(starts, end - 1)) and end <= words[at - 1].end():
            weights[stem(words[at - 1][0])] += weight
    return dict(weights)


def key_words(question: QuestionVectors) -> list[str]:
    """The stems that the reader weighs most, heaviest first."""
    weights = word_weights(question)
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    heavy = (key for key in ranked[1:] if weights[key] >= _KEY_SHARE * weights[ranked[0]])
    return ranked[:1] + [key for key in heavy if len(key) >= _SHORTEST_KEY]
