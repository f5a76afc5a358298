"""Finding a rule's weights and cut on validation turns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wordofmouth.errors import WomError
from wordofmouth.research.ensemble.objectives import Objective, over_totals, over_turns
from wordofmouth.research.ensemble.rules import MARGIN, PAPER_CUT, PAPER_TOP, Rule

Method = Literal["ranks", "relevant-ranks", "relevance", "vote", "average", "average-thresholds"]

_GRID_STEPS = 10
_CUTS = np.arange(1, 100) / 100
_RANK_CUTS = np.union1d(np.arange(50) / 100, [PAPER_CUT])
_FLOORS = [step / 10 for step in range(1, 10)]


@dataclass(frozen=True)
class Trials:
    """Validation turns: `scores[turn, expert, candidate]` and `gold[turn, candidate]`.

    `wanted` counts each turn's right answers, including any that no expert scored.
    """

    scores: NDArray[np.float64]
    gold: NDArray[np.bool_]
    wanted: NDArray[np.int_]

    def alone(self, expert: int) -> "Trials":
        return replace(self, scores=self.scores[:, [expert]])


def fit(trials: Trials, method: Method, objective: Objective, learn_cut: bool = False) -> Rule:
    """The best rule of a method. `learn_cut` frees the methods on ranks from the cut of 1/6."""
    if not trials.wanted.any():
        raise WomError("There is no knowledge-seeking turn to fit on. Give labels that have some.")
    experts = trials.scores.shape[1]
    if method == "average-thresholds":
        cut = np.mean([fit(trials.alone(i), "average", objective).cut for i in range(experts)])
        return Rule("probabilities", (1 / experts,) * experts, float(cut))
    if method == "average":
        average = Rule("probabilities", (1 / experts,) * experts, 0.5)
        return _search(trials, partial(over_totals, objective), [average], [average.weights], _CUTS)

    grid, value = list(simplex(experts)), partial(over_turns, objective)
    if method == "vote":
        return _search(trials, value, [Rule("labels", (), 0.5)], grid, np.array([0.5]))
    if method == "relevance":
        draft = Rule("probabilities", (), 0.5, at_least_one=bool(trials.wanted.all()))
        return _search(trials, value, [draft], grid, _CUTS)
    floors = _FLOORS if method == "relevant-ranks" else [None]
    drafts = [Rule("ranks", (), PAPER_CUT, PAPER_TOP, floor) for floor in floors]
    cuts = _RANK_CUTS if learn_cut else np.array([PAPER_CUT])
    return _search(trials, value, drafts, grid, cuts)


def simplex(experts: int) -> Iterator[tuple[float, ...]]:
    """Every way to share a weight of 1 among the experts, in tenths."""
    places = _GRID_STEPS + experts - 1
    for dividers in combinations(range(places), experts - 1):
        yield tuple(((np.diff([-1, *dividers, places]) - 1) / _GRID_STEPS).tolist())


def resample(unseen: NDArray[np.bool_], share: float, seed: int) -> NDArray[np.intp]:
    """As many turns as there are, `share` of them unseen. None repeats more than it must."""
    rng = np.random.default_rng(seed)
    count = round(share * len(unseen))
    drawn = []
    for name, pool, size in (("unseen", unseen, count), ("seen", ~unseen, len(unseen) - count)):
        if size and not pool.any():
            raise WomError(f"No validation turn is {name}. Leave out the share of unseen turns.")
        drawn.append(np.resize(rng.permutation(pool.nonzero()[0]), size))
    return np.concatenate(drawn)


def _search(
    trials: Trials,
    value: Callable[..., NDArray[np.float64]],
    drafts: Sequence[Rule],
    grid: Sequence[tuple[float, ...]],
    cuts: NDArray[np.float64],
) -> Rule:
    """Try each draft with each set of weights and each cut. Of equals, the evenest weights win."""
    best, best_value = drafts[0], -1.0
    evenest_first = sorted(grid, key=lambda weights: round(sum(w * w for w in weights), 6))
    for draft in drafts:
        ballots = draft.ballots(trials.scores)
        turns, candidates = np.nonzero(ballots.any(1))
        ballots, gold = ballots[turns, :, candidates], trials.gold[turns, candidates]
        for weights in evenest_first:
            votes = ballots @ weights
            cleared = np.searchsorted(cuts + MARGIN, votes)
            if draft.at_least_one:
                most = np.full(len(trials.gold), MARGIN)
                np.maximum.at(most, turns, votes)
                cleared[votes == most[turns]] = len(cuts)
            hits, chosen = (
                _counts_by_cut(turns[rows], cleared[rows], len(trials.gold), len(cuts))
                for rows in (gold, slice(None))
            )
            values = value(hits, chosen, trials.wanted[:, None])
            if values.max() > best_value + MARGIN:
                best_value = values.max()
                best = replace(draft, weights=weights, cut=float(cuts[values.argmax()]))
    return best


def _counts_by_cut(
    turns: NDArray[np.intp], cleared: NDArray[np.intp], turn_count: int, cut_count: int
) -> NDArray[np.intp]:
    """How many of each turn's candidates pass each cut, from how many cuts each one cleared."""
    width = cut_count + 1
    counts = np.bincount(turns * width + cleared, minlength=turn_count * width).reshape(-1, width)
    return counts[:, :0:-1].cumsum(1)[:, ::-1]
