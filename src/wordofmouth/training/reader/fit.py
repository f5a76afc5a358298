"""The training loop, which goes on from its checkpoint after a kill."""

from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor

from wordofmouth.training.reader.network import Network
from wordofmouth.training.reader.settings import Schedule

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
_CHECKPOINT_EVERY = 100


def fit(
    network: Network, loss_at: Callable[[int], Tensor], settings: Schedule, checkpoint: Path
) -> Iterator[tuple[int, float]]:
    """Yields the steps done with the last loss, and leaves the averaged weights in `network`."""
    torch.set_flush_denormal(True)
    if network.to(DEVICE).rank:
        network.halve_frozen_weights()
    trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    rates = {"body": settings.learning_rate, "heads": settings.head_learning_rate}
    groups = [{"params": [w for n, w in trained.items() if n.startswith(part)]} for part in rates]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    done, average = 0, {name: weight.detach().clone() for name, weight in trained.items()}
    if checkpoint.exists():
        done, weights, average, moments = torch.load(checkpoint, DEVICE)
        network.load_state_dict(weights, strict=False)
        optimizer.load_state_dict(moments)
    network.heads.train()
    for step in range(done, settings.steps):
        for group, rate in zip(optimizer.param_groups, rates.values(), strict=True):
            group["lr"] = rate * settings.rate(step)
        loss = loss_at(step)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        for name, weight in trained.items():
            average[name].lerp_(weight.detach(), max(1 - settings.average, 10 / (step + 10)))
        if (step + 1) % _CHECKPOINT_EVERY == 0 or step + 1 == settings.steps:
            draft = checkpoint.with_suffix(".part")
            torch.save((step + 1, trained, average, optimizer.state_dict()), draft)
            draft.replace(checkpoint)
        yield step + 1, loss.item()
    network.eval().cpu().load_state_dict(average, strict=False)
