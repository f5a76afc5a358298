"""Fetching a base model, and making something of it once, whatever the number of processes."""

import hashlib
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordofmouth.errors import WomError
from wordofmouth.progress import running

BASE_WEIGHTS = "model.safetensors"


@dataclass(frozen=True)
class Base:
    """A hub model's `files`, which the folder in the environment's `variable` may supply.

    On a machine with no network, the error names `wom prepare` with these `arguments`, and
    `otherwise` ends it.
    """

    name: str
    files: tuple[str, ...]
    variable: str
    arguments: str = "BUNDLE"
    otherwise: str = ""

    def fetch(self) -> Path:
        if Path(self.name).is_dir():
            return Path(self.name)
        if given := os.environ.get(self.variable):
            folder = Path(given).expanduser()
            if missing := [file for file in self.files if not (folder / file).is_file()]:
                raise WomError(
                    f"{self.variable} is {folder}, which has no {missing[0]}. "
                    f"Put {', '.join(self.files)} of {self.name} there."
                )
            return folder
        try:
            paths = [_download(self.name, file) for file in self.files]
        except Exception as error:  # The hub passes on the errors of its several transports.
            raise WomError(
                f"Cannot fetch {self.name} from the Hugging Face hub ({type(error).__name__}). "
                f"Where there is a network, run `wom prepare {self.arguments}`, then copy the "
                f"folder that it names here and set WOM_CACHE to it.{self.otherwise}"
            ) from error
        return Path(paths[-1]).parent

    def checked(self, fingerprint: str) -> Path:
        """An adapter over any other weights than its own would give nonsense."""
        folder = self.fetch()
        if file_digest(folder / BASE_WEIGHTS) != fingerprint:
            raise WomError(
                f"{folder / BASE_WEIGHTS} is not the {self.name} that the adapter was trained on. "
                f"Fetch that model again, or point {self.variable} at it."
            )
        return folder


def _download(model: str, file: str) -> str:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Reporting(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            job.total, job.done = options.get("total") or 0, options.get("initial", 0)

        def update(self, n: float | None = 1) -> Any:
            job.advance(int(n or 0))
            return super().update(n)

    with running("Downloading the model") as job:
        return hf_hub_download(model, file, tqdm_class=Reporting)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def checked_adapter(path: Path, fingerprint: str) -> Path:
    if not path.is_file() or file_digest(path) != fingerprint:
        raise WomError(
            f"{path} is missing or damaged. "
            "Install wordofmouth again, or point --model at a whole bundle."
        )
    return path


def prepared(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Only one process runs `fill`, and the folder appears whole or not at all."""
    if folder.is_dir():
        return folder
    from filelock import FileLock

    draft = folder.with_suffix(".part")
    try:
        folder.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                fill(draft)
                draft.rename(folder)
    except OSError as error:
        raise WomError(
            f"Cannot write the model to {folder.parent}: {error.strerror}. "
            "Set WOM_CACHE to a writable folder with 400 MB free."
        ) from error
    return folder
