import json
from pathlib import Path

import pytest
import torch
from accelerate import Accelerator

from wordofmouth import Assistant
from wordofmouth.ingest.labels import Reference, read_split
from wordofmouth.research.evaluation.saved import read_saved
from wordofmouth.research.training.lessons import Lesson
from wordofmouth.research.training.loop import Run
from wordofmouth.research.training.settings import Recipe, Schedule
from wordofmouth.training.recipe import check, read_recipe

RECIPES = Path(__file__).parents[2] / "recipes"
QUESTION = [
    {"speaker": "U", "text": "I need a room."},
    {"speaker": "S", "text": "How about Larkspur Lodge?"},
    {"speaker": "U", "text": "Is the breakfast good?"},
]


@pytest.fixture(scope="module")
def trained(bundle, track_data):
    with Assistant.open(track_data / "knowledge.json", model=bundle) as assistant:
        yield assistant


def test_the_trained_system_answers(trained):
    answer = trained.answer(QUESTION, style="fluent")
    assert (answer.status, answer.style, answer.entities[0].id) == ("answered", "fluent", "hotel/0")
    assert {item.text for item in answer.evidence} == {
        "Breakfast was delicious.",
        "The eggs at breakfast were cold.",
    }
    assert answer.text and answer.text != trained.answer(QUESTION).text


def test_the_trained_system_has_the_other_statuses(trained):
    assert trained.answer("Book it.").status == "not_needed"
    assert trained.answer("Is the breakfast good?").status == "clarify"
    assert trained.answer(QUESTION, entity="hotel/2").entities[0].id == "hotel/2"


def test_an_answer_does_not_depend_on_its_batch(trained):
    others = ["Are the staff friendly at the Harbour View Hotel?", "Book it."]
    assert trained.answer_many([*others, QUESTION])[-1] == trained.answer(QUESTION)


def test_the_pipeline_chooses_what_the_saved_scores_give(trained, bundle):
    folder = bundle / "study" / "report"
    dialogues, labels = read_split(folder)
    rows = zip(*read_saved([folder / "bi.json", folder / "cross.json"]), strict=True)
    for turns, label, experts in zip(dialogues, labels, rows, strict=True):
        if label.target:
            chosen = {Reference.of(item.entity, item) for item in trained.answer(turns).evidence}
            picked = trained.reader.selector.rule.pick(
                [row.candidates("select") for row in experts]
            )
            assert chosen == picked.keys()


def test_the_study_has_the_papers_tables(wom, bundle):
    tables = json.loads(wom("ensemble", "study", bundle, "--json").stdout)
    systems = {row["System"] for rows in tables.values() for row in rows if "System" in row}
    assert systems >= {"detector", "fuzzy", "ranks for em", "average-thresholds for sum"}
    assert systems >= {
        "gpt2 on gold",
        "t5 on the selection for f1",
        "pre-generation",
        "post-generation",
    }
    assert tables["Entity tracking"][0]["Exact match"] == 1
    assert {"Data", "Cross exact match", "By domain", "Consensus by similarity"} <= tables.keys()


def test_a_consensus_of_samples_words_the_shipped_selection(
    wom, bundle, recipe_text, track_data, refused, monkeypatch
):
    monkeypatch.chdir(bundle.parent)
    start, generators = recipe_text.index("[noise]"), recipe_text.index("[experts.t5]")
    text = recipe_text[:start] + recipe_text[generators : recipe_text.index("[detect]")]
    text += '[respond]\nexperts = ["t5"]\nsampling = { samples = 3, precedents = 9 }'
    Path("sampled.toml").write_text(text)
    refused(wom("train", "sampled.toml", "--set", 'respond.experts=["gpt2"]'), "encoder-decoders")
    assert wom("train", "sampled.toml", "-o", "sampled").exit_code == 0
    with Assistant.open(track_data / "knowledge.json", model="sampled") as assistant:
        counted, answer = (assistant.answer(QUESTION, style=own) for own in ("counted", "fluent"))
    assert (answer.style, answer.evidence) == ("fluent", counted.evidence)
    assert answer.text and answer.text != counted.text
    assert wom("ensemble", "study", "sampled").exit_code == 0


