"""Merges an adapter into a Flan-T5 checkpoint, and writes it in int8 for CTranslate2.

The stock converter needs PyTorch. This one needs only NumPy.
"""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import TransformerSpec
from ctranslate2.specs.common_spec import Activation
from safetensors.numpy import load_file

from wordofmouth.files import read_json
from wordofmouth.models.generator_text import TOKENIZER, Vocabulary
from wordofmouth.models.vectors import Floats

_LEAST_PEAK = 1e-3

Weights = dict[str, Floats]


def convert(base: Path, adapter_file: Path, folder: Path) -> None:
    config = read_json(base / "config.json")
    weights = _merged(load_file(base / "model.safetensors"), load_file(adapter_file))
    spec = TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights["shared.weight"]
    spec.decoder.projection.weight = weights["lm_head.weight"]
    for stack in ("encoder", "decoder"):
        _fill_stack(getattr(spec, stack), stack, weights, config)

    tokenizer = Vocabulary(base).tokenizer
    tokens = [tokenizer.id_to_token(n) or f"<unused_{n}>" for n in range(config["vocab_size"])]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))
    shutil.copyfile(base / TOKENIZER, folder / TOKENIZER)


def channel_group(projection: str) -> tuple[str, list[str]] | None:
    """The weight that scales a projection's input channels, and all the weights that read them.

    Only the first projection of each group has an answer.
    """
    module, _, leaf = projection.removesuffix(".weight").rpartition(".")
    norm = f"{module.rpartition('.')[0]}.layer_norm"
    groups = {
        "q": (norm, ["q", "k", "v"] if module.endswith("SelfAttention") else ["q"]),
        "o": (f"{module}.v", ["o"]),
        "wi_0": (norm, ["wi_0", "wi_1"]),
        "wo": (f"{module}.wi_1", ["wo"]),
        "lm_head": ("decoder.final_layer_norm", ["lm_head"]),
    }
    if leaf not in groups:
        return None
    source, readers = groups[leaf]
    return f"{source}.weight", [f"{module}.{name}.weight".lstrip(".") for name in readers]


def _merged(weights: Weights, adapter: Weights) -> Weights:
    """An adapter has whole norms, `up` and `down` factors to add, and the `peaks` of inputs."""
    for key, tensor in adapter.items():
        name, _, role = key.rpartition(".")
        if role == "weight":
            weights[key] = tensor.astype(np.float32)
        elif role == "up":
            # In float64, the rounding to int8 does not depend on the machine's matrix library.
            update = tensor.astype(np.float64) @ adapter[f"{name}.down"].astype(np.float64)
            weights[name] = (weights[name] + update).astype(np.float32)
    for name in sorted(weights):
        if f"{name}.peaks" in adapter and (group := channel_group(name)):
            _even_out(weights, *group, adapter[f"{name}.peaks"].astype(np.float32))
    return weights


def _even_out(weights: Weights, source: str, readers: list[str], peaks: Floats) -> None:
    """Move half of each channel's range from the activations into the weights that read them.

    The model's function stays the same, but a few huge channels no longer use up all of int8.
    """
    sizes = np.abs(np.concatenate([weights[name] for name in readers]))
    spread = (sizes / sizes.max(1, keepdims=True)).max(0)
    scales = np.sqrt(np.maximum(peaks, _LEAST_PEAK) / spread)
    scales /= np.median(scales)
    weights[source] = np.ascontiguousarray((weights[source].T / scales).T)
    for name in readers:
        weights[name] = weights[name] * scales


def _fill_stack(spec: Any, stack: str, weights: Weights, config: dict[str, Any]) -> None:
    def joined(prefix: str, *names: str) -> Floats:
        return np.concatenate([weights[f"{stack}.{prefix}{name}.weight"] for name in names])

    def fill_attention(attention: Any, prefix: str, module: str, groups: tuple[str, ...]) -> None:
        attention.queries_scale = 1.0
        attention.layer_norm.gamma = joined(prefix, "layer_norm")
        for linear, names in zip(attention.linear, groups, strict=True):
            linear.weight = joined(f"{prefix}{module}.", *names)

    spec.scale_embeddings = False
    spec.layer_norm.gamma = joined("", "final_layer_norm")
    positions = joined("block.0.layer.0.SelfAttention.", "relative_attention_bias")
    reach = np.int32(config["relative_attention_max_distance"])
    for number, layer in enumerate(spec.layer):
        block = f"block.{number}.layer"
        fill_attention(layer.self_attention, f"{block}.0.", "SelfAttention", ("qkv", "o"))
        layer.self_attention.relative_attention_bias = positions
        layer.self_attention.relative_attention_max_distance = reach
        if stack == "decoder":
            fill_attention(layer.attention, f"{block}.1.", "EncDecAttention", ("q", "kv", "o"))
        last = f"{block}.{2 if stack == 'decoder' else 1}."
        layer.ffn.layer_norm.gamma = joined(last, "layer_norm")
        layer.ffn.linear_0.weight = joined(last, "DenseReluDense.wi_0")
        layer.ffn.linear_0_noact.weight = joined(last, "DenseReluDense.wi_1")
        layer.ffn.linear_1.weight = joined(last, "DenseReluDense.wo")
