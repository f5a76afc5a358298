"""ask, chat, summary, demo and predict, with and without labels."""

import json
import re
import shutil
import subprocess
import sys

import jsonschema
import pytest

from wordofmouth import Assistant
from wordofmouth.models.bundle import SHIPPED_FOLDER
from wordofmouth.models.endpoint import Endpoint

REVIEWS = [
    ["The wifi was fast and reliable.", "The bed was lumpy."],
    ["The wifi kept dropping.", "I could not get any work done."],
    ["Breakfast was delicious.", "The bed was very comfortable."],
]


def write(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value))
    return path


def write_knowledge(path, reviews):
    numbered = {n: {"sentences": dict(enumerate(sentences))} for n, sentences in enumerate(reviews)}
    faq = {"question": "Are pets allowed?", "answer": "Pets are not allowed at Fern Hotel."}
    other = {"name": "OAK LODGE", "reviews": {0: {"sentences": {0: "Slow wifi."}}}, "faqs": {}}
    fern = {"name": "FERN HOTEL", "reviews": numbered, "faqs": {0: faq}}
    return write(path, {"hotel": {7: fern, 8: other}})


def sentence(doc, number, entity=7):
    place = {"doc_type": "review", "doc_id": doc, "sent_id": number}
    return {"domain": "hotel", "entity_id": entity} | place


def dialogue(text):
    return [{"speaker": "U", "text": text}]


def places(knowledge):
    return sorted((item["entity_id"], item["doc_id"], item["sent_id"]) for item in knowledge)


@pytest.fixture
def knowledge(tmp_path):
    return write_knowledge(tmp_path / "knowledge.json", REVIEWS)


@pytest.fixture
def logs(tmp_path):
    texts = [
        "Is the wifi good at Fern Hotel?",
        "Thank you, goodbye.",
        "Is it quiet?",
        "Does Fern Hotel have a nice view?",
        "What is the postcode of Fern Hotel?",
    ]
    return write(tmp_path / "logs.json", list(map(dialogue, texts)))


def test_ask_prints_the_librarys_answer(wom, knowledge):
    question = "Is the wifi good at Fern Hotel?"
    answer = Assistant.open(knowledge).answer(question)
    assert json.loads(wom("ask", knowledge, question, "--json").stdout) == answer.to_dict()
    assert answer.entities[0].id == "hotel/7"
    lines = wom("ask", knowledge, question).stdout.splitlines()
    assert lines[0] == answer.text
    assert any(line.endswith("- no  The wifi kept dropping.") for line in lines)


def test_a_changed_file_is_read_again(wom, knowledge):
    def mentions():
        reply = wom("ask", knowledge, "How is the breakfast?", "--entity", "hotel/7", "--json")
        return json.loads(reply.stdout)["entities"][0]["mentions"]

    assert mentions() == 1
    write_knowledge(knowledge, [*REVIEWS, ["Breakfast was cold and stale."]])
    assert mentions() == 2


def test_terminal_escapes_in_reviews_are_not_printed(wom, tmp_path):
    path = write_knowledge(tmp_path / "k.json", [["The wifi was \x1b]0;owned\x07 very slow."]])
    printed = wom("ask", path, "How is the wifi at Fern Hotel?").stdout
    assert "very slow" in printed
    assert not {"\x1b", "\x07"} & set(printed)


def test_chat_follows_the_conversation(wom, knowledge):
    typed = "Is the wifi good at Fern Hotel?\n\nAre the beds comfortable?\nWhat about Oak Lodge?\n"
    replies = [x for x in wom("chat", knowledge, input=typed).stdout.splitlines() if x[0] != " "]
    assert len(replies) == 3
    assert "The bed was lumpy" in replies[1]
    assert replies[2] == "Nothing in the reviews or FAQs of Oak Lodge answers that."


def test_summary_draws_a_bar_for_each_topic(wom, knowledge):
    lines = wom("summary", knowledge, "Fern Hotel").stdout.splitlines()
    assert lines[0] == "Fern Hotel: 3 reviews"
    at = next(at for at, line in enumerate(lines) if "wifi" in line)
    assert re.fullmatch(r" +[a-z ]*wifi +2  [-+~]{4} +1 [a-z]+, 1 [a-z]+", lines[at])
    assert lines[at + 1].lstrip().startswith('"The wifi')


def test_the_demo_answers_each_of_its_questions(wom):
    printed = wom("demo").stdout
    assert printed.count("\n> ") == 3
    assert all("[1]" in turn for turn in printed.split("\n> "))


def test_predict_writes_the_tracks_format_in_order(wom, knowledge, logs, tmp_path):
    out, details = tmp_path / "out.json", tmp_path / "details.jsonl"
    assert wom("predict", knowledge, logs, "-o", out, "--details", details).exit_code == 0
    rows = json.loads(out.read_text())
    assert [row["target"] for row in rows] == [True, False, True, True, False]
    assert sentence(0, 0) in rows[0]["knowledge"]
    assert rows[2]["knowledge"] == rows[3]["knowledge"] == []
    answers = list(map(json.loads, details.read_text().splitlines()))
    assert [a["status"] for a in answers[:4]] == [
        "answered",
        "not_needed",
        "clarify",
        "no_evidence",
    ]
    assert rows[2]["response"] == answers[2]["text"]


