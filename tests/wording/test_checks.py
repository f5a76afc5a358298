"""What a model may and may not say. Both styles share these checks; llm lets us pick the words."""

import json

import pytest

WIFI = "How is the wifi at Alder Inn?"
STAFF = "How are the staff at Alder Inn?"
QUIET = "Is Alder Inn noisy?"
VIEW = "How is the view at Birchwood Hotel?"


@pytest.mark.parametrize(
    ("question", "split"),
    [(WIFI, (3, 1)), (STAFF, (3, 0)), (QUIET, (2, 0)), (VIEW, (1, 0))],
)
def test_the_tallies_that_these_tests_rest_on(inns, question, split):
    [tally] = inns.answer(question).entities
    assert (tally.positive, tally.negative) == split


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        (WIFI, "Most guests found the wifi at Alder Inn fast, but one said it was slow."),
        (WIFI, "Three of the four reviews say the wifi was fast, while one found it slow."),
        (WIFI, "3 guests found the wifi fast and 1 found it slow."),
        (WIFI, "Three quarters of guests found the wifi fast. Another said it was slow."),
        (WIFI, "Most guests found the wifi fast, but one did not."),
        (WIFI, 'Most guests liked the wifi. One called it "terribly slow".'),
        (STAFF, "All guests found the staff at Alder Inn friendly and helpful."),
        (VIEW, "One guest said the view was stunning."),
    ],
)
def test_a_faithful_reply_is_used(inns, ask_llm, question, reply):
    answer, counted = ask_llm(question, reply), inns.answer(question)
    assert (answer.fallback, answer.style, answer.text) == (None, "llm", reply)
    assert (answer.entities, answer.evidence) == (counted.entities, counted.evidence)


@pytest.mark.parametrize(
    ("question", "reply", "reason"),
    [
        (WIFI, "Guests found the wifi fast.", "leaves out a side"),
        (WIFI, "Reviews are mixed. Most guests found the wifi fast.", "leaves out a side"),
        (WIFI, "Most guests found the wifi slow, but one said it was fast.", "the tally"),
        (WIFI, "The wifi is slow, but some guests found it fast.", "the tally"),
        (WIFI, "All guests found the wifi fast, but one said it was slow.", "the tally"),
        (WIFI, "Half of the guests found the wifi fast, while half found it slow.", "the tally"),
        (WIFI, "One guest found the wifi fast, but three found it slow.", "the tally"),
        (WIFI, "Most guests found the wifi fast, but others said the wifi was slow.", "the tally"),
        (STAFF, "Guests found the staff rude.", "the tally"),
        (STAFF, "Guests found the staff friendlier than others.", "a comparison"),
        (STAFF, "Guests found the staff f friendly.", "garbled"),
        (WIFI, "Most guests found the room very quiet, but one said the wifi was slow.", "strays"),
        (STAFF, "The staff get mixed reviews.", "the tally"),
        (QUIET, "Guests say that Alder Inn is noisy.", "the tally"),
        (VIEW, "One guest liked the view, and another said the view was stunning.", "the tally"),
        (VIEW, "Many guests said the view was stunning.", "the tally"),
        (STAFF, "Guests found the 24 staff friendly.", "a number"),
        (STAFF, "Twenty guests found the staff friendly.", "a number"),
        (STAFF, 'Guests call the staff "very nice people".', "a quote"),
        (
            STAFF,
            "Guests found the staff as friendly as those at Birchwood Hotel.",
            "another entity",
        ),
        (STAFF, "The friendly staff serve champagne, oysters and caviar.", "not in the evidence"),
        (STAFF, "Guests found the staff friendly, as they say at http://a.test/ too.", "a link"),
        (STAFF, "Guests found the staff friendly. Yes, they are.", "yes or no"),
        (STAFF, "No reviews mention the staff.", "do not say"),
        (STAFF, "Guests found the staff friendly and", "unfinished"),
        (STAFF, "Guests found the staff friendly and friendly.", "repeats"),
        (STAFF, "Guests found the staff friendly. " * 30, "too long"),
        (STAFF, "", "did not finish"),
    ],
)
def test_an_unfaithful_reply_falls_back_and_says_why(inns, ask_llm, question, reply, reason):
    answer = ask_llm(question, reply)
    assert (answer.style, answer.text) == ("counted", inns.answer(question).text)
    assert reason in answer.to_dict()["fallback"]


@pytest.mark.parametrize("opening", ["Yes, g", "No. G", "Yes it is, g", "No, it isn't. G"])
def test_a_yes_or_no_is_never_taken_from_sentiment(ask_llm, opening):
    answer = ask_llm(QUIET, f"{opening}uests say it is very quiet.")
    assert answer.text == "Guests say it is very quiet."


def test_a_serious_report_is_quoted_whatever_the_model_says(ask_llm):
    reply = "Two guests found the beds comfortable, but one was disappointed."
    answer = ask_llm("How are the beds at Alder Inn?", reply)
    assert answer.text.startswith(reply)
    assert '"The bed was infested with bed bugs and I woke up covered in bites"' in answer.text


def test_each_entity_of_a_comparison_is_checked_against_its_own_tally(ask_llm, endpoint):
    question = "Which has better wifi, Alder Inn or Birchwood Hotel?"
    wordings = {
        "Alder Inn": "Most guests found the wifi at {} fast, but one found it slow.",
        "Birchwood Hotel": "Guests found the wifi at {} slow.",
    }

    def write(request):
        name = json.loads(request["messages"][-1]["content"])["name"]
        return wordings[name].format(name)

    endpoint.write = write
    assert ask_llm(question).text.startswith(" ".join(w.format(n) for n, w in wordings.items()))
    wordings["Birchwood Hotel"] = wordings["Alder Inn"]
    assert ask_llm(question).style == "counted"


def test_an_faq_is_quoted_and_not_reworded(ask_llm, endpoint):
    answer = ask_llm("Are dogs allowed at Alder Inn?", "Dogs are allowed.")
    assert '"Dogs are not allowed at the inn"' in answer.text
    assert "FAQ" in answer.fallback
    assert not endpoint.requests
