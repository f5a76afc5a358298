"""The heads in PyTorch, and their fitting. models/heads.py runs the same arithmetic in NumPy."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, pad, relu
from torch.nn.utils.rnn import pad_sequence

from wordofmouth.models.heads import TURN_LABELS, WORD_LABELS, WORD_SLOTS, Features, parts
from wordofmouth.training.understanding.markup import Example

_MEANING, _SPELLING, _WHOLE = 112, 32, 192
_BATCH, _LEARNING_RATE, _DECAY, _DROPOUT = 64, 3e-3, 0.1, 0.15
_FORGOTTEN_WORDS = 0.2  # So that a word never seen is judged by its states.
_WEIGHTS = {"intent": 1.5, "act": 1.5, "span": 1.0, "role": 0.5, "topic": 0.5}
_TURN_COLUMNS = [(head, label) for head, own in TURN_LABELS.items() for label in own]
_WORD_COLUMNS = [(head, label) for head, own in WORD_LABELS.items() for label in own]


class Lesson(NamedTuple):
    """One text, or a padded batch. `turn` and `words` are true for every label that is right."""

    states: Tensor
    traits: Tensor
    present: Tensor
    turn: Tensor
    words: Tensor


def lesson_of(example: Example, features: Features) -> Lesson:
    rights = [example.labels_of(*span) for span in features.spans]
    words = [[label in own.get(h, (label,)) for h, label in _WORD_COLUMNS] for own in rights]
    return Lesson(
        torch.from_numpy(features.states).bfloat16(),
        torch.from_numpy(features.traits % WORD_SLOTS),
        torch.ones(len(words), 1),
        torch.tensor([label in example.labels.get(h, (label,)) for h, label in _TURN_COLUMNS]),
        torch.tensor(words),
    )


class Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        size = _MEANING + _SPELLING
        self.traits = nn.Parameter(0.02 * torch.randn(WORD_SLOTS, _SPELLING))
        self.states = nn.Linear(width, _MEANING)
        self.near, self.far = nn.Linear(3 * size, size), nn.Linear(3 * size, size)
        self.whole, self.context = nn.Linear(2 * size, _WHOLE), nn.Linear(_WHOLE, size)
        self.turn, self.words = (
            nn.Linear(_WHOLE, len(_TURN_COLUMNS)),
            nn.Linear(size, len(_WORD_COLUMNS)),
        )

    def forward(self, states: Tensor, traits: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        def thinned(inputs: Tensor) -> Tensor:
            return dropout(inputs, _DROPOUT, self.training)

        kept = torch.rand(*traits.shape, 1) >= _FORGOTTEN_WORDS * self.training
        kept[..., -1, :] = True
        spelling = (nn.functional.embedding(traits, self.traits) * kept).sum(2)
        hidden = torch.cat([thinned(self.states(states)), spelling], -1) * present
        for layer in (self.near, self.far):
            padded = pad(hidden, (0, 0, 1, 1))
            window = torch.cat([padded[:, :-2], hidden, padded[:, 2:]], -1)
            hidden = hidden + thinned(relu(layer(window))) * present
        pooled = hidden.sum(1) / present.sum(1), (hidden - 1e4 * (1 - present)).amax(1)
        whole = thinned(relu(self.whole(torch.cat(pooled, -1))))
        return self.turn(whole), self.words(relu(hidden + self.context(whole)[:, None]))


def fit(lessons: Sequence[Lesson], passes: int) -> dict[str, np.ndarray]:
    """The weights as `Heads` reads them, with the states' standardisation folded in."""
    torch.manual_seed(0)
    sample = torch.cat([lesson.states for lesson in lessons[:: 1 + len(lessons) // 2_000]]).float()
    mean, scale = sample.mean(0), 0.5 / (sample.std(0) + 1e-3)
    shuffler = random.Random(0)
    order = sorted(shuffler.sample(lessons, len(lessons)), key=lambda lesson: len(lesson.states))
    batches = [_batch(order[at : at + _BATCH], mean, scale) for at in range(0, len(order), _BATCH)]
    network = Network(len(mean))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _LEARNING_RATE, passes * len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    for _ in range(passes):
        for batch in shuffler.sample(batches, len(batches)):
            turn, words = network(batch.states.float(), batch.traits, batch.present)
            loss = _loss(turn, batch.turn, TURN_LABELS) + _loss(words, batch.words, WORD_LABELS)
            optimizer.zero_grad()
            (loss / _BATCH).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            schedule.step()
    weights = network.state_dict()
    weights["states.weight"] *= scale
    weights["states.bias"] -= weights["states.weight"] @ mean
    return {
        name: (own.T if name.endswith("weight") else own).numpy() for name, own in weights.items()
    }


def _batch(lessons: Sequence[Lesson], mean: Tensor, scale: Tensor) -> Lesson:
    columns = zip(zip(*lessons, strict=True), (0, 0, 0, 1, 1), strict=True)
    batch = Lesson(*(pad_sequence(list(own), True, padding) for own, padding in columns))
    return batch._replace(states=((batch.states - mean) * scale).bfloat16())


def _loss(logits: Tensor, right: Tensor, labels: dict[str, tuple[str, ...]]) -> Tensor:
    """Any of the right labels will do, so a head with no label, or padding, costs nothing."""
    allowed = logits.masked_fill(~right, -1e4)
    losses = [
        _WEIGHTS.get(head, 0.5)
        * (logits[..., own].logsumexp(-1) - allowed[..., own].logsumexp(-1)).sum()
        for head, own in parts(labels).items()
    ]
    return torch.stack(losses).sum()
