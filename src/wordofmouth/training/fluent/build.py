"""Builds a bundle with a generator from a recipe."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import torch
from pydantic import Field
from rich.progress import track

from wordofmouth.errors import WomError
from wordofmouth.models.generator import base_of
from wordofmouth.models.generator_text import Vocabulary
from wordofmouth.training.fluent.examples import read_examples, roughened
from wordofmouth.training.fluent.export import export
from wordofmouth.training.fluent.network import AdaptedT5, Schedule, Shape


@dataclass(frozen=True)
class Recipe:
    """An epoch sees `copies` of each example in `clauses`, most of them made rougher."""

    clauses: Path
    output: Path
    adapter: Shape
    schedule: Schedule
    base: str = "google/flan-t5-small"
    copies: Annotated[int, Field(ge=1)] = 1


def build(recipe: Recipe) -> None:
    examples = read_examples(recipe.clauses)
    try:
        recipe.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WomError(f"Cannot make {recipe.output}: {error.strerror}. Change -o.") from error
    base = base_of(recipe.base).fetch()
    vocabulary = Vocabulary(base)
    pairs = [
        (vocabulary.prompt(question, sentence), vocabulary.ids(clause))
        for question, sentence, clause in roughened(examples, recipe.copies)
    ]
    torch.manual_seed(0)
    network = AdaptedT5(base, recipe.adapter)
    steps, label = network.fit(pairs, recipe.schedule), f"Learning {len(examples):,} clauses"
    for _ in track(steps, label, recipe.schedule.steps(len(pairs))):
        pass
    export(network, pairs, recipe.base, base, recipe.output)
    print(f"Wrote {recipe.output}. Use it with --style fluent --model {recipe.output}.")
