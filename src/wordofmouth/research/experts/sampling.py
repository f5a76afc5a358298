"""Many responses drawn from an encoder-decoder generator, in int8 on CTranslate2."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ctranslate2
from tokenizers import Tokenizer

from wordofmouth.cores import CORES
from wordofmouth.errors import WomError
from wordofmouth.files import read_json
from wordofmouth.research.experts.reading import SPEC, Spec

_QUANTIZED = "int8"
_TOP_TOKENS, _TEMPERATURE, _MAX_TOKENS = 20, 0.8, 48


class Sampler:
    """The draws are seeded once a process, so a run repeats but a single turn does not."""

    def __init__(self, folder: Path) -> None:
        self.spec = Spec(**read_json(folder / SPEC))
        self._tokenizer = _tokenizer(folder)
        self._tokenizer.enable_truncation(self.spec.max_tokens, direction="left")
        ctranslate2.set_random_seed(0)
        self._translator = ctranslate2.Translator(str(folder / _QUANTIZED), intra_threads=CORES)

    def samples(self, prompt: str, count: int) -> list[str]:
        [result] = self._translator.translate_batch(
            [self._tokenizer.encode(prompt).tokens],
            beam_size=1,
            num_hypotheses=count,
            sampling_topk=_TOP_TOKENS,
            sampling_temperature=_TEMPERATURE,
            max_decoding_length=_MAX_TOKENS,
            use_vmap=True,
        )
        ids = [list(map(self._tokenizer.token_to_id, tokens)) for tokens in result.hypotheses]
        return [text.strip() for text in self._tokenizer.decode_batch(ids)]


def quantize(folder: Path, responses: Iterable[str]) -> None:
    """Ready a generator for `Sampler`. It may write the tokens of `responses` or a prompt."""
    if (folder / _QUANTIZED).is_dir():
        return
    draft, tokenizer = folder.with_name(f"{_QUANTIZED}.part"), _tokenizer(folder)
    try:
        converter = ctranslate2.converters.TransformersConverter(str(folder))
        converter.convert(str(draft), quantization="int8", force=True)
    except ValueError as error:
        raise WomError(f"CTranslate2 cannot run {folder}. Leave out `samples`.") from error
    usual = {token for encoded in tokenizer.encode_batch([*responses]) for token in encoded.tokens}
    lines = ["\t" + " ".join(sorted(usual)), *(f"{t}\t{t}" for t in sorted(tokenizer.get_vocab()))]
    (draft / "vmap.txt").write_bytes("\n".join(lines).encode())
    draft.rename(folder / _QUANTIZED)


def _tokenizer(folder: Path) -> Any:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
