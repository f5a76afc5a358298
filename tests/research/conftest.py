"""A tiny model-written data set in the track's layout, and a bundle trained on it."""

import json
from itertools import product

import pytest

NAMES = ["LARKSPUR LODGE", "THE COPPER KETTLE", "WILLOW AND WREN", "HARBOUR VIEW HOTEL"]
TOPICS = {
    "Is it quiet at night?": ["It was silent all night.", "Traffic noise kept me awake."],
    "Is the breakfast good?": ["Breakfast was delicious.", "The eggs at breakfast were cold."],
    "Are the staff friendly?": ["The staff were lovely.", "The receptionist was rude."],
}
FAQS = {"Can I bring a dog?": "Yes, dogs are welcome.", "Is there a lift?": "No, only stairs."}
MINILM = "sentence-transformers/all-MiniLM-L6-v2"

RECIPE = f"""
system = "papers"
data = "data"
output = "bundle"
workspace = "workspace"

[validation]
train = 0.3
tune = 0.4
generated_turns = 2

[noise]
sample = 1
pretraining = {{ max_steps = 1, batch_size = 4, check_batches = 1 }}

[noise.languages.German]
out = {{ model = "google/flan-t5-small", prompt = "Translate English to German: " }}
back = {{ model = "google/flan-t5-small", prompt = "Translate German to English: " }}

[experts.detector]
kind = "detector"
model = "{MINILM}"
data = ["val"]
turns = 1
max_steps = 12
batch_size = 8
learning_rate = 3e-4
synthetic = 4
dropout = false
checks = 1
check_batches = 1

[experts.bi]
like = "detector"
kind = "bi-encoder"
data = ["train"]
max_steps = 2
learning_rate = 2e-5
denoise = true

[experts.cross]
like = "bi"
kind = "cross-encoder"
model = "cross-encoder/ms-marco-MiniLM-L6-v2"
denoise = false
lora_rank = 2

[experts.ranker]
like = "cross"
kind = "tracker"
turns = 3

[experts.t5]
kind = "generator"
model = "google/flan-t5-small"
turns = 1
max_steps = 2
batch_size = 2
learning_rate = 3e-4
checks = 1
check_batches = 1

[experts.gpt2]
like = "t5"
model = "distilbert/distilgpt2"
lora_rank = 2

[detect]
experts = ["detector"]
objective = "f1"

[track]
experts = ["fuzzy", "ranker"]
method = "relevance"

[select]
experts = ["bi", "cross"]
method = "ranks"
learn_cut = true

[respond]
experts = ["t5", "gpt2"]
ensemble = "post"
objectives = ["f1"]
beams = 2
"""


def _write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def _write_split(folder, nights):
    logs, labels = [], []
    for night, (entity, name), (topic, question) in product(
        nights, enumerate(NAMES), enumerate(TOPICS)
    ):
        opening = [
            {"speaker": "U", "text": f"I need {topic + 1} rooms for {night + entity} nights."},
            {"speaker": "S", "text": f"How about {name.title()}?"},
        ]
        cited = {"domain": "hotel", "entity_id": entity, "doc_type": "review", "sent_id": topic}
        logs += [[*opening, {"speaker": "U", "text": text}] for text in (question, "Book it.")]
        knowledge = [cited | {"doc_id": review} for review in (0, 1)]
        response = f"Guests of {name.title()} disagree about that."
        labels += [
            {"target": True, "knowledge": knowledge, "response": response},
            {"target": False},
        ]
    _write(folder / "logs.json", logs)
    _write(folder / "labels.json", labels)


@pytest.fixture(scope="session")
def track_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("research") / "data"
    body = {
        "reviews": {
            review: {"sentences": dict(enumerate(both[review] for both in TOPICS.values()))}
            for review in (0, 1)
        },
        "faqs": {n: {"question": q, "answer": a} for n, (q, a) in enumerate(FAQS.items())},
    }
    hotels = {number: {"name": name} | body for number, name in enumerate(NAMES)}
    _write(folder / "knowledge.json", {"hotel": hotels})
    _write_split(folder / "train", [1])
    _write_split(folder / "val", [10, 20])
    return folder


@pytest.fixture(scope="session")
def recipe_text():
    return RECIPE


@pytest.fixture(scope="session")
def bundle(track_data, wom):
    """Every kind of expert, trained for a few steps from real pretrained models."""
    home = track_data.parent
    (home / "recipe.toml").write_text(RECIPE)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        result = wom("train", "recipe.toml")
    assert result.exit_code == 0, result.output
    return home / "bundle"


@pytest.fixture
def write(tmp_path):
    """Write a value as JSON under a name, and give its path."""

    def write_json(name, value):
        _write(tmp_path / name, value)
        return tmp_path / name

    return write_json


@pytest.fixture(scope="session")
def turn():
    """A knowledge-seeking turn in the track's format, citing sentences of one review."""

    def build(*sentences, response=None, entity=1, domain="hotel", **more):
        cited = {"domain": domain, "entity_id": entity, "doc_type": "review", "doc_id": 0}
        row = {"target": True, "knowledge": [cited | {"sent_id": n} for n in sentences], **more}
        return row if response is None else row | {"response": response}

    return build


@pytest.fixture(scope="session")
def refused():
    """Check that a command failed with one line that holds some words."""

    def check(result, words):
        assert result.exit_code == 1
        [line] = result.stderr.splitlines()
        assert words in line

    return check
