"""Training a bundle's heads, and scoring them on turns that they never saw."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from wordofmouth.files import atomic_text
from wordofmouth.ingest.sources import open_source
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.heads import HEADS_FILE, Heads, features_of
from wordofmouth.progress import progress_bar
from wordofmouth.stages.understand.choice import WEIGHTS_FILE
from wordofmouth.stages.understand.mentions import MentionFinder, mask_names
from wordofmouth.training.data import DSTC11, public_source
from wordofmouth.training.understanding import examples
from wordofmouth.training.understanding.choice import fit_choice
from wordofmouth.training.understanding.markup import Example, Writer
from wordofmouth.training.understanding.network import fit, lesson_of
from wordofmouth.training.understanding.pairs import fit_pairs, hardest_first
from wordofmouth.training.understanding.scores import accuracies

# The choice among recent entities reads whole pools, so the quickest bundle fits it for all.
_FITS_THE_CHOICE = "fast"
_SHARES = {"written": 0.4, "loose": 0.11, "pools": 0.16, "shoppers": 0.04, "track": 0.29}
_HARDEST, _EVERY_SCORED = 800, 3


@dataclass(frozen=True)
class Recipe:
    """`output` is a bundle's name or folder. It encodes `texts`, or its own `more_texts`."""

    data: Path
    written: Path
    output: str
    texts: int
    passes: int
    more_texts: dict[str, int] = field(default_factory=dict)


def build(recipe: Recipe) -> None:
    bundle = Bundle.open(recipe.output).providing("reader")
    encoder, writer = Encoder(bundle), examples.writer_for(recipe.written, recipe.data)
    size = recipe.more_texts.get(recipe.output, recipe.texts)
    counts = {source: round(share * size) for source, share in _SHARES.items()}
    track, unseen_track = _track_turns(recipe.data, writer)
    unseen = examples.held_out_turns(recipe.written, writer)
    sources = [
        islice(examples.written_turns(recipe.written, writer, loose=False), counts["written"]),
        islice(examples.written_turns(recipe.written, writer, loose=True), counts["loose"]),
        examples.some(
            examples.pool_questions(recipe.data, recipe.written), counts["pools"], writer
        ),
        examples.some(examples.shoppers_questions(recipe.data), counts["shoppers"], writer),
    ]
    others = _without([example for source in sources for example in source], unseen)
    ranked, half = hardest_first(track) if track else [], counts["track"] // 2
    hard = ranked[:half] + writer.random.sample(ranked[half:], min(half, len(ranked[half:])))
    lessons = []
    with progress_bar(len(hard + others), "Encoding turns") as advance:
        for example in hard + others:
            lessons.append(lesson_of(example, features_of(encoder.question(example.text))))
            advance(1)
    weights = fit(lessons + 2 * lessons[:_HARDEST], recipe.passes)
    weights["pairs"] = fit_pairs(track + others)
    halves = {name: np.ascontiguousarray(own, np.float16) for name, own in weights.items()}
    (bundle.folder / HEADS_FILE).write_bytes(save(halves))
    if recipe.output == _FITS_THE_CHOICE:
        with atomic_text(WEIGHTS_FILE) as file:
            json.dump(fit_choice(recipe.data, recipe.written, recipe.output), file, indent=0)
    asked = examples.pool_questions(recipe.data, recipe.written, held_out=True)
    tests = {
        "written": unseen,
        "pools": [writer.write(template, untidy=False) for template in asked][::_EVERY_SCORED],
        "DSTC11 and MultiWOZ": unseen_track,
    }
    for name, own in filter(lambda test: test[1], tests.items()):
        scores = accuracies(encoder, Heads.of(bundle), own)
        print(f"{len(own):,} held-out turns, {name}:", *(f"{k} {v:.3f}" for k, v in scores.items()))


def _track_turns(data: Path, writer: Writer) -> tuple[list[Example], list[Example]]:
    if not (track := public_source(data, DSTC11)):
        return [], []
    with open_source(track / "knowledge.json") as store:
        finder = MentionFinder(store)
        templates = list(examples.track_turns(data, track, lambda t: mask_names(t, finder.find(t))))
    seen: list[Example] = []
    unseen: list[Example] = []
    for template in templates:
        own = unseen if examples.is_held_out(template.text) else seen
        own.append(examples.from_track(template, writer))
    return seen, unseen


def _without(turns: Iterable[Example], unseen: Iterable[Example]) -> list[Example]:
    texts = {examples.bare(example.text) for example in unseen}
    return [example for example in turns if examples.bare(example.text) not in texts]
