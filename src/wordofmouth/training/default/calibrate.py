"""Fits the cuts and the weights of `--labelled` on turns that the encoder was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from wordofmouth.ingest.labels import Reference, read_split
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.reading import Floats, Reading
from wordofmouth.stages.read.labelled import SIGNALS, LabelledSelector, signals
from wordofmouth.stages.read.select import Cuts, scoped_logits
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking.mentions import MentionFinder
from wordofmouth.store.filters import NO_FILTERS
from wordofmouth.store.pool import Pool as Shelf
from wordofmouth.store.store import Store

# The most turns with evidence that the floor may turn away.
_MISSED_SHARE = 0.018


@dataclass(frozen=True)
class HeldOut:
    """One entity of a labelled turn. `weight` evens out sets that are asked about very often."""

    reading: Reading
    shelf: Shelf
    logits: Floats
    gold: NDArray[np.bool_]
    weight: float = 1.0


def held_out_turns(folder: Path, store: Store, encoder: Encoder) -> list[HeldOut]:
    finder, groups = MentionFinder(store), dict[tuple[str, bytes], list[HeldOut]]()
    for turns, label in zip(*read_split(folder), strict=True):
        inquiry = Inquiry(turns, None, NO_FILTERS, store, finder, encoder)
        for entity in label.entities:
            shelf, cited = store.pool(entity), set(label.knowledge)
            gold = np.array([Reference.of(entity, s) in cited for s in shelf.snippets])
            logits = scoped_logits(inquiry, inquiry.question, shelf)
            case = HeldOut(inquiry.read(inquiry.question), shelf, logits, gold)
            groups.setdefault((entity, gold.tobytes()), []).append(case)
    return [replace(case, weight=len(group) ** -0.5) for group in groups.values() for case in group]


def fit_cuts(cases: Sequence[HeldOut], start: Cuts) -> Cuts:
    """The cuts with the best sum of F1 and exact match, and the highest floor that is allowed."""
    floor = float(np.quantile([case.logits.max() for case in cases], _MISSED_SHARE, method="lower"))
    grid = product(np.arange(-2, 1.5, 0.25).tolist(), (0.5, 1.0, 1.5, 2.0))
    tried = (replace(start, sure=s, margin=m, floor=round(max(floor, -4), 2)) for s, m in grid)
    return max(tried, key=lambda cuts: sum(set_scores(cases, cuts)))


def set_scores(cases: Sequence[HeldOut], cuts: Cuts) -> tuple[float, float]:
    """Weighted F1 and exact match."""
    chosen = [cuts.choose(case.logits).rows for case in cases]
    right = np.array([case.gold[rows].sum() for case, rows in zip(cases, chosen, strict=True)])
    sizes = np.array(
        [case.gold.sum() + len(rows) for case, rows in zip(cases, chosen, strict=True)]
    )
    weights = np.array([case.weight for case in cases])
    return 2 * (right @ weights) / (sizes @ weights), np.average(
        2 * right == sizes, weights=weights
    )


def fit_labelled(
    cases: Sequence[HeldOut], cuts: Cuts, selector: LabelledSelector
) -> dict[str, float]:
    """Learn when a labelled set is a turn's own, also with the turn's topic left out."""
    rows, targets, weights = [], [], []
    for case in cases:
        if case.shelf.entity.id not in selector.sets:
            continue
        scores, lessons = cuts.choose(case.logits).scores, selector.lessons(case.shelf)
        others = [x for x in lessons if 2 * (x.cited & case.gold).sum() < x.cited.sum()]
        for offered in filter(None, (lessons, others)):
            rows.append(signals(offered, case.reading, scores))
            targets += [bool((lesson.cited == case.gold).all()) for lesson in offered]
            weights += [case.weight] * len(offered)
    model = LogisticRegression(C=30, fit_intercept=False, max_iter=2000)
    model.fit(np.concatenate(rows), targets, weights)
    return dict(zip(SIGNALS, model.coef_[0].astype(float).round(3).tolist(), strict=True))
