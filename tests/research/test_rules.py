from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.research.ensemble.fitting import Trials, fit, resample, simplex
from wordofmouth.research.ensemble.rules import PAPER_CUT, PAPER_TOP, Rule


def ranking(*candidates):
    return {candidate: 1 - place / 100 for place, candidate in enumerate(candidates)}


def test_the_papers_worked_example():
    rule = Rule("ranks", (0.2, 0.3, 0.5), PAPER_CUT, PAPER_TOP)
    chosen = rule.pick([ranking(*"xabc"), ranking(*"abxc"), ranking(*"abcx")])
    assert chosen["x"] == pytest.approx(0.275)


@pytest.mark.parametrize("experts", [1, 2, 3, 4])
def test_a_unanimous_fifth_place_is_never_chosen(experts):
    for weights in simplex(experts):
        rule = Rule("ranks", weights, PAPER_CUT, PAPER_TOP)
        assert list(rule.pick([ranking(*"abcdef")] * experts)) == list("abcd")


def test_only_the_top_ten_get_votes():
    assert len(Rule("ranks", (1.0,), 0, PAPER_TOP).pick([ranking(*range(15))])) == 10


def test_a_relevance_threshold_lets_sets_be_small():
    rule = Rule("ranks", (0.5, 0.5), PAPER_CUT, PAPER_TOP, floor=0.5)
    assert list(rule.pick([{"a": 0.9, "b": 0.1}, {"a": 0.8, "b": 0.4}])) == ["a"]


@pytest.mark.parametrize(
    ("weights", "seeks"),
    [((0.6, 0.2, 0.2), True), ((0.4, 0.3, 0.3), False), ((0.5, 0.5, 0), False)],
)
def test_the_heavier_label_wins(weights, seeks):
    assert Rule("labels", weights, 0.5).choose(np.array([[0.51], [0.49], [0.0]]))[0] == seeks


def exact_value(trials, tenths, objective, cut=Fraction(1, 6)):
    """Algorithm 1 line by line, in fractions."""
    total = Fraction(0)
    for scores, gold, wanted in zip(trials.scores, trials.gold, trials.wanted, strict=True):
        votes = [Fraction(0)] * len(gold)
        for share, own in zip(tenths, scores, strict=True):
            order = sorted(np.flatnonzero(~np.isnan(own)), key=lambda i, own=own: -own[i])
            for rank, candidate in enumerate(order[:10], 1):
                votes[candidate] += Fraction(share, 10 * (rank + 1))
        chosen = [i for i, vote in enumerate(votes) if vote > cut]
        right = int(gold[chosen].sum())
        values = {
            "precision": Fraction(right, len(chosen)) if chosen else 1,
            "recall": Fraction(right, int(wanted)),
            "f1": Fraction(2 * right, len(chosen) + int(wanted)),
            "em": int(right == len(chosen) == wanted),
        }
        total += values.get(objective, sum(values.values()))
    return total


def random_trials(seed, experts, turns=6, candidates=13):
    rng = np.random.default_rng(seed)
    gold = rng.random((turns, candidates)) < 0.25
    gold[:, 0] = True
    scores = (rng.random((turns, experts, candidates)) + 0.6 * gold[:, None]) / 1.6
    scores[rng.random(scores.shape) < 0.1] = np.nan
    return Trials(scores, gold, gold.sum(1) + (rng.random(turns) < 0.2))


@given(
    st.integers(0, 9999),
    st.integers(1, 3),
    st.sampled_from(["precision", "recall", "f1", "em", "sum"]),
)
def test_the_weight_search_equals_brute_force(seed, experts, objective):
    trials = random_trials(seed, experts)
    grid = [tenths for tenths in product(range(11), repeat=experts) if sum(tenths) == 10]
    found = [round(10 * weight) for weight in fit(trials, "ranks", objective).weights]
    best = max(exact_value(trials, tenths, objective) for tenths in grid)
    assert exact_value(trials, found, objective) == best


def test_a_learned_cut_is_the_best_on_its_grid():
    trials = random_trials(3, experts=2)
    rule = fit(trials, "ranks", "f1", learn_cut=True)
    cuts = [Fraction(1, 6), *(Fraction(n, 100) for n in range(50))]
    best = max(exact_value(trials, (n, 10 - n), "f1", cut) for n in range(11) for cut in cuts)
    tenths = [round(10 * weight) for weight in rule.weights]
    assert exact_value(trials, tenths, "f1", Fraction(rule.cut).limit_denominator(100)) == best


def test_a_threshold_on_relevance_gives_sets_of_one_to_thirty():
    gold = np.arange(40) < np.array([[30], [1]])
    scores = np.where(gold, [[0.9], [0.3]], [[0.4], [0.1]])[:, None].repeat(3, 1)
    rule = fit(Trials(scores, gold, gold.sum(1)), "relevance", "em")
    assert rule.choose(scores).sum(1).tolist() == [30, 1]


def test_a_threshold_on_relevance_can_detect_nothing():
    scores, gold = np.array([[[0.9]], [[0.1]]]), np.array([[True], [False]])
    assert (fit(Trials(scores, gold, gold.sum(1)), "relevance", "f1").choose(scores) == gold).all()


def test_both_threshold_rules_of_averaging():
    scores = np.array([[[0.305, 0.295, 0.0], [0.9, 0.1, 0.705]]])
    trials = Trials(scores, np.array([[True, False, False]]), np.array([1]))
    assert fit(trials, "average", "sum").cut == pytest.approx(0.36)
    assert fit(trials, "average-thresholds", "sum").cut == pytest.approx((0.30 + 0.71) / 2)


@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 1))
def test_resampling_reaches_the_share(unseen_count, seen_count, share):
    unseen = np.arange(unseen_count + seen_count) < unseen_count
    drawn = resample(unseen, share, seed=0)
    assert len(drawn) == len(unseen)
    assert unseen[drawn].sum() == round(share * len(unseen))
