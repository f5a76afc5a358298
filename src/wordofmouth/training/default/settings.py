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
    """`anchor` weighs the pull towards the untuned encoder; `average` is the weights' decay."""

    draws: dict[str, Draw]
    turns: dict[str, int]
    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    steps: int = 2000
    learning_rate: float = 1e-4
    head_learning_rate: float = 1e-3
    anchor: float = 0.3
    average: float = 0.995
    dropout: float = 0.1
    polarity_weight: float = 0.5
    seed: int = 0
