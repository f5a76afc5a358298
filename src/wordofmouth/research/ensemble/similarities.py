"""The nine similarities of consensus decoding (Zhu et al., equation 4).

Each takes candidates and references, and gives a matrix with a row for each candidate, in which
more is closer. Words are compared in lower case, without punctuation or stemming.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import cdist

from wordofmouth.errors import WomError

Matrix = NDArray[np.float64]
Similarity = Callable[[Sequence[str], Sequence[str]], Matrix]

_WORD = re.compile(r"\w+")


def rouge_l(candidates: Sequence[str], references: Sequence[str]) -> Matrix:
    """The F-measure of the longest common subsequence of words."""
    scorer = Indel.normalized_similarity
    return cdist(_words(candidates), _words(references), scorer=scorer, dtype=np.float64)


def rouge_n(order: int, candidates: Sequence[str], references: Sequence[str]) -> Matrix:
    shared, own, theirs = _overlap(order, _words(candidates), _words(references))
    return 2 * shared / np.maximum(own + theirs, 1)


def bleu(order: int, candidates: Sequence[str], references: Sequence[str]) -> Matrix:
    """Sentence BLEU up to `order`, with one added to the counts of the longer n-grams."""
    words = _words(candidates), _words(references)
    shared, length, reference_length = _overlap(1, *words)
    length = np.maximum(length, 1)
    precisions = shared / length
    for longer in range(2, order + 1):
        shared, own, _ = _overlap(longer, *words)
        precisions *= (shared + 1) / (own + 1)
    return precisions ** (1 / order) * np.exp(np.minimum(1 - reference_length / length, 0))


def meteor(candidates: Sequence[str], references: Sequence[str]) -> Matrix:
    """METEOR 1.5, with its own normalisation of words. It needs Java."""
    from wordofmouth.research.ensemble.meteor import meteor_counts, meteor_score

    scores = meteor_score(meteor_counts(product(candidates, references)))
    return scores.reshape(len(candidates), len(references))


def negative_wer(candidates: Sequence[str], references: Sequence[str]) -> Matrix:
    """Minus the number of word edits, over the length of the reference."""
    words = _words(references)
    edits = cdist(_words(candidates), words, scorer=Levenshtein.distance, dtype=np.float64)
    return -edits / np.maximum([len(reference) for reference in words], 1)


SIMILARITIES: dict[str, Similarity] = {
    **{f"bleu_{order}": partial(bleu, order) for order in (1, 2, 3, 4)},
    "meteor": meteor,
    **{f"rouge_{order}": partial(rouge_n, order) for order in (1, 2)},
    "rouge_l": rouge_l,
    "wer": negative_wer,
}


def weighted(weights: Mapping[str, float]) -> list[tuple[Similarity, float]]:
    """The similarities of these names, each with its weight."""
    if unknown := sorted(weights.keys() - SIMILARITIES.keys()):
        raise WomError(f"There is no similarity {unknown[0]!r}. Use {', '.join(SIMILARITIES)}.")
    return [(SIMILARITIES[name], weight) for name, weight in weights.items()]


def _words(texts: Sequence[str]) -> list[list[str]]:
    return [_WORD.findall(text.lower()) for text in texts]


def _overlap(
    order: int, candidates: list[list[str]], references: list[list[str]]
) -> tuple[Matrix, Matrix, Matrix]:
    """The n-grams that each pair shares, that each candidate has and that each reference has."""
    # An n-gram has a column for each time that it occurs, so a product clips the counts.
    columns: dict[tuple[tuple[str, ...], int], int] = {}
    texts = []
    for words in (*candidates, *references):
        grams = Counter(zip(*(words[skip:] for skip in range(order)), strict=False))
        occurrences = ((gram, n) for gram, count in grams.items() for n in range(count))
        texts.append([columns.setdefault(key, len(columns)) for key in occurrences])
    table = np.zeros((len(texts), len(columns)))
    for row, present in zip(table, texts, strict=True):
        row[present] = 1
    own, theirs = np.split(table, [len(candidates)])
    return own @ theirs.T, own.sum(1, keepdims=True), theirs.sum(1)[None]
