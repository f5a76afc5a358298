"""What the stages see of the store: entities, and each one's snippets with their features."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Side = Literal["liked", "disliked"]


@dataclass(frozen=True, slots=True)
class Entity:
    """`kind` is its domain or category in lower case ("hotel"). What the data lacks is ""."""

    id: str
    name: str
    kind: str = ""
    aliases: tuple[str, ...] = ()
    city: str = ""
    address: str = ""

    @property
    def label(self) -> str:
        """Its name, with its place if another entity has that name too: "Red Lion in York"."""
        placed = (alias for alias in self.aliases if alias.startswith(f"{self.name} in "))
        return next(placed, self.name)


class Coverage(NamedTuple):
    """An entity's newest review date, and which fields any of its reviews has, unfiltered.

    The fields are "date", "rating", "traveller_type" and "language".
    """

    newest: datetime.date | None
    fields: frozenset[str]
    traveller_types: frozenset[str]


class Details(NamedTuple):
    """A review's ISO date, its rating out of `scale`, its language and its type of traveller.

    `uid` is set only where another review of the entity has the same `doc_id`.
    `translation` is the export's English for the whole review.
    """

    date: str | None = None
    rating: float | None = None
    scale: float | None = None
    language: str | None = None
    traveller_type: str | None = None
    uid: str | None = None
    translation: str | None = None

    @property
    def verdict(self) -> Side | None:
        """Set where the rating is at an end of its scale."""
        if self.rating is None or not self.scale:
            return None
        share = self.rating / self.scale
        return "liked" if share >= 0.9 else "disliked" if share <= 0.4 else None


NO_DETAILS = Details()


@dataclass(frozen=True, slots=True)
class Snippet:
    """A review sentence, or an FAQ as "question answer".

    `span` places a sentence in its review's stored text, and an FAQ's answer in `text`.
    `side` is set where the export had the sentence in a liked or a disliked column.
    """

    kind: Literal["review", "faq"]
    doc_id: str
    text: str
    span: tuple[int, int]
    sentence: int | None = None
    side: Side | None = None
    details: Details = NO_DETAILS

    @property
    def verdict(self) -> Side | None:
        return self.details.verdict

    @property
    def document(self) -> str:
        """What to count reviews by: two exports may give one `doc_id` to different reviews."""
        return self.details.uid or self.doc_id


@dataclass(frozen=True, slots=True, weakref_slot=True, eq=False)
class Pool:
    """All that one entity's reviews and FAQs say, a row for each snippet, in reading order.

    `features` holds the encoder's vectors of the snippets, `follows` is true where the row above is
    the previous sentence of the same review and side, and `reviews` counts the reviews.
    `details` has an item for each review, in order. `left_out` counts the further reviews, whose
    language the encoder cannot read.
    """

    entity: Entity
    reviews: int
    snippets: Sequence[Snippet]
    features: Any
    is_faq: NDArray[np.bool_]
    follows: NDArray[np.bool_]
    details: Sequence[Details] = ()
    left_out: int = 0
