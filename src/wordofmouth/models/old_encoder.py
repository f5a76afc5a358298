"""The int8 encoder on ONNX Runtime: one pass for a question, one for each snippet."""

import os
import re
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from wordofmouth.errors import WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.reading import Reading

GRAPH, TOKENIZER = "encoder.onnx", "tokenizer.json"
READING_OUTPUTS = [field.name for field in fields(Reading)]
MAX_TOKENS = 128


@cache
class OldEncoder:
    """Every text runs alone and unpadded, so that no result depends on a batch.

    It is safe to share between threads, and that is how it uses several cores.
    """

    def __init__(self) -> None:
        bundle = Bundle(Path(__file__).parent / "default", {})
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(
                bundle.folder / GRAPH, options, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(str(bundle.folder / TOKENIZER))
        except Exception as error:  # Neither library has a narrower base class.
            raise WomError(
                f"Cannot load {GRAPH} and {TOKENIZER} from {bundle.folder}. "
                "Install wordofmouth again, or point --model at a whole bundle."
            ) from error

    def read(self, question: str) -> Reading:
        tokens = self._tokenizer.encode(question)
        ids = tokens.ids
        # The question in a long turn comes at its end.
        kept = ids[:1] + ids[1:][1 - MAX_TOKENS :]
        outputs: list[Any] = [x if x.ndim else float(x) for x in self._run(READING_OUTPUTS, kept)]
        tagged = np.flatnonzero(outputs.pop()[1:-1] > 0) + 1 + len(ids) - len(kept)
        return replace(Reading(*outputs), dish=_words_at(question, tokens, tagged.tolist()))

    def _run(self, outputs: list[str], ids: list[int]) -> list[NDArray[np.float32]]:
        return self._session.run(outputs, {"ids": np.array([ids], np.int64)})


def _words_at(text: str, tokens: Encoding, places: list[int]) -> tuple[str, ...]:
    """The whole words, of three letters or more, that these tokens begin or continue."""
    if not places:
        return ()
    starts = [tokens.offsets[place][0] for place in places]
    words = re.finditer(r"[^\W\d_]{3,}", text)
    return tuple(w[0] for w in words if any(w.start() <= start < w.end() for start in starts))
