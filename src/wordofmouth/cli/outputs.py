"""No command overwrites a file that it did not write.

A user's labels look just like a prediction, so the cache keeps a checksum of each output.
"""

import hashlib
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from wordofmouth.errors import WomError
from wordofmouth.files import cache_root


def claim_outputs(outputs: Sequence[Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse the running command unless each output is new, empty, or as a command left it."""
    paths = [os.path.realpath(path) for path in (*inputs, *outputs) if path]
    for path in filter(None, outputs):
        if paths.count(os.path.realpath(path)) > 1:
            raise WomError(f"{path} is also an input or another output. Choose another path.")
        if os.path.lexists(path) and not _is_replaceable(path):
            raise WomError(
                f"{path} exists, and is not as wom wrote it. Delete it, or choose another path."
            )
        click.get_current_context().call_on_close(partial(_remember, path))


def _is_replaceable(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file() and (
            not path.stat().st_size or _record(path).read_bytes() == _checksum(path)
        )
    return False


def _remember(path: Path) -> None:
    with suppress(OSError):
        checksum, record = _checksum(path), _record(path)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(checksum)


def _record(path: Path) -> Path:
    return cache_root() / "outputs" / hashlib.sha256(bytes(path.resolve())).hexdigest()


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
