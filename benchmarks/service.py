"""The service under load, beside the library alone: speed, an import, overload and memory.

    python benchmarks/service.py DSTC11_FOLDER EXPORT

The folder has knowledge.json and val/. The knowledge-seeking dialogues of val/ are asked in turn,
and EXPORT is imported into the served store a third of the way through. It prints JSON, and exits
with 1 if a target is missed.
"""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import click
import psutil
from load import CLIENTS, WOM, Reply, http_request, load, serving

from wordofmouth import Assistant
from wordofmouth.serving.settings import Settings

LEAST_SHARE_OF_LIBRARY = 0.7
MOST_GROWTH_MIB = 5


def for_seconds(requests: Iterator[Any], seconds: float) -> Iterator[Any]:
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        yield next(requests)


def figures(replies: list[Reply], seconds: float) -> dict[str, Any]:
    centiles = statistics.quantiles([reply.seconds for reply in replies], n=100)
    statuses = Counter(reply.status for reply in replies)
    return {
        "seconds": round(seconds, 1),
        "turns_a_second": round(statuses[200] / seconds),
        "median_ms": round(1000 * centiles[49]),
        "p99_ms": round(1000 * centiles[98]),
        "statuses": dict(statuses),
    }


def library_rate(store: Path, dialogues: list[Any], seconds: float) -> float:
    with Assistant.open(store) as assistant:
        assistant.answer_many(dialogues)
        answered = sum(1 for d in for_seconds(cycle(dialogues), seconds) if assistant.answer(d))
    return answered / seconds


async def with_import(
    port: int, requests: Iterator[bytes], seconds: float, run_import: Callable[[], object]
) -> dict[str, Any]:
    started = time.perf_counter()
    loading = asyncio.create_task(load(port, for_seconds(requests, seconds)))
    await asyncio.sleep(seconds / 3)
    began = time.perf_counter()
    await asyncio.to_thread(run_import)
    ended = time.perf_counter()
    replies = await loading
    during = [reply for reply in replies if began <= reply.finished <= ended]
    outside = [reply for reply in replies if not began <= reply.finished <= ended]
    overlap = min(ended, replies[-1].finished) - began
    return {
        "steady": figures(outside, replies[-1].finished - started - overlap),
        "importing": figures(during, overlap),
    }


async def timed(port: int, requests: Iterator[bytes], clients: int) -> dict[str, Any]:
    started = time.perf_counter()
    return figures(await load(port, requests, clients), time.perf_counter() - started)


async def memory(port: int, pid: int, dialogues: list[Any], requests: int) -> dict[str, Any]:
    """Every request has a word of its own, so that a cache without a bound would show."""
    unlike = (
        http_request([*turns[:-1], {"speaker": "U", "text": f"Ref x{n}. {turns[-1]['text']}"}])
        for n, turns in zip(count(), cycle(dialogues))
    )
    server, statuses = psutil.Process(pid), Counter[int]()
    resident = [server.memory_info().rss]
    for _ in range(4):
        statuses.update(reply.status for reply in await load(port, islice(unlike, requests // 4)))
        resident.append(server.memory_info().rss)
    return {"resident_mib": [round(n / 2**20, 1) for n in resident], "statuses": dict(statuses)}


def missed_targets(report: dict[str, Any]) -> list[str]:
    phases = ("steady", "importing", "memory", "recovered")
    resident = report["memory"]["resident_mib"]
    targets = {
        "no errors": all(set(report[phase]["statuses"]) == {200} for phase in phases),
        "share of the library's speed": report["share_of_library"] >= LEAST_SHARE_OF_LIBRARY,
        "sheds load": set(report["overloaded"]["statuses"]) == {200, 429},
        "flat memory": resident[-1] - resident[0] <= MOST_GROWTH_MIB,
    }
    return [target for target, met in targets.items() if not met]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("export", type=click.Path(exists=True, path_type=Path))
@click.option("--seconds", default=60.0, help="How long the steady load lasts.")
@click.option("--requests", default=20_000, help="How many requests memory is watched over.")
def main(data: Path, export: Path, seconds: float, requests: int) -> None:
    logs, labels = (
        json.loads((data / f"val/{name}.json").read_bytes()) for name in ("logs", "labels")
    )
    dialogues = [turns for turns, label in zip(logs, labels, strict=True) if label["target"]]
    stream = cycle([http_request(turns) for turns in dialogues])
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "store.db"

        def run_import(file: Path = export) -> None:
            subprocess.run([*WOM, "import", file, "--into", store], check=True, capture_output=True)

        run_import(data / "knowledge.json")
        library = library_rate(store, dialogues, seconds / 6)
        with serving(store) as (port, pid):
            asyncio.run(load(port, islice(stream, len(dialogues))))
            report = asyncio.run(with_import(port, stream, seconds, run_import))
            report["memory"] = asyncio.run(memory(port, pid, dialogues, requests))
            for phase, clients in (("overloaded", 2 * Settings().queue), ("recovered", CLIENTS)):
                report[phase] = asyncio.run(timed(port, for_seconds(stream, 3), clients))
    report["library_turns_a_second"] = round(library)
    report["share_of_library"] = round(report["steady"]["turns_a_second"] / library, 3)
    report["missed"] = missed_targets(report)
    click.echo(json.dumps(report, indent=2))
    sys.exit(bool(report["missed"]))


if __name__ == "__main__":
    main()
