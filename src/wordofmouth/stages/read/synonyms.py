"""The word that reviewers use, where none of them has one that a question turns on."""

import numpy as np

from wordofmouth.models.encoder import Encoder
from wordofmouth.models.vectors import QuestionVectors, Rows
from wordofmouth.stages.read.signals import key_words, word_weights
from wordofmouth.stages.read.words import WORD, stem, word_index
from wordofmouth.store.lexicon import ENGLISH
from wordofmouth.store.pool import Pool

_AS_ALIKE = 0.9  # A token's neighbours, such as "the", match nearly as well as it does.


def in_reviewers_words(
    encoder: Encoder, question: QuestionVectors, pool: Pool, row: int
) -> tuple[str, Rows] | None:
    """The question with what a key word matched in `row`, and the rows that have that word."""
    weights, index = word_weights(question), word_index(pool)
    if not (key := next((key for key in key_words(question) if key not in index), None)):
        return None
    start, end = next(w.span() for w in WORD.finditer(question.text) if stem(w[0]) == key)
    own = [at for at, (first, last) in enumerate(question.spans) if first < end and last > start]
    tokens, _ = pool.features.tokens_of(np.array([row]))
    likeness = tokens @ (question.weights[own] @ question.tokens[own])
    text = pool.snippets[row].text
    by_end = {w.end(): w[0].lower() for w in WORD.finditer(text)}
    words = [by_end.get(last, "") for _, last in encoder.spans(text)]
    for alike, word in sorted(zip(likeness.tolist(), words, strict=False), reverse=True):
        is_new = stem(word) in index and stem(word) not in weights and word not in ENGLISH.function
        if is_new and alike >= _AS_ALIKE * likeness.max():
            return question.text[:start] + word + question.text[end:], index[stem(word)]
    return None
