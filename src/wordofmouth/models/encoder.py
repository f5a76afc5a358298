"""The reader's encoder on ONNX Runtime: one pass for a question, one for each review."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from wordofmouth.cores import CORES
from wordofmouth.errors import WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.matching import Matcher
from wordofmouth.models.vectors import (
    NAME_MASK,
    VECTOR_FORMAT,
    QuestionVectors,
    SentenceVectors,
    pack,
    softmax,
)
from wordofmouth.models.weights import GRAPH, TOKENIZER, TRAINED, runnable
from wordofmouth.models.windows import SENTENCE_TOKENS, Window, windows_of

QUESTION_OUTPUTS = ["tokens", "weights", "states", "vector", "question_offset", "asked", "probe"]
SENTENCE_OUTPUTS = ["tokens", "vector", "offset", "side", "serious"]


class Encoder:
    """Every window runs alone and unpadded, so that no result depends on a batch.

    It is safe to share between threads, and that is how it uses several cores.
    """

    def __init__(self, bundle: Bundle) -> None:
        bundle = bundle.providing("reader")
        self.fingerprint = f"{bundle.manifest['reader']['fingerprint']}.{VECTOR_FORMAT}"
        self.size: int = bundle.manifest["reader"]["size"]
        self.multilingual: bool = bundle.manifest["reader"].get("multilingual", False)
        folder, options = runnable(bundle), onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(
                folder / GRAPH, options, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self.matcher = Matcher(bundle.folder / TRAINED)
        except Exception as error:  # None of these libraries has a narrower base class.
            remedy = "Install wordofmouth again, or point --model at a whole bundle"
            raise WomError(
                f"Cannot load the reader from {folder}. "
                f"{remedy if folder == bundle.folder else 'Delete it, to have it made again'}."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._mask: str = bundle.manifest["reader"]["mask"]

    def question(self, text: str) -> QuestionVectors:
        """The question in a long turn comes at its end, so that is what is read."""
        encoded = self._tokenizer.encode(text.replace(NAME_MASK, self._mask))
        first, *ids, last = encoded.ids
        [window] = windows_of([[first, *ids[-SENTENCE_TOKENS:], last]])
        spans = encoded.offsets[1:-1][-SENTENCE_TOKENS:] or [(0, 0)]
        tokens, weights, states, *whole = self._run(QUESTION_OUTPUTS, window)
        vector, offset, side, probe = (part[0] for part in whole)
        return QuestionVectors(
            text,
            window.ids[1:-1],
            spans,
            tokens,
            softmax(weights),
            states,
            vector,
            offset,
            side,
            probe,
        )

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one token."""
        return self._tokenizer.token_to_id(word.lower()) is not None

    def encode(self, reviews: Sequence[Sequence[str]]) -> list[bytes]:
        if len(reviews) < 2:
            return list(map(self._encode_review, reviews))
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(self._encode_review, reviews))

    def unpack(self, packed: Sequence[bytes]) -> SentenceVectors:
        return SentenceVectors.unpack(packed, self.size)

    def sentences(self, reviews: Sequence[Sequence[str]]) -> SentenceVectors:
        """The vectors of texts that are in no store."""
        return self.unpack(self.encode(reviews))

    def _encode_review(self, sentences: Sequence[str]) -> bytes:
        windows = windows_of(self._tokenizer.encode(text).ids for text in sentences)
        if not windows:
            return bytes(4)
        outputs = zip(*(self._run(SENTENCE_OUTPUTS, window) for window in windows), strict=True)
        columns = dict(zip(SENTENCE_OUTPUTS, map(np.concatenate, outputs), strict=True))
        return pack([length for window in windows for length in window.lengths], **columns)

    def _run(self, outputs: list[str], window: Window) -> list[Any]:
        shares = np.diag(1 / np.array(window.lengths, np.float32))
        inputs = {
            "ids": np.array([window.ids], np.int64),
            "pooling": shares.repeat(window.lengths, 1),
        }
        return self._session.run(outputs, inputs)
