"""The accuracy of tracking, and its CPU time by the size of the catalogue.

python benchmarks/tracking.py [--dstc11 DIR] [--entities 1000 100000]
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from wordofmouth.dialogue import Turn
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.reading import Reading
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.tracking.follow_ups import carried_question
from wordofmouth.stages.understand.tracking.mentions import MentionFinder
from wordofmouth.stages.understand.tracking.tracker import LearnedTracker
from wordofmouth.store import writing
from wordofmouth.store.documents import Document, Part
from wordofmouth.store.filters import NO_FILTERS
from wordofmouth.store.lexicon import WORDLISTS
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store
from wordofmouth.training.tracker import benchmark_cases, train_tracker

CONVERSATIONS = Path(__file__).parents[1] / "training-data" / "conversations"
DIALOGUES = 300


class TimedEncoder(Encoder):
    """Keeps the encoder's time apart: the turn pays for it whatever the tracker does."""

    spent = 0.0

    def read(self, question: str) -> Reading:
        started = time.process_time()
        reading = super().read(question)
        self.spent += time.process_time() - started
        return reading


def track(
    inquiry: Inquiry, encoder: TimedEncoder, tracker: LearnedTracker
) -> tuple[float, set[str]]:
    started = time.process_time() - encoder.spent
    carried_question(inquiry)
    [focus] = tracker.track([inquiry])
    return time.process_time() - encoder.spent - started, {entity.id for entity in focus.entities}


def report(title: str, results: Sequence[tuple[float, bool]]) -> None:
    times = sorted(1000 * seconds for seconds, _ in results)
    print(
        f"{title}: median {statistics.median(times):.2f} ms, "
        f"95th percentile {times[len(times) * 95 // 100]:.2f} ms, "
        f"{statistics.mean(right for _, right in results):.1%} right"
    )


def invented(count: int) -> list[Entity]:
    """Names of two dictionary words and a type word, so that most words are in many names."""
    generator = random.Random(0)
    words = [w for w in (WORDLISTS / "dictionary.txt").read_text().split() if len(w) > 4][::4]
    names: dict[str, None] = {}
    while len(names) < count:
        kind = generator.choice(["hotel", "inn", "lodge", "guest house"])
        names[" ".join([*generator.sample(words, 2), kind]).title()] = None
    return [Entity(f"e{number}", name, "hotel") for number, name in enumerate(names)]


def on_invented(count: int, encoder: TimedEncoder, tracker: LearnedTracker) -> None:
    """Ten turns that name three entities, none of them seen before."""
    entities = invented(count)
    text = "The room was quiet."
    documents = [Document(e.id, "review", "1", text, (Part(0, len(text)),)) for e in entities]
    generator = random.Random(1)
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(Path(folder) / "db", encoder, create=True) as store,
    ):
        writing.put(store.database, entities, documents)
        store.refresh()
        finder, results = MentionFinder(store), []
        for _ in range(DIALOGUES):
            first, second, third = generator.sample(entities, 3)
            texts = [
                "Hello, how can I help?",
                "I need a place to stay in the north of town, with free parking.",
                f"{first.name} has rooms on Friday. Shall I book one?",
                "Is there anything cheaper near the station?",
                f"There are the {second.name} and the {third.name}.",
                "Do they have free parking?",
                "Yes, they both do.",
                "We would be staying for three nights.",
                "That is no problem. Anything else?",
                "Is the second one quiet?",
            ]
            turns = tuple(Turn("U" if n % 2 else "S", text) for n, text in enumerate(texts))
            seconds, ids = track(
                Inquiry(turns, None, NO_FILTERS, store, finder, encoder), encoder, tracker
            )
            results.append((seconds, ids == {third.id}))
    report(f"{count:,} entities", results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dstc11", type=Path)
    parser.add_argument("--entities", type=int, nargs="*", default=[1_000, 100_000])
    options = parser.parse_args()
    bundle = Bundle.open()
    encoder, tracker = TimedEncoder(bundle), LearnedTracker(bundle)
    if options.dstc11:
        results = []
        for case in benchmark_cases(options.dstc11, encoder):
            seconds, ids = track(case.inquiry, encoder, tracker)
            results.append((seconds, ids == case.entities))
        report("DSTC11 training dialogues", results)
        with tempfile.TemporaryDirectory() as folder:
            accuracies = train_tracker(options.dstc11, CONVERSATIONS, encoder, Path(folder))
        print("\n".join(f"{name}: {accuracy:.1%}" for name, accuracy in accuracies.items()))
    for count in options.entities:
        on_invented(count, encoder, tracker)


if __name__ == "__main__":
    main()
