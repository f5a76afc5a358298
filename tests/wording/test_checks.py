"""What the rules say and a model may add. Both styles share this; llm lets us pick the clauses."""

import json
import re

import pytest

from wordofmouth import Assistant

WIFI = "How is the wifi at Alder Inn?"
VIEW = "How is the view at Birchwood Hotel?"
FAST, SLOW = "The wifi was fast and reliable.", "The wifi was terribly slow."
POOL = "The pool looked lovely but it was filthy and freezing."
PINE = [
    ("2025-01-05", "The breakfast was cold and the shower was great. Parking costs $15 a day."),
    ("2025-03-05", "The breakfast was stale. The staff were friendly. " + POOL),
    ("2025-09-05", "The breakfast was delicious. The staff were lovely."),
    ("2025-11-05", "The breakfast was wonderful. The staff were kind."),
]


def as_written(request):
    """Each sentence as its own clause."""
    sentences = json.loads(request["messages"][-1]["content"])
    texts = {number: own["sentence"] for number, own in sentences.items()}
    return json.dumps({number: text[0].lower() + text[1:] for number, text in texts.items()})


@pytest.fixture(scope="module")
def pines(private_cache, tmp_path_factory):
    path = tmp_path_factory.mktemp("pines") / "reviews.csv"
    rows = [f"Pine Motel,{date},{text}" for date, text in PINE]
    rows += [f"Oak Motel,2025-02-0{n},The breakfast was awful." for n in (1, 2)]
    path.write_text("\n".join(["hotel,date,review", *rows]))
    with Assistant.open(path) as assistant:
        yield assistant


def test_rules_state_the_counts_and_each_clause_is_one_reviewers(inns, ask_llm):
    answer = ask_llm(WIFI, {FAST: "the wifi was fast", SLOW: "the wifi was terribly slow"})
    fast, slow = (next(e.citation for e in answer.evidence if e.text == t) for t in (FAST, SLOW))
    assert answer.text == (
        "Most reviews of Alder Inn that mention it are positive (3 of 4). One reviewer says that "
        f"the wifi was fast [{fast}], but another says that the wifi was terribly slow [{slow}]."
    )
    counted = inns.answer(WIFI)
    assert (answer.style, answer.fallback) == ("llm", None)
    assert (answer.entities, answer.evidence) == (counted.entities, counted.evidence)


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("Is Alder Inn noisy?", "No, according to both reviews of Alder Inn that mention it."),
        ("Is Alder Inn quiet?", "Yes, according to both reviews of Alder Inn that mention it."),
        ("Is the wifi fast at Alder Inn?", "Mostly yes, according to reviews of Alder Inn."),
        ("Is the view good at Birchwood Hotel?", "It seems so, going by the only review of Bir"),
        ("How are the staff at Alder Inn?", "All 3 reviews of Alder Inn that mention it are pos"),
    ],
)
def test_the_verdict_follows_the_question_as_it_was_worded(ask_llm, endpoint, question, opening):
    endpoint.write = as_written
    assert ask_llm(question).text.startswith(opening)


def test_a_side_whose_clause_fails_is_quoted(ask_llm):
    answer = ask_llm(WIFI, {FAST: "the wifi was fast", SLOW: "the wifi was fast"})
    assert answer.style == "llm"
    assert 'but another says "The wifi was terribly slow" [' in answer.text


@pytest.mark.parametrize(
    ("clause", "reason"),
    [
        ("the view and the pool were stunning", "not in its sentence"),
        ("most guests found the view stunning", "not in its sentence"),
        ("the view was not stunning", "not in its sentence"),
        ("the view was stunning [2]", "not one plain clause"),
        ("the view was <b>stunning</b>", "not one plain clause"),
        ("the view was. It was stunning", "not one plain clause"),
        ("the view was stunning at the.it", "not one plain clause"),
        ("the view was stunning" + " and the" * 30, "too long"),
        ("", "wrote no clause"),
    ],
)
def test_an_unfaithful_clause_is_never_shown_and_the_answer_says_why(ask_llm, clause, reason):
    answer = ask_llm(VIEW, clause)
    assert answer.style == "counted" and reason in answer.fallback
    assert answer.text.endswith('One reviewer says "The view was stunning" [1].')


def test_a_clause_must_bear_on_the_question(ask_llm, pines):
    answer = ask_llm("How is the shower at Pine Motel?", "the breakfast was cold", pines)
    assert "does not bear on the question" in answer.fallback


def test_a_clause_must_take_the_side_of_its_sentence(ask_llm, pines):
    answer = ask_llm("How is the pool at Pine Motel?", "the pool looked lovely", pines)
    assert "takes another side" in answer.fallback and POOL[:-1] in answer.text


def test_rules_state_a_figure_and_a_clause_keeps_it(ask_llm, pines):
    question = "How much is parking at Pine Motel?"
    assert ask_llm(question, "parking costs $15 a day", pines).text == (
        "One review of Pine Motel mentions $15 [1]. "
        "One reviewer says that parking costs $15 a day [1]."
    )
    assert "leaves out a figure" in ask_llm(question, "parking costs a day", pines).fallback


def test_a_serious_report_is_quoted_and_not_sent(ask_llm, endpoint):
    endpoint.write = as_written
    answer = ask_llm("How are the beds at Alder Inn?")
    assert '"The bed was infested with bed bugs and I woke up covered in bites"' in answer.text
    assert "infested" not in json.dumps(endpoint.requests[0]["messages"])


def test_an_faq_is_quoted_and_not_reworded(ask_llm, endpoint):
    answer = ask_llm("Are dogs allowed at Alder Inn?", "dogs are allowed")
    assert '"Dogs are not allowed at the inn"' in answer.text
    assert "FAQ" in answer.fallback
    assert not endpoint.requests


def test_each_entity_of_a_comparison_has_its_own_counts_and_reasons(ask_llm, endpoint):
    endpoint.write = as_written
    answer = ask_llm("How is the wifi at Alder Inn and Birchwood Hotel?")
    alder, birchwood = answer.text.split("For Birchwood Hotel, all 3 reviews that mention it are n")
    assert alder.startswith("For Alder Inn, most reviews") and "fast" in alder
    assert "fast" not in birchwood and len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("turns", "kind", "frame"),
    [
        (["Tell me about Pine Motel"], "themes", r"\), with one saying that the "),
        (["Which has the best breakfast?"], "ranking", ", with one saying that the breakfast"),
        (["Has the breakfast at Pine Motel got better?"], "trend", "is that the breakfast"),
        (
            ["How is breakfast at Pine Motel?", "Just the bad ones"],
            "topic",
            r"\. One says that the",
        ),
        (["How are the staff at Pine Motel?", "Show me more"], "topic", "review says that the sta"),
    ],
)
def test_every_kind_of_answer_keeps_its_rules_and_gains_clauses(
    ask_llm, endpoint, pines, turns, kind, frame
):
    endpoint.write, dialogue = as_written, [{"speaker": "U", "text": text} for text in turns]
    answer, counted = ask_llm(dialogue, assistant=pines), pines.answer(dialogue)
    assert (answer.kind, answer.style, len(endpoint.requests)) == (kind, "llm", 1)
    assert re.search(frame, answer.text)
    assert re.findall(r"\d+", answer.text) == re.findall(r"\d+", counted.text)
