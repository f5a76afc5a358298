"""A small inn with known tallies."""

import csv
import json
from dataclasses import replace

import pytest

from wordofmouth import Assistant
from wordofmouth.stages.wording.llm import LlmWriter
from wordofmouth.stages.wording.responder import CheckedResponder

REVIEWS = {
    "Alder Inn": [
        "The wifi was fast and reliable. The staff were friendly. The room was very quiet.",
        "Excellent wifi, very fast. The staff were so friendly and helpful.",
        "The wifi worked perfectly. Lovely, welcoming staff. It was nice and quiet at night.",
        "The wifi was terribly slow. The bed was very comfortable.",
        "The bed was wonderfully comfortable. The breakfast was delicious.",
        "The bed was infested with bed bugs and I woke up covered in bites.",
    ],
    "Birchwood Hotel": [
        "The wifi was awful and kept dropping.",
        "Painfully slow wifi.",
        "The wifi was useless. The view was stunning.",
    ],
    "Cedar Lodge": [f"The wifi was really fast on visit {n}." for n in range(300)]
    + ["The wifi was terribly slow."],
}
FAQS = [("Alder Inn", "Are dogs allowed?", "Dogs are not allowed at the inn.")]


@pytest.fixture(scope="session")
def inn_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inns")
    reviews = [(name, "hotel", text) for name, texts in REVIEWS.items() for text in texts]
    tables = {
        folder / "reviews.csv": [("name", "category", "review"), *reviews],
        folder / "faqs.csv": [("name", "question", "answer"), *FAQS],
    }
    for path, rows in tables.items():
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return list(tables)


@pytest.fixture(scope="session")
def inns(private_cache, inn_files):
    with Assistant.open(inn_files) as assistant:
        yield assistant


def retold(request, clauses):
    sentences = json.loads(request["messages"][-1]["content"])
    clause = clauses.get if isinstance(clauses, dict) else lambda _: clauses
    return json.dumps({number: clause(own["sentence"]) for number, own in sentences.items()})


@pytest.fixture
def ask_llm(inns, endpoint):
    """Ask in the llm style. `reply` is the clause for every sentence, or one for each."""

    def ask(question, reply=None, assistant=inns, **settings):
        if reply is not None:
            endpoint.write = lambda request: retold(request, reply)
        writer = LlmWriter(**{"url": endpoint.url, "model": "small"} | settings)
        assistant = replace(assistant, responders={"llm": CheckedResponder(writer)})
        return assistant.answer(question, style="llm")

    return ask
