"""The int8 generator on CTranslate2: a hub model and an adapter, merged once and then cached."""

import hashlib
import logging
import os
import shutil
import threading
from pathlib import Path

import ctranslate2
from filelock import FileLock

from wordofmouth.errors import WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.generator_text import MAX_REPLY_TOKENS, TOKENIZER, Vocabulary

ADAPTER, WEIGHTS = "generator.safetensors", "model.safetensors"
BASE_FILES = ("config.json", TOKENIZER, WEIGHTS)
BASE_VARIABLE = "WOM_GENERATOR_BASE"
_TOP_K = 10

# Raise this when the same adapter would be converted to something else.
_CONVERSION_VERSION = 1

# CTranslate2 has one seed for the whole process.
_SEEDED = threading.Lock()
_log = logging.getLogger("wordofmouth")


class Generator:
    """Every prompt runs alone and from its own seed, so its replies never vary.

    It is safe to share between threads, which take turns.
    """

    def __init__(self, bundle: Bundle, cache: Path) -> None:
        bundle = bundle.providing("generator")
        folder = cache / f"{bundle.manifest['generator']['fingerprint']}-{_CONVERSION_VERSION}"
        if not folder.is_dir():
            _build(bundle, folder)
        try:
            self._vocabulary = Vocabulary(folder)
            self._translator = ctranslate2.Translator(str(folder), intra_threads=1)
        except Exception as error:  # The tokenizers library has no narrower class.
            raise WomError(
                f"The cached generator in {folder} is damaged. Delete it, to have it made again."
            ) from error

    def replies(self, prompt: str, count: int, temperature: float, seed: int) -> list[str]:
        """`count` samples, in no order."""
        tokenizer = self._vocabulary.tokenizer
        tokens = [tokenizer.id_to_token(n) for n in self._vocabulary.ids(prompt)]
        with _SEEDED:
            ctranslate2.set_random_seed(seed)
            [result] = self._translator.translate_batch(
                [tokens],
                beam_size=1,
                num_hypotheses=count,
                sampling_topk=_TOP_K,
                sampling_temperature=temperature,
                max_decoding_length=MAX_REPLY_TOKENS,
                disable_unk=True,
                use_vmap=True,
            )
        return [
            self._vocabulary.text([tokenizer.token_to_id(token) for token in tokens])
            for tokens in result.hypotheses
        ]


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
