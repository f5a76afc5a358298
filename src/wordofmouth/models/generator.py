"""The int8 generator on CTranslate2: a hub model and an adapter, merged once and then cached."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import ctranslate2

from wordofmouth.cores import CORES
from wordofmouth.errors import WomError
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.generator_text import NO_CLAUSE, TOKENIZER, Vocabulary
from wordofmouth.models.preparing import BASE_WEIGHTS, Base, checked_adapter, prepared

ADAPTER = "generator.safetensors"
BASE_FILES = ("config.json", TOKENIZER, BASE_WEIGHTS)
BASE_VARIABLE = "WOM_GENERATOR_BASE"
TASK = "clause"
_BEAMS, _MAX_CLAUSE_TOKENS = 3, 40
_LEAST_LIKELY = -0.25  # The mean log probability of a token. Clauses below it are often garbled.

# Raise this when the same adapter would be converted to something else.
_CONVERSION_VERSION = 2

_log = logging.getLogger("wordofmouth")


class Generator:
    """A call runs alone, on one thread and with no sampling, so its result never varies.

    It is safe to share between threads, and that is how it uses several cores.
    """

    def __init__(self, bundle: Bundle, cache: Path) -> None:
        bundle = bundle.providing("generator")
        if bundle.manifest["generator"].get("task") != TASK:
            raise WomError(
                f"{bundle.folder} has a fluent adapter of an earlier release. Train it again with "
                '`wom train recipes/fluent.toml`, or delete "generator" from its manifest.json.'
            )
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

    def clauses(self, question: str, sentence: str) -> Iterator[str]:
        """What the sentence says on the question, to follow "one says that".

        The greedy clause comes first, and the search for others runs only if they are asked for.
        """
        vocabulary, seen = self._vocabulary, set()
        for beams in (1, _BEAMS):
            [result] = self._translator.translate_batch(
                [vocabulary.tokens(vocabulary.prompt(question, sentence))],
                beam_size=beams,
                num_hypotheses=beams,
                patience=beams,  # Or the shortest clauses would end the search.
                max_decoding_length=_MAX_CLAUSE_TOKENS,
                return_end_token=True,
                return_scores=True,
                disable_unk=True,
            )
            for tokens, score in zip(result.hypotheses, result.scores, strict=True):
                if (text := vocabulary.text(tokens)) == NO_CLAUSE:
                    return
                if tokens[-1] == "</s>" and score >= _LEAST_LIKELY and text not in seen:
                    seen.add(text)
                    yield text


def base_of(name: str) -> Base:
    return Base(name, BASE_FILES, BASE_VARIABLE, "--fluent")


def _convert(bundle: Bundle, folder: Path) -> None:
    from wordofmouth.models.generator_conversion import convert

    entry = bundle.manifest["generator"]
    adapter = checked_adapter(bundle.folder / ADAPTER, entry["fingerprint"])
    base = base_of(entry["base"]).checked(entry["base_fingerprint"])
    _log.info("Preparing the fluent style. This happens once.")
    convert(base, adapter, folder)
