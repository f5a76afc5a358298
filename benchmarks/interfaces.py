"""Times each kind of answer, and what comes before it, through the library, HTTP and the CLI.

    python benchmarks/interfaces.py data/exports/booking.csv [--model fast]

The small input is every tenth row of the export, and the large one all of it. Questions are of the
entity with the most reviews. Each is asked once, and a cell is the median of its kind.
"""

import argparse
import asyncio
import csv
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from load import WOM, http_request, load, serving
from timing import median_seconds, seconds

from wordofmouth import Assistant

TOPICS = "breakfast", "bathroom", "staff", "wifi", "bar"
PLACES = "station", "airport", "centre", "park", "museums"
POINTS = "main complaints", "pros and cons", "best things", "common problems", "highlights"
QUESTIONS = {
    "topic": [f"Is the {topic} good at {{}}?" for topic in TOPICS],
    "figure": [f"How far is the {place} from {{}}?" for place in PLACES],
    "themes": [f"What are the {points} of {{}}?" for points in POINTS],
    "trend": [f"Has the {topic} at {{}} got better?" for topic in TOPICS],
    "ranking": [f"Which hotel has the best {topic}?" for topic in TOPICS],
    "help": ["help", "hello", "What can I ask?"],
}


def wom(*arguments):
    subprocess.run([*WOM, *arguments], check=True, capture_output=True)


def by_kind(ask, name):
    ask(f"Is {name} quiet?")
    return {
        kind: median_seconds(ask, [(question.format(name),) for question in questions])
        for kind, questions in QUESTIONS.items()
    }


def over_http(port, question):
    requests = iter([http_request([{"speaker": "U", "text": question}])])
    [reply] = asyncio.run(load(port, requests, 1))
    assert reply.status == 200


def served(store):
    with serving(store) as (port, _):
        over_http(port, "hello")


def timed(export):
    """Each interface's seconds for each job."""
    store = export.with_suffix(".db")
    times = {"library": {}, "HTTP": {}, "CLI": {}}
    times["CLI"]["import"] = seconds(wom, "import", export, "--into", store)
    times["library"]["import"] = seconds(lambda: Assistant.open(export).close())
    times["library"]["start-up"] = seconds(lambda: Assistant.open(store).close())
    with Assistant.open(export) as assistant:
        entities = assistant.store.entities(assistant.store.entity_count())
        name = max(entities, key=lambda entity: assistant.store.review_count(entity.id)).name
        times["library"]["first use"] = seconds(assistant.answer, f"Is {name} clean?")
    times["CLI"]["first use"] = seconds(wom, "ask", store, f"Is {name} clean?")
    wom("import", "--into", store, "--encode")
    times["CLI"]["start-up"] = statistics.median(seconds(wom, "--help") for _ in range(5))
    times["HTTP"]["start-up"] = seconds(served, store)
    with Assistant.open(store) as assistant:
        times["library"] |= by_kind(assistant.answer, name)
    with serving(store) as (port, _):
        times["HTTP"] |= by_kind(partial(over_http, port), name)
    times["CLI"] |= by_kind(partial(wom, "ask", store), name)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path)
    parser.add_argument("--model", default="english")
    options = parser.parse_args()
    os.environ["WOM_MODEL"] = options.model
    with options.export.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    cells = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WOM_CACHE"] = folder
        wom("prepare", options.model)
        for step in (10, 1):
            with (export := Path(folder, f"{step}.csv")).open("w", encoding="utf-8") as file:
                csv.writer(file, lineterminator="\n").writerows([header, *rows[::step]])
            for interface, jobs in timed(export).items():
                for job, taken in jobs.items():
                    cells[job][interface].append(f"{1000 * taken:,.0f}")
    print("| ms | Library | HTTP | CLI |\n|---|---|---|---|")
    for job, own in cells.items():
        print(
            "|", " | ".join([job, *(" / ".join(own[i]) for i in ("library", "HTTP", "CLI"))]), "|"
        )


if __name__ == "__main__":
    main()
