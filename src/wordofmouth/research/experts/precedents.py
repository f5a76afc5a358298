"""People's responses to like questions on like evidence, as further voters in a consensus."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from wordofmouth.research.experts.fuzzy import short_forms

_LEAST_LIKENESS, _SAME_EVIDENCE = 0.01, 0.7


class Vote(NamedTuple):
    """A response `applies` if it was written on the same entities and much the same evidence."""

    response: str
    say: float
    applies: bool


class Precedent(NamedTuple):
    """`knowledge` has (entity name, snippet) pairs."""

    question: str
    knowledge: Sequence[Sequence[str]]
    response: str = ""

    @property
    def names(self) -> list[str]:
        return sorted({name.title() for name, _ in self.knowledge})

    @property
    def evidence(self) -> str:
        return " ".join(text for _, text in self.knowledge)


class Precedents:
    def __init__(self, rows: Sequence[Sequence[Any]]) -> None:
        self._precedents = precedents = [Precedent(*row) for row in rows]
        self._entities = np.array([len(own.names) for own in precedents])
        self._indexes = {}
        for field in ("question", "evidence"):
            words = TfidfVectorizer(sublinear_tf=True, stop_words="english")
            vectors = words.fit_transform(getattr(own, field) for own in precedents)
            self._indexes[field] = words, vectors

    def likest(self, question: str, knowledge: Sequence[Sequence[str]], count: int) -> list[Vote]:
        """The likest turns' responses, preferring as many entities, with this turn's names."""
        turn = Precedent(question, knowledge)
        asked, shown = (
            vectors @ words.transform([getattr(turn, field)]).toarray()[0]
            for field, (words, vectors) in self._indexes.items()
        )
        likeness = asked + shown - (self._entities != len(turn.names))
        rows = np.argsort(-likeness, kind="stable")[:count]
        say = likeness[rows].clip(_LEAST_LIKENESS) ** 2
        return [
            Vote(
                _renamed(self._precedents[row], turn.names),
                float(share),
                self._precedents[row].names == turn.names and shown[row] > _SAME_EVIDENCE,
            )
            for row, share in zip(rows, say / say.mean(), strict=True)
        ]


def _renamed(precedent: Precedent, names: list[str]) -> str:
    gone = [name for name in precedent.names if name not in names]
    come = [name for name in names if name not in precedent.names]
    response = precedent.response
    for old, new in zip(gone, come, strict=False):
        forms = "|".join(map(re.escape, [old, *short_forms(old)]))
        response = new.join(re.split(forms, response, flags=re.IGNORECASE))
    return response
