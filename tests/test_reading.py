"""The default reader answers the question that was asked: yes or no, facts and figures."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.stages.aggregate.figures import figures_in

FILLER = [
    "Breakfast was plentiful and fresh.",
    "The breakfast buffet was a let-down.",
    "Reception could not have been kinder.",
    "Our bed was huge and comfortable.",
]


def texts(answer):
    return {item.text for item in answer.evidence}


@pytest.mark.parametrize(
    ("reviews", "opening", "counts"),
    [
        (
            ["The elevator took us straight up.", "Handy lift to all floors."],
            "Yes. ",
            (2, 0, "yes"),
        ),
        (["No elevator, so pack light.", "They have no lift at all."], "No. ", (0, 2, "no")),
        (["There is a small lift.", "There is no lift."], "Reviews disagree. ", (1, 1, "mixed")),
    ],
)
def test_a_fact_gets_yes_or_no_and_no_sentiment(reviewed, reviews, opening, counts):
    answer = reviewed(*FILLER, "The lobby has had a facelift.", *reviews).answer("Is there a lift?")
    [tally] = answer.entities
    assert (tally.yes, tally.no, tally.verdict) == counts
    assert texts(answer) == set(reviews)
    assert answer.text.startswith(opening)
    assert not re.search("positive|negative", answer.text)


def test_having_something_bad_is_no_praise(reviewed):
    reviews = {"Our room was enormous.": "no", "The room was tiny.": "yes"}
    answer = reviewed(*reviews).answer("Does it have cramped rooms?")
    assert {item.text: item.stance for item in answer.evidence} == reviews


def test_an_open_question_has_no_stances(reviewed):
    answer = reviewed(*FILLER).answer("How is the breakfast?").to_dict()
    assert answer["entities"][0]["mentions"] == 2
    assert not {"yes", "no", "verdict"} & answer["entities"][0].keys()
    assert not any("stance" in item for item in answer["evidence"])


def test_a_plain_mention_is_neutral(reviewed):
    answer = reviewed("Breakfast is served from 7 to 10.").answer("What time is breakfast?")
    assert [item.polarity for item in answer.evidence] == ["neutral"]


@pytest.mark.parametrize(
    ("question", "review", "figure"),
    [
        ("How much is parking?", "We paid €18 a night to park, for 2 nights.", "€18"),
        ("How far is the station?", "The station is a ten minute walk.", "ten minute"),
        ("How long does check-in take?", "Checking in took us 40-45 mins.", "40-45 mins"),
    ],
)
def test_figures_are_given_as_written_and_cited(reviewed, question, review, figure):
    answer = reviewed(*FILLER, review).answer(question)
    assert [(value.text, value.citation) for value in answer.values] == [(figure, 1)]
    assert f"{figure} [1]" in answer.text
    assert answer.evidence[0].text == review


@given(
    st.text("0123456789 .,-$€kmins", max_size=60), st.sampled_from(["how far", "cost", "how many"])
)
def test_a_figure_is_always_part_of_its_sentence(sentence, question):
    for figure in figures_in(sentence, question):
        assert figure in sentence and re.search(r"\d", figure)


def test_a_nearby_matter_is_offered_and_not_counted(reviewed):
    assistant = reviewed(*FILLER)
    answer = assistant.answer("Is there a gluten-free breakfast?")
    assert (answer.status, answer.suggestions) == ("no_evidence", ("What about the breakfast?",))
    assert "answers that" in answer.text and answer.suggestions[0] in answer.text
    assert assistant.answer(answer.suggestions[0]).entities[0].mentions == 2


@pytest.mark.parametrize(
    ("question", "review"),
    [
        ("Do they take Twint?", "We could pay with Twint at the desk."),
        ("how is the jacuzi", "The jacuzzi was filthy."),
        ("How is the balcny?", "We loved the balcony."),
    ],
)
def test_a_rare_or_misspelt_word_is_found(reviewed, question, review):
    assert texts(reviewed(*FILLER, review).answer(question)) == {review}


def test_a_sure_hit_lends_its_word_to_a_doubtful_sentence(reviewed):
    reviews = ["The quality of the pages is wonderful.", "The page quality is awful."]
    rows = [("Fern Atlas", text) for text in (*reviews, "It came a day early.")]
    answer = reviewed(*rows, header=("product", "review")).answer("Is the paper quality good?")
    assert {item.text: item.stance for item in answer.evidence} == dict(
        zip(reviews, ("yes", "no"), strict=True)
    )


def test_a_misspelling_that_one_review_shares_finds_the_others_too(reviewed):
    reviews = [f"Breakfast on day {n} was delicious." for n in range(6)]
    answer = reviewed(*reviews, "Tasty brekfast.").answer("is the brekfast good")
    assert answer.entities[0].mentions == 7


def test_a_real_word_is_not_taken_for_a_misspelling(reviewed):
    assistant = reviewed("My wife loved the garden. My wife liked the bed.", model="fast")
    assert assistant.answer("How is the wifi?").status == "no_evidence"


def test_a_sentence_is_read_with_its_review(reviewed):
    answer = reviewed("We tried the sauna. It was barely warm.", *FILLER).answer(
        "How is the sauna?"
    )
    assert {item.text: item.polarity for item in answer.evidence}[
        "It was barely warm."
    ] == "negative"


def test_sarcasm_is_a_complaint(reviewed):
    review = "Wonderful shower, if you like a cold trickle."
    assert reviewed(review).answer("How is the shower?").entities[0].negative == 1


@pytest.mark.parametrize(
    ("name", "review", "question"),
    [
        ("Fern Hotel", "The lounge was too hot because of the roaring fire.", "How is the lounge?"),
        ("Notes On Fire", "Notes On Fire is painful to set up.", "Is it easy to set up?"),
    ],
)
def test_a_word_like_fire_is_no_serious_report(reviewed, name, review, question):
    answer = reviewed((name, review), header=("product", "review")).answer(question)
    assert [(item.polarity, item.serious) for item in answer.evidence] == [("negative", False)]


def test_a_common_topic_is_no_top_few_in_a_large_entity(reviewed):
    reviews = [f"Stay {n}. Our bed was very comfortable." for n in range(600)]
    reviews += [f"We reached the station in {n} minutes." for n in range(300)]
    answer = reviewed(*reviews, model="fast").answer("Are the beds comfortable?")
    assert answer.entities[0].yes == answer.entities[0].mentions > 580
    assert all("bed" in text for text in texts(answer))


def test_a_name_that_is_an_ordinary_word_is_no_topic(reviewed):
    reviews = ["The recipes are delicious.", "It crashes whenever I open it."]
    rows = [("Recipes for phones", text) for text in reviews]
    answer = reviewed(*rows, header=("product", "review")).answer("Is Recipes stable?")
    assert texts(answer) == {reviews[1]}
