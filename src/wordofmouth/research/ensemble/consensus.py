"""Consensus decoding: the response most like what the generators say (Zhu et al., equation 4)."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from wordofmouth.research.ensemble.similarities import Similarity, rouge_l

Weighted = Iterable[tuple[Similarity, float]]
ROUGE_L: Weighted = ((rouge_l, 1.0),)


def agreement(
    pool: Sequence[str],
    references: Sequence[str],
    similarities: Weighted = ROUGE_L,
    say: Sequence[float] | None = None,
) -> NDArray[np.float64]:
    """For each text of `pool`, the weighted sum of its mean similarities to `references`."""
    table = np.sum([weight * near(pool, references) for near, weight in similarities], 0)
    return np.average(table, 1, say)


def consensus(n_best_lists: Sequence[Sequence[str]], similarities: Weighted = ROUGE_L) -> str:
    """Of all the lists' responses, the one closest to their first ones.

    A tie goes to the earlier list, then to the better rank.
    """
    pool = list(dict.fromkeys(text for n_best in n_best_lists for text in n_best))
    firsts = [n_best[0] for n_best in n_best_lists]
    return pool[int(agreement(pool, firsts, similarities).round(12).argmax())]
