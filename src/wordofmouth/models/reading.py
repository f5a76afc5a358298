"""The layout of the encoder's outputs, and the arithmetic that compares them."""

from dataclasses import dataclass
from typing import Any, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from wordofmouth.answer import Intent, Polarity
from wordofmouth.store.pool import Pool

NAME_MASK = "[MASK]"
INTENTS: tuple[Intent, ...] = get_args(Intent)
POLARITIES: tuple[Polarity, ...] = get_args(Polarity)

# A snippet's row is [topic vector | opinion vector | traits]. The traits, counted from the end:
TRAITS = 6
SALIENCE, CARRY, SERIOUS, LEANING = -6, -5, -4, slice(-3, None)

Floats = NDArray[np.float32]
Rows = TypeVar("Rows", bound=Any)  # An array at run time, a tensor in training.


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def topic_vectors(features: Rows) -> Rows:
    """The unit vectors that say what snippets are about."""
    return features[..., : (features.shape[-1] - TRAITS) // 2]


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

    def logits(self, pool: Pool) -> Floats:
        """The log-odds that each row bears on the question."""
        own = self.scale * (topic_vectors(pool.features) @ self.topic)
        # A sentence like "It kept dropping." takes on some of the previous sentence's relevance.
        own[1:] += pool.follows[1:] * pool.features[1:, CARRY] * np.maximum(own[:-1] - own[1:], 0)
        return own + pool.features[:, SALIENCE] + np.where(pool.is_faq, *self.offsets[::-1])

    def polarity_logits(self, features: Floats) -> Floats:
        """For each row, the logits of `POLARITIES` on this question's topic."""
        return features[:, :-TRAITS] @ self.polarity_probes.T + features[:, LEANING]
