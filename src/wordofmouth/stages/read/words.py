"""The words of a pool: where each one stands, and which of them a misspelt one stands for."""

import re
from collections import defaultdict
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from wordofmouth.languages.vocabulary import unaccented
from wordofmouth.models.vectors import Rows
from wordofmouth.store.pool import Pool

WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ie[sd]|ing|ed|(?<!s)e?s|es|e|y)$")
_SHORTEST_MISSPELT, _LONG_WORD, _FAR_MORE = 4, 9, 4

_indexes: WeakKeyDictionary[Pool, dict[str, Rows]] = WeakKeyDictionary()


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    """One spelling for a word's cases, accents and commonest endings."""
    return _ENDING.sub("", unaccented(word.casefold(), "NFKD"))


def word_index(pool: Pool) -> dict[str, Rows]:
    """The rows that have each stem."""
    if (index := _indexes.get(pool)) is None:
        rows = defaultdict(list)
        for row, snippet in enumerate(pool.snippets):
            for word in set(map(stem, WORD.findall(snippet.text))):
                rows[word].append(row)
        index = _indexes[pool] = {word: np.array(own) for word, own in rows.items()}
    return index


def usual_spelling(pool: Pool, word: str) -> str | None:
    """A word within a slip or two of this one that the reviews have far more often, if any."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if len(word) < _SHORTEST_MISSPELT or not word.isalpha():
        return None
    index, slips, word = word_index(pool), 1 + (len(word) >= _LONG_WORD), word.lower()
    rarest = _FAR_MORE * len(index.get(stem(word), ()))
    near = process.extract(
        stem(word), index.keys(), scorer=OSA.distance, score_cutoff=slips + 1, limit=20
    )
    spellings = [
        (distance, -len(index[own]), written)
        for own, _, _ in near
        if len(index[own]) > rarest and own[0] == stem(word)[0]
        for written in WORD.findall(pool.snippets[index[own][0]].text.lower())
        if stem(written) == own and (distance := OSA.distance(word, written)) <= slips
    ]
    return min(spellings)[-1] if spellings else None
