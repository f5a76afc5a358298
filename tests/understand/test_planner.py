import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth import Assistant
from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.heads import HEADS_FILE
from wordofmouth.training.understanding.conversations import written_cases


def ids(entities):
    return [entity.id for entity in entities]


def asked(plan):
    return [question.text for question in plan.questions]


def test_conversations_that_were_never_trained_on(written, private_cache):
    cases = written_cases(written, "conversations/held-out")
    right = [case.is_met_by(case.plan()) for case in cases]
    assert len(right) > 150
    assert sum(right) > 0.9 * len(right)


@pytest.mark.parametrize(
    "turns",
    [
        ["Is the Larchmont draughty?", "What about the Ondine?"],
        ["Is the Larchmont draughty?", "S: Yes. Shall I book it?", "And the Ondine?"],
        ["Is the Larchmont draughty?", "what about Nest", "Thanks!", "ok, and Hotel Ondine?"],
        [
            "S: I have Tarvin Lodge and Hotel Ondine.",
            "Is the Tarvin draughty?",
            "And the other one?",
        ],
        ["Is the Tarvin draughty?", "S: Which one do you mean: Nest or Hotel Ondine?", "2"],
        ["Is the Ondo Palace draughty?", "S: I have no reviews of it. Do you mean Ondine?", "Yes"],
    ],
)
def test_a_follow_up_asks_the_same_of_another_entity(town, turns):
    plan = town.plan(*turns)
    assert (asked(plan), ids(plan.entities)) == (["Is the [MASK] draughty?"], ["ondine"])


@pytest.mark.parametrize("reply", ["The Larchmont, please.", "Great, thanks.", "Book the Ondine."])
def test_a_reply_to_a_hosts_offer_asks_nothing(town, reply):
    plan = town.plan("Is the Larchmont draughty?", "S: No. Which shall I book?", reply)
    assert (plan.intent, plan.questions, plan.entities) == ("other", (), ())


def test_follow_ups_keep_the_question_and_its_filters(town):
    turns = ["What do couples say about the mattresses at Hotel Ondine?", "ta very much", "why?"]
    for more, side, shown in [
        ([], None, 1),
        (["any more?"], None, 2),
        (["bad ones only"], "negative", 0),
    ]:
        plan = town.plan(*turns, *more, filters={"min_rating": 2})
        assert asked(plan) == ["What do people say about the mattresses at [MASK]?"]
        assert plan.filters.to_dict() == {"min_rating": 2, "traveller_type": "couple"}
        assert (ids(plan.entities), plan.side, plan.shown) == (["ondine"], side, shown)


def test_a_ranking_has_a_question_for_each_wish(town):
    plan = town.plan("Which restaurant is the calmest and has the best puddings?")
    assert (plan.kind, plan.category, plan.entities) == ("ranking", "restaurant", ())
    assert asked(plan) == ["calm?", "puddings?"]


def test_a_wish_is_put_to_a_hosts_one_offer_but_not_to_the_users_last_entity(town):
    wish = "somewhere quiet, with decent pillows"
    offered = town.plan("I need a bed.", "S: I recommend Tarvin Lodge.", wish)
    assert (offered.kind, ids(offered.entities)) == ("topic", ["tarvin"])
    asked_of = town.plan("Where is Tarvin Lodge?", "S: Tarvin Lodge is on the quay.", wish)
    assert (asked_of.kind, asked_of.entities) == ("ranking", ())


def test_several_topics_are_asked_one_by_one(town):
    plan = town.plan("Are the towels fluffy and is the lift quick?", entity="nest")
    assert asked(plan) == ["Are the towels fluffy?", "is the lift quick?"]


def test_a_name_at_the_start_of_a_long_turn_counts(town):
    story = "We are driving up from the coast and will be tired by then. " * 12
    assert ids(town.plan(f"I booked Hotel Ondine. {story}Is it quiet?").entities) == ["ondine"]


def test_an_unknown_place_is_named(town):
    plan = town.plan("Is Nest clean?", "Is the Glenmorrow Hotel draughty?")
    assert (plan.entities, plan.unknown_name) == ((), "Glenmorrow Hotel")


@pytest.mark.parametrize("slip", ["veiw", "neigborhood", "brekfast", "recepton", "temprature"])
def test_a_misspelt_everyday_word_is_no_name(town, slip):
    for wording in ("What is {} like?", "what about the {}", "is {} any good"):
        assert ids(town.plan("Is Nest clean?", wording.format(slip)).entities) == ["nest"]


def test_a_turns_own_entity_changes_the_page(town):
    turns = [
        {"speaker": "U", "text": "Is the Larchmont clean?"},
        {"speaker": "U", "text": "Are the beds soft?", "entity": "tarvin"},
    ]
    assert ids(town.assistant.answer(turns, entity="ondine").entities) == ["tarvin"]
    with pytest.raises(UnknownEntityError):
        town.assistant.answer([turns[1] | {"entity": "nowhere"}])
    with pytest.raises(WomError, match="Turn 1 has an entity that is no text"):
        town.assistant.answer([turns[1] | {"entity": ["tarvin"]}])


def test_a_large_chain_is_ambiguous_until_a_branch_has_come_up(chain):
    alone = chain.plan("Is Kofferie busy?")
    assert (alone.entities, len(alone.candidates)) == ((), 8)
    assert ids(chain.plan("Is Kofferie Wrenfield cheap?", "Is Kofferie busy?").entities) == ["end"]


def test_the_focus_survives_a_long_conversation(town):
    turns = ["Is the Ondine quiet?", *["S: It is.", "Is it clean?"] * 400]
    assert ids(town.plan(*turns).entities) == ["ondine"]


FRAGMENTS = [
    *["the", "second", "other", "one", "both", "not", "Nest", "Tarvin", "Pasta Forte", "Ondine"],
    *["Ritz", "hotel", "than", "what about", "is", "it", "1.", "2.", "?", ",", '"', "first two"],
    *["all of them", "#3", "last", "which", "Do you mean", "previous", "why", "lately", "and"],
    *["middle", "best", "families", "1 star", "[MASK]", "\u200b", "0", "quietest", "improved"],
]
texts = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=7).map(" ".join)
dialogues = st.tuples(st.lists(texts | texts.map("S: ".__add__), max_size=4), texts)


@given(st.lists(dialogues, min_size=6, max_size=6), st.sampled_from([None, "nest"]))
def test_any_dialogue_gets_a_coherent_plan(town, batch, page):
    for earlier, last in batch:
        plan = town.plan(*earlier, last, entity=page)
        assert not (plan.entities and (plan.candidates or plan.unknown_name))
        assert len(set(plan.entities)) == len(plan.entities)
        assert plan.questions or not (plan.entities and plan.kind == "topic")


def test_a_bundle_without_heads_says_how_to_make_them(town, tmp_path):
    shutil.copytree(Bundle.open("fast").folder, tmp_path / "own")
    (tmp_path / "own" / HEADS_FILE).unlink()
    with pytest.raises(WomError, match=r"wom train recipes/understanding\.toml"):
        Assistant.open(town.path, model=tmp_path / "own")
