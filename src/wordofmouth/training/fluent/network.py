"""A Flan-T5 model with low-rank updates to its projections, and its training loop."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import T5ForConditionalGeneration, get_linear_schedule_with_warmup

TokenPair = tuple[list[int], list[int]]
_BATCHES_SORTED_TOGETHER = 16


@dataclass(frozen=True)
class Shape:
    """T5's matrices differ tenfold in size, so an update is scaled by `gain` times its matrix's.

    The encoder's first `frozen_layers` are left as they are, which spares their backward pass.
    """

    rank: int = 8
    gain: float = 10.0
    frozen_layers: int = 0
    dropout: float = 0.0
    bf16: bool = False


@dataclass(frozen=True)
class Schedule:
    epochs: float
    learning_rate: float
    batch_size: int

    def steps(self, pairs: int) -> int:
        return max(round(self.epochs * pairs / self.batch_size), 1)


class AdaptedT5:
    """A projection's weight is `base + up @ down`, and norms are trained whole."""

    def __init__(self, base: Path, shape: Shape) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.autocast = partial(torch.autocast, self.device.type, torch.bfloat16, shape.bf16)
        self.model: Any = T5ForConditionalGeneration.from_pretrained(
            base, dropout_rate=shape.dropout, attn_implementation="eager"
        )
        self.model.requires_grad_(False).to(self.device)
        self.trained: dict[str, Tensor] = {}
        self._gains: dict[str, float] = {}
        frozen = tuple(f"encoder.block.{n}." for n in range(shape.frozen_layers))
        for name, module in self.model.named_modules():
            if hasattr(module, "act"):
                module.act = torch.nn.GELU("tanh")  # The same function, in one kernel.
            if name.endswith("layer_norm") and not name.startswith(frozen):
                self.trained[f"{name}.weight"] = module.weight.requires_grad_()
            if isinstance(module, torch.nn.Linear):
                if ".block." in name and not name.startswith(frozen):
                    self._adapt(f"{name}.weight", module, shape)
                module.to(torch.bfloat16 if shape.bf16 else torch.float32)

    def fit(self, pairs: Sequence[TokenPair], schedule: Schedule) -> Iterator[Tensor]:
        """Train, and give each step's loss."""
        steps, tensors = schedule.steps(len(pairs)), list(self.trained.values())
        optimizer = torch.optim.AdamW(tensors, schedule.learning_rate, weight_decay=0, fused=True)
        rates = get_linear_schedule_with_warmup(optimizer, steps // 20, steps)
        self.model.train()
        for _, batch in zip(range(steps), _batches(pairs, schedule.batch_size), strict=False):
            loss = self.loss(batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(tensors, 1.0)
            optimizer.step()
            rates.step()
            optimizer.zero_grad()
            yield loss.detach()
        self.model.eval()

    def loss(self, batch: Sequence[TokenPair]) -> Tensor:
        prompts = self.padded([prompt for prompt, _ in batch])
        replies = self.padded([[0, *reply] for _, reply in batch])
        with self.autocast():
            memory = self.model.encoder(input_ids=prompts, attention_mask=prompts != 0)
            states = self.model.decoder(
                input_ids=replies[:, :-1],
                encoder_hidden_states=memory.last_hidden_state,
                encoder_attention_mask=prompts != 0,
                use_cache=False,
            ).last_hidden_state
            written = replies[:, 1:] != 0
            return cross_entropy(self.model.lm_head(states[written]), replies[:, 1:][written])

    def padded(self, rows: Sequence[list[int]]) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(self.device)

    def adapter(self) -> dict[str, Tensor]:
        """The trained tensors as they are stored, with each gain folded into its `up`."""
        return {
            name: (tensor.detach() * self._gains.get(name, 1)).half().cpu()
            for name, tensor in self.trained.items()
        }

    def _adapt(self, name: str, linear: torch.nn.Linear, shape: Shape) -> None:
        rows, columns = linear.weight.shape
        gain = self._gains[f"{name}.up"] = shape.gain * float(linear.weight.std())
        down = (torch.randn(shape.rank, columns) / (3 * columns) ** 0.5).to(self.device)
        up = down.new_zeros(rows, shape.rank)
        self.trained |= {f"{name}.down": down.requires_grad_(), f"{name}.up": up.requires_grad_()}

        def update(_: torch.nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
            narrow = inputs[0].flatten(0, -2) @ down.T
            return output.flatten(0, -2).addmm(narrow, up.T, alpha=gain).view_as(output)

        linear.register_forward_hook(update)


def _batches(pairs: Sequence[TokenPair], size: int) -> Iterator[list[TokenPair]]:
    """Endless shuffled batches, each of prompts of about one length."""
    rng = random.Random(0)
    while True:
        order, run = rng.sample(pairs, len(pairs)), size * _BATCHES_SORTED_TOGETHER
        for start in range(0, len(order), run):
            alike = sorted(order[start : start + run], key=lambda pair: len(pair[0]))
            batches = [alike[first : first + size] for first in range(0, len(alike), size)]
            yield from rng.sample(batches, len(batches))
