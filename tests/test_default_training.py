"""The default's recipe, for a few steps on a few entities."""

import gzip
import json
import re
from pathlib import Path

from wordofmouth import Assistant

ROOT = Path(__file__).parents[1]


def cut_down(shared_data, data):
    """The public data, with only the first three entities of each domain and their turns."""
    (data / "dstc11").mkdir(parents=True)
    for name in ("dstc9-faqs", "mams"):
        (data / name).symlink_to(shared_data / name)
    (data / "other-turns").mkdir()
    for path in shared_data.glob("other-turns/*.gz"):
        lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
        (data / "other-turns" / path.name).write_bytes(gzip.compress(b"".join(lines[:100])))
    whole = json.loads((shared_data / "dstc11" / "knowledge.json").read_text())
    knowledge = {domain: dict(list(entities.items())[:3]) for domain, entities in whole.items()}
    (data / "dstc11" / "knowledge.json").write_text(json.dumps(knowledge))
    for split in ("train", "val"):
        source, folder = shared_data / "dstc11" / split, data / "dstc11" / split
        folder.mkdir()
        files = {
            name: json.loads((source / name).read_text()) for name in ("logs.json", "labels.json")
        }
        kept = [
            row
            for row, label in enumerate(files["labels.json"])
            if label["target"]
            and all(str(k["entity_id"]) in knowledge[k["domain"]] for k in label["knowledge"])
        ]
        for name, rows in files.items():
            (folder / name).write_text(json.dumps([rows[row] for row in kept]))
    questions = (shared_data / "dstc11/train/questions.txt").read_text().splitlines(keepends=True)
    (data / "dstc11/train/questions.txt").write_text("".join(questions[::3]))


def test_the_recipe_writes_a_bundle_that_answers(wom, shared_data, example, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    cut_down(shared_data, tmp_path / "data")
    recipe = (ROOT / "recipes" / "default.toml").read_text()
    recipe = re.sub(r"\nsteps = \d+", "\nsteps = 2", recipe)
    (tmp_path / "recipe.toml").write_text(recipe)
    bundle = tmp_path / "bundle"

    reply = wom("train", tmp_path / "recipe.toml", "--data", tmp_path / "data", "-o", bundle)

    assert reply.exit_code == 0, reply.output
    trained = Assistant.open(example / "reviews.csv", model=bundle)
    assert (
        trained.encoder.fingerprint != Assistant.open(example / "reviews.csv").encoder.fingerprint
    )
    answer = trained.answer("Is the breakfast good at the Harbour Light?")
    assert "breakfast" in answer.evidence[0].text.lower()
