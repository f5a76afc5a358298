"""Reading: from a query to the hits in each of its pools."""

import re
from dataclasses import dataclass, replace

from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.hits import Hits
from wordofmouth.stages.protocols import Query, Selector
from wordofmouth.stages.read.sides import hits_of
from wordofmouth.stages.read.words import WORD, usual_spelling
from wordofmouth.store.lexicon import COINED, rarity, stem


@dataclass(frozen=True)
class Reader:
    encoder: Encoder
    selector: Selector

    def read(self, query: Query) -> list[Hits]:
        query = self.respelt(query)
        return [
            hits_of(self.encoder.matcher, query.question, pool, selection)
            for pool, selection in zip(query.pools, self.selector.select(query), strict=True)
        ]

    def respelt(self, query: Query) -> Query:
        """What neither the model nor the dictionary knows takes the reviews' usual spelling."""

        def mended(match: re.Match[str]) -> str:
            is_word = self.encoder.knows(match[0]) or rarity(stem(match[0])) < COINED
            pools = () if is_word else query.pools
            return next(filter(None, (usual_spelling(pool, match[0]) for pool in pools)), match[0])

        text = WORD.sub(mended, query.question.vectors.text)
        if text == query.question.vectors.text:
            return query
        return replace(query, question=replace(query.question, vectors=self.encoder.question(text)))
