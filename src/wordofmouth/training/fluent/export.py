"""Writes a trained network as a bundle."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor

from wordofmouth.files import atomic_text
from wordofmouth.models.bundle import FORMAT_VERSION, MANIFEST, Bundle
from wordofmouth.models.generator import ADAPTER, TASK
from wordofmouth.models.generator_conversion import channel_group
from wordofmouth.models.preparing import BASE_WEIGHTS, file_digest
from wordofmouth.training.fluent.network import AdaptedT5, TokenPair

_CALIBRATION_PAIRS = 48


def export(
    network: AdaptedT5, pairs: Sequence[TokenPair], base_name: str, base: Path, folder: Path
) -> None:
    """`pairs` are the last ones that it learnt. Other parts of a bundle in `folder` are kept."""
    known = Bundle.open(folder).manifest if (folder / MANIFEST).exists() else {}
    peaks = _input_peaks(network, pairs[:: max(len(pairs) // _CALIBRATION_PAIRS, 1)])
    save_file(network.adapter() | peaks, folder / ADAPTER)
    (folder / ADAPTER).chmod(0o644)
    entry = {
        "task": TASK,
        "base": base_name,
        "base_fingerprint": file_digest(base / BASE_WEIGHTS),
        "fingerprint": file_digest(folder / ADAPTER),
    }
    with atomic_text(folder / MANIFEST) as file:
        json.dump(known | {"format_version": FORMAT_VERSION, "generator": entry}, file, indent=1)


@torch.no_grad()
def _input_peaks(network: AdaptedT5, pairs: Sequence[TokenPair]) -> dict[str, Tensor]:
    """How large each input channel of a projection gets, as a share of its largest."""
    peaks: dict[str, Tensor] = {}

    def record(name: str, _: torch.nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peak = inputs[0][0].float().abs().amax(0)
        peaks[name] = peak.maximum(peaks.get(name, peak))

    for name, module in network.model.named_modules():
        if channel_group(name):
            module.register_forward_pre_hook(partial(record, f"{name}.weight.peaks"))
    with network.autocast():
        for prompt, reply in pairs:
            network.model(input_ids=network.padded([prompt]), labels=network.padded([reply]))
    return {name: (peak / peak.max()).half().cpu() for name, peak in peaks.items()}
