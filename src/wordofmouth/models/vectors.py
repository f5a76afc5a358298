"""What the encoder makes of a question and of sentences, and how the latter are stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

NAME_MASK = "[MASK]"
TOKEN_WIDTH, SIDE_WIDTH = 128, 256
VECTOR_FORMAT = 2
# A unit token vector is stored as this many times itself, in four bits for each dimension.
TOKEN_SCALE = 30

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def in_blocks(work: Callable[[NDArray], Floats], rows: NDArray, size: int = 192) -> Floats:
    """A block's floats stay in the processor's cache, however large the entity is."""
    if len(rows) <= size:
        return work(rows)
    return np.concatenate([work(rows[start : start + size]) for start in range(0, len(rows), size)])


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
    """A `sentence_record` for each sentence, whose `tokens` begin at its place in `starts`.

    They stay as small as they are stored, and only the rows that a turn needs are widened.
    """

    records: NDArray
    tokens: NDArray[np.int8]
    starts: Rows
    lengths: Rows

    @classmethod
    def unpack(cls, packed: Sequence[bytes], size: int) -> "SentenceVectors":
        parts = [(memoryview(own), 4 + int.from_bytes(own[:4], "little")) for own in packed]
        records = np.frombuffer(b"".join([own[4:cut] for own, cut in parts]), sentence_record(size))
        tokens = np.frombuffer(b"".join([own[cut:] for own, cut in parts]), np.int8)
        lengths = records["length"].astype(np.intp)
        return cls(
            records, tokens.reshape(-1, TOKEN_WIDTH // 2), lengths.cumsum() - lengths, lengths
        )

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def nbytes(self) -> int:
        return self.records.nbytes + self.tokens.nbytes

    @property
    def offsets(self) -> Floats:
        return self.records["offset"]

    @property
    def serious(self) -> Floats:
        """The logit of a report of theft, injury or the like."""
        return self.records["serious"]

    def vectors_of(self, rows: Rows) -> Floats:
        """Unit vectors."""
        return self._widened("vector", rows)

    def sides_of(self, rows: Rows) -> Floats:
        return self._widened("side", rows)

    def cosines(self, vector: Floats) -> Floats:
        products = in_blocks(lambda own: own.astype(np.float32) @ vector, self.records["vector"])
        return products * self.records["vector_scale"]

    def tokens_of(self, rows: Rows) -> tuple[Floats, Rows]:
        """These sentences' token vectors, times `TOKEN_SCALE`, and where each one's begin."""
        lengths = self.lengths[rows]
        starts = lengths.cumsum() - lengths
        places = (self.starts[rows] - starts).repeat(lengths) + np.arange(lengths.sum())
        pairs = self.tokens.take(places, 0)
        tokens, half = np.empty((len(pairs), TOKEN_WIDTH), np.float32), TOKEN_WIDTH // 2
        tokens[:, :half], tokens[:, half:] = pairs >> 4, pairs * 16 >> 4
        return tokens, starts

    def _widened(self, name: str, rows: Rows) -> Floats:
        return self.records[name][rows] * self.records[f"{name}_scale"][rows, None]


@cache
def sentence_record(size: int) -> np.dtype:
    numbers = [(name, "<f4") for name in ("vector_scale", "side_scale", "offset", "serious")]
    return np.dtype(
        [*numbers, ("length", "<u4"), ("vector", "i1", size), ("side", "i1", SIDE_WIDTH)]
    )


def pack(lengths: Sequence[int], tokens: Floats, **columns: Floats) -> bytes:
    """One review's `sentence_record`s, after their size in bytes, and then its token vectors."""
    records = np.empty(len(lengths), sentence_record(columns["vector"].shape[1]))
    records["length"] = lengths
    for name, column in columns.items():
        if column.ndim > 1:
            records[name], scale = quantized(column, 127, axis=1)
            records[f"{name}_scale"] = scale[:, 0]
        else:
            records[name] = column
    high, low = np.split(np.rint(TOKEN_SCALE * tokens).clip(-8, 7).astype(np.int8), 2, 1)
    pairs = high * 16 | low & 15
    return records.nbytes.to_bytes(4, "little") + records.tobytes() + pairs.tobytes()


def quantized(values: NDArray, levels: int, axis: int) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers up to `levels` either way, and the scale of each line along `axis`."""
    peak = np.maximum(values.max(axis, keepdims=True), -values.min(axis, keepdims=True))
    scale = peak.astype(np.float32).clip(min=1e-8) / levels
    scaled = values / scale
    return np.rint(scaled, out=scaled).astype(np.int8), scale
