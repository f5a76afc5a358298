"""The fluent style, with the shipped adapter over the real hub model."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from wordofmouth import Assistant, WomError
from wordofmouth.models.bundle import SHIPPED_FOLDER
from wordofmouth.models.generator import ADAPTER, BASE_FILES, BASE_VARIABLE, base_of

STAFF = "How are the staff at Alder Inn?"
WIFI = "How is the wifi at Alder Inn?"
QUESTIONS = [STAFF, WIFI, "Is Alder Inn noisy?", "How is the view at Birchwood Hotel?"]
WITHOUT_TORCH = (
    "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; "
    "from wordofmouth.cli import main; main()"
)


@pytest.fixture(scope="module")
def answers(inns):
    return [inns.answer(question, style="fluent") for question in QUESTIONS]


@pytest.fixture
def ask_with_an_empty_cache(inn_files, inns, tmp_path, monkeypatch):
    """Ask with the inn's store open, but no generator made yet."""

    def ask(model=None):
        with Assistant.open(inn_files, model=model) as assistant:
            monkeypatch.setenv("WOM_CACHE", str(tmp_path / "cache"))
            return assistant.answer(STAFF, style="fluent")

    return ask


def start_asking(source, **environment):
    command = [sys.executable, "-c", WITHOUT_TORCH, "ask", source, STAFF, "--style", "fluent"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*command, "--json"], env=os.environ | environment, text=True, **pipes)


def test_it_rewords_and_keeps_the_counts_and_evidence(inns, answers):
    for question, answer in zip(QUESTIONS, answers, strict=True):
        counted = inns.answer(question)
        assert (answer.style, answer.fallback) == ("fluent", None)
        assert (answer.entities, answer.evidence) == (counted.entities, counted.evidence)
    staff, wifi, noise, view = (answer.text for answer in answers)
    assert "friendly" in staff
    assert ("fast" in wifi or "excellent" in wifi) and "slow" in wifi
    assert wifi.startswith("Most reviews of Alder Inn that mention it are positive (3 of 4). One")
    assert "quiet" in noise and noise.startswith("No, according to both reviews of Alder Inn")
    assert view == (
        "Only one review of Birchwood Hotel mentions it. "
        "One reviewer says that the view was stunning [1]."
    )
    assert not any('"' in answer.text for answer in answers)


def test_an_answer_is_the_same_alone_in_any_batch_and_in_threads(inns, answers):
    assert inns.answer_many(QUESTIONS[::-1], style="fluent") == answers[::-1]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda q: inns.answer(q, style="fluent"), QUESTIONS)) == answers


def test_one_complaint_in_three_hundred_survives(inns):
    assert "slow" in inns.answer("How is the wifi at Cedar Lodge?", style="fluent").text


def test_a_serious_report_survives(inns):
    answer = inns.answer("How are the beds at Alder Inn?", style="fluent")
    assert '"The bed was infested with bed bugs and I woke up covered in bites"' in answer.text


def test_a_comparison_names_each_entity_in_turn(inns):
    answer = inns.answer("Which has better wifi, Alder Inn or Birchwood Hotel?", style="fluent")
    alder, name, birchwood = answer.text.partition("Birchwood Hotel")
    assert answer.style == "fluent"
    assert "Alder Inn" in alder and name and birchwood


def test_two_processes_without_pytorch_convert_once_and_agree(answers, inn_files, tmp_path):
    cache = str(tmp_path / "cache")
    base = {BASE_VARIABLE: str(base_of("google/flan-t5-small").fetch()), "HF_HUB_OFFLINE": "1"}
    for process in [start_asking(inn_files[0], WOM_CACHE=cache, **base) for _ in range(2)]:
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        assert json.loads(output)["text"] == answers[0].text
    assert sum(path.is_dir() for path in (tmp_path / "cache" / "generators").iterdir()) == 1


def test_with_no_network_the_error_says_what_to_fetch(inn_files, tmp_path):
    empty = {name: str(tmp_path / name) for name in ("WOM_CACHE", "HF_HOME", "HF_HUB_CACHE")}
    _, errors = start_asking(inn_files[0], HF_HUB_OFFLINE="1", **empty).communicate()
    assert "`wom prepare --fluent`" in errors.splitlines()[-1]
    assert "WOM_CACHE" in errors and "Traceback" not in errors


@pytest.mark.parametrize(("files", "cause"), [((), "no config.json"), (BASE_FILES, "is not the")])
def test_a_wrong_base_is_refused(ask_with_an_empty_cache, tmp_path, monkeypatch, files, cause):
    for name in files:
        (tmp_path / name).write_text("{}")
    monkeypatch.setenv(BASE_VARIABLE, str(tmp_path))
    with pytest.raises(WomError, match=cause):
        ask_with_an_empty_cache()


def test_a_damaged_adapter_is_refused(ask_with_an_empty_cache, tmp_path):
    bundle = shutil.copytree(SHIPPED_FOLDER / "english", tmp_path / "bundle")
    (bundle / ADAPTER).write_bytes(b"half a download")
    with pytest.raises(WomError, match="missing or damaged"):
        ask_with_an_empty_cache(bundle)


def test_an_adapter_of_an_earlier_release_is_refused(ask_with_an_empty_cache, tmp_path):
    entry = {"base": "google/flan-t5-small", "base_fingerprint": "0", "fingerprint": "0"}
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 1, "generator": entry}))
    with pytest.raises(WomError, match=r"Train it again with `wom train recipes/fluent\.toml`"):
        ask_with_an_empty_cache(tmp_path)


def test_run_ons_and_the_first_person_become_a_clause(tmp_path):
    rows = ["Elm,Great spot but we didn t get any hot water in our shower staff were kind"]
    (tmp_path / "reviews.csv").write_text("\n".join(["hotel,review", *rows]))
    with Assistant.open(tmp_path / "reviews.csv") as assistant:
        answer = assistant.answer("Is there hot water at Elm?", style="fluent")
    assert "says that they didn't get any hot water" in answer.text
    assert "staff" not in answer.text
