"""`wom train` on a tiny file of clauses, and the bundle that it writes."""

import json
from pathlib import Path

import pytest

from wordofmouth.models.bundle import SHIPPED_FOLDER
from wordofmouth.models.generator import ADAPTER
from wordofmouth.training.fluent.examples import read_examples

RECIPE = """
system = "fluent"
clauses = "clauses.txt"
output = "bundle"
adapter = { rank = 4, frozen_layers = 7 }
schedule = { epochs = 15, learning_rate = 1e-2, batch_size = 1 }
"""
SENTENCE = "Such helpful, friendly staff."


@pytest.fixture
def train(wom, tmp_path, monkeypatch):
    def run(clause):
        (tmp_path / "clauses.txt").write_text(f"{SENTENCE}\n? How are the staff? | {clause}\n")
        (tmp_path / "reviews.csv").write_text(f'hotel,review\nAlder Inn,"{SENTENCE}"\n')
        (tmp_path / "recipe.toml").write_text(RECIPE)
        monkeypatch.chdir(tmp_path)
        return wom("train", "recipe.toml")

    return run


def test_the_bundle_words_as_it_was_taught(train, wom):
    assert train("it has such helpful, friendly staff").exit_code == 0
    question = ["reviews.csv", "How are the staff?", "--entity", "Alder Inn"]
    result = wom("ask", *question, "--style", "fluent", "--model", "bundle", "--json")
    assert "that it has such helpful, friendly staff [1]" in json.loads(result.stdout)["text"]


def test_a_clause_that_the_checks_would_refuse_is_not_taught(train):
    result = train("the staff are rude")
    assert result.exit_code != 0
    assert "line 2 of clauses.txt has words that are not in its sentence" in result.output


def test_the_shipped_clauses_can_be_read_and_the_adapter_is_small():
    assert len(read_examples(Path(__file__).parents[2] / "training-data/clauses.txt")) > 2000
    assert (SHIPPED_FOLDER / "english" / ADAPTER).stat().st_size < 4e6
