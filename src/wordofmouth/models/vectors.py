"""What the encoder makes of a question and of sentences, and how the latter are stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

NAME_MASK = "[MASK]"
TOKEN_WIDTH, SIDE_WIDTH = 128, 256
# A unit token vector is stored as this many times itself, in bytes.
TOKEN_SCALE = 200

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


@dataclass(frozen=True, slots=True, eq=False)
class QuestionVectors:
    """For each token: its id, its span in `text`, its unit vector and its share of the weight.

    `states` has each token's middle and last hidden states side by side, for understanding.
    `vector` is the whole question's unit vector. `side` and `probe` ask a sentence for its side.
    """

    text: str
    ids: list[int]
    spans: list[tuple[int, int]]
    tokens: Floats
    weights: Floats
    states: Floats
    vector: Floats
    offset: float
    side: Floats
    probe: Floats


@dataclass(frozen=True, slots=True, eq=False)
class SentenceVectors:
    """A row for each sentence, and in `tokens` its `lengths` rows from its place in `starts`.

    `vectors` are unit vectors. `serious` is the logit of a report of theft, injury or the like.
    """

    vectors: Floats
    offsets: Floats
    serious: Floats
    sides: NDArray[np.float16]
    tokens: NDArray[np.int8]
    starts: Rows
    lengths: Rows

    @classmethod
    def unpack(cls, packed: Sequence[bytes], size: int) -> "SentenceVectors":
        record = sentence_record(size)
        parts = [(memoryview(own), 4 + int.from_bytes(own[:4], "little")) for own in packed]
        rows = np.frombuffer(b"".join([own[4:cut] for own, cut in parts]), record)
        tokens = np.frombuffer(b"".join([own[cut:] for own, cut in parts]), np.int8)
        lengths = rows["length"].astype(np.intp)
        return cls(
            rows["vector"].astype(np.float32),
            rows["offset"].astype(np.float32),
            rows["serious"].astype(np.float32),
            rows["side"].copy(),
            tokens.reshape(-1, TOKEN_WIDTH),
            lengths.cumsum() - lengths,
            lengths,
        )

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def nbytes(self) -> int:
        return self.vectors.nbytes + self.sides.nbytes + self.tokens.nbytes

    def tokens_of(self, rows: Rows) -> tuple[Floats, Rows]:
        """These sentences' token vectors, times `TOKEN_SCALE`, and where each one's begin."""
        lengths = self.lengths[rows]
        starts = lengths.cumsum() - lengths
        places = (self.starts[rows] - starts).repeat(lengths) + np.arange(lengths.sum())
        return self.tokens.take(places, 0).astype(np.float32), starts


@cache
def sentence_record(size: int) -> np.dtype:
    halves = [("vector", "<f2", size), ("side", "<f2", SIDE_WIDTH)]
    return np.dtype([*halves, ("offset", "<f2"), ("serious", "<f2"), ("length", "<u2")])


def pack(records: NDArray, tokens: Floats) -> bytes:
    """One review's `sentence_record`s, after their size in bytes, and then its token vectors."""
    whole = np.rint(TOKEN_SCALE * tokens).clip(-127, 127).astype(np.int8)
    return records.nbytes.to_bytes(4, "little") + records.tobytes() + whole.tobytes()
