"""What the stages see of the store: entities, and each one's snippets with their features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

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


@dataclass(frozen=True, slots=True)
class Snippet:
    """A review sentence, or an FAQ as "question answer".

    `span` places a sentence in its review's stored text, and an FAQ's answer in `text`.
    `side` is set where the export had the sentence in a liked or a disliked column, and `verdict`
    where its review's rating is at an end of the scale.
    """

    kind: Literal["review", "faq"]
    doc_id: str
    text: str
    span: tuple[int, int]
    sentence: int | None = None
    side: Side | None = None
    verdict: Side | None = None


@dataclass(frozen=True, slots=True, weakref_slot=True, eq=False)
class Pool:
    """All that one entity's reviews and FAQs say, a row for each snippet, in reading order.

    `features` holds the encoder's row for each snippet, `follows` is true where the row above is
    the previous sentence of the same review and side, and `reviews` counts the reviews.
    """

    entity: Entity
    reviews: int
    snippets: Sequence[Snippet]
    features: NDArray[np.float32]
    is_faq: NDArray[np.bool_]
    follows: NDArray[np.bool_]
