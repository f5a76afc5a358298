import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordofmouth.ingest.labels import Label, Reference, read_labels
from wordofmouth.research.evaluation.predict import as_label
from wordofmouth.research.evaluation.scores import score


def test_every_official_figure_is_matched(shared_data):
    folder = shared_data / "dstc11"
    labels = read_labels(folder / "test" / "labels.json")
    for name, official in json.loads((folder / "entries" / "scores.json").read_text()).items():
        ours = score(labels, read_labels(folder / "entries" / name)).scores()
        for task, figures in official.items():
            assert ours[task] == pytest.approx(figures, abs=1e-6), (name, task)


def test_scores_worked_out_by_hand(wom, write, turn):
    said = "the rooms were very quiet"
    nothing = {"target": False}
    labels = [turn(1, 2, response=said), turn(3, response=said), turn(4, response=said), nothing]
    out = [turn(2, 1, 1, response=said), turn(3, 5, response=said), nothing, turn(6, response="x")]
    result = wom("score", write("labels.json", labels), write("out.json", out), "--json")
    scores = json.loads(result.stdout)
    assert scores["detection"] == pytest.approx({"prec": 2 / 3, "rec": 2 / 3, "f1": 2 / 3})
    assert scores["selection"] == pytest.approx(
        {"prec": 3 / 5, "rec": 3 / 4, "f1": 2 / 3, "em_acc": 1 / 4}
    )
    measures = ("bleu", "meteor", "rouge_1", "rouge_2", "rouge_l")
    assert scores["generation"] == pytest.approx(dict.fromkeys(measures, 2 / 3))
    assert scores["entities"] == pytest.approx({"accuracy": 2 / 3})


def test_a_weight_counts_a_turn_that_many_times(turn):
    texts = ["it is very quiet at night", "a noisy bar is next door", "it is quiet in the day"]
    labels = [Label.from_json(turn(n, response=text)) for n, text in enumerate(texts)]
    outputs = [Label.from_json(turn(0, response=text)) for text in texts[::-1]]
    weighted = score(labels, outputs).scores([2, 1, 0])
    repeated = score([labels[i] for i in (0, 0, 1)], [outputs[i] for i in (0, 0, 1)]).scores()
    for task, figures in repeated.items():
        assert weighted[task] == pytest.approx(figures)


@pytest.mark.parametrize("text", ["", "a ||| b", "two\nlines\r\x85here", "\ud83d café", "|||"])
def test_no_response_upsets_the_meteor_jar(turn, text):
    labels = [Label.from_json(turn(1, response=said)) for said in (text, "it is quiet", "it is")]
    outputs = [Label.from_json(turn(1, response=said)) for said in ("no", "it is quiet", text)]
    assert score(labels, outputs).scores([0, 1, 0])["generation"]["meteor"] == pytest.approx(1)


def test_labels_without_responses_get_no_generation_scores(wom, write, turn):
    result = wom("score", write("a.json", [turn(1)]), write("b.json", [turn(1, response="Yes.")]))
    assert [line.split()[0] for line in result.stdout.splitlines()] == [
        "detection",
        "selection",
        "entities",
    ]


def test_without_java_the_rest_is_scored(write, turn, tmp_path):
    path = write("labels.json", [turn(1, response="it is quiet at night")])
    command = [sys.executable, "-m", "wordofmouth", "score", path, path, "--json"]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert set(json.loads(done.stdout)["generation"]) == {"bleu", "rouge_1", "rouge_2", "rouge_l"}
    assert "METEOR needs Java" in done.stderr


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([{"target": False}] * 2, "has 2"),
        ({"target": False}, "not a JSON list"),
        ([{"target": "yes"}], 'item 1: It has no "target"'),
        ([{"target": True, "knowledge": [{"doc_type": "faq"}]}], '"entity_id"'),
        ([{"target": True, "knowledge": [7]}], '"doc_type"'),
        ([{"target": True, "response": 7}], "wrong types"),
    ],
)
def test_a_bad_output_is_refused(wom, write, refused, rows, words):
    refused(wom("score", write("a.json", [{"target": False}]), write("b.json", rows)), words)


ids = st.text("ab/0123456789", min_size=1, max_size=20)


@given(ids, ids, st.none() | st.integers(0, 999))
def test_any_id_survives_the_tracks_format(entity, doc_id, sentence):
    reference = Reference(entity, "faq" if sentence is None else "review", doc_id, sentence)
    assert Reference.from_json(json.loads(json.dumps(reference.to_json()))) == reference


def test_the_tracks_own_ids_are_written_as_numbers():
    assert Reference("hotel/20", "faq", "9").to_json() == {
        "domain": "hotel",
        "entity_id": 20,
        "doc_type": "faq",
        "doc_id": 9,
    }


def test_themes_give_the_track_only_what_they_quote(assistant):
    answer = assistant.summary("Harbour Light")
    quoted = [item for item in answer.evidence if f"[{item.citation}]" in answer.text]
    assert 0 < len(quoted) < len(answer.evidence)
    assert set(as_label(answer).knowledge) == {Reference.of(e.entity, e) for e in quoted}
