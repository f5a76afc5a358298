"""Builds a default bundle from a recipe. Run again after a kill, it goes on where it stopped.

Training pauses before it has seen the validation split, to fit the cuts and the weights of
`--labelled` there. It then goes on with all the data.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from wordofmouth.errors import WomError
from wordofmouth.files import atomic_text
from wordofmouth.ingest.sources import open_source
from wordofmouth.models.bundle import FORMAT_VERSION, MANIFEST, Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.read.labelled import SIGNALS, LabelledSelector
from wordofmouth.stages.read.labelled_sets import read_sets
from wordofmouth.stages.read.select import Cuts, EncoderSelector
from wordofmouth.stages.understand.tracking.mentions import MentionFinder
from wordofmouth.store.documents import content_hash
from wordofmouth.training.default import calibrate
from wordofmouth.training.default.assemble import assemble
from wordofmouth.training.default.export import export
from wordofmouth.training.default.fit import fit
from wordofmouth.training.default.network import Network
from wordofmouth.training.default.phrasing import fit_phrasing
from wordofmouth.training.default.settings import Settings
from wordofmouth.training.tracker import train_tracker


@dataclass(frozen=True)
class Recipe:
    """`data` has the public data sets, and `written` the model-written ones."""

    data: Path
    written: Path
    output: Path
    encoder: Settings

    @property
    def dstc11(self) -> Path:
        return self.data / "dstc11"


def build(recipe: Recipe) -> None:
    for folder in (recipe.dstc11, recipe.written):
        if not folder.is_dir():
            raise WomError(f"There is no folder {folder}. Set `data` and `written` in the recipe.")
    work = recipe.output / f"work-{content_hash(asdict(recipe.encoder))}"
    if not (work / MANIFEST).exists():
        _train_encoder(recipe, work / "checkpoint.pt", work, final=False)
    fitted = fit_decoding(recipe, Bundle.open(work))
    bundle = _train_encoder(recipe, work / "checkpoint.pt", recipe.output, final=True)
    train_tracker(recipe.dstc11, recipe.written / "conversations", Encoder(bundle), recipe.output)
    _write_manifest(recipe.output, bundle.manifest | fitted | {"tracker": {}})
    print(f"Wrote {recipe.output}. Use it with --model {recipe.output}.")


def fit_decoding(recipe: Recipe, bundle: Bundle) -> dict[str, Any]:
    """The manifest's `cuts` and `labelled`, from a bundle that was trained without val."""
    encoder, dstc11 = Encoder(bundle), recipe.dstc11
    with open_source(dstc11 / "knowledge.json", encoder) as store:
        cases = calibrate.held_out_turns(dstc11 / "val", store, encoder)
        cuts = calibrate.fit_cuts(cases, Cuts())
        sets, unfitted = read_sets([dstc11 / "train"], store), dict.fromkeys(SIGNALS, 0.0)
        selector = LabelledSelector(
            EncoderSelector(bundle), sets, MentionFinder(store), encoder, unfitted
        )
        return {"cuts": asdict(cuts), "labelled": calibrate.fit_labelled(cases, cuts, selector)}


def _train_encoder(recipe: Recipe, checkpoint: Path, folder: Path, final: bool) -> Bundle:
    settings, splits = recipe.encoder, ["train", "val"] if final else ["train"]
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    with open_source(recipe.dstc11 / "knowledge.json", Encoder(Bundle.open())) as store:
        folders = [recipe.dstc11 / split for split in splits]
        corpus = assemble(recipe.data, recipe.written, store, folders)
    if not final:
        domains = corpus.pools["domains"]
        domains[:] = [pool for pool in domains if pool.name not in settings.held_out]
    torch.manual_seed(settings.seed)
    try:
        tokenizer = AutoTokenizer.from_pretrained(settings.base).backend_tokenizer
        backbone = AutoModel.from_pretrained(
            settings.base,
            hidden_dropout_prob=settings.dropout,
            attention_probs_dropout_prob=settings.dropout,
        )
    except OSError as error:
        raise WomError(
            f"Cannot load {settings.base}. Fetch it from huggingface.co, and set `base` in the "
            "recipe to its folder."
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    network = Network(backbone, backbone.config.hidden_size)
    until = settings.first.steps + final * settings.final.steps
    with tqdm(desc=f"Training on {' and '.join(splits)}", total=until, mininterval=5) as bar:
        for step in fit(network, tokenizer, corpus, settings, checkpoint, until):
            bar.update(step - bar.n)
    entry = export(network, fit_phrasing(corpus, tokenizer), tokenizer, folder)
    entry |= {"base": settings.base, "trained_on": splits}
    return _write_manifest(folder, {"format_version": FORMAT_VERSION, "encoder": entry, "cuts": {}})


def _write_manifest(folder: Path, manifest: dict[str, Any]) -> Bundle:
    with atomic_text(folder / MANIFEST) as file:
        json.dump(manifest, file, indent=1)
    return Bundle.open(folder)
