"""What understanding makes of a turn. It is all that the later stages know of the conversation."""

from dataclasses import dataclass
from typing import Literal

from wordofmouth.answer import Intent, Kind, Polarity
from wordofmouth.dialogue import Turn
from wordofmouth.models.vectors import QuestionVectors
from wordofmouth.store.filters import NO_FILTERS, Filters
from wordofmouth.store.pool import Entity

# figure: how much, how long, how far or how many.
Form = Literal["yes_no", "figure", "open"]


@dataclass(frozen=True, slots=True)
class Question:
    """One thing that is asked, with names masked, references resolved and filters taken out.

    A `factual` one asks what is so or what happened, and not what reviewers think of it.
    """

    text: str
    vectors: QuestionVectors
    form: Form = "open"
    factual: bool = False


@dataclass(frozen=True, slots=True)
class Plan:
    """With no `entities`, a ranking is over the catalogue, or its entities of kind `category`.

    Any other turn without them ends in `clarify`: `candidates` are those to offer, and
    `unknown_name` is a name in the question that the store lacks.

    `side` is the one side wanted, which in a ranking is "negative" for the worst. `shown` counts
    the earlier replies whose quotes are not to be repeated. `turns` are for the papers' systems,
    and `position` is the dialogue's place in its batch. `limit` caps a list of themes or places.
    `language` is the ISO 639-1 code of the one that the user writes in.
    """

    turns: tuple[Turn, ...]
    intent: Intent
    kind: Kind = "topic"
    questions: tuple[Question, ...] = ()
    entities: tuple[Entity, ...] = ()
    category: str | None = None
    candidates: tuple[Entity, ...] = ()
    unknown_name: str | None = None
    filters: Filters = NO_FILTERS
    side: Polarity | None = None
    shown: int = 0
    position: int = 0
    limit: int | None = None
    language: str = "en"
