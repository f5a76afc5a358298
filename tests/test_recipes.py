"""The shipped recipes for someone who has the project alone, or has cloned some public sources."""

import shutil
from pathlib import Path

import pytest

from wordofmouth.training.data import DSTC11, public_source
from wordofmouth.training.reader.batches import Batches
from wordofmouth.training.reader.corpus import assemble
from wordofmouth.training.reader.settings import Recipe
from wordofmouth.training.recipe import check, read_recipe

PROJECT = Path(__file__).parents[1]
POOL = "# yurt\n0 The stove kept us warm.\n\nbroad | Is it warm? | 0+y | yes\n"


def test_the_readers_recipes_draw_from_the_projects_data_and_a_teams_pools(tmp_path, capsys):
    (tmp_path / "pools").mkdir()
    (tmp_path / "pools/yurts.txt").write_text(POOL)
    folders = {"data": tmp_path, "written": PROJECT / "training-data"}
    tables = [read_recipe(path) | folders for path in sorted(PROJECT.glob("recipes/*.toml"))]
    recipes = [check(table, Recipe) for table in tables if table.pop("system") == "reader"]
    corpus = assemble(recipes[0])
    assert len(recipes) == 3 and corpus["pools"][-1].about == "yurt"
    assert capsys.readouterr().err.count(f"Training without {tmp_path / 'dstc11'},") == 1
    for recipe in recipes:
        batches = Batches(corpus, recipe.reader)
        drawn = {part.source for step in range(20) for part in batches.draw(step)}
        assert "pools" in drawn and not drawn & {"benchmark", "labelled", "shoppers"}


def test_a_clone_is_read_as_it_is(tmp_path):
    for name in ("dstc11/data/knowledge.json", "mams/data/MAMS-ATSA/raw/train.xml"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    for given in (tmp_path, tmp_path / "dstc11", tmp_path / "dstc11/data"):
        assert public_source(given, DSTC11) == tmp_path / "dstc11/data"
    assert public_source(tmp_path, "mams/atsa-train.xml") == tmp_path / name


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "git clone https://github.com/alexa/dstc11-track5"),
        (["--data", "nowhere"], "There is no folder nowhere"),
        (["--set", "experts.*.max_steps=0"], "`experts.detector.max_steps`"),
        (["--set", "experts.bart-[3].model=7"], "`experts.bart-3.model`"),
        (["--set", "select.method=best"], "`select.method`"),
        (["--set", "expert.*.max_steps=1"], "changes nothing"),
        (["--set", "bf16"], "changes nothing"),
    ],
)
def test_missing_data_and_bad_changes_are_refused(wom, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WOM_DATA", raising=False)
    result = wom("train", shutil.copy(PROJECT / "recipes/zhu.toml", tmp_path), *options)
    assert result.exit_code == 1 and words in result.stderr
