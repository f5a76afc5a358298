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
# What English text is saved as. Among all code pages, one pound sign is too little to go on.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")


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
    found = chardet.detect(head, max_bytes=_DETECTION_BYTES, include_encodings=_ENCODINGS)
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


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
