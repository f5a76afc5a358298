"""METEOR 1.5, from the jar that the track's scorer runs.

The jar aligns the words. Scores are computed here from its counts, which add up over turns, so
that a corpus can be resampled without running it again.
"""

import atexit
import shutil
import subprocess
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from wordofmouth.errors import WomError, needs_extra

# The jar's parameters for English, and its weights for exact, stem, synonym and paraphrase matches.
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_STAGE_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])

# Where each count sits in a row. Pairs are (hypothesis, reference).
METEOR_COUNTS = 23
_WORDS, _FUNCTION_WORDS, _MATCHES = slice(0, 2), slice(2, 4), slice(4, 20)
_CHUNKS, _MATCHED_WORDS = 20, slice(21, 23)

_JAR_LOCK = threading.Lock()


def meteor_counts(pairs: Iterable[tuple[str, str]]) -> NDArray[np.float64]:
    """A row of counts for each (hypothesis, reference). Raises `WomError` without Java or jar."""
    with _JAR_LOCK:
        jar = _start_jar()
        rows = [_align(jar, hypothesis, reference) for hypothesis, reference in pairs]
    counts = np.array(rows, np.float64).reshape(-1, METEOR_COUNTS)
    whole = (counts[:, _MATCHED_WORDS] == counts[:, _WORDS]).all(1) & (counts[:, _CHUNKS] == 1)
    counts[whole, _CHUNKS] = 0
    return counts


def meteor_score(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """The score of each row of counts, whether one turn's or a sum over turns."""
    function_words = counts[..., _FUNCTION_WORDS]
    lengths = _DELTA * (counts[..., _WORDS] - function_words) + (1 - _DELTA) * function_words
    by_stage = counts[..., _MATCHES].reshape(*counts.shape[:-1], 4, 2, 2)
    matches = np.einsum("...skp,s,k->...p", by_stage, _STAGE_WEIGHTS, [_DELTA, 1 - _DELTA])
    with np.errstate(invalid="ignore", divide="ignore"):
        precision, recall = np.moveaxis(matches / lengths, -1, 0)
        mean = precision * recall / (_ALPHA * precision + (1 - _ALPHA) * recall)
        fragmentation = counts[..., _CHUNKS] / counts[..., _MATCHED_WORDS].mean(-1)
    return np.nan_to_num(mean * (1 - _GAMMA * fragmentation**_BETA))


@cache
def _start_jar() -> "subprocess.Popen[str]":
    if shutil.which("java") is None:
        raise WomError("METEOR needs Java, which is not on the PATH. Install a Java runtime.")
    with needs_extra("meteor"):
        path = files("pycocoevalcap.meteor") / "meteor-1.5.jar"
    command = ["java", "-Xmx2G", "-Dfile.encoding=UTF-8", "-jar", str(path)]
    jar = subprocess.Popen(
        [*command, "-", "-", "-stdio", "-l", "en", "-norm"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        errors="replace",
    )
    atexit.register(jar.communicate)
    return jar


def _align(jar: "subprocess.Popen[str]", hypothesis: str, reference: str) -> list[str]:
    assert jar.stdin and jar.stdout
    # The jar reads one request a line, with ||| between its fields.
    fields = (" ".join(text.replace("|||", "").split()) for text in (reference, hypothesis))
    with suppress(BrokenPipeError):
        print("SCORE", *fields, sep=" ||| ", end=" \n", file=jar.stdin, flush=True)
    counts = jar.stdout.readline().split()
    if len(counts) != METEOR_COUNTS:
        _start_jar.cache_clear()
        raise WomError("METEOR's jar stopped. Check that `java -Xmx2G -version` runs.")
    return counts
