"""The default encoder and its heads, in PyTorch. `models.reading` describes the outputs."""

from typing import NamedTuple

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

    def question(self, states: Tensor, mask: Tensor) -> Readings:
        mean = _mean(states, mask)
        topic = functional.normalize(mean, dim=-1)
        turn = self.turn(torch.cat([states[:, 0], mean], -1))
        offsets = self.offsets(topic) + 10 * self.base_offset
        probes = 10 * self.probes * torch.cat([topic, topic], -1)[:, None]
        scale = self.log_scale.exp().expand(len(topic))
        return Readings(turn[:, :-2], turn[:, -2], turn[:, -1], topic, scale, offsets, probes)

    def snippet(self, states: Tensor, mask: Tensor) -> Tensor:
        mean = _mean(states, mask)
        length = mean.square().sum(-1, keepdim=True).sqrt()
        opinion = _mean(states * self.valence(states), mask) / length
        traits = self.traits(torch.cat([states[:, 0], mean], -1))
        carry = traits[:, CARRY, None].sigmoid()
        parts = [mean / length, opinion, traits[:, :CARRY], carry, traits[:, CARRY + 1 :]]
        return torch.cat(parts, -1)


class Network(nn.Module):
    def __init__(self, backbone: nn.Module, size: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.heads = Heads(size)

    def states(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Token states and their mask, for ids padded with zeros."""
        mask = ids != 0
        return self.backbone(input_ids=ids, attention_mask=mask).last_hidden_state.float(), mask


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


def _mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 128), nn.GELU(), _zeroed(nn.Linear(128, outputs)))


def _zeroed(layer: nn.Linear) -> nn.Linear:
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
