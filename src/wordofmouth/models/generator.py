"""The int8 generator on CTranslate2: a hub model and an adapter, merged once and then cached."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import ctranslate2

from wordofmouth.cores import CORES
from wordofmouth.errors import WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.generator_text import TOKENIZER, Vocabulary
from wordofmouth.models.preparing import BASE_WEIGHTS, Base, checked_adapter, prepared

ADAPTER = "generator.safetensors"
BASE_FILES = ("config.json", TOKENIZER, BASE_WEIGHTS)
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
        prepared(folder, partial(_convert, bundle))
        try:
            self._vocabulary = Vocabulary(folder)
            self._translator = ctranslate2.Translator(
                str(folder), inter_threads=min(CORES, 8), intra_threads=1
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


def base_of(name: str) -> Base:
    return Base(name, BASE_FILES, BASE_VARIABLE, "--fluent")


def _convert(bundle: Bundle, folder: Path) -> None:
    from wordofmouth.models.generator_conversion import convert

    entry = bundle.manifest["generator"]
    adapter = checked_adapter(bundle.folder / ADAPTER, entry["fingerprint"])
    base = base_of(entry["base"]).checked(entry["base_fingerprint"])
    _log.info("Preparing the fluent style. This happens once.")
    convert(base, adapter, folder)
