"""Reading: from a query to the hits in each of its pools."""

import re
from dataclasses import dataclass, replace

from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.protocols import Query, Selector
from wordofmouth.stages.read.sides import hits_of
from wordofmouth.stages.read.words import WORD, spelling_in, stem, word_index


@dataclass(frozen=True)
class Reader:
    encoder: Encoder
    selector: Selector

    def read(self, query: Query) -> list[Hits]:
        query = self._respelt(query)
        return [
            hits_of(self.encoder.matcher, query.question, pool, selection)
            for pool, selection in zip(query.pools, self.selector.select(query), strict=True)
        ]

    def _respelt(self, query: Query) -> Query:
        """A word that neither the model nor the reviews know takes the reviews' nearest."""

        def mended(match: re.Match[str]) -> str:
            word = match[0]
            if any(stem(word) in word_index(p) for p in query.pools) or self.encoder.knows(word):
                return word
            return next(filter(None, (spelling_in(pool, word) for pool in query.pools)), word)

        text = WORD.sub(mended, query.question.text)
        if text == query.question.text:
            return query
        return replace(query, question=replace(query.question, vectors=self.encoder.question(text)))
