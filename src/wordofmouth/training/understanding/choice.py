"""Fitting the choice among recent entities: a conditional logit over each turn's options."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

from wordofmouth.stages.understand.conversation import Conversation
from wordofmouth.stages.understand.request import request_of
from wordofmouth.training.data import DSTC11, public_source
from wordofmouth.training.understanding.conversations import Case, track_cases, written_cases

_PENALTY, _WRITTEN_WEIGHT, _NEGLIGIBLE = 0.7, 3.0, 0.02


class Choice(NamedTuple):
    options: list[list[str]]
    right: list[bool]
    weight: float


def fit_choice(data: Path, written: Path, model: str) -> dict[str, float]:
    splits = [track / "train", track / "val"] if (track := public_source(data, DSTC11)) else []
    real = chain.from_iterable(track_cases(split, model) for split in splits)
    own = written_cases(written, "conversations/development", model)
    return fit([*choices(real), *choices(own, _WRITTEN_WEIGHT)])


def choices(cases: Iterable[Case], weight: float = 1.0) -> Iterable[Choice]:
    """The cases that the wording alone does not settle, and that some option fits."""
    for case in cases:
        planner = case.assistant.planner
        talk = Conversation(case.turns, case.page, planner.finder, (planner.encoder, planner.heads))
        request = request_of(talk, len(case.turns) - 1)
        history = talk.history(request.turn)
        if history.latest.entities and history.latest.turn != request.turn and not history.page:
            options = planner.options(talk, history, request)
            right = [{entity.id for entity in own} == case.entities for own in options]
            if any(right) and len(right) > 1:
                yield Choice(list(options.values()), right, weight)


def fit(turns: Sequence[Choice]) -> dict[str, float]:
    vectorizer = DictVectorizer()
    features = vectorizer.fit_transform(dict.fromkeys(o, 1) for turn in turns for o in turn.options)
    turn = np.arange(len(turns)).repeat([len(own.right) for own in turns])
    target = np.concatenate([own.right for own in turns])
    weight = np.array([own.weight for own in turns])[turn]

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(features @ w)
        chance = odds / np.bincount(turn, odds)[turn]
        value = -(weight * target) @ np.log(chance) + _PENALTY * w @ w / 2
        return value, features.T @ (weight * (chance - target)) + _PENALTY * w

    fitted = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x.round(2)
    weights = zip(vectorizer.feature_names_, fitted.tolist(), strict=True)
    return {key: weight for key, weight in weights if abs(weight) > _NEGLIGIBLE}
