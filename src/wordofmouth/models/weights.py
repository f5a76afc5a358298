"""The file of weights that the reader's graph refers to: a base and an adapter, merged, in int8."""

import logging
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

from wordofmouth.files import cache_root, read_json
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.preparing import BASE_WEIGHTS, Base, checked_adapter, prepared
from wordofmouth.models.vectors import quantized
from wordofmouth.progress import progress_bar

GRAPH, WEIGHTS, LAYOUT = "reader.onnx", "weights.bin", "layout.json"
FLOAT_GRAPH, QUESTIONS = "reader-gpu.onnx", "questions"
TRAINED, TOKENIZER = "reader.safetensors", "tokenizer.json"
WORDS = "body.embeddings.word_embeddings.weight"

_ALIGNMENT = 64
_log = logging.getLogger("wordofmouth")


def base_of(name: str, bundle: str = "BUNDLE") -> Base:
    otherwise = " Or use --model fast, which needs no download."
    return Base(name, (BASE_WEIGHTS, TOKENIZER), "WOM_READER_BASE", bundle, otherwise)


def runnable(bundle: Bundle) -> Path:
    """The folder with the graph, weights and tokenizer: the bundle's own, or one in the cache."""
    entry = bundle.manifest["reader"]
    if "base_fingerprint" not in entry:
        return bundle.folder
    folder = cache_root() / "readers" / (entry["fingerprint"] + entry.get(QUESTIONS, ""))
    return prepared(folder, partial(_merge, bundle))


def compact(trained: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """An adapter's factors in int8, which halves its file and is finer than the merged weights."""
    tensors = dict(trained)
    for name in trained:
        if ".lora_" in name:
            whole, scale = quantized(trained[name], 127, axis=int(".lora_A" in name))
            tensors |= {name: whole, f"{name}.scale": scale}
    return tensors


def read_trained(path: Path) -> dict[str, NDArray]:
    """Trained weights, `compact` or not."""
    tensors = load_file(path)
    for name in [name for name, tensor in tensors.items() if tensor.dtype == np.int8]:
        tensors[name] = tensors[name] * tensors.pop(f"{name}.scale")
    return tensors


def write_weights(
    path: Path,
    layout: Iterable[str],
    base: Callable[[str], NDArray],
    trained: Mapping[str, NDArray],
) -> Iterator[dict[str, tuple[int, NDArray]]]:
    """Write each weight of `layout` in turn, and yield the tensors made of it with their places."""
    with path.open("wb") as file:
        for name in layout:
            weight = trained[name] if name in trained else base(name.removeprefix("body."))
            placed = {}
            for part, tensor in _tensors(
                name, weight.astype(np.float32, copy=False), trained
            ).items():
                file.write(bytes(-file.tell() % _ALIGNMENT))
                placed[part] = file.tell(), tensor
                file.write(tensor.tobytes())
            yield placed


def _merge(bundle: Bundle, folder: Path) -> None:
    entry = bundle.manifest["reader"]
    adapters = {
        part: read_trained(checked_adapter(bundle.folder / part / TRAINED, fingerprint))
        for part, fingerprint in (("", entry["fingerprint"]), (QUESTIONS, entry.get(QUESTIONS)))
        if fingerprint
    }
    _log.warning(
        "Preparing the reader from %s (%s MB to download). This happens once.",
        entry["base"],
        entry["base_megabytes"],
    )
    source = base_of(entry["base"], bundle.name).checked(entry["base_fingerprint"])
    shutil.copyfile(source / TOKENIZER, folder / TOKENIZER)
    for part, trained in adapters.items():
        (folder / part).mkdir(exist_ok=True)
        for graph in (bundle.folder / part).glob("*.onnx"):
            shutil.copyfile(graph, folder / part / graph.name)
        layout = read_json(bundle.folder / part / LAYOUT)
        with (
            safe_open(source / BASE_WEIGHTS, "np") as base,
            progress_bar(len(layout), "Preparing") as progress,
        ):
            for _ in write_weights(folder / part / WEIGHTS, layout, base.get_tensor, trained):
                progress(1)


def _tensors(name: str, weight: NDArray, trained: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """A linear layer takes over its input's `smoothing`, which tames the input's outliers.

    It gets seven bits: eight would overflow the sums on processors without VNNI.
    """
    layer = name.removesuffix(".weight")
    if name == WORDS:
        return _quantized(name, weight, 127, axis=1)
    if (smoothing := trained.get(f"{layer}.smoothing")) is None:
        return {name: weight}
    if f"{layer}.lora_A.default.weight" in trained:
        b, a = (trained[f"{layer}.lora_{x}.default.weight"].astype(np.float32) for x in "BA")
        weight = weight + b @ a
    return _quantized(name, (weight * smoothing).T, 63, axis=0)


def _quantized(name: str, weight: NDArray, levels: int, axis: int) -> dict[str, NDArray]:
    whole, scale = quantized(weight, levels, axis)
    return {name: whole, f"{name}.scale": scale if axis else scale[0]}
