"""From a checked recipe to a bundle."""

import json
import shutil
from datetime import timedelta
from pathlib import Path
from typing import Any

from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from transformers import AutoConfig

from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text, read_json
from wordofmouth.models.bundle import FORMAT_VERSION, MANIFEST, Bundle
from wordofmouth.research.ensemble.similarities import weighted
from wordofmouth.research.evaluation.study import STUDY_FOLDER
from wordofmouth.research.experts.panel import EXPERTS_FOLDER, PRECEDENTS
from wordofmouth.research.experts.reading import MAX_RESPONSE_TOKENS
from wordofmouth.research.experts.runtime import loading
from wordofmouth.research.experts.sampling import quantize
from wordofmouth.research.training.assembly import Assembly
from wordofmouth.research.training.corpus import Corpus
from wordofmouth.research.training.experts import RECORD, School
from wordofmouth.research.training.outputs import Examiner
from wordofmouth.research.training.settings import STAGE_KINDS, Recipe
from wordofmouth.research.training.synonyms import Thesaurus

# The other processes wait while the first translates, which can take days.
_PATIENCE = timedelta(days=14)


def build(recipe: Recipe) -> None:
    _refuse_foreign_output(recipe.output)
    corpus = Corpus.read(recipe.data, recipe.validation)
    _check_tools(recipe)
    accelerator = Accelerator(
        kwargs_handlers=[
            DistributedDataParallelKwargs(find_unused_parameters=True),
            InitProcessGroupKwargs(timeout=_PATIENCE),
        ]
    )
    school = School(recipe, corpus, accelerator)
    try:
        recipe.output.mkdir(parents=True, exist_ok=True)
        folders = {name: school.trained(name) for name in recipe.experts}
        accelerator.end_training()
        if accelerator.is_main_process:
            _write_bundle(recipe, corpus, folders)
    except OSError as error:
        raise WomError(
            f"Cannot write {error.filename or recipe.output}: {error.strerror or error}. "
            "Make room or choose another folder, and run the command again to resume."
        ) from error


def _refuse_foreign_output(output: Path) -> None:
    if any((output / name).exists() for name in (MANIFEST, EXPERTS_FOLDER, STUDY_FOLDER)):
        ours = (output / MANIFEST).is_file() and "stages" in Bundle.open(output).manifest
        if not ours:
            raise WomError(f"{output} holds files that training would replace. Choose another.")


def _check_tools(recipe: Recipe) -> None:
    """Find out now, and not hours in, that a model, WordNet or Java is missing."""
    for name, settings in recipe.experts.items():
        config = _configuration(settings.model)
        continues = settings.kind == "generator" and not config.is_encoder_decoder
        if continues and name in _sampled(recipe):
            raise WomError(f"`sampling` needs encoder-decoders, and {settings.model} is none.")
        room = getattr(config, "max_position_embeddings", 0) - continues * MAX_RESPONSE_TOKENS
        if 0 < room < settings.max_tokens:
            raise WomError(
                f"{settings.model} reads less. Set `experts.{name}.max_tokens` to {room}."
            )
    if recipe.noise and any(settings.denoise for settings in recipe.experts.values()):
        Thesaurus(recipe.noise.wordnet)
        for model in {way.model for trip in recipe.noise.languages.values() for _, way in trip}:
            _configuration(model)
    for similarity, _ in weighted(recipe.respond.similarities) if recipe.respond else ():
        similarity(["quiet"], ["quiet"])


def _sampled(recipe: Recipe) -> list[str]:
    return recipe.respond.experts if recipe.respond and recipe.respond.sampling else []


def _ready_to_sample(recipe: Recipe, corpus: Corpus, folders: dict[str, Path], to: Path) -> None:
    """The precedents are the responses of train and of all val."""
    parts = ["train", "val", "tune", *([] if recipe.validation.report else ["report"])]
    precedents = [
        (turns[-1].text, corpus.knowledge.named(label.knowledge), label.response)
        for turns, label, *_ in corpus.examples(parts)
        if label.response
    ]
    (to / PRECEDENTS).write_text(json.dumps(precedents), encoding="utf-8")
    for name in _sampled(recipe):
        quantize(folders[name], (response for *_, response in precedents))


def _configuration(model: str) -> Any:
    with loading(model):
        return AutoConfig.from_pretrained(model)


def _write_bundle(recipe: Recipe, corpus: Corpus, folders: dict[str, Path]) -> None:
    """Build beside the bundle that is there, so that a kill leaves it usable until the swap."""
    draft = recipe.output / ".part"
    shutil.rmtree(draft, ignore_errors=True)
    examiner = Examiner(folders, corpus.knowledge)
    stages = Assembly(recipe, corpus, examiner, draft / STUDY_FOLDER).stages()
    (draft / EXPERTS_FOLDER).mkdir()
    if _sampled(recipe):
        _ready_to_sample(recipe, corpus, folders, draft / EXPERTS_FOLDER)
    for name in folders.keys() & {name for plan in stages.values() for name in plan["experts"]}:
        shutil.copytree(folders[name], draft / EXPERTS_FOLDER / name)
    manifest: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "stages": stages,
        "studied": {stage: recipe.serving(stage) for stage in STAGE_KINDS},
        "recipe": recipe.model_dump(mode="json"),
        "data_fingerprint": corpus.fingerprint,
        "training": {name: read_json(folder / RECORD) for name, folder in folders.items()},
    }
    # In this order, no manifest ever stands beside another run's experts.
    for name in (EXPERTS_FOLDER, STUDY_FOLDER):
        shutil.rmtree(recipe.output / name, ignore_errors=True)
    with atomic_text(recipe.output / MANIFEST) as file:
        print(json.dumps(manifest, indent=2), file=file)
    for name in (EXPERTS_FOLDER, STUDY_FOLDER):
        (draft / name).rename(recipe.output / name)
    draft.rmdir()
