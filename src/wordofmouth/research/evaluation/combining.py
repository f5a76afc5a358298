"""Fitting and applying ensembles on saved outputs, with no model run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordofmouth.ingest.labels import Label
from wordofmouth.research.ensemble.consensus import Weighted, consensus
from wordofmouth.research.ensemble.fitting import Trials, resample
from wordofmouth.research.ensemble.rules import Rule, stack
from wordofmouth.research.evaluation.saved import Saved, Stage, answers

Systems = Sequence[Sequence[Saved]]


def trials_of(
    labels: Sequence[Label], systems: Systems, stage: Stage, turns: Sequence[int] | None = None
) -> Trials:
    """The turns on which a stage is judged, out of `turns` or else out of all."""
    judged = [
        (answers(labels[i], stage), *stack([system[i].candidates(stage) for system in systems]))
        for i in (range(len(labels)) if turns is None else turns)
        if stage == "detect" or labels[i].knowledge
    ]
    width = max((len(candidates) for _, candidates, _ in judged), default=0)
    scores = np.full((len(judged), len(systems), width), np.nan)
    gold = np.zeros((len(judged), width), bool)
    for turn, (wanted, candidates, own) in enumerate(judged):
        scores[turn, :, : len(candidates)] = own
        gold[turn, : len(candidates)] = [candidate in wanted for candidate in candidates]
    return Trials(scores, gold, np.array([len(wanted) for wanted, _, _ in judged]))


def unseen_turns(labels: Sequence[Label], trained_on: Sequence[Label]) -> NDArray[np.bool_]:
    """A turn is seen when the gold set of each of its entities also occurs in training."""
    known = {gold for label in trained_on for gold in _sets_by_entity(label)}
    return np.array([not known.issuperset(_sets_by_entity(label)) for label in labels], bool)


def with_unseen_share(
    labels: Sequence[Label], unseen: NDArray[np.bool_], share: float
) -> list[int]:
    """The turns, with the knowledge-seeking ones resampled so that `share` of them are unseen."""
    seeking = np.array([bool(label.knowledge) for label in labels], bool)
    drawn = np.flatnonzero(seeking)[resample(unseen[seeking], share, seed=0)]
    return [*np.flatnonzero(~seeking).tolist(), *drawn.tolist()]


def combine(systems: Systems, stage: Stage, rule: Rule) -> list[Saved]:
    """What the rule chooses on each turn. Tracking gives `entity_scores` for those chosen."""
    combined = []
    for rows in zip(*systems, strict=True):
        chosen = rule.pick([row.candidates(stage) for row in rows])
        if stage == "detect":
            combined.append(Saved(Label(bool(chosen))))
        elif not _most_seek_knowledge(rows):
            combined.append(Saved(Label(False)))
        elif stage == "track":
            combined.append(Saved(Label(True), {"track": chosen}))
        else:
            combined.append(Saved(Label(True, tuple(chosen))))
    return combined


def combine_responses(
    systems: Systems, similarities: Weighted, selection: Sequence[Saved] | None = None
) -> list[Label]:
    """Consensus on each turn, with the knowledge of `selection` or else of the winning system."""
    combined = []
    for turn, rows in enumerate(zip(*systems, strict=True)):
        speaking = [row for row in rows if row.responses]
        response = consensus([row.responses for row in speaking], similarities) if speaking else ""
        if selection is not None:
            label = selection[turn].label
        elif _most_seek_knowledge(rows):
            sources = [row for row in speaking if response in row.responses] or rows
            label = Label(True, sources[0].label.knowledge)
        else:
            label = Label(False)
        combined.append(replace(label, response=response or None) if label.target else label)
    return combined


def _most_seek_knowledge(rows: Sequence[Saved]) -> bool:
    return 2 * sum(row.label.target for row in rows) >= len(rows)


def _sets_by_entity(label: Label) -> list[frozenset[Any]]:
    return [frozenset(r for r in label.knowledge if r.entity == e) for e in label.entities]
