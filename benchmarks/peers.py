"""What a team would use in place of each feature. Each imports only its own libraries."""

from collections import Counter
from itertools import product

import numpy as np

RERANKED, KEPT, PROMPT_SENTENCES, TOPICS = 20, 4, 8, 12


def retriever(name="sentence-transformers/all-MiniLM-L6-v2"):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, device="cpu")


class Reranker:
    """Retrieve and rerank on sentence-transformers, with sentences encoded beforehand."""

    def __init__(self, texts_by_entity):
        from sentence_transformers import CrossEncoder

        self.retriever = retriever()
        self.reranker = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2", device="cpu")
        self.texts = texts_by_entity
        distinct = list({text for texts in texts_by_entity.values() for text in texts})
        vectors = dict(zip(distinct, self.retriever.encode(distinct), strict=True))
        self.vectors = {
            entity: np.stack([vectors[text] for text in texts])
            for entity, texts in texts_by_entity.items()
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


class Bart:
    """bart-base with five beams. It is not tuned, so it is made to write a real reply's length."""

    def __init__(self):
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained("facebook/bart-base")
        self.model = AutoModelForSeq2SeqLM.from_pretrained("facebook/bart-base").eval()

    def write(self, question, evidence, reply):
        text = " ".join([question, *evidence[:PROMPT_SENTENCES]])
        length = len(self.tokenizer(reply).input_ids)
        limits = {"min_new_tokens": length, "max_new_tokens": length}
        return self.model.generate(
            **self.tokenizer(text, return_tensors="pt"), **limits, num_beams=5
        )


def clusters(model, texts):
    """Topics as k-means over sentence vectors, with no names and no opinions."""
    from sklearn.cluster import KMeans

    return KMeans(TOPICS, random_state=0).fit_predict(model.encode(texts))


def overlap_scores(references, outputs):
    """BLEU and ROUGE, straight from their libraries."""
    import sacrebleu
    from rouge_score.rouge_scorer import RougeScorer

    rouge = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    return sacrebleu.corpus_bleu(outputs, [references]), list(map(rouge.score, references, outputs))


def looped_weight_search(scores, gold):
    """Ke et al.'s algorithm 1 as the paper's loops, for exact match."""
    tops = np.argsort(-scores)[:, :, :10].tolist()
    wanted = [set(np.flatnonzero(row).tolist()) for row in gold]

    def exact_matches(weights):
        matches = 0
        for lists, right in zip(tops, wanted, strict=True):
            votes = Counter()
            for weight, ranking in zip(weights, lists, strict=True):
                for rank, candidate in enumerate(ranking, 1):
                    votes[candidate] += weight / 10 / (rank + 1)
            matches += right == {candidate for candidate, vote in votes.items() if vote > 1 / 6}
        return matches

    return max((w for w in product(range(11), repeat=3) if sum(w) == 10), key=exact_matches)
