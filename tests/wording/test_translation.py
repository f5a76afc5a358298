"""Answers and reviews in other languages, with the multilingual reader."""

import json
from dataclasses import replace
from functools import partial

import pytest

from wordofmouth import Assistant
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.wording.llm import LlmWriter
from wordofmouth.stages.wording.responder import CheckedResponder

SENTENCE = "La habitación era muy tranquila y dormimos muy bien los dos días."
SPANISH = "la habitación era muy tranquila"


@pytest.fixture(scope="module")
def sol(private_cache, tmp_path_factory):
    path = tmp_path_factory.mktemp("sol") / "reviews.csv"
    path.write_text(f"hotel,language,review\nSol,es,{SENTENCE}\n", encoding="utf-8")
    with Assistant.open(path, model="multilingual") as assistant:
        yield assistant


@pytest.fixture
def ask(sol, endpoint):
    def ask(language, reply, multilingual=True):
        endpoint.write = lambda request: json.dumps(reply)
        text = {"en": "Is it quiet?", "es": "¿Es tranquilo?"}[language]
        question = replace(sol.planner.question(text), form="yes_no")
        plan = Plan((), "opinion", "topic", (question,), (sol.finder.resolve("Sol"),))
        writer = LlmWriter(endpoint.url, "small")
        writer.multilingual = multilingual
        reword = partial(CheckedResponder(writer).respond, encoder=sol.encoder)
        return sol.answerer.answer(replace(plan, language=language), reword)

    return ask


def test_a_clause_is_checked_in_the_questions_language(ask):
    assert ask("es", {"1": SPANISH}).text.endswith(f" que {SPANISH} [1].")
    assert "not in its sentence" in ask("es", {"1": f"{SPANISH} y barata"}).fallback


def test_a_translation_is_shown_as_one(ask, endpoint):
    answer = ask("en", {"1": SPANISH, "1t": "the room was very quiet"})
    assert answer.text.endswith("says that the room was very quiet [1] (in Spanish).")
    assert '"translate_into": "English"' in endpoint.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("translation", "reason"),
    [
        ("the room was very quiet and had a free minibar", "changes its meaning"),
        ("the room was not very quiet", "changes a negation"),
        ("room 12 was very quiet", "changes a number"),
        (SPANISH, "is not translated"),
    ],
)
def test_a_wrong_translation_gives_way_to_the_quote(ask, translation, reason):
    answer = ask("en", {"1": SPANISH, "1t": translation})
    assert reason in answer.fallback and SENTENCE[:-1] in answer.text


@pytest.mark.parametrize(("language", "reason"), [("es", "write 'es'"), ("en", "read 'es'")])
def test_an_english_writer_quotes_and_says_why(ask, endpoint, language, reason):
    answer = ask(language, {}, multilingual=False)
    assert (answer.style, endpoint.requests) == ("counted", [])
    assert reason in answer.fallback and SENTENCE[:-1] in answer.text
