"""Writes a trained network as the int8 graph and weights that `models.encoder` runs."""

import io
import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors.numpy import save_file
from torch import Tensor, nn
from torch.nn import functional

from wordofmouth.models.encoder import QUESTION_OUTPUTS, SENTENCE_OUTPUTS
from wordofmouth.models.preparing import BASE_WEIGHTS, file_digest
from wordofmouth.models.weights import (
    FLOAT_GRAPH,
    GRAPH,
    LAYOUT,
    TOKENIZER,
    TRAINED,
    WEIGHTS,
    WORDS,
    base_of,
    compact,
    read_trained,
    write_weights,
)
from wordofmouth.training.reader.network import Network

_OPSET = 20


class _OneWindow(nn.Module):
    """Gives `QUESTION_OUTPUTS`, then the rest of `SENTENCE_OUTPUTS`."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.body, self.heads = network.body, network.heads

    def forward(self, ids: Tensor, pooling: Tensor) -> tuple[Tensor, ...]:
        layers = self.body(ids, output_hidden_states=True).hidden_states
        middle, last = layers[len(layers) // 2][0, 1:-1], layers[-1][0, 1:-1]
        mean = pooling @ last
        return (
            *self.heads.of_tokens(last),
            torch.cat([middle, last], -1),
            functional.normalize(mean),
            *self.heads.of_question(mean),
            *self.heads.of_sentence(mean),
        )


def export(source: Path, samples: Sequence[Sequence[str]], folder: Path) -> dict[str, Any]:
    """Write the reader's files into `folder`, and return their entry in the manifest.

    The ranges of activations are measured on `samples`. An adapter's bundle holds no base weights.
    """
    network = Network.load(source).requires_grad_(False)
    base = {name: weight.numpy().copy() for name, weight in network.body.state_dict().items()}
    base = {name.replace(".base_layer", ""): weight for name, weight in base.items()}
    network.merge_adapter()
    smoothing = _smoothing(network, samples)
    trained = read_trained(source) | smoothing
    model = _traced(network)
    _quantize_nodes(model, smoothing)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    layout = [name for name in stored if name.startswith(("body.", "heads."))]
    for placed in write_weights(folder / WEIGHTS, layout, base.__getitem__, trained):
        for name, (offset, tensor) in placed.items():
            own = stored.get(name) or model.graph.initializer.add()
            own.CopyFrom(_external(name, offset, tensor))
    (folder / GRAPH).write_bytes(model.SerializeToString())
    (folder / FLOAT_GRAPH).write_bytes(in_floats(model).SerializeToString())
    entry = {"base": network.base, "size": network.body.config.hidden_size}
    entry["mask"] = network.tokenizer.mask_token
    if not network.rank:
        network.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER), pretty=False)
        save_file({n: w for n, w in trained.items() if n.startswith("heads.")}, folder / TRAINED)
        return entry | {"fingerprint": file_digest(folder / WEIGHTS)}
    (folder / WEIGHTS).unlink()
    (folder / LAYOUT).write_text(json.dumps(layout, indent=0))
    save_file(compact(trained), folder / TRAINED, network.facts)
    weights = base_of(network.base).fetch() / BASE_WEIGHTS
    return entry | {
        "base_fingerprint": file_digest(weights),
        "base_megabytes": round(weights.stat().st_size / 1e6),
        "fingerprint": file_digest(folder / TRAINED),
    }


def _smoothing(network: Network, samples: Sequence[Sequence[str]]) -> dict[str, NDArray]:
    """For each linear layer, what to divide its input by (SmoothQuant; Xiao et al. 2023)."""
    peaks: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[layer] = inputs[0].abs().amax((0, 1))

    layers = {name: m for name, m in network.body.named_modules() if isinstance(m, nn.Linear)}
    hooks = [layer.register_forward_pre_hook(note) for layer in layers.values()]
    network.encode(samples, precise=True)
    for hook in hooks:
        hook.remove()
    return {
        f"body.{name}.smoothing": (peaks[m] / peaks[m].median()).clamp(min=1).sqrt().half().numpy()
        for name, m in layers.items()
    }


def _traced(network: Network) -> onnx.ModelProto:
    file, outputs = io.BytesIO(), list(dict.fromkeys(QUESTION_OUTPUTS + SENTENCE_OUTPUTS))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _OneWindow(network).eval(),
            (torch.arange(4, 14)[None], torch.ones(2, 8)),
            file,  # type: ignore[arg-type]
            input_names=["ids", "pooling"],
            output_names=outputs,
            dynamic_axes={"ids": {1: "window"}, "pooling": {0: "sentences", 1: "tokens"}},
            opset_version=_OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def _quantize_nodes(model: onnx.ModelProto, smoothing: dict[str, NDArray]) -> None:
    graph, smoothed = model.graph, set[str]()
    transposed = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "Transpose" and _smoothing_of(node.input[0]) in smoothing
    }

    def replaced(node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
        result, (first, second) = node.output[0], [*node.input, "", ""][:2]
        if first == WORDS:
            yield helper.make_node("Gather", [WORDS, second], ["words"])
            yield helper.make_node("Gather", [f"{WORDS}.scale", second], ["scales"])
            yield helper.make_node("Cast", ["words"], ["floats"], to=onnx.TensorProto.FLOAT)
            yield helper.make_node("Mul", ["floats", "scales"], [result])
        elif weight := transposed.get(second):
            if first not in smoothed:
                smoothed.add(first)
                factors = 1 / smoothing[_smoothing_of(weight)].astype(np.float32)
                graph.initializer.append(numpy_helper.from_array(factors, f"{first}/factors"))
                yield helper.make_node("Mul", [first, f"{first}/factors"], [f"{first}/smooth"])
            inputs = [f"{first}/smooth", weight, f"{weight}.scale"]
            yield helper.make_node(
                "DynamicQuantizeMatMul", inputs, [result], domain="com.microsoft"
            )
        elif result not in transposed:
            yield node

    _with_nodes(model, replaced).opset_import.append(helper.make_opsetid("com.microsoft", 1))


def in_floats(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same graph and weights for a GPU, which has no kernel that quantizes its input."""

    def replaced(node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
        if node.op_type != "DynamicQuantizeMatMul":
            yield node
            return
        given, weight, scale = node.input
        yield helper.make_node("Cast", [weight], [f"{weight}/f"], to=onnx.TensorProto.FLOAT)
        yield helper.make_node("Mul", [f"{weight}/f", scale], [f"{weight}/s"])
        yield helper.make_node("MatMul", [given, f"{weight}/s"], node.output)

    return _with_nodes(model, replaced)


def _with_nodes(
    model: onnx.ModelProto, replaced: Callable[[onnx.NodeProto], Iterator[onnx.NodeProto]]
) -> onnx.ModelProto:
    nodes = [new for node in model.graph.node for new in replaced(node)]
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    return model


def _smoothing_of(weight: str) -> str:
    return weight.removesuffix("weight") + "smoothing"


def _external(name: str, offset: int, tensor: NDArray) -> onnx.TensorProto:
    place = {"location": WEIGHTS, "offset": offset, "length": tensor.nbytes}
    return onnx.TensorProto(
        name=name,
        dims=tensor.shape,
        data_type=helper.np_dtype_to_tensor_dtype(tensor.dtype),
        data_location=onnx.TensorProto.EXTERNAL,
        external_data=[onnx.StringStringEntryProto(key=k, value=str(v)) for k, v in place.items()],
    )
