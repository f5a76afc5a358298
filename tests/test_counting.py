"""The arithmetic of rankings and trends, and the names of points."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.answer import Period
from wordofmouth.stages.aggregate.ranking import merit
from wordofmouth.stages.aggregate.trend import Share, chance, contrast_of
from wordofmouth.stages.read.phrases import phrases
from wordofmouth.stages.read.words import stem

shares = st.tuples(st.integers(0, 40), st.integers(0, 40)).map(lambda own: Share(own[0], sum(own)))


@given(st.integers(2, 10**5), st.integers(100, 10**5), st.sampled_from(["positive", "negative"]))
def test_two_of_two_never_outranks_ninety_of_a_hundred(reviews, others, wanted):
    few, many = merit(*np.array([[2, 90], [0, 10], [2, 100], [reviews, others]]), wanted)
    assert few < many


@given(shares, shares)
def test_fishers_test_is_exact_and_symmetric(one, other):
    complaints, total = one.complaints + other.complaints, one.among + other.among
    ways = [
        math.comb(one.among, n) * math.comb(other.among, complaints - n)
        for n in range(complaints + 1)
    ]
    tail = min(sum(ways[: one.complaints + 1]), sum(ways[one.complaints :]))
    assert chance(one, other) == pytest.approx(min(1, 2 * tail / math.comb(total, complaints)))
    assert chance(other, one) == pytest.approx(chance(one, other))


@pytest.mark.parametrize(("later", "least", "most"), [(0.3, 0, 0.05), (0.7, 0.9, 1)])
def test_chance_alone_is_seldom_called_a_change_and_a_large_one_is(later, least, most):
    rng = random.Random(0)

    def period(share):
        bad = sum(rng.random() < share for _ in range(15))
        return Period("fern", "2025-01-01", "2025-01-31", 40, 15, 15 - bad, bad, 0, 0)

    histories = ([period(share) for share in [0.3] * 4 + [later] * 4] for _ in range(200))
    assert least <= np.mean([bool(contrast_of(own).change) for own in histories]) <= most


@pytest.mark.parametrize(
    ("word", "texts", "name"),
    [
        ("small", ["The room was very small.", "Our room is small", "Too small!"], "small room"),
        ("parking", ["There was no parking.", "No parking at all"], "no parking"),
        ("value", ["Great value for money", "Good value for money."], "value for money"),
        ("wifi", ["The wifi didn t work", "Wifi didn t work."], "wifi didn't work"),
        ("check", ["Check-in took ages.", "We could not check in"], "check in"),
        ("location", ["Great location.", "The location is great", "Location, views"], "location"),
    ],
)
def test_a_point_is_named_in_the_reviewers_words(word, texts, name):
    assert phrases("en").name_of(stem(word), texts) == name


@pytest.mark.parametrize(
    ("language", "word", "texts", "name"),
    [
        ("es", "lento", ["El servicio es muy lento.", "Servicio lento"], "servicio lento"),
        ("fr", "eau", ["Pas de salle d'eau", "La salle d’eau est sale."], "salle d'eau"),
        ("de", "klein", ["Das Bad war sehr klein.", "Unser Bad ist klein"], "Bad klein"),
        ("ru", "завтрак", ["И вкусный завтрак", "Был вкусный завтрак."], "вкусный завтрак"),
        ("en", "host", ["Our host Priya was kind.", "Great host Priya"], "host"),
    ],
)
def test_a_point_is_named_in_its_own_language(language, word, texts, name):
    assert phrases(language).name_of(stem(word), texts) == name
