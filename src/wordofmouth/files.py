"""Reading JSON and writing files whole."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from wordofmouth.errors import WomError


def cache_root() -> Path:
    import platformdirs

    return Path(os.environ.get("WOM_CACHE") or platformdirs.user_cache_dir("wordofmouth"))


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise WomError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise WomError(f"{path} is not valid JSON: {error}. Fix it and try again.") from error


@contextmanager
def atomic_text(path: Path) -> Iterator[TextIO]:
    """Open `path` for writing, so that it is either replaced whole or left as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(path)
    except OSError as error:
        raise WomError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
    finally:
        draft.unlink(missing_ok=True)
