"""How experts' scores become one set: rank fusion (Ke et al.) and averaging (Zhu et al.).

Scores come as an array whose last two axes are experts and candidates. NaN marks a candidate
that an expert did not score.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordofmouth.errors import WomError

Candidate = TypeVar("Candidate")
Votes = Literal["ranks", "probabilities", "labels"]

PAPER_TOP = 10
PAPER_CUT = 1 / 6
# A sum that sits on the cut, as a unanimous fifth place does on 1/6, must not pass by rounding.
MARGIN = 1e-9


@dataclass(frozen=True)
class Rule:
    """Choose the candidates whose weighted votes are strictly above `cut`.

    An expert votes for its `top` candidates that score above `floor`: with 1 / (rank + 1), with
    its probability, or with its label, 1 or 0. With `at_least_one`, the candidate with the most
    votes is chosen even below the cut.
    """

    votes: Votes
    weights: tuple[float, ...]
    cut: float
    top: int | None = None
    floor: float | None = None
    at_least_one: bool = False

    @classmethod
    def from_json(cls, fields: Any, experts: int) -> "Rule":
        try:
            rule = cls(**fields | {"weights": tuple(map(float, fields["weights"]))})
            rule.choose(np.zeros((len(rule.weights), 1)))
        except (KeyError, TypeError, ValueError) as error:
            raise WomError("The ensemble's rule is damaged. Fit it again.") from error
        if len(rule.weights) != experts:
            raise WomError(
                f"The rule weighs {len(rule.weights)} experts and was given {experts}. "
                "Give the ones that it was fitted on, in the same order."
            )
        return rule

    def __str__(self) -> str:
        weights = " ".join(f"{weight:.2g}" for weight in self.weights)
        floor = "" if self.floor is None else f", relevance over {self.floor:g}"
        return f"weights {weights}, cut {self.cut:.3g}{floor}"

    def ballots(self, scores: NDArray[Any]) -> NDArray[np.float64]:
        """Each expert's vote for each candidate. Equal scores rank in the candidates' order."""
        scores = np.asarray(scores, np.float64)
        ranks = (-scores).argsort(-1, kind="stable").argsort(-1) + 1
        backed = scores > (-np.inf if self.floor is None else self.floor)
        if self.top is not None:
            backed &= ranks <= self.top
        votes = {"ranks": 1 / (ranks + 1), "probabilities": scores, "labels": scores > 0.5}
        return np.where(backed, votes[self.votes], 0.0)

    def fuse(self, scores: NDArray[Any]) -> NDArray[np.float64]:
        return np.array(self.weights) @ self.ballots(scores)

    def choose(self, scores: NDArray[Any]) -> NDArray[np.bool_]:
        votes = self.fuse(scores)
        best = self.at_least_one & (votes == votes.max(-1, keepdims=True, initial=MARGIN))
        return (votes > self.cut + MARGIN) | best

    def pick(self, experts: Sequence[Mapping[Candidate, float]]) -> dict[Candidate, float]:
        """From each expert's scores for one turn, those chosen with their votes, best first."""
        candidates, scores = stack(experts)
        votes = self.fuse(scores).clip(max=1)
        chosen = sorted(np.flatnonzero(self.choose(scores)), key=lambda i: -votes[i])
        return {candidates[i]: float(votes[i]) for i in chosen}


def stack(
    experts: Sequence[Mapping[Candidate, float]],
) -> tuple[list[Candidate], NDArray[np.float64]]:
    """Every candidate that some expert scored, and a row of scores for each expert."""
    candidates = list(dict.fromkeys(candidate for scores in experts for candidate in scores))
    rows = [[scores.get(candidate, np.nan) for candidate in candidates] for scores in experts]
    return candidates, np.array(rows, np.float64)


def above(threshold: float) -> Rule:
    """The rule of one expert alone."""
    return Rule("probabilities", (1.0,), threshold)
