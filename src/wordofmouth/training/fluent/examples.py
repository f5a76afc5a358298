"""The examples that the adapter learns, and rougher copies of them."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wordofmouth.errors import WomError
from wordofmouth.models.generator_text import NO_CLAUSE
from wordofmouth.stages.wording.retelling import grammar

_PUNCTUATION = re.compile(r"[.,;:!?()\"](?!\d)")
_JOINTS = (", ", ", ", " and ", ", and ", " but ", ", but ", " - ")
_JOINED, _UNPUNCTUATED = 0.4, 0.3


class Example(NamedTuple):
    question: str
    sentence: str
    clause: str


def read_examples(path: Path) -> list[Example]:
    """A line is a sentence, or `? question | clause` for the last one."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise WomError(f"Cannot read {path} as text. Check `clauses` in the recipe.") from error
    examples, sentence = [], ""
    for number, line in enumerate(lines, 1):
        if not line.startswith("? "):
            sentence = line
            continue
        question, _, clause = (part.strip() for part in line[2:].rpartition("|"))
        if grammar("en").adds_words(clause, sentence):
            raise WomError(
                f"The clause on line {number} of {path} has words that are not in its sentence. "
                "Correct or remove it."
            )
        examples.append(Example(question, sentence, clause))
    if not examples:
        raise WomError(f"{path} has no line like `? question | clause`. Check `clauses`.")
    return examples


def roughened(examples: Sequence[Example], copies: int) -> Iterator[Example]:
    """Each example, and copies that run on into another sentence or lose their punctuation."""
    rng = random.Random(0)
    yield from examples
    for example in [*examples] * (copies - 1):
        text = example.sentence
        is_joined = example.clause != NO_CLAUSE and rng.random() < _JOINED
        is_unpunctuated = rng.random() < _UNPUNCTUATED
        if is_joined:
            first, second = rng.sample([text, rng.choice(examples).sentence], 2)
            if second[1:2].islower() and second.split()[0] not in example.clause:
                second = second[0].lower() + second[1:]
            text = first.rstrip(".!") + (" " if is_unpunctuated else rng.choice(_JOINTS)) + second
        if is_unpunctuated:
            text = _PUNCTUATION.sub("", text).replace("'", rng.choice([" ", ""]))
        yield example._replace(sentence=text)
