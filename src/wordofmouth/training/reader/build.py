"""Builds a bundle's reader from a recipe. Run again after a kill, it goes on where it stopped."""

from dataclasses import asdict
from pathlib import Path

import torch
from tqdm import tqdm

from wordofmouth.store.documents import content_hash
from wordofmouth.training.reader.batches import Batches
from wordofmouth.training.reader.corpus import Corpus, assemble
from wordofmouth.training.reader.fit import fit
from wordofmouth.training.reader.network import Network
from wordofmouth.training.reader.settings import Recipe

TRAINED = "reader.safetensors"


def build(recipe: Recipe) -> None:
    corpus = assemble(recipe)
    _train(recipe, corpus)


def _train(recipe: Recipe, corpus: Corpus) -> Path:
    settings = recipe.reader
    recipe.output.mkdir(parents=True, exist_ok=True)
    checkpoint = recipe.output / f"checkpoint-{content_hash(str(asdict(settings)))}.pt"
    torch.manual_seed(settings.seed)
    batches = Batches(corpus, settings)
    network = (
        Network.load(settings.start) if settings.start else Network(settings.base, settings.rank)
    )
    with tqdm(desc="Training", total=settings.steps, mininterval=20) as bar:
        for step, loss in fit(network, batches, settings, checkpoint):
            bar.set_postfix(loss=loss, refresh=False)
            bar.update(step - bar.n)
    network.save(recipe.output / TRAINED)
    return recipe.output / TRAINED
