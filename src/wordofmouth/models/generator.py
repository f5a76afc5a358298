"""The int8 generator on CTranslate2: a hub model and an adapter, merged once and then cached."""

import hashlib
import logging
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
from filelock import FileLock

from wordofmouth.errors import WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.generator_text import TOKENIZER, Vocabulary

ADAPTER, WEIGHTS = "generator.safetensors", "model.safetensors"
BASE_FILES = ("config.json", TOKENIZER, WEIGHTS)
BASE_VARIABLE = "WOM_GENERATOR_BASE"
_MAX_SENTENCE_TOKENS = 48

# Raise this when the same adapter would be converted to something else.
_CONVERSION_VERSION = 1

_log = logging.getLogger("wordofmouth")


class Generator:
    """A call runs alone, on one thread and with no sampling, so its result never varies.

    It is safe to share between threads, and that is how it uses several cores.
    """

    def __init__(self, bundle: Bundle, cache: Path) -> None:
        bundle = bundle.providing("generator")
        folder = cache / f"{bundle.manifest['generator']['fingerprint']}-{_CONVERSION_VERSION}"
        if not folder.is_dir():
            _build(bundle, folder)
        try:
            self._vocabulary = Vocabulary(folder)
            self._translator = ctranslate2.Translator(
                str(folder), inter_threads=min(os.cpu_count() or 1, 8), intra_threads=1
            )
        except Exception as error:  # The tokenizers library has no narrower class.
            raise WomError(
                f"The cached generator in {folder} is damaged. Delete it, to have it made again."
            ) from error

    def sentences(self, requests: Sequence[tuple[str, str]], beams: int) -> list[list[str]]:
        """For each prompt and opening, the likeliest whole sentences that begin with it."""
        tokens = self._vocabulary.tokens
        results = self._translator.translate_batch(
            [tokens(prompt) for prompt, _ in requests],
            [tokens(opening)[:-1] for _, opening in requests],
            beam_size=beams,
            num_hypotheses=beams,
            max_decoding_length=_MAX_SENTENCE_TOKENS,
            end_token=[".", "</s>"],
            return_end_token=True,
            no_repeat_ngram_size=3,
            disable_unk=True,
            use_vmap=True,
        )
        found = (map(self._vocabulary.text, result.hypotheses) for result in results)
        return [[text for text in texts if text.endswith(".")] for texts in found]


def fetch_base(name: str) -> Path:
    """The folder of a base model: the one that the user points at, or else the hub's."""
    if given := os.environ.get(BASE_VARIABLE):
        folder = Path(given).expanduser()
        if missing := [file for file in BASE_FILES if not (folder / file).is_file()]:
            raise WomError(
                f"{BASE_VARIABLE} is {folder}, which has no {missing[0]}. "
                f"Put {', '.join(BASE_FILES)} of {name} there."
            )
        return folder
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(name, file) for file in BASE_FILES]
    except Exception as error:  # The hub passes on the errors of its several transports.
        raise WomError(
            f"Cannot fetch {name} from the Hugging Face hub ({type(error).__name__}). "
            f"Where there is a network, run `hf download {name} {' '.join(BASE_FILES)} "
            f"--local-dir DIR`, then set {BASE_VARIABLE} to that folder."
        ) from error
    return Path(paths[-1]).parent


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _build(bundle: Bundle, folder: Path) -> None:
    """Only one process converts, and the folder appears whole or not at all."""
    draft = folder.with_suffix(".part")
    try:
        folder.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                base = _checked_base(bundle)
                _log.info("Preparing the fluent style. This happens once.")
                from wordofmouth.models.generator_conversion import convert

                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                convert(base, bundle.folder / ADAPTER, draft)
                draft.rename(folder)
    except OSError as error:
        raise WomError(
            f"Cannot write the generator to {folder.parent}: {error.strerror}. "
            "Set WOM_CACHE to a writable folder with 100 MB free."
        ) from error


def _checked_base(bundle: Bundle) -> Path:
    """An adapter over any other weights than its own would write nonsense."""
    entry, adapter = bundle.manifest["generator"], bundle.folder / ADAPTER
    if not adapter.is_file() or file_digest(adapter) != entry["fingerprint"]:
        raise WomError(
            f"{adapter} is missing or damaged. "
            "Install wordofmouth again, or point --model at a whole bundle."
        )
    base = fetch_base(entry["base"])
    if file_digest(base / WEIGHTS) != entry["base_fingerprint"]:
        raise WomError(
            f"{base / WEIGHTS} is not the {entry['base']} that the adapter was trained on. "
            f"Fetch that model again, or point {BASE_VARIABLE} at it."
        )
    return base
