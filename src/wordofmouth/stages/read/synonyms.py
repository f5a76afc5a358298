"""The word that reviewers use, where none of them has the one that a question turns on."""

import numpy as np

from wordofmouth.models.encoder import Encoder
from wordofmouth.models.vectors import QuestionVectors, Rows
from wordofmouth.stages.read.signals import word_weights
from wordofmouth.stages.read.words import WORD, stem, word_index
from wordofmouth.store.pool import Pool


def in_reviewers_words(
    encoder: Encoder, question: QuestionVectors, pool: Pool, row: int
) -> tuple[str, Rows] | None:
    """The question with what its key word matched in `row`, and the rows that have that word."""
    weights, index = word_weights(question), word_index(pool)
    if not weights or (key := max(weights, key=weights.__getitem__)) in index:
        return None
    start, end = next(w.span() for w in WORD.finditer(question.text) if stem(w[0]) == key)
    own = [at for at, (first, last) in enumerate(question.spans) if first < end and last > start]
    tokens, _ = pool.features.tokens_of(np.array([row]))
    text = pool.snippets[row].text
    place = (tokens @ (question.weights[own] @ question.tokens[own])).argmax()
    _, last = [*encoder.spans(text), (0, 0)][place]
    word = next((w[0].lower() for w in WORD.finditer(text) if w.start() < last <= w.end()), "")
    if stem(word) in weights or stem(word) not in index:
        return None
    return question.text[:start] + word + question.text[end:], index[stem(word)]
