"""Opening a file that may be gzipped, and saying in one line what went wrong with it."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

import chardet

from wordofmouth.errors import WomError

_DETECTION_BYTES = 4 * 2**20
_USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
# What spreadsheets save other languages as. One pound sign is too little to go on among these.
_CODE_PAGES = (
    *(f"cp125{n}" for n in range(7)),
    "cp874",
    "cp932",
    "cp949",
    "gb18030",
    "big5",
    "mac_roman",
)
_LIKELY, _CLEARLY = 0.08, 1.3


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if zipped else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise WomError(f"{path} is a damaged or cut-off gzip file. Download it again.") from error
    except OSError as error:
        raise WomError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def detect_encoding(path: Path) -> str | None:
    """None if the file is not text."""
    with open_bytes(path) as file:
        head = file.read(_DETECTION_BYTES)
    usual = chardet.detect(head, max_bytes=_DETECTION_BYTES, include_encodings=_USUAL)["encoding"]
    if usual != "Windows-1252":
        return "utf-8" if usual == "ascii" else usual
    telling = b"\n".join(line for line in head.splitlines() if not line.isascii())
    found = chardet.detect_all(telling, ignore_threshold=True, include_encodings=_CODE_PAGES)
    odds = {one["encoding"]: one["confidence"] for one in found}
    is_clear = found[0]["confidence"] >= max(_LIKELY, _CLEARLY * odds.get(usual, 0))
    return found[0]["encoding"] if is_clear else usual


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    with open_bytes(path) as file:
        try:
            text = io.TextIOWrapper(file, encoding)
        except LookupError as error:
            raise WomError(f"There is no encoding {encoding}. Try utf-8 or cp1252.") from error
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        except UnicodeError as error:
            raise WomError(
                f"{path} is not all {encoding} text. Save it as UTF-8, "
                "or name its encoding with `wom import --encoding`, such as cp1252."
            ) from error
