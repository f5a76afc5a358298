"""An expert's saved output: the track's format, with scores and N-best lists beside it.

A plain output file, from any system, reads as an expert that is sure of what it chose.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text
from wordofmouth.ingest.labels import Label, Reference, read_rows, require_same_length

Stage = Literal["detect", "track", "select"]

# Small enough to pass any threshold, and enough to keep a plain file's order as its ranking.
_RANK_STEP = 1e-6


@dataclass(frozen=True, slots=True)
class Saved:
    """`scores` maps a stage's candidates to probabilities. Detection's one candidate is True."""

    label: Label
    scores: dict[Stage, dict[Any, float]] = field(default_factory=dict)
    n_best: tuple[str, ...] = ()

    def candidates(self, stage: Stage) -> dict[Any, float]:
        if stage in self.scores:
            return self.scores[stage]
        chosen = answers(self.label, stage)
        return {candidate: 1 - rank * _RANK_STEP for rank, candidate in enumerate(chosen)}

    @property
    def responses(self) -> tuple[str, ...]:
        return self.n_best or ((self.label.response,) if self.label.response else ())

    @classmethod
    def from_json(cls, row: Any) -> "Saved":
        label, n_best = Label.from_json(row), row.get("n_best", [])
        if not isinstance(n_best, list) or not all(isinstance(text, str) for text in n_best):
            raise WomError('"n_best" is not a list of texts. List the responses, best first.')
        scores: dict[Stage, dict[Any, float]] = {}
        if "probability" in row:
            scores["detect"] = {True: _probability(row["probability"])}
        if "entity_scores" in row:
            if not isinstance(row["entity_scores"], dict):
                raise WomError('"entity_scores" is not an object. Write it like {"hotel/1": 0.9}.')
            scores["track"] = {name: _probability(p) for name, p in row["entity_scores"].items()}
        if "knowledge_scores" in row:
            if not isinstance(items := row["knowledge_scores"], list):
                raise WomError('"knowledge_scores" is not a list. List knowledge items.')
            references = [Reference.from_json(item) for item in items]
            probabilities = [_probability(item.get("score")) for item in items]
            scores["select"] = dict(zip(references, probabilities, strict=True))
        return cls(label, scores, tuple(n_best))

    def to_json(self) -> dict[str, Any]:
        row = self.label.to_json()
        if "detect" in self.scores:
            row["probability"] = self.scores["detect"][True]
        if "track" in self.scores:
            row["entity_scores"] = self.scores["track"]
        if "select" in self.scores:
            scored = self.scores["select"].items()
            row["knowledge_scores"] = [cited.to_json() | {"score": p} for cited, p in scored]
        return row | {"n_best": self.n_best} if self.n_best else row


def answers(label: Label, stage: Stage) -> Sequence[Any]:
    """The candidates of a stage that a label holds to be right."""
    if stage == "detect":
        return [True] if label.target else []
    return label.entities if stage == "track" else label.knowledge


def read_saved(paths: Sequence[Path]) -> list[list[Saved]]:
    """Several systems' outputs for the same turns."""
    systems = [read_rows(path, Saved.from_json) for path in paths]
    for path, system in zip(paths, systems, strict=True):
        require_same_length(paths[0], systems[0], path, system)
    return systems


def write_saved(path: Path, rows: Iterable[Saved]) -> None:
    with atomic_text(path) as file:
        print("[", ",\n".join(json.dumps(row.to_json()) for row in rows), "]", sep="\n", file=file)


def labels_of(rows: Iterable[Saved]) -> list[Label]:
    return [row.label for row in rows]


def _probability(value: object) -> float:
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise WomError(f"The score {value!r:.30} is not a probability. Give one from 0 to 1.")
    return float(value)
