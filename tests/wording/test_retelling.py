"""What a clause may do with the words of its sentence."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordofmouth.languages.replies import every_language, fluent_replies
from wordofmouth.stages.wording.retelling import grammar

WORDS = [
    "room",
    "bed",
    "pool",
    "staff",
    "view",
    "warm",
    "tiny",
    "clean",
    "rude",
    "lovely",
    "noisy",
    "cheap",
]


@pytest.mark.parametrize(
    ("sentence", "clause"),
    [
        ("Comfy bed great shower", "the bed was comfy"),
        ("we couldn t open our window", "they couldn't open their window"),
        ("No kettle, but the bed was lovely.", "the bed was lovely"),
        ("A pool would be nice", "a pool would be nice"),
        ("Parking was $12.50 a day, I note.", "parking was $12.50 a day"),
    ],
)
def test_a_faithful_clause_passes(sentence, clause):
    assert grammar("en").fault(clause, sentence) is None


@pytest.mark.parametrize(
    ("sentence", "clause", "fault"),
    [
        ("The bed was good.", "the bed was very good", "not in its sentence"),
        ("The bed was good.", "the bed was not good", "not in its sentence"),
        ("The bed was good.", "most guests say the bed was good", "not in its sentence"),
        ("Parking was $12.50.", "parking was $12", "not in its sentence"),
        ("Parking was $12.", "parking was £12", "not in its sentence"),
        ("I loved my room.", "I loved my room", "first person"),
        ("There is no pool.", "there is a pool", "a negation"),
        ("the bed wasn t good", "the bed was good", "a negation"),
        ("I don't think the bed is good.", "the bed is good", "a negation"),
        ("no kettle or fridge", "there was a fridge", "a negation"),
        ("Cheap and not clean", "it is not cheap and clean", "a negation"),
        ("Wish it had a pool.", "it had a pool", "a hedge"),
        ("It is quiet if you shut the window.", "it is quiet", "a condition"),
        ("The room was tiny and the bed was huge.", "the room was huge", "keeps apart"),
        ("Lovely staff awful breakfast", "the breakfast was lovely", "keeps apart"),
        ("Soft bed wide choice for breakfast", "there is a soft bed for breakfast", "keeps apart"),
        ("I took a small room and was surprised", "the small room was surprised", "keeps apart"),
        ("The steak was tough and the peas cold.", "the steak was tough and peas", "in the middle"),
        ("The leaves kept blocking my drain.", "the leaves kept blocking", "in the middle"),
        ("I bet the lake is warm in July.", "the lake is warm in July", "a hedge"),
        ("After queueing for an hour...", "after queueing for an hour", "not a whole statement"),
        ("Bright airy rooms", "the rooms were bright and airy", "keeps apart"),
        ("The sauna was lukewarm.", "it was lukewarm", "loses its subject"),
        ("The walk to town was dull.", "the walk was to town was dull", "of a phrase"),
    ],
)
def test_an_unfaithful_clause_does_not(sentence, clause, fault):
    assert fault in grammar("en").fault(clause, sentence)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.permutations(WORDS), st.integers(0, 5), st.integers(1, 5))
def test_a_stretch_passes_until_it_gains_a_word_or_loses_a_negation(words, start, length):
    *sentence, absent = words
    clause, english = " ".join(sentence[start : start + length]), grammar("en")
    assert english.fault(clause, " ".join(sentence)) is None
    assert english.fault(f"{clause} {absent}", " ".join(sentence))
    assert english.fault(clause, " ".join([*sentence[:start], "not", *sentence[start:]]))


@pytest.mark.parametrize("language", every_language())
def test_each_language_has_its_frames_and_negations(language):
    for frame in ("reported", "appended", "alone"):
        assert fluent_replies(language)(f"clause.{frame}", clause="x y").endswith(" x y")
    own = grammar(language)
    assert own.negations and not own.negations & (own.plain | own.first_person)
