import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.errors import WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.stages.understand.tracking.follow_ups import carried_question
from wordofmouth.stages.understand.tracking.tracker import LearnedTracker
from wordofmouth.training.tracker_dialogues import written_cases


def ids(entities):
    return [entity.id for entity in entities]


def test_the_written_conversations(conversations, encoder, tracker):
    """Every turn of the development part, with the assistant's replies and without."""
    missed, count = [], 0
    for case in written_cases(conversations, "development", encoder):
        count += 1
        if not case.is_met_by(tracker.track([case.inquiry])[0]):
            missed.append(case.inquiry.turns[-1].text)
    assert count > 450
    assert len(missed) <= count // 100, missed


@pytest.mark.parametrize(
    "turns",
    [
        ["Is the Larchmont quiet?", "What about the Ondine?"],
        ["Is the Larchmont quiet?", "S: Yes. Shall I book it?", "And the Ondine?"],
        ["Is the Larchmont quiet?", "what about Nest", "Thanks!", "ok, and Hotel Ondine?"],
        ["S: I have Nest and Hotel Ondine.", "Is the Ondine quiet?", "And the other one?"],
        ["Is the Tarvin quiet?", "S: Which one do you mean: Tarvin Bistro or Tarvin Lodge?", "2"],
        ["Is the Ritz quiet?", "S: I have no reviews of Ritz. Do you mean Nest?", "Yes"],
    ],
)
def test_a_bare_follow_up_carries_the_question(town, turns):
    assert carried_question(town.inquiry(*turns)) == "Is the [MASK] quiet?"


@pytest.mark.parametrize(
    "turns",
    [
        ["What about the Ondine?"],
        ["Is the Larchmont quiet?", "And the breakfast?"],
        ["Is the Larchmont quiet?", "What about the beds at the Ondine?"],
        [
            "Is the Larchmont quiet?",
            "S: Yes. Would you like me to book it?",
            "Yes, the Larchmont please.",
        ],
        ["Is the Larchmont quiet?", "Great, thanks."],
        ["Is the Larchmont quiet?", "S: Yes.", "Book the Larchmont."],
    ],
)
def test_other_turns_stand_for_themselves(town, turns):
    inquiry = town.inquiry(*turns)
    assert carried_question(inquiry) == inquiry.question


def test_an_unknown_place_is_named(town, tracker):
    [focus] = tracker.track([town.inquiry("Is Nest clean?", "Is the Tarvin Towers Hotel clean?")])
    assert (focus.entities, focus.unknown_name) == ((), "Tarvin Towers Hotel")


def test_yes_accepts_the_one_candidate(town, tracker):
    turns = "Is the Ritz quiet?", "S: I have no reviews of Ritz. Do you mean Nest?", "Yes"
    assert ids(tracker.track([town.inquiry(*turns)])[0].entities) == ["nest"]


def test_a_large_chain_is_ambiguous_until_a_branch_has_come_up(chain, tracker):
    alone, after = tracker.track(
        [
            chain.inquiry("Is Kofferie busy?"),
            chain.inquiry("Is Kofferie Wrenfield cheap?", "Is Kofferie busy?"),
        ]
    )
    assert (alone.entities, len(alone.candidates)) == ((), 8)
    assert ids(after.entities) == ["end"]


def test_the_focus_survives_a_long_conversation(town, tracker):
    turns = ["Is the Ondine quiet?", *["S: It is.", "Is it clean?"] * 400]
    assert ids(tracker.track([town.inquiry(*turns)])[0].entities) == ["ondine"]


FRAGMENTS = (
    """
    the|second|other|one|both|not|Nest|Tarvin|Pasta Forte|Ondine|Ritz|hotel|than|what about|is|it
    |1.|2.|?|,|"|first two|all of them|#3|last|which|Do you mean|previous|with|red
    |and|is closed|middle|close to
""".replace("\n    ", "")
    .strip()
    .split("|")
)
texts = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=9).map(" ".join)
dialogues = st.tuples(st.lists(texts | texts.map("S: ".__add__), max_size=5), texts)


@given(st.lists(dialogues, min_size=8, max_size=8))
def test_any_dialogue_gets_entities_or_candidates_alone_as_in_a_batch(town, tracker, batch):
    focuses = tracker.track([town.inquiry(*earlier, last) for earlier, last in batch])
    for (earlier, last), focus in zip(batch, focuses, strict=True):
        assert not (focus.entities and (focus.candidates or focus.unknown_name))
        assert len(set(focus.entities)) == len(focus.entities)
        assert tracker.track([town.inquiry(*earlier, last)]) == [focus]


def test_weights_of_another_version_are_refused(tmp_path):
    (tmp_path / "tracker.json").write_text(json.dumps({"version": 99, "weights": {}}))
    with pytest.raises(WomError, match="Train it again"):
        LearnedTracker(Bundle(tmp_path, {"tracker": {}}))
