"""Keeps a question about one dish to the reviews that name it.

"The food was superb" speaks to "How is the falafel?" only from someone who had the falafel.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from wordofmouth.store.pool import Pool

_LIKENESS = 82


def in_scope(pool: Pool, dish: Sequence[str]) -> NDArray[np.bool_]:
    """For each row, whether its review or FAQ has most of the dish's words, give or take a typo."""
    words = [_folded(word) for word in dish]
    documents: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, snippet in enumerate(pool.snippets):
        documents[snippet.kind, snippet.document].append(row)
    scope = np.zeros(len(pool.snippets), bool)
    for rows in documents.values():
        text = _folded(" ".join(pool.snippets[row].text for row in rows))
        found = sum(_holds(text, word) for word in words)
        scope[rows] = 2 * found > len(words)
    return scope


def _holds(text: str, word: str) -> bool:
    if len(word) < 7:
        return word.removesuffix("s") in text
    return fuzz.partial_ratio(word, text, score_cutoff=_LIKENESS) > 0


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
