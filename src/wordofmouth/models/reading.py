"""The layout of the encoder's outputs, and the arithmetic that compares them."""

from dataclasses import dataclass
from typing import get_args

from wordofmouth.answer import Intent
from wordofmouth.models.vectors import Floats

INTENTS: tuple[Intent, ...] = get_args(Intent)


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """What the encoder makes of a question.

    `intents` has a probability for each of `INTENTS`. `stranger` is the probability that the
    question names a place or product that was not masked, and `several` that it asks about more
    than one topic. `topic` is a unit vector, and `dish` has the words of a dish that it names.
    """

    intents: Floats
    stranger: float
    several: float
    topic: Floats
    scale: float
    offsets: Floats
    polarity_probes: Floats
    dish: tuple[str, ...] = ()
