"""The reader's encoder on ONNX Runtime: one pass for a question, one for each review."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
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
from wordofmouth.models.weights import FLOAT_GRAPH, GRAPH, QUESTIONS, TOKENIZER, TRAINED, runnable
from wordofmouth.models.windows import SENTENCE_TOKENS, Window, windows_of

QUESTION_OUTPUTS = ["tokens", "weights", "states", "vector", "question_offset", "asked", "probe"]
SENTENCE_OUTPUTS = ["tokens", "vector", "offset", "side", "serious"]
_CPU, _GPUS = "CPUExecutionProvider", ("CUDAExecutionProvider",)
# A narrower share of a layer is not worth waking a thread for.
_WIDTH_OF_A_THREAD = 256


class Encoder:
    """Every window runs alone and unpadded, so that no result depends on a batch.

    It is safe to share between threads. Reviews take a core each, and a question takes several.
    """

    def __init__(self, bundle: Bundle) -> None:
        bundle = bundle.providing("reader")
        entry = bundle.manifest["reader"]
        self.fingerprint = f"{entry['fingerprint']}.{VECTOR_FORMAT}"
        self.size: int = entry["size"]
        self.multilingual: bool = entry.get("multilingual", False)
        self._mask: str = entry["mask"]
        self._folder = runnable(bundle)
        self._is_cached = self._folder != bundle.folder
        self._lock, self._reading = threading.Lock(), None
        with self._loading():
            graph = self._folder / (QUESTIONS if QUESTIONS in entry else "") / GRAPH
            self._asking = _session(graph, min(CORES, self.size // _WIDTH_OF_A_THREAD))
            self._tokenizer = Tokenizer.from_file(str(self._folder / TOKENIZER))
            self.matcher = Matcher(bundle.folder / TRAINED)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def question(self, text: str) -> QuestionVectors:
        """The question in a long turn comes at its end, so that is what is read."""
        encoded = self._tokenizer.encode(text.replace(NAME_MASK, self._mask))
        first, *ids, last = encoded.ids
        [window] = windows_of([[first, *ids[-SENTENCE_TOKENS:], last]])
        spans = encoded.offsets[1:-1][-SENTENCE_TOKENS:] or [(0, 0)]
        tokens, weights, states, *whole = _run(self._asking, QUESTION_OUTPUTS, window)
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

    def spans(self, sentence: str) -> list[tuple[int, int]]:
        """Where each of its tokens stands."""
        return self._tokenizer.encode(sentence, add_special_tokens=False).offsets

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
        session = self._review_session()
        outputs = zip(*(_run(session, SENTENCE_OUTPUTS, window) for window in windows), strict=True)
        columns = dict(zip(SENTENCE_OUTPUTS, map(np.concatenate, outputs), strict=True))
        return pack([length for window in windows for length in window.lengths], **columns)

    def _review_session(self) -> Any:
        """Opened when first needed: a prepared store is asked without it."""
        with self._lock, self._loading():
            if self._reading is None:
                gpu = [name for name in _GPUS if name in onnxruntime.get_available_providers()]
                self._reading = _session(self._folder / (FLOAT_GRAPH if gpu else GRAPH), 1, gpu)
                if gpu and self._reading.get_providers() == [_CPU]:  # It is built for one, only.
                    self._reading = _session(self._folder / GRAPH, 1)
            return self._reading

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # None of these libraries has a narrower base class.
            remedy = "Install wordofmouth again, or point --model at a whole bundle"
            raise WomError(
                f"Cannot load the reader from {self._folder}. "
                f"{'Delete it, to have it made again' if self._is_cached else remedy}."
            ) from error


def _session(graph: Path, threads: int, gpu: Sequence[str] = ()) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = max(threads, 1)
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=[*gpu, _CPU])


def _run(session: Any, outputs: list[str], window: Window) -> list[Any]:
    shares = np.diag(1 / np.array(window.lengths, np.float32))
    inputs = {"ids": np.array([window.ids], np.int64), "pooling": shares.repeat(window.lengths, 1)}
    return session.run(outputs, inputs)
