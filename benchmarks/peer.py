"""The peer: retrieve and rerank on sentence-transformers, with sentences encoded beforehand."""

import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer

RETRIEVER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
RERANKED, KEPT = 20, 4


class Peer:
    def __init__(self, texts_by_entity):
        self.retriever = SentenceTransformer(RETRIEVER, device="cpu")
        self.reranker = CrossEncoder(RERANKER, device="cpu")
        self.texts = texts_by_entity
        self.vectors = {
            entity: self.retriever.encode(texts) for entity, texts in texts_by_entity.items()
        }

    def select(self, question, entities):
        """The best (entity, row) pairs among the given entities' sentences."""
        places = [(entity, row) for entity in entities for row in range(len(self.texts[entity]))]
        vectors = np.concatenate([self.vectors[entity] for entity in entities])
        nearest = [
            places[i] for i in np.argsort(-vectors @ self.retriever.encode(question))[:RERANKED]
        ]
        scores = self.reranker.predict([(question, self.texts[e][row]) for e, row in nearest])
        return [nearest[i] for i in np.argsort(-scores)[:KEPT]]
