"""Measures how importing, opening and answering scale with the store.

    python benchmarks/store.py memory FOLDER
    python benchmarks/store.py scale FOLDER

`scale` builds two synthetic stores in FOLDER (5 GB, kept for later runs) from the example
reviews and their vectors, and opens and questions each in a process of its own.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

from timing import peak_megabytes

import wordofmouth
from wordofmouth import Assistant
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.store import inventory, writing
from wordofmouth.store.features import encode_documents
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

EXAMPLE = Path(wordofmouth.__file__).parent / "example" / "reviews.csv"
SMALL, LARGE, REVIEWS_EACH, POPULAR_REVIEWS = 143, 100_000, 10, 1_000
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
ADJECTIVES = ["Grand", "Old", "Royal", "Little", "Garden", "Park", "City", "River", "", ""]
TYPES = ["Hotel", "Inn", "Guest House", "Lodge"]
QUESTIONS = ["Is {} quiet?", "How is the wifi at {}?", "Is the breakfast good at {}?"]


def clocked(work):
    """The result, and the seconds by the wall and by the processor."""
    wall, processor = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - wall, time.process_time() - processor


def memory(options):
    """Run `wom import` on a tenth of the rows and on all of them, then on the same file again."""
    with EXAMPLE.open(encoding="utf-8") as file:
        texts = [row["review"] for row in csv.DictReader(file)]
    options.path.mkdir(parents=True, exist_ok=True)
    for rows in (options.rows // 10, options.rows):
        with tempfile.TemporaryDirectory(dir=options.path) as folder:
            export, store, chance = Path(folder, "all.csv"), Path(folder, "s.db"), random.Random(0)
            with export.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(["review_id", "hotel", "date", "rating", "review"])
                for row in range(rows):
                    hotel = f"Hotel {chance.randrange(max(1, rows // options.reviews_each))}"
                    day = f"2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
                    text = f"{chance.choice(texts)} We were in room {row}."
                    text = "Very good." if row % 10 == 0 else text
                    writer.writerow([f"rev-{row:07}", hotel, day, chance.randint(1, 5), text])
            command = [sys.executable, "-m", "wordofmouth", "import", export, "--into", store]
            for attempt in ("import", "again"):
                start = time.perf_counter()
                with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as process:
                    report = json.load(process.stdout)
                    usage = os.wait4(process.pid, 0)[2]
                print(
                    f"{attempt:6} {rows:8,} rows, {report['imported']:8,} stored:"
                    f" {time.perf_counter() - start:6.1f} s,"
                    f" {usage.ru_utime + usage.ru_stime:6.1f} s of CPU,"
                    f" peak {usage.ru_maxrss / 1024:.0f} MB, file {store.stat().st_size >> 20} MB"
                )


def entities():
    """The same endless catalogue each time, in which many names share words."""
    chance, taken = random.Random(0), set()
    while True:
        word = "".join(chance.choices(SYLLABLES, k=3)).title()
        if word not in taken:
            taken.add(word)
            name = f"{chance.choice(ADJECTIVES)} {word} {chance.choice(TYPES)}".strip()
            yield Entity(f"hotel/{len(taken)}", name, "hotel")


def build(path, count):
    """The first entity has a thousand reviews, and each of the others ten."""
    with Assistant.open(EXAMPLE) as assistant:
        encoder = assistant.encoder
        reviews = [
            review for page in inventory.documents(assistant.store.database) for review in page
        ]
    pool = list(zip(reviews, encode_documents(encoder, reviews), strict=True))
    chance, catalogue = random.Random(0), islice(entities(), count)
    draft = path.with_suffix(".part")
    draft.unlink(missing_ok=True)
    with Store(draft, encoder, create=True) as store:
        while batch := list(islice(catalogue, 500)):
            documents, features = [], []
            for entity in batch:
                size = POPULAR_REVIEWS if entity.id == "hotel/1" else REVIEWS_EACH
                for number, (review, own) in enumerate(chance.choices(pool, k=size)):
                    documents.append(replace(review, entity_id=entity.id, doc_id=str(number)))
                    features.append(own)
            writing.put(store.database, batch, documents)
            writing.put_features(store.database, documents, features, store.model)
    draft.rename(path)


def probe(options):
    """Print one store's figures. Every timed turn on a ten-review entity is its first."""
    assistant, opening, _ = clocked(lambda: Assistant.open(options.path))
    store, encoder = assistant.store, assistant.encoder
    store_opening = [clocked(lambda: Store(options.path, encoder).close())[1] for _ in range(25)]

    def turn(entity, number):
        question = QUESTIONS[number % len(QUESTIONS)].format(entity.name)
        answer, _, seconds = clocked(lambda: assistant.answer(question))
        assert [tally.id for tally in answer.entities] == [entity.id], (question, answer.text)
        return 1000 * seconds

    chosen = random.Random(1).sample(range(2, store.entity_count() + 1), SMALL - 1)
    ordinary = [store.entity(f"hotel/{number}") for number in chosen]
    first = [turn(entity, number) for number, entity in enumerate(ordinary)][20:]
    again = [turn(ordinary[0], number) for number in range(90)]
    popular = [turn(store.entity("hotel/1"), number) for number in range(90)]
    figures = {
        "Assistant.open, ms": 1000 * opening,
        "opening the store alone, ms": 1000 * statistics.median(store_opening),
        "median first turn on an entity, CPU ms": statistics.median(first),
        "median later turn, 10 reviews, CPU ms": statistics.median(again),
        "median later turn, 1,000 reviews, CPU ms": statistics.median(popular),
        "first turn, 1,000 reviews, CPU ms": popular[0],
        "peak memory, MB": peak_megabytes(),
    }
    print(json.dumps(figures))


def scale(options):
    options.path.mkdir(parents=True, exist_ok=True)
    fingerprint = Encoder(Bundle.open()).fingerprint
    columns = []
    for count in (SMALL, options.entities):
        path = options.path / f"{count}-{fingerprint}.db"
        if not path.exists():
            build(path, count)
        command = [sys.executable, __file__, "probe", path]
        runs = [json.loads(subprocess.check_output(command)) for _ in range(5)]
        columns.append({name: statistics.median(run[name] for run in runs) for name in runs[0]})
    print(f"{'entities':42} {SMALL:9,} {options.entities:9,}     ratio")
    for name, small in columns[0].items():
        print(f"{name:42} {small:9.2f} {columns[1][name]:9.2f} {columns[1][name] / small:9.2f}")


def main():
    jobs = {job.__name__: job for job in (memory, scale, probe)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("path", type=Path)
    parser.add_argument("--entities", type=int, default=LARGE)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--reviews-each", type=int, default=50)
    options = parser.parse_args()
    jobs[options.job](options)


if __name__ == "__main__":
    main()
