"""The checks that a model's clause must pass, against the sentence that it cites."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordofmouth.answer import Evidence
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.vectors import QuestionVectors, SentenceVectors
from wordofmouth.stages.read.sides import POLARITIES, side_chances
from wordofmouth.stages.wording.retelling import grammar

MAX_CHARACTERS = 160
# Logits of relevance: a clause reaches the first, or is within the second of its sentence.
_ON_TOPIC, _SLACK = -2.0, 1.0
_SAME_MEANING = 0.9  # The cosine of a clause and its translation.
_NOT_PLAIN = re.compile(r"[^\w ,.:'&/%$£€+-]|_|[.:,'-]$|[.:] |://|\w\.[a-z]{2}")
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class Source:
    """A sentence to retell, and the question that it answers.

    It need not bear on a question that is not `narrow`. A clause must keep its `figures`.
    """

    item: Evidence
    question: str
    vectors: QuestionVectors
    narrow: bool = True
    figures: tuple[str, ...] = ()

    @property
    def language(self) -> str:
        return self.item.language or "en"


class Clause(NamedTuple):
    """`shown` is in the answer's language and `original` in the sentence's, often the same."""

    shown: str
    original: str


def fault(clause: Clause, language: str, source: Source, encoder: Encoder) -> str | None:
    """Why a clause for an answer in `language` cannot be used, as a phrase that follows "it"."""
    shown = clause.shown
    if len(shown) > MAX_CHARACTERS or " " not in shown:
        return "is too long or too short"
    if _NOT_PLAIN.search(shown):
        return "is not one plain clause"
    if not all(figure.lower() in clause.original.lower() for figure in source.figures):
        return "leaves out a figure"
    return (
        grammar(source.language).fault(clause.original, source.item.text)
        or _translation_fault(clause, language, source.language, encoder)
        or _reading_fault(shown, source, encoder)
    )


def _reading_fault(clause: str, source: Source, encoder: Encoder) -> str | None:
    """The reader must make of the clause, on its own, what it made of the sentence.

    Where a stance or a figure is the answer, either may be neutral where the other is not.
    """
    item, matcher, row = source.item, encoder.matcher, np.arange(1)

    def bearing(text: SentenceVectors) -> float:
        pair = source.vectors, text
        return (matcher.rough(*pair) + matcher.token_match(*pair, row)).item()

    read = encoder.sentences([[f"{clause[0].upper()}{clause[1:]}."]])
    is_doubtful = source.narrow and bearing(read) < _ON_TOPIC
    if is_doubtful and bearing(read) < bearing(encoder.sentences([[item.text]])) - _SLACK:
        return "does not bear on the question"
    logits = matcher.sides(source.vectors, read, row)
    polarity, stance = (own.argmax() for own in side_chances(logits, np.zeros(1, np.float32)))
    polarities = {POLARITIES[polarity], item.polarity}
    if item.stance or source.figures:
        polarities.discard("neutral")
    if len(polarities) > 1 or item.stance not in (None, ("yes", "no", None)[stance]):
        return "takes another side than its sentence"
    return None


def _translation_fault(clause: Clause, into: str, of: str, encoder: Encoder) -> str | None:
    shown, original = clause
    if shown == original:
        return None if into == of else "is not translated"
    if _DIGITS.findall(shown) != _DIGITS.findall(original):
        return "changes a number in translation"
    if grammar(into).negates(shown) != grammar(of).negates(original):
        return "changes a negation in translation"
    said, meant = encoder.sentences([[shown], [original]]).vectors_of(np.arange(2))
    if said @ meant < _SAME_MEANING:
        return "changes its meaning in translation"
    return None
