"""Builds a bundle's reader from a recipe. Run again after a kill, it goes on where it stopped."""

import json
import random
import shutil
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text
from wordofmouth.models.bundle import FORMAT_VERSION, MANIFEST, SHIPPED, Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.heads import HEADS_FILE
from wordofmouth.models.weights import FLOAT_GRAPH, QUESTIONS
from wordofmouth.store.documents import content_hash
from wordofmouth.training.data import DSTC11, public_source
from wordofmouth.training.reader import calibrate
from wordofmouth.training.reader.batches import Batches
from wordofmouth.training.reader.corpus import Corpus, assemble
from wordofmouth.training.reader.export import export
from wordofmouth.training.reader.fit import DEVICE, fit
from wordofmouth.training.reader.loss import reading_loss
from wordofmouth.training.reader.network import Network
from wordofmouth.training.reader.questions import Lessons, distance, student_of
from wordofmouth.training.reader.settings import Draws, Recipe
from wordofmouth.training.reader.teacher import Teacher

_SAMPLED_POOLS = 40


def build(recipe: Recipe) -> None:
    corpus = assemble(recipe)
    if not corpus["pools"]:
        raise WomError(f"There are no pools in {recipe.written}. Set `written` to training-data.")
    if recipe.questions and not 0 < recipe.reader.rank <= recipe.questions.rank:
        raise WomError("[questions] needs a reader with a `rank`, and one at least as large.")
    if recipe.tuning and not recipe.questions:
        raise WomError("[tuning] needs the encoder of [questions]. Add that table, or drop this.")
    trained = _train_reader(recipe, corpus)
    questions = _train_questions(recipe, corpus, trained)
    if recipe.tuning and questions:
        questions = _tune(recipe, recipe.tuning, corpus, trained, questions)
    finish(recipe, corpus, trained, questions)


def finish(recipe: Recipe, corpus: Corpus, trained: Path, questions: Path | None) -> None:
    """Cuts are fitted after quantization, on what the run time computes.

    A shipped bundle of the same base lends its heads for understanding, until they are trained.
    """
    pools = random.Random(0).choices(corpus["pools"], k=_SAMPLED_POOLS)
    samples = [p.reviews[0][:3] for p in pools] + [a.questions for p in pools for a in p.asks[:1]]
    manifest: dict[str, Any] = {"format_version": FORMAT_VERSION}
    manifest["reader"] = export(trained, samples, recipe.output)
    manifest["reader"]["multilingual"] = recipe.reader.multilingual
    if questions:
        (folder := recipe.output / QUESTIONS).mkdir(exist_ok=True)
        asked = [ask.questions[:1] for pool in pools for ask in pool.asks[:4]]
        manifest["reader"][QUESTIONS] = export(questions, asked, folder)["fingerprint"]
        (folder / FLOAT_GRAPH).unlink()
    encoder = Encoder(Bundle(recipe.output, manifest))
    cases = list(calibrate.cases_of(corpus["held-out"], encoder))
    cuts = calibrate.fit_cuts(cases)
    manifest["cuts"] = asdict(cuts)
    if track := public_source(recipe.data, DSTC11):
        manifest["labelled"] = calibrate.fit_labelled(track, encoder, cuts)
    with atomic_text(recipe.output / MANIFEST) as file:
        json.dump(manifest, file, indent=1)
    for shipped in map(Bundle.open, SHIPPED):
        if shipped.manifest["reader"]["base"] == manifest["reader"]["base"]:
            shutil.copyfile(shipped.folder / HEADS_FILE, recipe.output / HEADS_FILE)
    print("On the held-out pools: F1 {:.3f}, silent {:.3f}.".format(*calibrate.scores(cases, cuts)))
    print(f"Wrote {recipe.output}. Use it with --model {recipe.output}.")


def _train_reader(recipe: Recipe, corpus: Corpus) -> Path:
    settings = recipe.reader
    torch.manual_seed(settings.seed)
    batches, start = Batches(corpus, settings, bool(settings.teacher)), settings.start
    network = Network.load(start) if start else Network(settings.base, settings.rank)
    network.body.encoder.layer[: settings.frozen_layers].requires_grad_(False)
    teacher = Teacher(Network.load(settings.teacher).to(DEVICE)) if settings.teacher else None
    return _trained(
        network,
        lambda step: reading_loss(network, teacher, batches.draw(step)),
        [settings],
        recipe.output / "trained.safetensors",
    )


def _train_questions(recipe: Recipe, corpus: Corpus, trained: Path) -> Path | None:
    if not (settings := recipe.questions):
        return None
    teacher, lessons = _frozen(trained), Lessons(corpus, settings)
    student = student_of(Network.load(trained), settings)
    return _trained(
        student,
        lambda step: distance(student, teacher, lessons.draw(step)),
        [recipe.reader, settings],
        recipe.output / "trained-questions.safetensors",
    )


def _tune(recipe: Recipe, settings: Draws, corpus: Corpus, trained: Path, questions: Path) -> Path:
    reader, asker = _frozen(trained), Network.load(questions)
    batches = Batches(corpus, settings)
    return _trained(
        asker,
        lambda step: reading_loss(reader, None, batches.draw(step), asker),
        [recipe.reader, recipe.questions, settings],
        recipe.output / "tuned-questions.safetensors",
    )


def _frozen(path: Path) -> Network:
    network = Network.load(path)
    network.merge_adapter()
    network.requires_grad_(False).to(DEVICE).halve_frozen_weights()
    return network


def _trained(
    network: Network, loss_at: Callable[[int], Tensor], settings: list[Any], path: Path
) -> Path:
    """The last of `settings` is this run's. A change to any of them starts it afresh."""
    path.parent.mkdir(parents=True, exist_ok=True)
    checkpoint = path.with_name(f"checkpoint-{content_hash(str(settings))}.pt")
    with tqdm(desc="Training", total=settings[-1].steps, mininterval=20) as bar:
        for step, loss in fit(network, loss_at, settings[-1], checkpoint):
            bar.set_postfix(loss=loss, refresh=False)
            bar.update(step - bar.n)
    network.save(path)
    return path
