"""Training a bundle's heads, and scoring them on turns that they never saw."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from wordofmouth.files import atomic_text
from wordofmouth.ingest.sources import open_source
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.heads import HEADS_FILE, Heads, features_of, trained_on
from wordofmouth.progress import progress_bar
from wordofmouth.stages.understand.choice import WEIGHTS_FILE
from wordofmouth.stages.understand.mentions import MentionFinder, mask_names
from wordofmouth.training.data import DSTC11, public_source
from wordofmouth.training.understanding import examples
from wordofmouth.training.understanding.choice import fit_choice
from wordofmouth.training.understanding.markup import Example, Template, Writer
from wordofmouth.training.understanding.network import fit, lesson_of
from wordofmouth.training.understanding.pairs import fit_pairs, hardest_first
from wordofmouth.training.understanding.scores import accuracies

# The choice among recent entities reads whole pools, so the quickest bundle fits it for all.
_FITS_THE_CHOICE = "fast"
_SHARES = {"written": 0.38, "loose": 0.07, "pools": 0.26, "shoppers": 0.04, "track": 0.25}
_TRANSLATED = {"written": 0.75, "loose": 0.12, "pools": 0.13}
_HARDEST, _EVERY_SCORED, _REPEATED_TEXTS = 800, 3, 2_048


@dataclass(frozen=True)
class Recipe:
    """`output` is a bundle's name or folder. It encodes `texts`, or its own `more_texts`.

    A multilingual one also encodes `translated_texts` for each of `written`'s languages.
    """

    data: Path
    written: Path
    output: str
    texts: int
    passes: int
    translated_texts: int = 0
    more_texts: dict[str, int] = field(default_factory=dict)
    more_passes: dict[str, int] = field(default_factory=dict)


def build(recipe: Recipe) -> None:
    bundle = Bundle.open(recipe.output).providing("reader")
    encoder, writer = Encoder(bundle), examples.writer_for(recipe.written, recipe.data)
    size = recipe.more_texts.get(recipe.output, recipe.texts)
    counts = {source: round(share * size) for source, share in _SHARES.items()}
    track, unseen_track = _track_turns(recipe.data, writer)
    unseen = examples.held_out_turns(recipe.written, writer)
    paths, asked = [*recipe.written.glob("turns/*.txt")], _by_language(recipe, held_out=False)
    sources = [
        islice(examples.written_turns(paths, writer, loose=False), counts["written"]),
        islice(examples.written_turns(paths, writer, loose=True), counts["loose"]),
        examples.some(asked.pop("en"), counts["pools"], writer),
        examples.some(examples.shoppers_questions(recipe.data), counts["shoppers"], writer),
    ]
    others = _without([example for source in sources for example in source], unseen)
    ranked, half = hardest_first(track) if track else [], counts["track"] // 2
    hard = ranked[:half] + writer.random.sample(ranked[half:], min(half, len(ranked[half:])))
    turns = hard + others
    for code in asked if encoder.multilingual else ():
        own = examples.translator_for(recipe.written / "languages" / code, writer)
        turns += (examples.as_detected(e, own) for e in _translated(recipe, own, asked[code]))
    lessons, question = [], lru_cache(_REPEATED_TEXTS)(encoder.question)
    with progress_bar(len(turns), "Encoding turns") as advance:
        for example in turns:
            features = features_of(question(example.text), example.language)
            lessons.append(lesson_of(example, features))
            advance(1)
    passes = recipe.more_passes.get(recipe.output, recipe.passes)
    weights = fit(lessons + 2 * lessons[:_HARDEST], passes)
    weights["pairs"] = fit_pairs(track + others)
    halves = {name: np.ascontiguousarray(own, np.float16) for name, own in weights.items()}
    (bundle.folder / HEADS_FILE).write_bytes(save(halves, trained_on(bundle)))
    if recipe.output == _FITS_THE_CHOICE:
        with atomic_text(WEIGHTS_FILE) as file:
            json.dump(fit_choice(recipe.data, recipe.written, recipe.output), file, indent=0)
    tests = {"written": unseen, "DSTC11 and MultiWOZ": unseen_track}
    for code, templates in _by_language(recipe, held_out=True).items():
        own = examples.translator_for(recipe.written / "languages" / code, writer)
        if code == "en":
            tests["pools"] = [writer.write(one, untidy=False) for one in templates][::_EVERY_SCORED]
        elif encoder.multilingual:
            tests.setdefault("translated", []).extend(own.write(one, False) for one in templates)
    for name, turns in filter(lambda test: test[1], tests.items()):
        scores = accuracies(encoder, Heads.of(bundle), turns)
        shown = (f"{head} {share:.3f}" for head, share in scores.items())
        print(f"{len(turns):,} held-out turns, {name}:", *shown)


def _by_language(recipe: Recipe, held_out: bool) -> dict[str, list[Template]]:
    asked = defaultdict(list)
    for code, template in examples.pool_questions(recipe.data, recipe.written, held_out):
        asked[code].append(template)
    return asked


def _translated(recipe: Recipe, writer: Writer, asked: list[Template]) -> Iterator[Example]:
    """A language without turns of its own has only the reader's questions, and more of them."""
    counts = {name: round(share * recipe.translated_texts) for name, share in _TRANSLATED.items()}
    paths = [*recipe.written.glob(f"languages/{writer.language.code}/turns.txt")]
    yield from examples.some(asked, counts["pools"] * (1 if paths else 2), writer)
    yield from islice(examples.written_turns(paths, writer, loose=False), counts["written"])
    yield from islice(examples.written_turns(paths, writer, loose=True), counts["loose"])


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
