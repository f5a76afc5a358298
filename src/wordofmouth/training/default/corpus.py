"""The shape of the encoder's training data, whatever its source."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import Pipeline, make_pipeline

from wordofmouth.answer import Intent

NAME = "{}"

# The target distribution over positive, negative and neutral for each sign in a label.
SIGNS = {"+": (1.0, 0.0, 0.0), "-": (0.0, 1.0, 0.0), "=": (0.0, 0.0, 1.0), "~": (0.5, 0.5, 0.0)}


@dataclass
class Ask:
    """One topic: its wordings, and the rows of a pool that bear on it, with their signs.

    A sign is "" where the polarity is not known. `unrelated` lists the rows known not to bear on
    it, and None means all the others. Where it is empty, the pool's other rows are presumed
    unrelated, as are other pools' rows for a `narrow` topic.
    """

    questions: list[str]
    signs: dict[int, str]
    topic: str = ""
    unrelated: set[int] | None = None
    narrow: bool = False
    weight: float = 1.0


@dataclass
class Pool:
    """Snippets, and the topics that are asked of them. `serious` is None where not labelled."""

    name: str
    texts: list[str]
    asks: list[Ask]
    kinds: list[str] = field(default_factory=lambda: ["place"])
    faqs: set[int] = field(default_factory=set)
    follows: set[int] = field(default_factory=set)
    serious: set[int] | None = None


@dataclass
class Turns:
    """User turns, each known to have one of `intents`.

    `names_known` is true if no name is left in them, and `several` if they ask on several topics.
    """

    texts: list[str]
    intents: tuple[Intent, ...]
    names_known: bool = False
    several: bool | None = None


@dataclass
class Corpus:
    """`names` stand in for `NAME` to show what an unmasked name looks like. `dishes` get tagged."""

    pools: dict[str, list[Pool]]
    turns: dict[str, Turns]
    names: list[str]
    dishes: list[str]


def phrase_pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    """Matches any of the phrases, singular or plural, the longest first."""
    stems = sorted(
        {re.escape(p.lower().removesuffix("s")) for p in phrases}, key=lambda p: (-len(p), p)
    )
    return re.compile(rf"\b(?:{'|'.join(stems)})s?\b", re.IGNORECASE)


def wording_classifier() -> Pipeline:
    """A quick judge of texts by their words and pairs of words, for sifting training data."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    return make_pipeline(words, SGDClassifier("log_loss", alpha=3e-5, random_state=0))
