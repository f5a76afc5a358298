"""What a reader's recipe may say."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """`average` is the decay of the running average of the weights, which is what is exported."""

    steps: int
    learning_rate: float = 2e-4
    head_learning_rate: float = 4e-4
    average: float = 0.995

    def rate(self, step: int) -> float:
        """The share of the learning rates at a step: a short rise, then a line down to nothing."""
        return min((step + 1) / (0.04 * self.steps + 1), 1 - step / self.steps)


@dataclass(frozen=True, kw_only=True)
class Draws(Schedule):
    """A step takes one pool from a source drawn by `shares`, and the small pools of `extras`."""

    shares: dict[str, float]
    extras: dict[str, int] = field(default_factory=dict)
    words: int = 1_100
    questions: int = 40
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Settings(Draws):
    """With a `rank` only an adapter is trained, and the base is downloaded where it is used.

    `start` and `teacher` are files of trained weights. A `multilingual` reader is given reviews
    and questions in any language.
    """

    base: str
    rank: int = 0
    multilingual: bool = False
    start: Path | None = None
    teacher: Path | None = None
    frozen_layers: int = 0


@dataclass(frozen=True, kw_only=True)
class QuestionSettings(Schedule):
    """The reader's `layers` that the encoder of questions keeps, and the `questions` of a step."""

    layers: tuple[int, ...]
    rank: int
    questions: int = 48


@dataclass(frozen=True)
class Recipe:
    """`written` is the project's own data, `data` the public sets, and `pools` a team's own.

    `tuning` then trains the encoder of `questions` on labels, and leaves the reader as it is.
    """

    written: Path
    output: Path
    reader: Settings
    data: Path
    pools: tuple[Path, ...] = ()
    questions: QuestionSettings | None = None
    tuning: Draws | None = None
