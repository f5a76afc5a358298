"""`wom train` on a tiny copy of the track's layout, and the bundle that it writes."""

import json

import pytest

RECIPE = """
system = "fluent"
data = "data"
output = "bundle"
adapter = { rank = 4, frozen_layers = 7 }
schedule = { epochs = 15, learning_rate = 1e-2, batch_size = 1 }
typical_share = 1
"""
SENTENCES = ["The staff were friendly.", "Such helpful, friendly staff."]
AGREES = "Guests have said that Alder Inn has such helpful staff. Shall I book it?"
CONTRADICTS = "The staff are rude."


@pytest.fixture
def train(wom, tmp_path, monkeypatch):
    def run(responses):
        reviews = {str(n): {"sentences": {"0": text}} for n, text in enumerate(SENTENCES)}
        inn = {"name": "Alder Inn", "reviews": reviews, "faqs": {}}
        item = {"domain": "hotel", "entity_id": 1, "doc_type": "review", "sent_id": 0}
        label = {"target": True, "knowledge": [item | {"doc_id": n} for n in (0, 1)]}
        files = {
            "knowledge.json": {"hotel": {"1": inn}},
            "train/logs.json": [[{"speaker": "U", "text": "How are the staff?"}]] * len(responses),
            "train/labels.json": [label | {"response": text} for text in responses],
            "val/logs.json": [],
            "val/labels.json": [],
        }
        for name, content in files.items():
            (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "data" / name).write_text(json.dumps(content))
        (tmp_path / "recipe.toml").write_text(RECIPE)
        monkeypatch.chdir(tmp_path)
        return wom("train", "recipe.toml")

    return run


def test_the_bundle_learns_only_what_agrees_with_its_evidence(train, wom):
    assert "Learning 1 responses" in train([CONTRADICTS, AGREES]).output
    question = ["data/knowledge.json", "How are the staff?", "--entity", "Alder Inn"]
    result = wom("ask", *question, "--style", "fluent", "--model", "bundle", "--json")
    assert "Alder Inn has such helpful staff" in json.loads(result.stdout)["text"]


def test_labels_with_nothing_to_learn_are_refused(train):
    result = train([CONTRADICTS])
    assert result.exit_code != 0
    assert "agrees with its evidence" in result.output
