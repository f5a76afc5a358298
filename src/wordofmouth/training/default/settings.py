"""The settings of the default encoder's training, as a recipe gives them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Draw:
    """How much of one source a step takes: pools, and from each, snippets and asks."""

    pools: int
    snippets: int
    asks: int


@dataclass(frozen=True)
class Settings:
    """The last `final_steps` of the `steps` also learn from val and the `held_out` domains.

    `average` is the decay of the running average of the weights, which is what gets exported.
    """

    draws: dict[str, Draw]
    turns: dict[str, int]
    steps: int
    final_steps: int
    held_out: tuple[str, ...] = ()
    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    frozen_layers: int = 0
    learning_rate: float = 1e-4
    head_learning_rate: float = 1e-3
    average: float = 0.99
    dropout: float = 0.0
    polarity_weight: float = 1.0
    seed: int = 0
