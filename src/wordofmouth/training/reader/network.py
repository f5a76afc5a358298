"""The reader in PyTorch. `models.matching` does the same comparison at run time."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, inject_adapter_in_model
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from wordofmouth.errors import WomError
from wordofmouth.models.vectors import SIDE_WIDTH, TOKEN_WIDTH
from wordofmouth.models.weights import read_trained
from wordofmouth.models.windows import WINDOW_TOKENS, Window, windows_of
from wordofmouth.training.reader.pools import NAME


class Encoded(NamedTuple):
    """For each text: its unit token vectors, their mask and weights, and its mean state."""

    tokens: Tensor
    mask: Tensor
    weights: Tensor
    mean: Tensor

    def at(self, rows: Any) -> "Encoded":
        own = rows, slice(int(self.mask[rows].sum(1).max()))
        return Encoded(self.tokens[own], self.mask[own], self.weights[own], self.mean[rows])


class Heads(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.token = nn.Linear(size, TOKEN_WIDTH, bias=False)
        nn.init.orthogonal_(self.token.weight)
        self.probe, self.weight = nn.Linear(size, TOKEN_WIDTH), nn.Linear(size, 1)
        self.question_offset, self.sentence_offset = nn.Linear(size, 1), nn.Linear(size, 1)
        self.scale = nn.Parameter(torch.tensor([0.6, 1.0, -0.7]))
        self.question_side = nn.Linear(size, SIDE_WIDTH)
        self.sentence_side = nn.Linear(size, SIDE_WIDTH)
        self.view_side = nn.Linear(TOKEN_WIDTH, SIDE_WIDTH)
        self.side = nn.Sequential(
            nn.Linear(3 * SIDE_WIDTH, SIDE_WIDTH), nn.GELU(), nn.Linear(SIDE_WIDTH, 7)
        )
        self.serious = nn.Linear(size, 1)

    def of_tokens(self, states: Tensor) -> tuple[Tensor, Tensor]:
        return functional.normalize(self.token(states), dim=-1), self.weight(states)[..., 0]

    def of_question(self, mean: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        plain = _standard(mean)
        return self.question_offset(mean)[:, 0], self.question_side(plain), self.probe(plain)

    def of_sentence(self, mean: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        plain = _standard(mean)
        offset = self.sentence_offset(mean)[:, 0]
        return offset, self.sentence_side(plain), self.serious(plain)[:, 0]

    def forward(
        self, questions: Encoded, sentences: Encoded, asking: "Heads | None" = None
    ) -> Tensor:
        """For each pair: the logit of relevance, four of polarity and three of stance.

        `asking` are the heads of the questions' encoder, if that is another.
        """
        question_offset, asked, probe = (asking or self).of_question(questions.mean)
        sentence_offset, told, _ = self.of_sentence(sentences.mean)
        likeness = torch.einsum("id,bjd->ibj", questions.tokens[questions.mask], sentences.tokens)
        best = (likeness - 4 * ~sentences.mask).max(-1).values
        weights = questions.weights.masked_fill(~questions.mask, -1e4).softmax(-1)[questions.mask]
        owners = questions.mask.nonzero()[:, 0]
        match = best.new_zeros(len(asked), len(told)).index_add(0, owners, weights[:, None] * best)
        cosine = functional.normalize(questions.mean) @ functional.normalize(sentences.mean).T
        relevance = 10 * (self.scale[0] * cosine + self.scale[1] * match + self.scale[2])
        relevance = relevance + question_offset[:, None] + sentence_offset
        attention = torch.einsum("ad,bjd->abj", probe, sentences.tokens)
        attention = attention.masked_fill(~sentences.mask, -1e4).softmax(-1)
        with torch.autocast(asked.device.type, torch.bfloat16, enabled=self.training):
            seen = 8 * torch.einsum("abj,bjd->abd", attention, sentences.tokens)
            view = told + self.view_side(seen)
            asked = asked[:, None].expand_as(view)
            sides = self.side(torch.cat([asked, view, asked * view], -1))
        return torch.cat([relevance[..., None], sides.float()], -1)


class Network(nn.Module):
    """With a `rank`, the body's weights stay as the hub has them, under a low-rank adapter.

    With `layers`, it has only those of the base.
    """

    def __init__(self, base: str, rank: int, layers: Sequence[int] = ()) -> None:
        super().__init__()
        self.base, self.rank = base, rank
        self.facts = {"base": base, "rank": str(rank), "layers": " ".join(map(str, layers))}
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(base)
            self.body = AutoModel.from_pretrained(
                base, add_pooling_layer=False, attn_implementation="eager"
            )
        except OSError as error:
            raise WomError(
                f"Cannot load {base}. Fetch it from huggingface.co, and set `base` in the recipe "
                "to its folder."
            ) from error
        self.body.embeddings.requires_grad_(False)
        if layers:
            every = self.body.encoder.layer
            if max(layers) >= len(every):
                raise WomError(f"{base} has {len(every)} layers. Number `layers` from 0.")
            self.body.encoder.layer = nn.Sequential(OrderedDict((str(n), every[n]) for n in layers))
        if rank:
            adapter = LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear")
            inject_adapter_in_model(adapter, self.body)
        self.heads = Heads(self.body.config.hidden_size)
        self.learnt = [name for name, weight in self.named_parameters() if weight.requires_grad]
        self.eval()

    @classmethod
    def load(cls, path: Path) -> "Network":
        if not path.is_file():
            raise WomError(f"There are no weights at {path}. Train them first, or fix the recipe.")
        with safe_open(path, "pt") as file:
            facts = file.metadata()
        network = cls(
            facts["base"], int(facts["rank"]), [*map(int, facts.get("layers", "").split())]
        )
        weights = {name: torch.from_numpy(own) for name, own in read_trained(path).items()}
        network.load_state_dict(weights, strict=False)
        return network

    def save(self, path: Path) -> None:
        state = self.state_dict()
        weights = {name: state[name].half().cpu() for name in self.learnt}
        save_file(weights, path, self.facts)

    def merge_adapter(self) -> None:
        for name, layer in list(self.body.named_modules()):
            if hasattr(layer, "base_layer"):
                layer.merge()
                self.body.set_submodule(name, layer.base_layer)

    def halve_frozen_weights(self) -> None:
        """Autocast would otherwise convert them again at every step."""
        for module in self.body.modules():
            if isinstance(module, nn.Linear) and not module.weight.requires_grad:
                module.bfloat16()
            elif hasattr(module, "cast_input_dtype_enabled"):
                module.cast_input_dtype_enabled = False

    def encode(self, reviews: Sequence[Sequence[str]], precise: bool = False) -> Encoded:
        """Windows are packed side by side, each blind to the others, so that none is padded."""
        texts = [t.replace(NAME, self.tokenizer.mask_token) for review in reviews for t in review]
        ids = iter(self.tokenizer(texts, verbose=False).input_ids)
        windows = [w for review in reviews for w in windows_of(next(ids) for _ in review)]
        packed, starts = (part.to(self.body.device) for part in _pack(windows))
        inputs, positions, owners = packed
        apart = (owners[:, None, :, None] != owners[:, None, None, :]) * -1e4
        first = getattr(self.body.embeddings, "padding_idx", -1) + 1
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=not precise):
            output = self.body(inputs, attention_mask=apart, position_ids=positions + first)
        states = output.last_hidden_state.flatten(0, 1).float()
        lengths = starts.new_tensor([length for window in windows for length in window.lengths])
        steps = torch.arange(int(lengths.max()), device=lengths.device)
        mask, places = (
            steps < lengths[:, None],
            (starts[:, None] + steps).clamp(max=len(states) - 1),
        )
        pooling = states.new_zeros(len(lengths), len(states))
        pooling.scatter_add_(1, places, mask / lengths[:, None])
        tokens, weights = self.heads.of_tokens(states)
        return Encoded(
            functional.embedding(places, tokens), mask, weights[places], pooling @ states
        )


def _standard(mean: Tensor) -> Tensor:
    return functional.layer_norm(mean, [int(mean.shape[-1])])


def _pack(windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
    """Rows of ids, positions and window numbers; and where each sentence starts in them."""
    width = min(WINDOW_TOKENS, sum(len(window.ids) for window in windows))
    used: list[int] = []
    packed = torch.zeros(3, len(windows) * width, dtype=torch.long)
    starts = [[0]] * len(windows)
    for number in sorted(range(len(windows)), key=lambda n: -len(windows[n].ids)):
        ids, lengths = windows[number]
        row = next((r for r, taken in enumerate(used) if taken + len(ids) <= width), len(used))
        used += [0] * (row == len(used))
        at = row * width + used[row]
        rows = [ids, range(len(ids)), [number + 1] * len(ids)]
        packed[:, at : at + len(ids)] = torch.tensor(rows)
        starts[number] = [at + 1 + sum(lengths[:n]) for n in range(len(lengths))]
        used[row] += len(ids)
    rows_used = packed[:, : len(used) * width].view(3, -1, width)
    return rows_used, torch.tensor([start for own in starts for start in own])
