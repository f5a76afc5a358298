"""Sampling long evidence, and putting names back."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.answer import Evidence, Tally
from wordofmouth.stages.wording.material import MAX_SENTENCES, Material, in_proportion

SIDES = st.sampled_from(["positive", "negative", "neutral"])


@given(st.dictionaries(SIDES, st.integers(1, 300), min_size=1))
def test_a_sample_has_every_side_in_about_its_share(counts):
    evidence = [
        Evidence("inn", "review", str(n), "text", 1, n, polarity=side)
        for n, side in enumerate(Counter(counts).elements())
    ]
    seats = Counter(side for side, _ in in_proportion(evidence, MAX_SENTENCES))
    assert seats.keys() == counts.keys()
    assert seats.total() == min(len(evidence), MAX_SENTENCES)
    for side, count in counts.items():
        assert abs(seats[side] - seats.total() * count / len(evidence)) < 2


def test_every_review_is_heard_before_one_is_heard_twice():
    evidence = [
        Evidence("inn", "review", doc, "text", 1, 1, polarity="positive") for doc in "aaabc"
    ]
    assert [item.doc_id for _, item in in_proportion(evidence, 3)] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ROSA'S BED AND BREAKFAST", "the Rosa's Bed and Breakfast"),
        ("THE COPPER POT", "the Copper Pot"),
        ("ALPHA-MILTON", "the Alpha-Milton"),
        ("KFC", "the KFC"),
        ("Juniper B&B", "the Juniper B&B"),
        (r"iPod \1", r"the iPod \1"),
    ],
)
def test_a_name_reads_as_people_write_it(name, expected):
    material = Material("", "", Tally("id", name, 1), ())
    assert material.named("Guests like the [MASK].") == f"Guests like {expected}."
