"""The default encoder and its heads, in PyTorch. `models.reading` describes the outputs."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from wordofmouth.models.reading import (
    CARRY,
    INTENTS,
    LEANING,
    POLARITIES,
    SALIENCE,
    TRAITS,
    topic_vectors,
)


class Readings(NamedTuple):
    """A batch of `Reading`s, with `intents`, `stranger` and `several` as logits."""

    intents: Tensor
    stranger: Tensor
    several: Tensor
    topic: Tensor
    scale: Tensor
    offsets: Tensor
    polarity_probes: Tensor


class Heads(nn.Module):
    """Turns token states into a question's reading or a snippet's features.

    Topic vectors stay in the backbone's own space, so what it knew of unseen topics still counts.
    A snippet's opinion vector sums its token states, each signed by its sentiment: the product
    with a question's topic is then the sentiment of the words on that topic.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.turn = _perceptron(2 * size, len(INTENTS) + 2)
        self.offsets = _zeroed(nn.Linear(size, 2))
        self.traits = _perceptron(2 * size, TRAITS)
        self.valence = _perceptron(size, 1)
        self.dish = nn.Linear(size, 1)
        nn.init.constant_(self.dish.bias, -4)
        self.log_scale = nn.Parameter(torch.tensor(20.0).log())
        # Scaled down, so that the small learning rate of a matrix moves these far enough.
        self.base_offset = nn.Parameter(torch.tensor(-0.9))
        signs = torch.tensor([1.0, -1.0, 0.0])[:, None].expand(len(POLARITIES), size)
        self.probes = nn.Parameter(torch.cat([torch.zeros_like(signs), signs], 1))

    def question(self, states: Tensor) -> Readings:
        mean = states.mean(1)
        topic = functional.normalize(mean, dim=-1)
        turn = self.turn(torch.cat([states[:, 0], mean], -1))
        offsets = self.offsets(topic) + 10 * self.base_offset
        probes = 10 * self.probes * torch.cat([topic, topic], -1)[:, None]
        scale = self.log_scale.exp().expand(len(topic))
        return Readings(turn[:, :-2], turn[:, -2], turn[:, -1], topic, scale, offsets, probes)

    def snippet(self, states: Tensor) -> Tensor:
        mean = states.mean(1)
        length = mean.square().sum(-1, keepdim=True).sqrt()
        opinion = (states * self.valence(states)).mean(1) / length
        traits = self.traits(torch.cat([states[:, 0], mean], -1))
        carry = traits[:, CARRY, None].sigmoid()
        parts = [mean / length, opinion, traits[:, :CARRY], carry, traits[:, CARRY + 1 :]]
        return torch.cat(parts, -1)


class Network(nn.Module):
    def __init__(self, backbone: nn.Module, size: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.heads = Heads(size)

    def states(self, chunks: list[Tensor]) -> list[Tensor]:
        """The token states of each chunk of equally long texts. No work is spent on padding."""
        backbone: Any = self.backbone
        sizes, heads = [ids.numel() for ids in chunks], backbone.config.num_attention_heads
        states = torch.cat([backbone.embeddings(ids).flatten(0, 1) for ids in chunks])
        for layer in backbone.encoder.layer:
            joined = functional.linear(states, *joined_projection(layer, heads)).float()
            with torch.autocast(states.device.type, enabled=False):
                mixed = [
                    attend(part.unflatten(0, ids.shape), heads).flatten(0, 1)
                    for part, ids in zip(joined.split(sizes), chunks, strict=True)
                ]
            states = layer.attention.output(torch.cat(mixed), states)
            states = layer.output(layer.intermediate(states), states)
        parts = states.float().split(sizes)
        return [part.unflatten(0, ids.shape) for part, ids in zip(parts, chunks, strict=True)]


def joined_projection(layer: Any, heads: int) -> tuple[Tensor, Tensor]:
    """A BERT layer's query, key and value as one weight and bias, with the scale folded in."""
    own = layer.attention.self
    scale = (own.query.out_features // heads) ** -0.5
    return (
        torch.cat([own.query.weight * scale, own.key.weight, own.value.weight]),
        torch.cat([own.query.bias * scale, own.key.bias, own.value.bias]),
    )


def attend(joined: Tensor, heads: int) -> Tensor:
    """Self-attention over unpadded texts, from their joined queries, keys and values."""
    texts, size = len(joined), int(joined.shape[-1]) // 3
    parts = joined.reshape(texts, -1, 3 * heads, size // heads).transpose(1, 2)
    query, key, value = parts.split(heads, 1)
    mixed = (query @ key.transpose(2, 3)).softmax(-1) @ value
    return mixed.transpose(1, 2).reshape(texts, -1, size)


def relevance_logits(
    readings: Readings, features: Tensor, is_faq: Tensor, follows: Tensor
) -> Tensor:
    """`Reading.logits` for every question and snippet, with gradients."""
    own = readings.scale[:, None] * readings.topic @ topic_vectors(features).T
    carried = follows * features[:, CARRY] * (own.roll(1, 1) - own).relu()
    return own + carried + features[:, SALIENCE] + readings.offsets[:, is_faq.long()]


def polarity_logits(readings: Readings, features: Tensor) -> Tensor:
    """`Reading.polarity_logits` for every question and snippet, with gradients."""
    on_topic = torch.einsum("qpd,sd->qsp", readings.polarity_probes, features[:, :-TRAITS])
    return on_topic + features[:, LEANING]


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 128), nn.GELU(), _zeroed(nn.Linear(128, outputs)))


def _zeroed(layer: nn.Linear) -> nn.Linear:
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
