"""Fitting the tracker's choice among recent entities, and cross-validating it by dialogue."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordofmouth.errors import needs_extra
from wordofmouth.files import atomic_text, read_json
from wordofmouth.ingest.labels import read_split
from wordofmouth.ingest.sources import open_source
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.protocols import Focus
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking.choice import Weights
from wordofmouth.stages.understand.tracking.mentions import MentionFinder
from wordofmouth.stages.understand.tracking.tracker import (
    WEIGHTS_FILE,
    WEIGHTS_VERSION,
    Choice,
    decide,
    narrow,
)
from wordofmouth.store.filters import NO_FILTERS
from wordofmouth.training.tracker_dialogues import Case, written_cases

_FOLDS = 5
_PENALTY = 0.5
_WRITTEN_WEIGHT = 4.0


@dataclass(frozen=True, slots=True)
class Example:
    case: Case
    found: Focus | Choice
    weight: float = 1.0

    @property
    def fold(self) -> int:
        return zlib.crc32(self.case.dialogue.encode()) % _FOLDS


def train_tracker(
    dstc11: Path, conversations: Path, encoder: Encoder, out: Path
) -> dict[str, float]:
    """Write tracker.json into the folder `out`. Returns accuracies on dialogues not fitted to."""
    benchmark = examples_of(benchmark_cases(dstc11, encoder))
    written = examples_of(written_cases(conversations, "development", encoder), _WRITTEN_WEIGHT)
    weights = fit(benchmark + written)
    with atomic_text(out / WEIGHTS_FILE) as file:
        json.dump({"version": WEIGHTS_VERSION, "weights": weights}, file, indent=1, sort_keys=True)

    outcomes = list(zip(benchmark + written, cross_validated(benchmark + written), strict=True))
    real = [(example.case, focus) for example, focus in outcomes[: len(benchmark)]]
    unseen = examples_of(written_cases(conversations, "held-out", encoder))
    groups = {
        "dstc11": [case.is_met_by(focus) for case, focus in real],
        "dstc11_several_entities": [c.is_met_by(f) for c, f in real if len(c.entities) > 1],
        "dstc11_none_missed": [c.entities <= {e.id for e in f.entities} for c, f in real],
        "written": [example.case.is_met_by(focus) for example, focus in outcomes[len(benchmark) :]],
        "written_held_out": [e.case.is_met_by(decide(e.found, weights)) for e in unseen],
    }
    return {name: sum(group) / len(group) for name, group in groups.items() if group}


def benchmark_cases(dstc11: Path, encoder: Encoder) -> Iterator[Case]:
    """The knowledge-seeking turns of train and val, less those whose dialogue was made up."""
    with open_source(dstc11 / "knowledge.json", encoder) as store:
        finder = MentionFinder(store)
        for folder in (dstc11 / "train", dstc11 / "val"):
            rows = read_json(folder / "labels.json")
            for turns, label, row in zip(*read_split(folder), rows, strict=True):
                if label.knowledge and row.get("original_dialogue", True):
                    inquiry = Inquiry(turns, None, NO_FILTERS, store, finder, encoder)
                    entities = frozenset(reference.entity for reference in label.knowledge)
                    yield Case(turns[0].text, inquiry, entities)


def examples_of(cases: Iterable[Case], weight: float = 1.0) -> list[Example]:
    return [Example(case, narrow(case.inquiry), weight) for case in cases]


def cross_validated(examples: Sequence[Example]) -> list[Focus]:
    """Each example's focus, by weights fitted without its dialogue."""
    weights = [fit([e for e in examples if e.fold != fold]) for fold in range(_FOLDS)]
    return [decide(example.found, weights[example.fold]) for example in examples]


def fit(examples: Iterable[Example]) -> Weights:
    """A conditional logit: the right option against the others of its turn."""
    with needs_extra("train"):
        from scipy.optimize import minimize
        from sklearn.feature_extraction import DictVectorizer

    rows, right, turn_of = [], [], []
    importance: list[float] = []
    for example in examples:
        if isinstance(choice := example.found, Choice) and len(choice.options) > 1:
            hits = [{e.id for e in o.entities} == example.case.entities for o in choice.options]
            if any(hits):
                rows += [
                    {f"{c}|{f}": 1 for c in choice.cues for f in o.features} for o in choice.options
                ]
                right += hits
                turn_of += [len(importance)] * len(hits)
                importance.append(example.weight)
    vectorizer = DictVectorizer()
    features = vectorizer.fit_transform(rows)
    turn, target = np.array(turn_of), np.array(right, float)
    weight = np.array(importance)[turn]

    def loss(w: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = np.exp(features @ w)
        chance = odds / np.bincount(turn, odds)[turn]
        value = -(weight * target) @ np.log(chance) + _PENALTY * w @ w / 2
        return value, features.T @ (weight * (chance - target)) + _PENALTY * w

    fitted = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    weights: dict[str, dict[str, float]] = {}
    for name, value in zip(vectorizer.feature_names_, fitted.round(3).tolist(), strict=True):
        cue, _, feature = name.partition("|")
        if abs(value) >= 0.01:
            weights.setdefault(cue, {})[feature] = value
    return weights
