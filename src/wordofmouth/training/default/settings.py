"""The settings of the default encoder's training, as a recipe gives them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Draw:
    """How much of one source a step takes: pools, and from each, snippets and asks."""

    pools: int
    snippets: int
    asks: int


@dataclass(frozen=True)
class Phase:
    """The learning rates fall in a line between the two `rates`, as shares of their full values."""

    steps: int
    rates: tuple[float, float]
    draws: dict[str, Draw]
    turns: dict[str, int]
    polarity_weight: float = 1.0


@dataclass(frozen=True)
class Settings:
    """Only the `final` phase learns from val and from the `held_out` domains.

    `average` is the decay of the running average of the weights, which is what gets exported.
    """

    first: Phase
    final: Phase
    held_out: tuple[str, ...] = ()
    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    frozen_layers: int = 0
    learning_rate: float = 1e-4
    head_learning_rate: float = 1e-3
    warm_up: int = 100
    average: float = 0.99
    dropout: float = 0.0
    seed: int = 0

    def phase(self, step: int) -> Phase:
        return self.first if step < self.first.steps else self.final

    def rate(self, step: int) -> float:
        phase = self.phase(step)
        done = (step if phase is self.first else step - self.first.steps) / phase.steps
        return min((step + 1) / self.warm_up, phase.rates[0] * (1 - done) + phase.rates[1] * done)
