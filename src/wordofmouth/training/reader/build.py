"""Builds a bundle's reader from a recipe. Run again after a kill, it goes on where it stopped."""

import json
import random
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text
from wordofmouth.models.bundle import FORMAT_VERSION, MANIFEST, SHIPPED, Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.heads import HEADS_FILE
from wordofmouth.store.documents import content_hash
from wordofmouth.training.reader import calibrate
from wordofmouth.training.reader.batches import Batches
from wordofmouth.training.reader.corpus import Corpus, assemble
from wordofmouth.training.reader.export import export
from wordofmouth.training.reader.fit import fit
from wordofmouth.training.reader.network import Network
from wordofmouth.training.reader.settings import Recipe

_SAMPLED_POOLS = 40


def build(recipe: Recipe) -> None:
    corpus = assemble(recipe)
    if not corpus["pools"]:
        raise WomError(f"There are no pools in {recipe.written}. Set `written` to training-data.")
    finish(recipe, corpus, _train(recipe, corpus))


def finish(recipe: Recipe, corpus: Corpus, trained: Path) -> None:
    """Cuts are fitted after quantization, on what the run time computes.

    A shipped bundle of the same base lends its heads for understanding, until they are trained.
    """
    pools = random.Random(0).choices(corpus["pools"], k=_SAMPLED_POOLS)
    samples = [p.reviews[0][:3] for p in pools] + [a.questions for p in pools for a in p.asks[:1]]
    manifest: dict[str, Any] = {"format_version": FORMAT_VERSION}
    manifest["reader"] = export(trained, samples, recipe.output)
    manifest["reader"]["multilingual"] = recipe.reader.multilingual
    encoder = Encoder(Bundle(recipe.output, manifest))
    cases = list(calibrate.cases_of(corpus["held-out"], encoder))
    cuts = calibrate.fit_cuts(cases)
    manifest["cuts"] = asdict(cuts)
    if recipe.data:
        manifest["labelled"] = calibrate.fit_labelled(recipe.data / "dstc11", encoder, cuts)
    with atomic_text(recipe.output / MANIFEST) as file:
        json.dump(manifest, file, indent=1)
    for shipped in map(Bundle.open, SHIPPED):
        if shipped.manifest["reader"]["base"] == manifest["reader"]["base"]:
            shutil.copyfile(shipped.folder / HEADS_FILE, recipe.output / HEADS_FILE)
    print("On the held-out pools: F1 {:.3f}, silent {:.3f}.".format(*calibrate.scores(cases, cuts)))
    print(f"Wrote {recipe.output}. Use it with --model {recipe.output}.")


def _train(recipe: Recipe, corpus: Corpus) -> Path:
    settings = recipe.reader
    recipe.output.mkdir(parents=True, exist_ok=True)
    checkpoint = recipe.output / f"checkpoint-{content_hash(str(asdict(settings)))}.pt"
    torch.manual_seed(settings.seed)
    batches, start = Batches(corpus, settings), settings.start
    network = Network.load(start) if start else Network(settings.base, settings.rank)
    with tqdm(desc="Training", total=settings.steps, mininterval=20) as bar:
        for step, loss in fit(network, batches, settings, checkpoint):
            bar.set_postfix(loss=loss, refresh=False)
            bar.update(step - bar.n)
    network.save(trained := recipe.output / "trained.safetensors")
    return trained
