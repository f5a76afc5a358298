"""The base install, with every other package hidden, and preparing for a machine with no network.

scripts/check_install.py does the like with a real wheel.
"""

import json
import os
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
QUESTION = "Is the Harbour Light quiet?"
RUN_EACH = """
import json, sys
from click.testing import CliRunner
from wordofmouth.cli import main
results = (CliRunner().invoke(main, own, catch_exceptions=False) for own in json.load(sys.stdin))
json.dump([(result.exit_code, result.output) for result in results], sys.stdout)
"""


def closure(requirements, found):
    for requirement in map(Requirement, requirements):
        name, marker = canonicalize_name(requirement.name), requirement.marker
        if name not in found and (not marker or marker.evaluate({"extra": ""})):
            found.add(name)
            closure(requires(name) or (), found)
    return found


@pytest.fixture(scope="module")
def base_install(tmp_path_factory):
    """Python processes started from here on can import only what `pip install .` brings."""
    base = closure(PROJECT["dependencies"], {"wordofmouth"})
    hidden = [
        module
        for module, owners in packages_distributions().items()
        if base.isdisjoint(map(canonicalize_name, owners)) and module not in sys.stdlib_module_names
    ]
    assert {"ctranslate2", "mcp", "nltk", "rich", "torch"} <= set(hidden)
    folder = tmp_path_factory.mktemp("base")
    (folder / "sitecustomize.py").write_text(
        f"import sys\nsys.modules.update(dict.fromkeys({hidden}))"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield


def run_each(*commands, **variables):
    """The exit code and output of each `wom` command, from one new process."""
    output = subprocess.check_output(
        [sys.executable, "-c", RUN_EACH],
        input=json.dumps(commands, default=str),
        env=os.environ | variables,
        text=True,
    )
    return json.loads(output)


@pytest.fixture
def labels(write):
    return write([{"target": True, "knowledge": [], "response": "It is quiet."}], "labels.json")


def test_the_readme_needs_no_extra(base_install, run_examples):
    assert "reviews of Harbour Light Hotel" in run_examples(ROOT / "README.md")


def test_the_other_everyday_commands_need_no_extra(base_install, example, write, tmp_path):
    reviews, logs = example / "reviews.csv", write([[{"speaker": "U", "text": QUESTION}]], "l.json")
    results = run_each(
        ["--help"],
        ["prepare", "fast"],
        ["summary", reviews, "Harbour Light Hotel"],
        ["predict", reviews, logs, "-o", tmp_path / "out.json"],
    )
    assert [code for code, _ in results] == [0, 0, 0, 0], results
    assert "breakfast" in results[2][1].lower()
    assert json.loads((tmp_path / "out.json").read_text())[0]["knowledge"]


def test_a_missing_extra_is_named_with_its_install_command(base_install, example, labels, write):
    reviews = example / "reviews.csv"
    needing = [
        ("fluent", ["ask", reviews, QUESTION, "--style", "fluent"]),
        ("fluent", ["prepare", "--fluent"]),
        ("mcp", ["mcp", reviews]),
        ("research", ["score", labels, labels]),
        ("research", ["report", labels, labels]),
        ("parquet", ["ask", write(b"PAR1" + bytes(8) + b"PAR1", "reviews.parquet"), QUESTION]),
        ("postgres", ["info", f"postgresql://wom@/wom?host={labels.parent}"]),
        ("train", ["train", write('system = "reader"', "recipe.toml")]),
    ]
    extras, commands = zip(*needing, strict=True)
    for extra, (code, output) in zip(extras, run_each(*commands), strict=True):
        assert code == 1 and f'pip install ".[{extra}]"' in output.splitlines()[-1], output


def test_a_prepared_cache_is_all_that_another_machine_needs(base_install, example, tmp_path):
    cache, store = tmp_path / "cache", tmp_path / "reviews.db"
    [(code, output)] = run_each(["prepare", "english"], WOM_CACHE=str(cache))
    assert code == 0 and str(cache) in output
    moved = cache.rename(tmp_path / "moved")
    no_hub = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "none")}
    _, (_, answer), (_, refusal) = run_each(
        ["import", example / "reviews.csv", "--into", store, "--model", "english"],
        ["ask", store, QUESTION, "--json"],
        ["prepare", "multilingual"],
        WOM_CACHE=str(moved),
        **no_hub,
    )
    assert json.loads(answer)["status"] == "answered"
    assert "`wom prepare multilingual`" in refusal
    assert [own.name for own in moved.iterdir()] == ["readers"]


def test_all_holds_every_extra():
    extras = PROJECT["optional-dependencies"]
    [everything] = extras["all"]
    assert Requirement(everything).extras == set(extras) - {"all"}
