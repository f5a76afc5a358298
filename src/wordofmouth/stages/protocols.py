"""What each stage takes and gives. Every stage works on a batch of whole dialogues."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from wordofmouth.answer import Answer, Intent
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.store.pool import Entity, Pool


@dataclass(frozen=True, slots=True)
class Focus:
    """What a turn is about. With no entities, the turn ends in `clarify`.

    `question` has names masked and follow-ups resolved. `candidates` are the entities to offer,
    and `unknown_name` is a name in the question that the knowledge lacks.
    """

    question: str
    entities: tuple[Entity, ...] = ()
    candidates: tuple[Entity, ...] = ()
    unknown_name: str | None = None


@dataclass(frozen=True, slots=True)
class Query:
    """One topic of a turn, and the pools of the entities that it is asked of."""

    inquiry: Inquiry
    question: str
    pools: tuple[Pool, ...]


@dataclass(frozen=True, slots=True)
class Selection:
    """For one pool: every row's probability of bearing on the question, and the rows chosen."""

    scores: NDArray[np.float32]
    rows: NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Draft:
    """An `answered` turn in the `counted` wording, for a responder to reword."""

    queries: tuple[Query, ...]
    answer: Answer


class Detector(Protocol):
    def detect(self, inquiries: Sequence[Inquiry]) -> list[Intent]: ...


class Tracker(Protocol):
    def track(self, inquiries: Sequence[Inquiry]) -> list[Focus]: ...


class Selector(Protocol):
    def select(self, queries: Sequence[Query]) -> list[list[Selection]]:
        """For each query, a selection for each of its pools."""


class Responder(Protocol):
    def respond(self, drafts: Sequence[Draft]) -> list[Answer]:
        """Each draft's answer with a new `text` and `style`, or with `fallback` set."""
