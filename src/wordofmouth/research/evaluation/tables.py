"""The tables of a report, before they are printed or drawn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

TITLES = {
    "prec": "Precision",
    "rec": "Recall",
    "f1": "F1",
    "em_acc": "Exact match",
    "accuracy": "Entities",
    "bleu": "BLEU",
    "meteor": "METEOR",
    "rouge_1": "ROUGE-1",
    "rouge_2": "ROUGE-2",
    "rouge_l": "ROUGE-L",
}
BOOTSTRAP_SAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, value: float, resampled: ArrayLike) -> "Estimate":
        return cls(float(value), *np.percentile(np.asarray(resampled), [2.5, 97.5]).tolist())


Cell = str | int | float | Estimate | None
Row = dict[str, Cell]


@dataclass(frozen=True)
class Table:
    """Rows map column names to cells. With `heat`, a page shades each figure by its size."""

    title: str
    rows: list[Row]
    note: str = ""
    heat: bool = False

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))


def titled(scores: dict[str, float]) -> Row:
    return {TITLES[name]: value for name, value in scores.items()}


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        return f"{cell.value:.4f}\n{cell.low:.3f} to {cell.high:.3f}"
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return "" if cell is None else str(cell)


def bootstrap_weights(turns: int, samples: int = BOOTSTRAP_SAMPLES) -> np.ndarray:
    """How often each turn is drawn in each sample. Every call draws the same samples."""
    return np.random.default_rng(0).multinomial(turns, np.full(turns, 1 / turns), samples)
