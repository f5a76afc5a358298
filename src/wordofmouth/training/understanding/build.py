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
from wordofmouth.training.understanding import examples
from wordofmouth.training.understanding.choice import fit_choice
from wordofmouth.training.understanding.markup import Example, Writer
from wordofmouth.training.understanding.network import fit, lesson_of
from wordofmouth.training.understanding.pairs import fit_pairs, hardest_first
from wordofmouth.training.understanding.scores import accuracies

# The choice among recent entities reads whole pools, so the quickest bundle fits it for all.
_FITS_THE_CHOICE = "fast"
_SHARES = {"written": 0.41, "loose": 0.11, "pools": 0.19, "shoppers": 0.04, "track": 0.25}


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
    ranked, half = hardest_first(track), counts["track"] // 2
    hard = ranked[:half] + writer.random.sample(ranked[half:], min(half, len(ranked[half:])))
    with progress_bar(len(others + hard), "Encoding turns") as advance:
        lessons = [
            lesson_of(e, features_of(encoder.question(e.text)))
            for e in others + hard
            if not advance(1)
        ]
    weights = fit(lessons, recipe.passes) | {"pairs": fit_pairs(track + others)}
    halves = {name: np.ascontiguousarray(own, np.float16) for name, own in weights.items()}
    (bundle.folder / HEADS_FILE).write_bytes(save(halves))
    if recipe.output == _FITS_THE_CHOICE:
        with atomic_text(WEIGHTS_FILE) as file:
            json.dump(fit_choice(recipe.data, recipe.written, recipe.output), file, indent=0)
    asked = examples.pool_questions(recipe.data, recipe.written, held_out=True)
    tests = {
        "written": unseen,
        "pools": [writer.write(template, untidy=False) for template in asked],
        "DSTC11 and MultiWOZ": unseen_track,
    }
    for name, own in tests.items():
        scores = accuracies(encoder, Heads.of(bundle), own)
        print(f"{len(own):,} held-out turns, {name}:", *(f"{k} {v:.3f}" for k, v in scores.items()))


def _track_turns(data: Path, writer: Writer) -> tuple[list[Example], list[Example]]:
    with open_source(data / "dstc11" / "knowledge.json") as store:
        finder = MentionFinder(store)
        templates = list(examples.track_turns(data, lambda t: mask_names(t, finder.find(t))))
    seen, unseen = ([t for t in templates if examples.is_held_out(t.text) == out] for out in (0, 1))
    return [examples.from_track(t, writer) for t in seen], [
        examples.from_track(t, writer) for t in unseen
    ]


def _without(turns: Iterable[Example], unseen: Iterable[Example]) -> list[Example]:
    texts = {examples.bare(example.text) for example in unseen}
    return [example for example in turns if examples.bare(example.text) not in texts]
