"""Choosing a bundle, and preparing the one whose base is downloaded."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

from wordofmouth import Assistant, WomError
from wordofmouth.models.bundle import SHIPPED_FOLDER
from wordofmouth.models.weights import FLOAT_GRAPH, GRAPH

ASK = """
import sys
from wordofmouth.cli import main
sys.modules["torch"] = sys.modules["onnx"] = None
main(["ask", sys.argv[1], "Is Juniper quiet?", "--model", "english", "--json"])
"""


def start_asking(example, **variables):
    command = [sys.executable, "-c", ASK, example / "reviews.csv"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | variables, text=True, **pipes)


def test_two_processes_without_pytorch_prepare_once_and_agree(example, tmp_path):
    processes = [start_asking(example, WOM_CACHE=str(tmp_path)) for _ in range(2)]
    (first, told), (second, also_told) = (process.communicate() for process in processes)
    assert json.loads(first)["status"] == "answered" and first == second
    assert (told + also_told).count("This happens once") == 1
    assert sum(path.is_dir() for path in (tmp_path / "readers").iterdir()) == 1


def test_with_no_network_the_error_names_prepare_and_fast(example, tmp_path):
    empty = {name: str(tmp_path / name) for name in ("WOM_CACHE", "HF_HOME", "HF_HUB_CACHE")}
    _, errors = start_asking(example, HF_HUB_OFFLINE="1", **empty).communicate()
    for advice in ("--model fast", "`wom prepare english`", "WOM_CACHE"):
        assert advice in errors.splitlines()[-1]
    assert "Traceback" not in errors


def test_other_weights_are_refused_as_the_base(example, tmp_path, monkeypatch):
    for name in ("model.safetensors", "tokenizer.json"):
        (tmp_path / name).write_text("{}")
    monkeypatch.setenv("WOM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("WOM_READER_BASE", str(tmp_path))
    with pytest.raises(WomError, match="that the adapter was trained on"):
        Assistant.open(example / "reviews.csv", model="english")


def test_a_folder_is_a_bundle_too(example, tmp_path, assistant):
    folder = shutil.copytree(SHIPPED_FOLDER / "fast", tmp_path / "copy")
    with Assistant.open([example / "reviews.csv", example / "faqs.csv"], model=folder) as other:
        assert other.answer("Is Juniper quiet?") == assistant.answer("Is Juniper quiet?")


def test_an_encoder_of_the_first_release_is_refused_with_the_way_to_rebuild(example, tmp_path):
    (tmp_path / "manifest.json").write_text('{"format_version": 1, "encoder": {"width": 774}}')
    with pytest.raises(WomError, match=r"wom train recipes/fast\.toml"):
        Assistant.open(example / "reviews.csv", model=tmp_path)


def test_an_unknown_name_lists_the_bundles(example):
    with pytest.raises(WomError, match="english, fast"):
        Assistant.open(example / "reviews.csv", model="quick")


def test_the_graph_for_a_gpu_gives_the_same_vectors():
    folder = SHIPPED_FOLDER / "fast"
    inputs = {"ids": np.array([[101, 2200, 4251, 2282, 102]]), "pooling": np.ones((1, 3), "f")}
    [[cpu]], [[gpu]] = (
        onnxruntime.InferenceSession(folder / graph).run(["vector"], inputs)
        for graph in (GRAPH, FLOAT_GRAPH)
    )
    assert 0.99 < cpu @ gpu < 1
