"""Builds a bundle with a generator from a recipe."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import torch
from pydantic import Field
from rich.progress import track

from wordofmouth.assistant import Assistant
from wordofmouth.errors import WomError
from wordofmouth.models.generator import base_of
from wordofmouth.models.generator_text import Vocabulary
from wordofmouth.training.fluent.export import export
from wordofmouth.training.fluent.network import AdaptedT5, Schedule, Shape
from wordofmouth.training.fluent.pairs import labelled_turns, response_cases, worth_learning

Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Recipe:
    """`data` has a knowledge.json, train/ and val/. One of val's `folds` is kept for tuning."""

    data: Path
    output: Path
    adapter: Shape
    schedule: Schedule
    base: str = "google/flan-t5-small"
    folds: Annotated[int, Field(ge=2)] = 3
    novelty: Share = 0.2
    typical_share: Share = 0.75


def build(recipe: Recipe) -> None:
    turns = labelled_turns(recipe.data, recipe.folds)
    try:
        recipe.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WomError(f"Cannot make {recipe.output}: {error.strerror}. Change -o.") from error
    base = base_of(recipe.base).fetch()
    extra = recipe.data / "train" / "responses-only.jsonl"
    with Assistant.open(recipe.data / "knowledge.json") as assistant:
        cases = response_cases(assistant, turns, extra if extra.is_file() else None)
        cases = worth_learning(assistant, cases, recipe.novelty, recipe.typical_share)
    if not cases:
        raise WomError(f"No response in {recipe.data} agrees with its evidence. Check the labels.")
    vocabulary = Vocabulary(base)
    pairs = [(vocabulary.ids(c.material.prompt), vocabulary.ids(c.response)) for c in cases]
    torch.manual_seed(0)
    network = AdaptedT5(base, recipe.adapter, (n for pair in pairs for ids in pair for n in ids))
    steps = network.fit(pairs, recipe.schedule)
    for _ in track(steps, f"Learning {len(pairs):,} responses", recipe.schedule.steps(len(pairs))):
        pass
    export(network, pairs, recipe.base, base, recipe.output)
    print(f"Wrote {recipe.output}. Use it with --style fluent --model {recipe.output}.")
