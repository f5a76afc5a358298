"""The training loop: seeded, resumable, on one device or several through accelerate."""

import math
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

import torch
from accelerate import Accelerator
from torch.nn.attention import SDPBackend, sdpa_kernel
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from wordofmouth.errors import WomError
from wordofmouth.research.training.lessons import Batch, Lesson

CHECKPOINT = "checkpoint.pt"
_SECONDS_BETWEEN_CHECKPOINTS = 300
_MAX_GRADIENT_NORM = 1.0


@dataclass
class Progress:
    """`checks` has the step and the metric of each validation so far."""

    metric: str
    step: int = 0
    cpu_seconds: float = 0.0
    checks: list[tuple[int, float]] = field(default_factory=list)


class Run:
    """A step's batches and random numbers depend only on the seed and the step's number.

    A run that is killed and resumed therefore ends with the same weights as one that is not.
    """

    def __init__(
        self, name: str, lesson: Lesson, examples: Sequence[Any], accelerator: Accelerator
    ) -> None:
        self._name, self._accelerator = name, accelerator
        self._lesson = lesson.to(accelerator.device)
        self._schedule = schedule = lesson.schedule
        self._epoch = lru_cache(1)(
            lambda n: lesson.batches(examples, Random(f"{schedule.seed} {n}"))
        )
        self._epoch_length = len(self._epoch(0))
        if not self._epoch_length:
            raise WomError(f"`{name}` has nothing to learn from. Check its `data`.")
        self._batches_a_step = schedule.accumulation * accelerator.num_processes
        steps = math.ceil(schedule.epochs * self._epoch_length / self._batches_a_step)
        self._steps = min(steps, schedule.max_steps or steps)
        self._weights = {name: p for name, p in lesson.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(
            self._weights.values(), schedule.learning_rate, eps=schedule.epsilon, fused=True
        )
        warmup = int(schedule.warmup * self._steps)
        self._rates = get_linear_schedule_with_warmup(self._optimizer, warmup, self._steps)
        self._progress = Progress(lesson.metric)
        self._best: dict[str, torch.Tensor] = {}

    def finish(self, held_out: Sequence[Any], folder: Path) -> Progress:
        """Train to the last step, and leave the lesson with the weights that validated best."""
        checks = self._lesson.batches(held_out, Random(0))[: self._schedule.check_batches]
        if not checks:
            raise WomError(f"`{self._name}` has nothing to validate on. Raise `validation.tune`.")
        self._start(folder / CHECKPOINT)
        progress, interval = self._progress, math.ceil(self._steps / self._schedule.checks)
        parallel = self._accelerator.prepare_model(self._lesson)
        saved_at, started = time.monotonic(), time.process_time() - progress.cpu_seconds
        bar = tqdm(
            range(progress.step, self._steps),
            self._name,
            self._steps,
            initial=progress.step,
            mininterval=2,
            disable=not self._accelerator.is_main_process,
        )
        for _ in bar:
            bar.set_postfix(loss=self._step(parallel), refresh=False)
            checking = progress.step % interval == 0 or progress.step == self._steps
            if checking:
                self._validate(checks)
            progress.cpu_seconds = time.process_time() - started
            due = checking or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS
            if due and progress.step < self._steps:
                self._save(folder / CHECKPOINT)
                saved_at = time.monotonic()
        self._lesson.eval().load_state_dict(self._best, strict=False)
        self._accelerator.free_memory()
        return progress

    def _step(self, parallel: torch.nn.Module) -> float:
        schedule, accelerator = self._schedule, self._accelerator
        self._lesson.train(schedule.dropout)
        # The fused attention kernel's backward pass is slow on a CPU.
        on_cpu = accelerator.device.type == "cpu"
        first = self._progress.step * self._batches_a_step
        own = range(first, first + self._batches_a_step)[
            accelerator.process_index :: accelerator.num_processes
        ]
        for number in own:
            epoch, place = divmod(number, self._epoch_length)
            torch.manual_seed(Random(f"{schedule.seed} batch {number}").getrandbits(32))
            with nullcontext() if number == own[-1] else accelerator.no_sync(parallel):
                with sdpa_kernel(SDPBackend.MATH) if on_cpu else nullcontext():
                    loss = parallel(self._epoch(epoch)[place])
                accelerator.backward(loss / schedule.accumulation)
        if not accelerator.clip_grad_norm_(self._weights.values(), _MAX_GRADIENT_NORM).isfinite():
            raise WomError(f"Training `{self._name}` diverged. Lower its `learning_rate`.")
        self._optimizer.step()
        self._rates.step()
        self._optimizer.zero_grad()
        self._progress.step += 1
        return loss.item()

    @torch.no_grad()
    def _validate(self, batches: Sequence[Batch]) -> None:
        torch.manual_seed(0)
        value = self._lesson.eval().validate(batches)
        if all(value >= earlier for _, earlier in self._progress.checks):
            self._best = {name: p.to("cpu", copy=True) for name, p in self._weights.items()}
        self._progress.checks.append((self._progress.step, value))

    @torch.no_grad()
    def _start(self, checkpoint: Path) -> None:
        if not checkpoint.is_file():
            self._lesson.eval().prepare(self._epoch(0)[0])
            return
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        self._lesson.load_state_dict(state["weights"], strict=False)
        self._optimizer.load_state_dict(state["optimizer"])
        self._rates.load_state_dict(state["rates"])
        self._progress, self._best = Progress(**state["progress"]), state["best"]

    def _save(self, checkpoint: Path) -> None:
        if not self._accelerator.is_main_process:
            return
        state = {
            "weights": self._weights,
            "optimizer": self._optimizer.state_dict(),
            "rates": self._rates.state_dict(),
            "progress": asdict(self._progress),
            "best": self._best,
        }
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        draft = checkpoint.with_suffix(".part")
        torch.save(state, draft)
        draft.replace(checkpoint)
