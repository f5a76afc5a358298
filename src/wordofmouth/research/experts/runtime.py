"""The papers' experts on PyTorch: any model that transformers loads, by hub id or folder."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordofmouth.dialogue import Turn
from wordofmouth.errors import WomError, needs_extra
from wordofmouth.files import read_json
from wordofmouth.research.experts.reading import MAX_RESPONSE_TOKENS, SPEC, Spec

with needs_extra("train"):
    import torch
    import transformers
    from safetensors import SafetensorError
    from safetensors.torch import load_file, save_file

HEAD = "head.safetensors"
_TEXTS_A_PASS = 24
_CACHED_SHELVES = 512


class Expert(torch.nn.Module):
    network: Any

    def __init__(self, source: str, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        with loading(source):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
            self.network = self.load_network(source).float()
        self.tokenizer.truncation_side = "left"
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token
            self.network.config.pad_token_id = self.tokenizer.pad_token_id
        self.eval()

    def load_network(self, source: str) -> Any:
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        (folder / SPEC).write_text(json.dumps(asdict(self.spec)), encoding="utf-8")

    def tokenize(self, *columns: Sequence[str], **options: Any) -> Any:
        options |= {"padding": True, "truncation": True, "max_length": self.spec.max_tokens}
        tokens = self.tokenizer(*map(list, columns), return_tensors="pt", **options)
        return tokens.to(self.network.device)

    def precision(self) -> torch.autocast:
        return torch.autocast(self.network.device.type, torch.bfloat16, self.spec.bf16)

    def by_length(self, run: Callable[[list[str]], Any], texts: Sequence[str]) -> torch.Tensor:
        """`run` on texts of like length together, which spares padding. Rows keep their order."""
        order = torch.tensor([len(text) for text in texts]).argsort(stable=True)
        with self.precision():
            rows = [run([texts[i] for i in part]) for part in order.split(_TEXTS_A_PASS)]
        return torch.cat(rows)[order.argsort()]


class Classifier(Expert):
    """One probability for a dialogue, or for a dialogue and a candidate read together."""

    def load_network(self, source: str) -> Any:
        return transformers.AutoModelForSequenceClassification.from_pretrained(
            source, num_labels=1, ignore_mismatched_sizes=True
        )

    def logits(self, *columns: Sequence[str]) -> torch.Tensor:
        with self.precision():
            return self.network(**self.tokenize(*columns)).logits[:, 0].float()

    @torch.no_grad()
    def probabilities(self, dialogues: Sequence[Sequence[Turn]]) -> NDArray[np.float32]:
        return _sigmoid(
            self.by_length(self.logits, [self.spec.context(turns) for turns in dialogues])
        )

    @torch.no_grad()
    def relevance(self, turns: Sequence[Turn], candidates: Sequence[str]) -> NDArray[np.float32]:
        context = [self.spec.context(turns)]
        return _sigmoid(self.by_length(lambda c: self.logits(context * len(c), c), candidates))


class BiEncoder(Expert):
    """A dialogue c and a snippet k are read apart, and scored from [c; k; |c - k|]."""

    def __init__(self, source: str, spec: Spec) -> None:
        super().__init__(source, spec)
        self.head = torch.nn.Linear(3 * self.network.config.hidden_size, 1)
        if (Path(source) / HEAD).is_file():
            self.head.load_state_dict(load_file(Path(source) / HEAD))
        self._pool_vectors = lru_cache(_CACHED_SHELVES)(self.vectors)

    def load_network(self, source: str) -> Any:
        return transformers.AutoModel.from_pretrained(source)

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_file(self.head.state_dict(), folder / HEAD)

    def vectors(self, texts: Sequence[str]) -> torch.Tensor:
        return self.by_length(self._mean_state, texts)

    def logits(self, contexts: torch.Tensor, snippets: torch.Tensor) -> torch.Tensor:
        """A row for each context's vector and a column for each snippet's."""
        c, k = torch.broadcast_tensors(contexts[:, None], snippets[None])
        return self.head(torch.cat([c, k, (c - k).abs()], -1))[..., 0]

    @torch.no_grad()
    def relevance(self, turns: Sequence[Turn], candidates: Sequence[str]) -> NDArray[np.float32]:
        context = self.vectors([self.spec.context(turns)])
        return _sigmoid(self.logits(context, self._pool_vectors(tuple(candidates)))[0])

    def _mean_state(self, texts: list[str]) -> torch.Tensor:
        tokens = self.tokenize(texts)
        mask = tokens["attention_mask"][..., None]
        return (self.network(**tokens).last_hidden_state.float() * mask).sum(1) / mask.sum(1)


class Generator(Expert):
    """An encoder-decoder or a decoder-only language model."""

    def load_network(self, source: str) -> Any:
        if transformers.AutoConfig.from_pretrained(source).is_encoder_decoder:
            return transformers.AutoModelForSeq2SeqLM.from_pretrained(source)
        return transformers.AutoModelForCausalLM.from_pretrained(source)

    @torch.no_grad()
    def n_best(self, prompts: Sequence[str], beams: int) -> list[list[str]]:
        """For each prompt, the texts of its beams, best first."""
        continues = not self.network.config.is_encoder_decoder
        tokens = self.tokenize(prompts, padding_side="left" if continues else "right")
        with self.precision():
            ids = self.network.generate(
                input_ids=tokens["input_ids"],
                attention_mask=tokens["attention_mask"],
                do_sample=False,
                num_beams=beams,
                num_return_sequences=beams,
                min_length=0,
                max_new_tokens=MAX_RESPONSE_TOKENS,
                pad_token_id=self.tokenizer.pad_token_id,
            )
        new = ids[:, tokens["input_ids"].shape[1] :] if continues else ids
        texts = [
            text.strip() for text in self.tokenizer.batch_decode(new, skip_special_tokens=True)
        ]
        return [texts[first : first + beams] for first in range(0, len(texts), beams)]


def new_expert(source: str, spec: Spec) -> Any:
    classes = {"bi-encoder": BiEncoder, "generator": Generator}
    return classes.get(spec.kind, Classifier)(source, spec)


def load_expert(folder: Path) -> Any:
    """A trained expert, on a GPU if there is one."""
    return on_best_device(new_expert(str(folder), Spec(**read_json(folder / SPEC))))


def on_best_device(expert: Expert) -> Any:
    return expert.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")


@contextmanager
def loading(source: str) -> Iterator[None]:
    """Load from `source` quietly, and fail in one line."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise WomError(
            f"Cannot load the model {source}: {cause}. Check its hub id or folder, and the network."
        ) from error


def _sigmoid(logits: torch.Tensor) -> NDArray[np.float32]:
    return logits.sigmoid().cpu().numpy()
