"""The training loop of the default encoder: all heads together, resumable."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from wordofmouth.models.reading import SERIOUS
from wordofmouth.training.default.batches import MAX_TOKENS, Batch, Batches
from wordofmouth.training.default.corpus import Corpus
from wordofmouth.training.default.network import (
    Network,
    Readings,
    polarity_logits,
    relevance_logits,
)
from wordofmouth.training.default.settings import Settings

_CHECKPOINT_STEPS = 50
# Without it, a few words decide a sentence's side with odds of millions to one.
_POLARITY_SMOOTHING = 0.06
# An unlabelled snippet counts a little against a narrow topic, unless its logit is above this.
_UNLABELLED_WEIGHT, _PLAUSIBLE = 0.3, 1.0


def fit(
    network: Network,
    tokenizer: Tokenizer,
    corpus: Corpus,
    settings: Settings,
    checkpoint: Path,
    until: int,
) -> Iterator[int]:
    """Train from the checkpoint up to step `until`, giving each step's number when it is done.

    At the end `network` has the running average of its weights.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    averaged = AveragedModel(
        network.to(device), multi_avg_fn=get_ema_multi_avg_fn(settings.average)
    )
    # Words that training never meets keep their places among those that it does.
    for name in ("embeddings", *(f"encoder.layer.{n}" for n in range(settings.frozen_layers))):
        network.backbone.get_submodule(name).requires_grad_(False)
    optimizer = torch.optim.AdamW(
        [
            {"params": network.backbone.parameters(), "lr": settings.learning_rate},
            {"params": network.heads.parameters(), "lr": settings.head_learning_rate},
        ],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: settings.rate(step))
    parts: list[Any] = [network, averaged, optimizer, schedule]
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint, map_location=device), strict=True):
            part.load_state_dict(state)
    steps = range(schedule.last_epoch, until)
    workers = min(3, (os.cpu_count() or 1) // 4)
    batches = torch.utils.data.DataLoader(
        Batches(corpus, tokenizer, settings), None, sampler=steps, num_workers=workers
    )
    network.train()
    for step, batch in zip(steps, batches, strict=True):
        torch.manual_seed((settings.seed << 32) + step)
        loss = _loss(network, batch.to(device), settings.phase(step).polarity_weight)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        averaged.update_parameters(network)
        if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == until:
            torch.save([part.state_dict() for part in parts], checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
        yield step + 1
    network.load_state_dict(averaged.module.state_dict())
    network.eval()


def encode(
    network: Network, chunks: list[Tensor], order: Tensor
) -> tuple[Readings, Tensor, Tensor]:
    """Every text both as a question and as a snippet, and its tokens' logits of naming a dish."""
    device = chunks[0].device
    with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
        states = network.states(chunks)
    heads = network.heads
    readings = zip(*map(heads.question, states), strict=True)
    tags = [
        functional.pad(heads.dish(own)[..., 0], (0, MAX_TOKENS + 1 - own.shape[1]))
        for own in states
    ]
    return (
        Readings(*(torch.cat(parts)[order] for parts in readings)),
        torch.cat(list(map(heads.snippet, states)))[order],
        torch.cat(tags)[order],
    )


def _loss(network: Network, batch: Batch, polarity_weight: float) -> Tensor:
    height, width = batch.relevance.shape
    readings, all_features, tags = encode(network, batch.chunks, batch.order)
    asks, features = Readings(*(part[:height] for part in readings)), all_features[-width:]

    logits = relevance_logits(asks, features, batch.is_faq, batch.follows)
    unlikely = _UNLABELLED_WEIGHT * (batch.presumed_unrelated & (logits < _PLAUSIBLE))
    weights = batch.weights[:, None] * torch.where(batch.relevance.isnan(), unlikely, 1)
    relevance = _binary(logits, batch.relevance, weights) / height

    log_odds = polarity_logits(asks, features).log_softmax(-1)
    signs = batch.polarity.lerp(batch.polarity.mean(-1, keepdim=True), _POLARITY_SMOOTHING)
    polarity = -(signs * log_odds).sum() / signs.sum().clamp(min=1)

    questions = len(batch.intents)
    intents = readings.intents[:questions].log_softmax(-1).masked_fill(~batch.intents, -1e4)
    intent = -intents.logsumexp(-1).sum() / (questions - height)
    stranger = _binary(readings.stranger[:questions], batch.stranger, ~batch.stranger.isnan())
    several = _binary(readings.several[:questions], batch.several, ~batch.several.isnan())
    dish = _binary(tags[:questions], batch.dish, ~batch.dish.isnan())
    serious = _binary(features[:, SERIOUS], batch.serious, ~batch.serious.isnan())
    return (
        0.5 * relevance
        + polarity_weight * polarity
        + intent
        + (stranger + several + dish) / questions
        + 2 * serious / width
    )


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported()
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _binary(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), weights.float(), reduction="sum"
    )
