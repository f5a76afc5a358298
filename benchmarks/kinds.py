"""Times themes and rankings on the Airbnb export, and checks the shortlist against reading all.

    python benchmarks/kinds.py data/exports FOLDER [--model fast] [--peer] [--recall]

FOLDER keeps three stores for later runs: the 404 listings, ten copies of each, and 1,000 reviews
as one entity. The first run encodes what is read. `--recall` encodes all 404 listings, and `--peer`
also times one turn of retrieve and rerank.
"""

import argparse
import json
import statistics
import time
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from subprocess import run
from sys import executable

from wordofmouth import Assistant
from wordofmouth.models.encoder import Encoder
from wordofmouth.store import inventory, writing
from wordofmouth.store.pool import Entity
from wordofmouth.store.store import Store

BEST = ["quiet", "clean", "comfortable bed", "easy parking", "good value", "nice view"]
WORST = ["noise", "smell", "cleanliness"]
WISHES = [(wish, wish in WORST) for wish in BEST + WORST]
THEME_REVIEWS, COPIES, RUNS, FIRST = 1_000, 10, 3, 5


def milliseconds(work, *arguments, **options):
    """Of CPU time, which a busy machine distorts less."""
    start = time.process_time()
    work(*arguments, **options)
    return round(1_000 * (time.process_time() - start))


def build(exports, folder):
    folder.mkdir(parents=True, exist_ok=True)
    listings, copies, one = (folder / f"{name}.db" for name in ("listings", "copies", "one"))
    if not listings.exists():
        files = exports / "airbnb-reviews.csv.gz", "--entities", exports / "airbnb-listings.csv"
        run([executable, "-m", "wordofmouth", "import", *files, "--into", listings], check=True)
    with Store(listings) as store:
        entities = store.entities(store.entity_count())
        reviews = [own for page in inventory.documents(store.database) for own in page]
    if not one.exists():
        with Store(one, create=True) as store:
            own = [replace(review, entity_id="one") for review in islice(reviews, THEME_REVIEWS)]
            writing.put(store.database, [Entity("one", "One")], own)
    if not copies.exists():
        with Store(copies, create=True) as store:
            for copy in range(COPIES):
                writing.put(
                    store.database,
                    [replace(entity, id=f"{entity.id}-{copy}") for entity in entities],
                    [replace(own, entity_id=f"{own.entity_id}-{copy}") for own in reviews],
                )
    return listings, copies, one


def themes(location, model):
    """`first` is of a pool that is in memory and has been asked one question."""
    times = {}
    for side in (None, "negative"):
        firsts, repeats = [], []
        for _ in range(RUNS):
            with Assistant.open(location, model=model) as assistant:
                assistant.answer("Is it quiet?", entity="one")
                firsts.append(milliseconds(assistant.summary, "one", side=side))
                repeats.append(milliseconds(assistant.summary, "one", side=side))
        times[side or "both"] = {
            "first": statistics.median(firsts),
            "again": statistics.median(repeats),
        }
    return times


def ranking(location, model):
    """`first` loads its shortlist's vectors from the store, and `again` has them in memory.

    `opening` is the first of a newly opened store, which loads the index of words as well.
    """
    with Assistant.open(location, model=model) as assistant:
        encode = cache(lambda *sentences: Encoder.encode(assistant.encoder, [sentences])[0])
        assistant.encoder.encode = lambda reviews: [encode(*own) for own in reviews]
        for wish, worst in WISHES:
            assistant.ranking(wish, worst=worst)
    openings, firsts, repeats = [], [], []
    for wish, worst in WISHES:
        with Assistant.open(location, model=model) as assistant:
            openings.append(milliseconds(assistant.ranking, wish, worst=worst))
            assistant.store.encoder = assistant.encoder  # Empties the cache of pools.
            firsts.append(milliseconds(assistant.ranking, wish, worst=worst))
            repeats.append(milliseconds(assistant.ranking, wish, worst=worst))
    return {
        "opening": statistics.median(openings),
        "first": statistics.median(firsts),
        "again": statistics.median(repeats),
    }


def recall(location, model):
    """How often the shortlist has the leader, and the first five, of a ranking that reads all."""
    leaders, fives = [], []
    with Assistant.open(location, model=model) as assistant:
        every = [entity.id for entity in assistant.store.entities(assistant.store.entity_count())]
        for wish, worst in WISHES:
            found, whole = (
                [
                    e.id
                    for e in assistant.ranking(
                        wish, entities=own, worst=worst, limit=FIRST
                    ).entities
                ]
                for own in ((), every)
            )
            leaders.append(found[0] == whole[0])
            fives.append(len(set(found) & set(whole)) / FIRST)
    return {
        "leader": round(statistics.mean(leaders), 2),
        "first five": round(statistics.mean(fives), 2),
    }


def peer(location, model):
    from peers import Reranker

    with Assistant.open(location, model=model) as assistant:
        reranker = Reranker({"one": [s.text for s in assistant.store.pool("one").snippets]})
    return statistics.median(milliseconds(reranker.select, f"{wish}?", ["one"]) for wish in BEST)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--recall", action="store_true")
    options = parser.parse_args()
    listings, copies, one = build(options.exports, options.folder)
    measures = {
        "themes of 1,000 reviews, ms": (themes, one),
        "ranking of 404, ms": (ranking, listings),
        "ranking of 4,040, ms": (ranking, copies),
        **({"retrieve and rerank, ms": (peer, one)} if options.peer else {}),
        **({"shortlist": (recall, listings)} if options.recall else {}),
    }
    for name, (measure, location) in measures.items():
        print(name, json.dumps(measure(location, options.model)), flush=True)


if __name__ == "__main__":
    main()
