"""Late interaction: compares a question's vectors with sentences'."""

from functools import partial
from pathlib import Path

import numpy as np
from safetensors import safe_open

from wordofmouth.models.vectors import (
    SIDE_WIDTH,
    TOKEN_SCALE,
    Floats,
    QuestionVectors,
    Rows,
    SentenceVectors,
    in_blocks,
)


class Matcher:
    def __init__(self, trained: Path) -> None:
        with safe_open(trained, "np") as file:

            def weight(name: str) -> Floats:
                return np.ascontiguousarray(file.get_tensor(f"heads.{name}").T, np.float32)

            self._cosine, self._match, self._bias = (10 * weight("scale")).tolist()
            self._view = weight("view_side.weight"), weight("view_side.bias")
            self._asked, self._told = np.split(weight("side.0.weight"), [SIDE_WIDTH])
            self._hidden_bias = weight("side.0.bias")
            self._last = weight("side.2.weight"), weight("side.2.bias")

    def rough(self, question: QuestionVectors, sentences: SentenceVectors) -> Floats:
        """The part of every sentence's relevance logit that needs no token vectors."""
        cosines = sentences.cosines(question.vector)
        return self._cosine * cosines + sentences.offsets + (question.offset + self._bias)

    def token_match(
        self, question: QuestionVectors, sentences: SentenceVectors, rows: Rows
    ) -> Floats:
        """The rest of it: each question token finds its best match in the sentence."""
        return in_blocks(partial(self._token_match, question, sentences), rows)

    def sides(self, question: QuestionVectors, sentences: SentenceVectors, rows: Rows) -> Floats:
        """The logits of positive, negative, mixed and neutral; then of yes, no and neither."""
        return in_blocks(partial(self._sides, question, sentences), rows, 48)

    def _token_match(
        self, question: QuestionVectors, sentences: SentenceVectors, rows: Rows
    ) -> Floats:
        tokens, starts = sentences.tokens_of(rows)
        best = np.maximum.reduceat(tokens @ question.tokens.T, starts)
        return best @ (self._match / TOKEN_SCALE * question.weights)

    def _sides(self, question: QuestionVectors, sentences: SentenceVectors, rows: Rows) -> Floats:
        tokens, starts = sentences.tokens_of(rows)
        lengths, heed = sentences.lengths[rows], tokens @ question.probe / TOKEN_SCALE
        heed = np.exp(heed - np.maximum.reduceat(heed, starts).repeat(lengths))
        heed *= (8 / TOKEN_SCALE / np.add.reduceat(heed, starts)).repeat(lengths)
        shares = np.zeros((len(rows), len(tokens)), np.float32)
        shares[np.arange(len(rows)).repeat(lengths), np.arange(len(tokens))] = heed
        seen = shares @ tokens
        view = sentences.sides_of(rows) + seen @ self._view[0] + self._view[1]
        hidden = np.concatenate([view, view * question.side], 1) @ self._told
        hidden += question.side @ self._asked + self._hidden_bias
        hidden *= 0.5 + 0.5 * np.tanh(hidden * (0.797885 + 0.035677 * hidden * hidden))  # GELU
        return hidden @ self._last[0] + self._last[1]
