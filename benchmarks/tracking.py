"""The accuracy of understanding, and its CPU time by the size of the catalogue.

python benchmarks/tracking.py [--dstc11 SPLIT] [--entities 1000 100000] [--model NAME]
    [--translated]
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from wordofmouth import Assistant
from wordofmouth.dialogue import Turn
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.vectors import QuestionVectors
from wordofmouth.store.filters import NO_FILTERS
from wordofmouth.store.lexicon import word_list
from wordofmouth.training.understanding.conversations import (
    Case,
    fill_store,
    track_cases,
    written_cases,
)

WRITTEN = Path(__file__).parents[1] / "training-data"
DIALOGUES = 300


class TimedEncoder(Encoder):
    """Keeps the encoder's time and passes apart."""

    def __init__(self, encoder: Encoder) -> None:
        vars(self).update(vars(encoder))
        self.times: list[float] = []

    def question(self, text: str) -> QuestionVectors:
        started = time.process_time()
        vectors = super().question(text)
        self.times.append(time.process_time() - started)
        return vectors


def report(title: str, cases: Iterable[Case]) -> None:
    times, passes, right = [], [], []
    for case in cases:
        encoder = TimedEncoder(case.assistant.encoder)
        planner = replace(case.assistant.planner, encoder=encoder)
        started = time.process_time()
        plan = planner.plan(case.turns, case.page, NO_FILTERS)
        times.append(1000 * (time.process_time() - started - sum(encoder.times)))
        passes.append(len(encoder.times))
        right.append(case.is_met_by(plan))
    print(
        f"{title}: {statistics.mean(right):.1%} of {len(right):,} right; "
        f"{statistics.mean(passes):.2f} encoder passes, and besides them a median of "
        f"{statistics.median(times):.2f} ms"
    )


def invented_cases(count: int, model: str | None) -> Iterator[Case]:
    """Ten turns that name three entities, among names of two dictionary words and a type word."""
    generator = random.Random(0)
    words = [word for word in sorted(word_list("dictionary")) if len(word) > 4][::4]
    names: dict[str, None] = {}
    while len(names) < count:
        kind = generator.choice(["hotel", "inn", "lodge", "guest house"])
        names[" ".join([*generator.sample(words, 2), kind]).title()] = None
    entities = list(enumerate(names))
    lines = [f"e{number} | {name} | hotel" for number, name in entities]
    with tempfile.TemporaryDirectory() as folder:
        fill_store(Path(folder) / "db", "\n".join([*lines, "> hotel | The room was quiet."]))
        with Assistant.open(Path(folder) / "db", model=model) as assistant:
            for _ in range(DIALOGUES):
                (_, first), (_, second), (meant, third) = generator.sample(entities, 3)
                texts = [
                    "Hello, how can I help?",
                    "I need a place to stay in the north of town, with free parking.",
                    f"{first} has rooms on Friday. Shall I book one?",
                    "Is there anything cheaper near the station?",
                    f"There are the {second} and the {third}.",
                    "Do they have free parking?",
                    "Yes, they both do.",
                    "We would be staying for three nights.",
                    "That is no problem. Anything else?",
                    "Is the second one quiet?",
                ]
                turns = tuple(Turn("U" if n % 2 else "S", text) for n, text in enumerate(texts))
                yield Case(assistant, turns, None, f"e{meant}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dstc11", type=Path, help="a split, beside its knowledge.json")
    parser.add_argument("--entities", type=int, nargs="*", default=[1_000, 100_000])
    parser.add_argument("--model")
    parser.add_argument("--translated", action="store_true", help="with --model multilingual")
    options = parser.parse_args()
    if options.dstc11:
        report(f"DSTC11 {options.dstc11.name}", track_cases(options.dstc11, options.model))
    for part in ("development", "held-out"):
        cases = written_cases(WRITTEN, f"conversations/{part}", options.model)
        report(f"Written, {part}", cases)
    for folder in sorted(WRITTEN.glob("languages/*/held-out")) if options.translated else ():
        part = folder.relative_to(WRITTEN).as_posix()
        report(f"Translated, {folder.parent.name}", written_cases(WRITTEN, part, options.model))
    for count in options.entities:
        report(f"{count:,} entities", invented_cases(count, options.model))


if __name__ == "__main__":
    main()