def test_another_recipe_reuses_the_experts(wom, bundle, recipe_text, monkeypatch):
    monkeypatch.chdir(bundle.parent)
    weights = {path: path.stat().st_mtime_ns for path in Path().glob("workspace/*/model/*")}
    Path("other.toml").write_text(
        recipe_text.partition("[respond]")[0].replace('"ranks"', '"average"')
    )
    assert wom("train", "other.toml", "-o", "other").exit_code == 0
    assert weights == {path: path.stat().st_mtime_ns for path in Path().glob("workspace/*/model/*")}
    assert json.loads(Path("other/manifest.json").read_text())["stages"]["select"]["rule"][
        "weights"
    ] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("learning_rate = 2e-5", "learning_rat = 2e-5", "Unknown key `experts.bi.learning_rat`"),
        ("[respond]", "[response]", "Unknown key `response`"),
        ("max_steps = 1,", "max_step = 1,", "Unknown key `noise.pretraining.max_step`"),
        ('system = "papers"', 'system = "paper"', "names no known `system`"),
        ('like = "bi"', 'like = "by"', "names no expert above it"),
        ('["bi", "cross"]', '["bi", "t5"]', "`t5`, which cannot select"),
        ("beams = 2", "similarities = { rouge = 1 }", "no similarity 'rouge'"),
        ("beams = 2", "beams = 0", "`respond.beams`"),
        ("tune = 0.4", "tune = 0.7", "no dialogues to report on"),
        ("train = 0.3", "train = 0", "needs turns that seek knowledge and turns that do not"),
        ("turns = 3", "max_tokens = 600", "Set `experts.ranker.max_tokens` to 512"),
        ("[detect]", "[detect", "not valid TOML"),
        ("sample = 1", 'wordnet = "nowhere"', "no WordNet"),
        ('"distilbert/distilgpt2"', '"./nowhere"', "Cannot load the model ./nowhere"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_work(
    wom, recipe_text, track_data, refused, tmp_path, monkeypatch, right, wrong, words
):
    monkeypatch.chdir(tmp_path)
    Path("recipe.toml").write_text(recipe_text.replace(right, wrong))
    refused(wom("train", "recipe.toml", "--data", track_data), words)
    assert [path.name for path in tmp_path.iterdir()] == ["recipe.toml"]


def test_training_replaces_no_one_elses_files(wom, recipe_text, refused, tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "recipe.toml").write_text(recipe_text)
    refused(wom("train", tmp_path / "recipe.toml", "-o", tmp_path), "would replace")


@pytest.mark.parametrize("name", ["ke", "ke-small", "zhu", "zhu-small"])
def test_the_papers_recipes_are_valid(name):
    table = read_recipe(RECIPES / f"{name}.toml") | {"data": "data"}
    assert table.pop("system") == "papers"
    assert len(check(table, Recipe).select.experts) >= 3


class Killed(Exception):
    pass


class Line(Lesson):
    """Fits y = 2x through dropout. It validates best where the slope is 1, on the way there."""

    def __init__(self, batches_to_live=-1):
        schedule = Schedule(epochs=4, batch_size=2, accumulation=2, learning_rate=0.15, checks=10)
        super().__init__(torch.nn.Dropout(0.2), schedule)
        self.slope = torch.nn.Parameter(torch.zeros(()))
        self.batches_to_live = batches_to_live

    def forward(self, batch):
        self.batches_to_live -= 1
        if self.batches_to_live == 0:
            raise Killed
        x = torch.tensor(batch)
        return (self.slope * self.expert(x) - 2 * x).square().mean()

    def validate(self, batches):
        return -abs(self.slope.item() - 1)

    def learn(self, folder):
        examples = [n / 20 for n in range(20)]
        return Run("line", self, examples, Accelerator()).finish(examples, folder)


def test_a_killed_run_resumes_to_the_same_best_weights(tmp_path):
    whole, resumed = Line(), Line(batches_to_live=20)
    progress = whole.learn(tmp_path / "whole")
    with pytest.raises(Killed):
        Line(batches_to_live=27).learn(tmp_path / "killed")
    assert resumed.learn(tmp_path / "killed").checks == progress.checks
    assert resumed.slope.item() == whole.slope.item()
    values = [value for _, value in progress.checks]
    assert whole.validate([]) == max(values) > values[-1]