@pytest.mark.parametrize(
    ("gold", "expected"),
    [("detection", []), ("entities", [(7, 0, 1), (7, 2, 1)]), ("knowledge", [(7, 2, 0)])],
)
def test_gold_takes_the_stages_up_to_the_one_named(wom, knowledge, tmp_path, gold, expected):
    logs = write(tmp_path / "logs.json", [dialogue("Are the beds comfortable?")] * 2)
    labels = [{"target": False}, {"target": True, "knowledge": [sentence(2, 0)]}]
    out = tmp_path / "out.json"
    given = ("--labels", write(tmp_path / "labels.json", labels), "--gold", gold)
    wom("predict", knowledge, logs, "-o", out, *given)
    skipped, answered = json.loads(out.read_text())
    assert skipped == {"target": False}
    assert places(answered["knowledge"]) == expected


def test_predictions_pass_the_official_schema(wom, shared_data, tmp_path):
    folder, out = shared_data / "dstc11", tmp_path / "out.json"
    logs = write(tmp_path / "logs.json", json.loads((folder / "val/logs.json").read_text())[:200])
    wom("predict", folder / "knowledge.json", logs, "-o", out)
    rows = json.loads(out.read_text())
    jsonschema.validate(rows, json.loads((folder / "output_schema.json").read_text()))
    assert sum(bool(row.get("knowledge")) for row in rows) > 80


class TestLabelled:
    @pytest.fixture
    def corrections(self, tmp_path):
        folder = tmp_path / "corrections"
        write(folder / "logs.json", [dialogue("Is the wifi good at Fern Hotel?")])
        cited = [sentence(1, 0), sentence(1, 1)]
        write(folder / "labels.json", [{"target": True, "knowledge": cited}])
        return folder

    def texts(self, knowledge, corrections, question="Is the wifi good at Fern Hotel?"):
        answer = Assistant.open(knowledge, labelled=corrections).answer(question)
        return sorted(item.text for item in answer.evidence)

    def test_a_correction_takes_effect(self, knowledge, corrections):
        assert self.texts(knowledge, corrections) == sorted(REVIEWS[1])

    def test_a_second_reading_does_not_overrule_it(self, knowledge, corrections, endpoint):
        endpoint.write = lambda _: '{"evidence": []}'
        reader = Endpoint(endpoint.url, "large")
        assistant = Assistant.open(knowledge, labelled=corrections, reader=reader)
        answer = assistant.answer("Is the wifi good at Fern Hotel?")
        assert sorted(item.text for item in answer.evidence) == sorted(REVIEWS[1])
        assert answer.reader_fallback is None

    def test_other_topics_are_left_alone(self, knowledge, corrections):
        beds = self.texts(knowledge, corrections, "Are the beds comfortable at Fern Hotel?")
        assert beds == ["The bed was lumpy.", "The bed was very comfortable."]

    def test_labels_follow_their_text_and_new_reviews_still_count(self, knowledge, corrections):
        self.texts(knowledge, corrections)
        write_knowledge(knowledge, [["Superb wifi."], *REVIEWS])
        assert self.texts(knowledge, corrections) == sorted(["Superb wifi.", *REVIEWS[1]])

    def test_labels_about_other_knowledge_are_refused(self, wom, knowledge, corrections):
        write(corrections / "labels.json", [{"target": True, "knowledge": [sentence(0, 0, 99)]}])
        reply = wom("ask", knowledge, "Is it quiet?", "--labelled", corrections)
        assert "cites nothing that is in this knowledge" in reply.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("ask missing.csv Quiet?", "missing.csv: No such file"),
        ("ask broken.json Quiet?", "not valid JSON"),
        ("ask knowledge.json ", "question is empty"),
        ("ask knowledge.json Quiet? --entity hotel/99", "hotel/99"),
        ("ask knowledge.json Quiet? --since soon", "soon"),
        ("ask knowledge.json Quiet? --model nowhere", "no manifest.json"),
        ("ask knowledge.json Quiet? --model hollow", "Cannot load the reader"),
        ("chat knowledge.json --entity hotel/99", "hotel/99"),
        ("predict knowledge.json broken.json -o out.json", "not valid JSON"),
        ("predict knowledge.json logs.json -o out.json --gold entities", "go together"),
        ("predict knowledge.json logs.json -o out.json --gold entities --labels one.json", "has 1"),
        ("predict missing.csv logs.json -o out.json", "missing.csv"),
        ("predict knowledge.json logs.json -o nowhere/out.json", "Cannot write"),
        ("predict knowledge.json logs.json -o logs.json", "also an input"),
        ("predict knowledge.json logs.json -o labels.json --labelled .", "also an input"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(
    wom, knowledge, logs, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.json").write_text('{"hotel": {"1": ')
    write(tmp_path / "one.json", [{"target": False}])
    (tmp_path / "hollow").mkdir()
    shutil.copy(SHIPPED_FOLDER / "fast" / "manifest.json", tmp_path / "hollow")
    wom("export", knowledge, "-o", "out.json")
    earlier = (tmp_path / "out.json").read_bytes()
    reply = wom(*arguments.split(" "))
    assert reply.exit_code == 1
    (line,) = reply.stderr.splitlines()
    assert cause in line
    assert (tmp_path / "out.json").read_bytes() == earlier
    assert not list(tmp_path.glob(".*.part"))


def test_help_loads_no_model_library():
    command = [sys.executable, "-X", "importtime", "-m", "wordofmouth", "--help"]
    reply = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in reply.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "onnxruntime", "tokenizers", "torch", "ctranslate2"}
