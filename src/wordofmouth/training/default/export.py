"""Writes a trained network as the int8 ONNX graph that `models.encoder` runs."""

import hashlib
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from wordofmouth.answer import SEEKING
from wordofmouth.models.encoder import GRAPH, READING_OUTPUTS, TOKENIZER
from wordofmouth.models.reading import INTENTS
from wordofmouth.training.default.network import Network, attend, joined_projection
from wordofmouth.training.default.phrasing import seeking_logit

_KEPT_IN_FLOAT = re.compile("valence|dish")


class _OneText(nn.Module):
    """A BERT network for one unpadded text: no masks and no shape arithmetic to run."""

    def __init__(self, network: Network, phrasing: Tensor) -> None:
        super().__init__()
        self.phrasing = phrasing
        self.seeking = torch.tensor([float(intent in SEEKING) for intent in INTENTS])
        backbone: Any = network.backbone
        self.heads, self.layers = network.heads, backbone.encoder.layer
        self.attention_heads: int = backbone.config.num_attention_heads
        self.size: int = backbone.config.hidden_size
        embeddings = backbone.embeddings
        words = embeddings.word_embeddings.weight.detach()
        self.word_steps = words.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        self.words = (words / self.word_steps).round().to(torch.int8)
        places = embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        self.places, self.norm = places.detach(), embeddings.LayerNorm
        self.projections = nn.ModuleList(map(self._joined, self.layers))

    def _joined(self, layer: Any) -> nn.Linear:
        joined = nn.Linear(self.size, 3 * self.size)
        parts = joined_projection(layer, self.attention_heads)
        joined.weight.data, joined.bias.data = (part.detach() for part in parts)
        return joined

    def forward(self, ids: Tensor) -> tuple[Tensor, ...]:
        words = functional.embedding(ids, self.words).float()
        words = words * functional.embedding(ids, self.word_steps)
        states = self.norm(words + self.places[: ids.shape[1]])
        for layer, projection in zip(self.layers, self.projections, strict=True):
            mixed = attend(projection(states), self.attention_heads)
            states = layer.attention.output(mixed, states)
            states = layer.output(layer.intermediate(states), states)
        reading = self.heads.question(states)
        return (
            (reading.intents[0] + self.seeking * seeking_logit(self.phrasing, ids[0])).softmax(-1),
            reading.stranger[0].sigmoid(),
            reading.several[0].sigmoid(),
            reading.topic[0],
            reading.scale[0],
            reading.offsets[0],
            reading.polarity_probes[0],
            self.heads.dish(states).flatten(),
            self.heads.snippet(states)[0],
        )


def export(
    network: Network, phrasing: Tensor, tokenizer: Tokenizer, folder: Path
) -> dict[str, Any]:
    """Write the graph and the tokenizer into `folder`, and return their manifest entry."""
    folder.mkdir(parents=True, exist_ok=True)
    one_text = _OneText(network.cpu().float(), phrasing).eval()
    example = torch.arange(1, 9)[None]
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        full = Path(scratch, GRAPH)
        torch.onnx.export(
            one_text,
            (example,),
            full,
            input_names=["ids"],
            output_names=[*READING_OUTPUTS, "features"],
            dynamic_axes={"ids": {1: "tokens"}},
            opset_version=20,
            dynamo=False,
        )
        graph = onnx.load(full).graph
        # Seven-bit weights: eight would overflow the sums on processors without VNNI.
        quantize_dynamic(
            full,
            folder / GRAPH,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=[node.name for node in graph.node if _KEPT_IN_FLOAT.search(node.name)],
        )
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    digest = hashlib.sha256((folder / GRAPH).read_bytes() + (folder / TOKENIZER).read_bytes())
    return {"fingerprint": digest.hexdigest()[:16], "width": len(one_text(example)[-1])}
