"""A turn through the library, on the example reviews and on small files written here."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from wordofmouth import WomError

NAMES = [
    "Harbour Light",
    "the Old Mill Inn",
    "Juniper",
    "Saffron Table",
    "Luca's",
    "the Copper Pot",
]
QUESTIONS = [
    "Is {} quiet?",
    "How is the breakfast at {}?",
    "Is {} clean and good value?",
    "Is {} any good?",
    "Are the staff at {} friendly?",
    "Does {} allow dogs?",
    "How is the risotto at {}?",
    "Does {} have a good gym?",
]
questions = st.builds(
    lambda wording, names: wording.format(" or ".join(names)),
    st.sampled_from(QUESTIONS),
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=2, unique=True),
)


def turns(*texts):
    return [{"speaker": "US"[n % 2], "text": text} for n, text in enumerate(texts)]


def test_counts_are_of_reviews_and_both_sides_are_quoted(reviewed):
    answer = reviewed(
        "The wifi was fast. I streamed films on the wifi every night.",
        "Excellent internet connection.",
        "The wifi kept dropping.",
        "The wifi was great in the lobby. In our room the wifi was useless.",
        "Lovely breakfast and a comfortable bed.",
    ).answer("How is the wifi at the Fern Hotel?")
    assert answer.to_dict()["entities"] == [
        {
            "id": "fern-hotel",
            "name": "Fern Hotel",
            "reviews": 5,
            "mentions": 4,
            "positive": 2,
            "negative": 1,
            "mixed": 1,
            "neutral": 0,
        }
    ]
    assert answer.text.startswith("4 of the 5 reviews of Fern Hotel mention this: 2 are positive")
    cited = {answer.evidence[int(n) - 1].polarity for n in re.findall(r"\[(\d+)\]", answer.text)}
    assert cited == {"positive", "negative"}


@pytest.mark.parametrize(
    ("question", "polarity"), [("How is the wifi?", "negative"), ("How is the view?", "positive")]
)
def test_polarity_is_for_the_topic_asked(reviewed, question, polarity):
    answer = reviewed("Great view, but the wifi kept dropping.").answer(question)
    assert [item.polarity for item in answer.evidence] == [polarity]
    assert "little to go on" in answer.text


@pytest.mark.parametrize(
    "sentence",
    [
        "The walls are so thin that I could hear the man next door snoring.",
        "The walls were paper thin.",
        "Traffic noise kept us awake all night.",
    ],
)
def test_a_complaint_without_the_questions_word_is_found(reviewed, sentence):
    answer = reviewed(sentence, "Breakfast was tasty.").answer("Is it quiet?")
    assert [(e.text, e.polarity) for e in answer.evidence] == [(sentence, "negative")]


def test_noisy_and_quiet_get_the_same_facts_and_opposite_verdicts(assistant):
    quiet, noisy = (
        assistant.answer(f"Is the Harbour Light {word}?") for word in ("quiet", "noisy")
    )
    [calm], [loud] = quiet.entities, noisy.entities
    assert (calm.positive, calm.negative) == (loud.positive, loud.negative) == (4, 1)
    assert (calm.yes, calm.no, calm.verdict) == (4, 1, "yes")
    assert (loud.yes, loud.no, loud.verdict) == (1, 4, "no")
    assert quiet.text.startswith("Mostly yes. ") and noisy.text.startswith("Mostly no. ")


def test_a_lone_serious_report_is_quoted(reviewed):
    praise = [f"Room {n} was spotlessly clean." for n in range(30)]
    answer = reviewed(
        *praise, "The room was dusty.", "The room was filthy and we were bitten by bed bugs."
    ).answer("Is it clean?")
    assert answer.entities[0].positive == 30
    assert 'something serious: "The room was filthy and we were bitten by bed bugs"' in answer.text


def test_a_serious_report_does_not_hide_the_common_complaint(reviewed):
    dusty = [f"Room {n} was dusty and dirty." for n in range(4)]
    answer = reviewed(*dusty, "The room was filthy and full of bed bugs.").answer("Is it clean?")
    assert re.search('dusty and dirty" \\[1\\].*serious: .*bed bugs" \\[2\\]', answer.text)


def test_a_whole_statement_is_quoted_before_one_word_or_a_question(reviewed):
    answer = reviewed(
        ("Fern Hotel", "Breakfast", "Where was the breakfast?"),
        ("Fern Hotel", "The breakfast was fresh and tasty", "The breakfast was cold and stale"),
        header=("Hotel_Name", "Positive_Review", "Negative_Review"),
    ).answer("How is the breakfast?")
    assert "fresh and tasty" in answer.text and "cold and stale" in answer.text


@pytest.mark.parametrize(
    ("sentence", "question", "serious"),
    [
        ("A filthy room with bed bugs, how is that allowed?", "Is it clean?", True),
        ("The terrible charger caught fire.", "How is the charger?", True),
        ("The chicken was awful and gave us food poisoning.", "How is the food?", True),
        ("The room was dirty and dusty, though no bed bugs.", "Is it clean?", False),
        ("The room was dusty.", "Is it clean?", False),
    ],
)
def test_what_counts_as_serious(reviewed, sentence, question, serious):
    assert [item.serious for item in reviewed(sentence).answer(question).evidence] == [serious]


def test_liked_and_disliked_columns_decide_a_bare_mention(reviewed):
    answer = reviewed(
        ("Fern Hotel", "The breakfast", "The parking"),
        ("Fern Hotel", "The location", "The breakfast"),
        header=("Hotel_Name", "Positive_Review", "Negative_Review"),
    ).answer("How is the breakfast?")
    assert (answer.entities[0].positive, answer.entities[0].negative) == (1, 1)


@pytest.mark.parametrize(("lowest", "highest"), [(1, 5), (3, 10)])
def test_a_rating_decides_a_doubtful_reading_and_no_other(reviewed, lowest, highest):
    texts = ["The wifi was surprising.", "The wifi was excellent.", "The wifi was terrible."]
    rows = [("Fern Hotel", rating, text) for rating in (lowest, highest) for text in texts]
    answer = reviewed(*rows, header=("name", "rating", "review")).answer("How is the wifi?")
    sides = [{item.polarity for item in answer.evidence if item.text == text} for text in texts]
    assert sides == [{"positive", "negative"}, {"positive"}, {"negative"}]


def test_the_disliked_column_overrules_a_doubtful_reading(reviewed):
    answer = reviewed(
        ("Fern Hotel", "The location", "The street noise kept me awake"),
        header=("Hotel_Name", "Positive_Review", "Negative_Review"),
    ).answer("Is it quiet?")
    assert [item.polarity for item in answer.evidence] == ["negative"]


@pytest.mark.parametrize(
    ("other_review", "verdict"),
    [
        ("The bed in room {} was lumpy and uncomfortable.", "Fern Hotel has the better reviews"),
        ("The bed in room {} was very comfortable.", "no clear winner"),
    ],
)
def test_a_winner_is_named_only_when_the_counts_support_one(reviewed, other_review, verdict):
    rows = [("Fern Hotel", f"A wonderfully comfy bed in room {n}.") for n in range(5)]
    rows += [("Oak Lodge", other_review.format(n)) for n in range(4)]
    answer = reviewed(*rows).answer("Which has better beds, Fern Hotel or Oak Lodge?")
    assert [tally.mentions for tally in answer.entities] == [5, 4]
    assert verdict in answer.text


def test_two_topics_get_their_own_counts(reviewed):
    answer = reviewed(
        "The room was spotless.", "Very clean room.", "It was very noisy at night."
    ).answer("Is Fern Hotel clean and quiet?")
    assert [topic.question for topic in answer.topics] == ["Is it clean?", "quiet?"]
    assert [(t.entities[0].positive, t.entities[0].negative) for t in answer.topics] == [
        (2, 0),
        (0, 1),
    ]
    assert answer.entities[0].mentions == 3


def test_two_words_for_one_topic_are_not_split(assistant):
    answer = assistant.answer("Are the staff at the Harbour Light friendly and helpful?")
    assert (answer.status, answer.topics) == ("answered", ())


def test_a_dish_is_judged_only_by_those_who_had_it(reviewed):
    answer = reviewed(
        ("Cedar Grill", "We ordered the falafel. The food was delicious."),
        ("Cedar Grill", "We ordered the lasagna. The food was awful."),
    ).answer("Is the falafel good at Cedar Grill?")
    assert (answer.entities[0].positive, answer.entities[0].negative) == (1, 0)


@pytest.mark.parametrize(
    "question", ["What about the falafel?", "Is Falafel any good?", "How is their Falafel?"]
)
def test_a_dish_is_not_taken_for_a_place(reviewed, question):
    assistant = reviewed(
        ("Cedar Grill", "The falafel was delicious."), ("Falafel Corner", "The falafel was dry.")
    )
    answer = assistant.answer(turns("I need dinner.", "How about Cedar Grill?", question))
    assert [(tally.name, tally.positive) for tally in answer.entities] == [("Cedar Grill", 1)]


def test_initials_joined_by_a_plus_find_their_name(reviewed):
    assistant = reviewed(("M M Hotel Rowan", "Great wifi."), ("Oak Lodge", "Slow wifi."))
    assert assistant.answer("Is the wifi good at the M+M Rowan?").entities[0].name[:3] == "M M"


@pytest.mark.parametrize(
    ("question", "relevant"),
    [
        ("Any bed bugs?", "We were bitten by bed bugs."),
        ("Does it smell?", "The corridor stank of old smoke."),
        ("Is it close to the hospital?", "Five minutes on foot from the hospital."),
    ],
)
def test_a_narrow_question_leaves_out_the_broad_topic_around_it(reviewed, question, relevant):
    broad = ["Very clean, and the beds were comfortable.", "Great location.", "Spotless room."]
    assert [item.text for item in reviewed(*broad, relevant).answer(question).evidence] == [
        relevant
    ]


@pytest.mark.parametrize("verb", ["was", "were", "are"])
@pytest.mark.parametrize("word", ["friendly", "helpful", "polite", "rude"])
def test_the_plainest_sentence_on_a_topic_is_found(reviewed, verb, word):
    answer = reviewed(f"The staff {verb} {word}.").answer("How are the staff?")
    assert [item.polarity for item in answer.evidence] == [
        "negative" if word == "rude" else "positive"
    ]


def test_gluten_free_and_vegetarian_are_different_topics(reviewed):
    texts = ["They had lots of gluten-free options.", "There were few vegetarian options."]
    assistant = reviewed(*(("Cedar Grill", text) for text in texts))
    for question, text in zip(("gluten-free", "vegetarian"), texts, strict=True):
        answer = assistant.answer(f"Do they have {question} options?")
        assert [item.text for item in answer.evidence] == [text]


def test_a_long_sentence_is_quoted_where_it_speaks_to_the_question(reviewed):
    rambling = "We came for a wedding and drove up on the Friday with the children, " * 3
    answer = reviewed(f"{rambling}and the breakfast was truly delicious").answer(
        "How is the breakfast?"
    )
    (quote,) = re.findall('"(.*)"', answer.text)
    assert "the breakfast was truly delicious" in quote
    assert len(quote) <= 200


def test_a_factual_question_is_answered_from_the_faq_first(assistant):
    answer = assistant.answer("Can I bring my dog to the Harbour Light?")
    assert re.match(r'(Yes\. )?The FAQ of Harbour Light Hotel says "Dogs are welcome', answer.text)
    faq = next(item for item in answer.to_dict()["evidence"] if item["kind"] == "faq")
    assert "polarity" not in faq
    assert "sentence" not in faq


@pytest.mark.parametrize(
    ("dialogue", "status"),
    [
        ("Thanks, that is all for today.", "not_needed"),
        ("Book the Harbour Light for two nights please.", "not_needed"),
        ("Is it quiet?", "clarify"),
        ("Is the swimming pool at the Harbour Light nice?", "no_evidence"),
        (turns("I need a hotel.", "How about Juniper B&B?", "Is the breakfast good?"), "answered"),
    ],
)
def test_statuses(assistant, dialogue, status):
    answer = assistant.answer(dialogue)
    assert answer.status == status
    assert answer.text
    assert bool(answer.evidence) == (status == "answered")


def test_a_name_in_the_question_wins_over_the_callers_entity(assistant):
    assert assistant.answer("Is it quiet?", "Juniper B&B").entities[0].name == "Juniper B&B"
    named = assistant.answer("Is the Harbour Light quiet?", "Juniper B&B")
    assert [tally.name for tally in named.entities] == ["Harbour Light Hotel"]


def test_filters_apply_before_counting(reviewed):
    assistant = reviewed(
        ("Fern Hotel", "2024-03-01", "The wifi was terrible."),
        ("Fern Hotel", "2026-03-01", "The wifi was excellent."),
        header=("name", "date", "review"),
    )
    (tally,) = assistant.answer("How is the wifi?", filters={"since": "2025-01-01"}).entities
    assert (tally.reviews, tally.positive, tally.negative) == (1, 1, 0)
    assert (
        assistant.answer("How is the wifi?", filters={"since": "2027-01-01"}).status
        == "no_evidence"
    )


@given(questions)
def test_counts_match_the_evidence_and_quotes_are_stored_text(assistant, question):
    answer = assistant.answer(question)
    for part in (answer, *answer.topics) if answer.kind != "themes" else ():
        for tally in part.entities:
            own = [e for e in part.evidence if e.entity == tally.id and e.kind == "review"]
            assert tally.mentions == len({item.doc_id for item in own}) <= tally.reviews
            assert tally.mentions == tally.positive + tally.negative + tally.mixed + tally.neutral
    for theme in answer.themes:
        assert theme.mentions == len({item.doc_id for item in theme.evidence})
    assert [item.citation for item in answer.evidence] == list(range(1, len(answer.evidence) + 1))
    for item in answer.evidence:
        if item.kind == "review":
            assert (
                assistant.store.review(item.entity, item.doc_id).text[slice(*item.span)]
                == item.text
            )
    quotes = re.findall(r'"([^"]+)"…? \[(\d+)\]', answer.text)
    assert bool(quotes) == (answer.status == "answered")
    for quote, citation in quotes:
        assert quote in answer.evidence[int(citation) - 1].text


@given(st.lists(questions, min_size=2, max_size=4))
def test_an_answer_does_not_depend_on_its_batch(assistant, batch):
    assert assistant.answer_many(batch) == [assistant.answer(question) for question in batch]


@given(st.lists(st.text(max_size=300), min_size=1, max_size=5))
def test_a_vector_does_not_depend_on_its_batch(assistant, texts):
    reviews = [text.split(".") for text in texts]
    assert assistant.encoder.encode(reviews) == [assistant.encoder.encode([r])[0] for r in reviews]


@given(st.text(st.characters(), min_size=1, max_size=200).filter(str.strip))
def test_any_text_gets_an_answer_that_is_json(assistant, text):
    answer = assistant.answer(text, entity="Juniper B&B").to_dict()
    assert json.loads(json.dumps(answer, allow_nan=False)) == answer


def test_the_question_at_the_end_of_a_long_turn_is_read(assistant):
    story = "We are driving up from the coast with my sister and her two boys. " * 12
    answer = assistant.answer(f"{story}Is the Harbour Light quiet at night?")
    assert answer.status == "answered"
    assert answer.entities[0].positive >= 3


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"dialogue": "  "}, "question is empty"),
        ({"dialogue": []}, "list of turns"),
        ({"dialogue": [{"speaker": "U"}]}, "Turn 1 has no text"),
        ({"dialogue": [{"speaker": "X", "text": "Hi"}]}, "no valid speaker"),
        ({"dialogue": turns("Hi", "Hello")}, "not the user's"),
        ({"dialogue": "a" * 20_001}, "20001 characters"),
        ({"dialogue": "Is it quiet?", "entity": "hotel/99"}, "hotel/99"),
        ({"dialogue": "Is it quiet?", "style": "poetic"}, "no style 'poetic'"),
    ],
)
def test_bad_requests_name_the_cause(assistant, request_, cause):
    with pytest.raises(WomError, match=cause):
        assistant.answer(**request_)


def test_answering_imports_no_training_library(assistant, example):
    program = (
        "import sys; from wordofmouth import Assistant\n"
        "print(Assistant.open(sys.argv[1:]).answer('Is Juniper quiet?').status)\n"
        "print(sorted({'torch', 'transformers', 'sklearn', 'fastapi'} & sys.modules.keys()))"
    )
    command = [sys.executable, "-c", program, example / "reviews.csv", example / "faqs.csv"]
    assert subprocess.check_output(command, text=True).split() == ["answered", "[]"]


def test_a_word_of_other_names_does_not_leave_the_page(reviewed):
    assistant = reviewed(
        ("Fern Hotel", "The cathedral is five minutes away."),
        ("Cathedral View Flat", "Lovely flat."),
        ("Loft by the Cathedral", "Lovely loft."),
        header=("hotel", "review"),
    )
    answer = assistant.answer("How far is the cathedral?", entity="Fern Hotel")
    assert [value.text for value in answer.values] == ["five minutes"]


@pytest.mark.parametrize(
    ("reviews", "opening"),
    [
        (["The sauna was lovely.", "We enjoyed the sauna.", "A very hot sauna."], "Yes. "),
        (["The sauna was lovely."], "Probably. "),
        (["There is no sauna."], "Probably not. "),
    ],
)
def test_a_verdict_is_as_firm_as_its_reviews(reviewed, reviews, opening):
    answer = reviewed("Breakfast was tasty.", *reviews).answer("Is there a sauna?")
    assert answer.text.startswith(opening)
    assert answer.entities[0].verdict == ("no" if "not" in opening else "yes")


def test_an_ordinary_word_that_opens_the_entitys_name_is_the_entity(reviewed):
    answer = reviewed(
        ("Recipes Mobile", "The recipes are delicious."),
        ("Recipes Mobile", "It crashes whenever I open it."),
        header=("product", "review"),
    ).answer("Is Recipes reliable?")
    assert [(e.text, e.stance) for e in answer.evidence] == [
        ("It crashes whenever I open it.", "no")
    ]


@pytest.mark.parametrize(
    "question", ["can i use this with a Brenlow 3903 charger?", "does the dragon puppet move?"]
)
def test_a_question_about_this_stays_on_its_page(assistant, question):
    answer = assistant.answer(question, entity="Harbour Light")
    assert [tally.name for tally in answer.entities] == ["Harbour Light Hotel"]


def test_a_host_program_keeps_its_numpy_threads(assistant):
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        list(pool.map(assistant.answer, ["Is the Harbour Light quiet?"] * 40))
        assert {own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas"} == {2}
