"""The steps that a bundle may replace, and the small values that they take and give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from wordofmouth.answer import Answer, Intent
from wordofmouth.dialogue import Turn
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.vectors import Floats, Rows
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.plan import Plan, Question
from wordofmouth.store.pool import Entity, Pool
from wordofmouth.store.store import Store


@dataclass(frozen=True, slots=True)
class Focus:
    """What a turn is about. With no entities, the turn ends in `clarify`.

    `candidates` are the entities to offer, and `unknown_name` is a name that the store lacks.
    """

    entities: tuple[Entity, ...] = ()
    candidates: tuple[Entity, ...] = ()
    unknown_name: str | None = None


@dataclass(frozen=True, slots=True)
class Query:
    """One of a plan's questions, and the pools of the entities that it is asked of."""

    plan: Plan
    question: Question
    pools: tuple[Pool, ...]


@dataclass(frozen=True, slots=True)
class Selection:
    """For one pool: every row's probability of bearing on the question, and the rows chosen."""

    scores: Floats
    rows: Rows


@dataclass(frozen=True, slots=True)
class Draft:
    """An `answered` turn in the `counted` wording, for a responder to reword.

    A `plain` one is the first answer on a topic, with both of its sides. Its queries `found`
    those hits in each of their pools.
    """

    queries: tuple[Query, ...]
    answer: Answer
    plain: bool = True
    found: Sequence[Sequence[Hits]] = ()


class Detector(Protocol):
    def detect(self, turns: tuple[Turn, ...], position: int) -> Intent:
        """`position` is the dialogue's place in its batch."""


class Tracker(Protocol):
    def track(
        self, turns: tuple[Turn, ...], entity: Entity | None, store: Store, position: int
    ) -> Focus:
        """`entity` is the one that the caller already knows."""


class Selector(Protocol):
    def select(self, query: Query) -> list[Selection]:
        """A selection for each of the query's pools."""


class Responder(Protocol):
    def respond(self, draft: Draft, encoder: Encoder) -> Answer:
        """The draft's answer with a new `text` and `style`, or with `fallback` set.

        The encoder is for checking what was written.
        """
