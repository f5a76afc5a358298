"""Reading: from a query to the hits in each of its pools."""

import re
from dataclasses import dataclass, replace

from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.protocols import Query, Selector
from wordofmouth.stages.read.sides import hits_of
from wordofmouth.stages.read.words import WORD, usual_spelling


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
        """A word that the model does not know takes the reviews' usual spelling of it."""

        def mended(match: re.Match[str]) -> str:
            pools = () if self.encoder.knows(match[0]) else query.pools
            return next(filter(None, (usual_spelling(pool, match[0]) for pool in pools)), match[0])

        text = WORD.sub(mended, query.question.text)
        if text == query.question.text:
            return query
        return replace(query, question=replace(query.question, vectors=self.encoder.question(text)))
