"""How firmly one entity's sentences bear out what a text may state."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from wordofmouth.stages.hits import Hit, Hits
from wordofmouth.stages.plan import Question
from wordofmouth.stages.read.signals import key_words
from wordofmouth.stages.read.words import WORD, stem

Firmness = Literal["firm", "probable", "possible"]

# Probabilities of bearing on the question.
LIKELY, SURE, CERTAIN, _PLAIN = 0.7, 0.9, 0.96, 0.98
_SURE_OF_A_SIDE, _MORE_LIKELY = 0.8, 0.5
_FEW, _MANY = 3, 5  # Reviews.
_OPPOSITES = {"yes": "no", "no": "yes", "positive": "negative", "negative": "positive"}


@dataclass(frozen=True)
class Footing:
    question: Question
    hits: Hits

    def sure(self, side: str | None = None, least: float = SURE) -> Iterator[Hit]:
        """The review sentences that surely bear on the question, and surely take any `side`."""
        certainty = max(_SURE_OF_A_SIDE, least**2)
        for hit in self.hits.found:
            if hit.score < least:
                return
            is_on_side = side in (hit.stance, hit.polarity) and hit.certainty >= certainty
            if hit.snippet.kind == "review" and (side is None or is_on_side):
                yield hit

    def reviews(self, side: str | None = None, least: float = SURE) -> set[str]:
        return {hit.snippet.document for hit in self.sure(side, least)}

    def firmness(self, side: str) -> Firmness:
        """Praise of something wider often reads as sure, so few reviews must name the matter."""
        if self.faq and self.faq.stance == side and self.faq.score >= SURE:
            return "firm"
        own, against = len(self.reviews(side)), len(self.reviews(_OPPOSITES[side]))
        plain = len(self.reviews(side, _PLAIN))
        is_ample = own >= _MANY or plain > 1 or len(self.reviews(side, CERTAIN)) >= _FEW
        if (own > against and is_ample) or self._is_agreed(side):
            return "firm"
        is_named = any(self.names(hit.snippet.text) for hit in self.sure(side))
        if own > against and (is_named or own > 1 or plain):
            return "firm" if is_named and own > 1 else "probable"
        return "probable" if len(self.reviews(side, LIKELY)) >= _MANY + against else "possible"

    def _is_agreed(self, side: str) -> bool:
        """Reviews that are surely on the matter, and all read one way, bear each other out."""
        own = list(self.sure())
        return (
            len({hit.snippet.document for hit in own}) > 1
            and all(hit.stance == side and hit.certainty >= _MORE_LIKELY for hit in own)
            and any(self.names(hit.snippet.text) for hit in own)
        )

    def is_said(self, stance: str) -> bool:
        return any(self.sure(stance)) or bool(self.faq and self.faq.stance == stance)

    def names(self, text: str) -> bool:
        """Whether it has the words of the question that the reader weighs most."""
        return self._keys <= set(map(stem, WORD.findall(text)))

    @cached_property
    def faq(self) -> Hit | None:
        return self.hits.deciding_faq(self.question.factual)

    @cached_property
    def _keys(self) -> set[str]:
        return set(key_words(self.question.vectors))
