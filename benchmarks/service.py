"""The service under load, beside the library alone: speed, silent connections and overload.

    python benchmarks/service.py DSTC11_FOLDER [EXPORT]

The folder has knowledge.json and val/, whose knowledge-seeking dialogues are asked in turn. With an
EXPORT it also times a first start on that file, imports it into the served store under load, and
watches memory. It prints JSON, and exits with 1 if a target is missed.
"""

import asyncio
import json
import resource
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, count, cycle, islice, takewhile
from pathlib import Path
from typing import Any

import click
import psutil
from load import CLIENTS, WOM, Reply, http_request, load, serving

from wordofmouth import Assistant
from wordofmouth.serving.settings import Settings

LEAST_SHARE_OF_LIBRARY = 0.7
MOST_GROWTH_MIB = 5
MOST_SECONDS = 2
SILENT_CONNECTIONS = 1_050
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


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


def dialogues_about(data: Path, entities: int) -> list[Any]:
    """The knowledge-seeking dialogues that are about nothing but the most asked-about entities."""
    logs, labels = (
        json.loads((data / f"val/{name}.json").read_bytes()) for name in ("logs", "labels")
    )
    about = [{(k["domain"], k["entity_id"]) for k in one.get("knowledge", ())} for one in labels]
    chosen = dict(Counter(chain.from_iterable(about)).most_common(entities)).keys()
    return [turns for turns, own in zip(logs, about, strict=True) if own and own <= chosen]


def library_rate(store: Path, dialogues: list[Any], seconds: float) -> float:
    with Assistant.open(store) as assistant:
        assistant.answer_many(dialogues)
        answered = sum(1 for d in for_seconds(cycle(dialogues), seconds) if assistant.answer(d))
    return answered / seconds


async def with_import(
    port: int, requests: Iterator[bytes], run: Callable[[], None]
) -> dict[str, Any]:
    importing = asyncio.create_task(asyncio.to_thread(run))
    return await timed(port, takewhile(lambda _: not importing.done(), requests), CLIENTS)


def beside_silent_connections(port: int, request: bytes) -> dict[str, Any]:
    """The seconds include waiting for the new connection to be accepted."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (2 * SILENT_CONNECTIONS, hard))
    with ExitStack() as silent:
        for _ in range(SILENT_CONNECTIONS):
            silent.enter_context(socket.create_connection(("127.0.0.1", port)))
        started = time.perf_counter()
        replies = [asyncio.run(load(port, iter([one]), 1))[0] for one in (HEALTH, request)]
    statuses = dict(Counter(reply.status for reply in replies))
    return {"seconds": round(replies[-1].finished - started, 3), "statuses": statuses}


def seconds_to_listen(export: Path, cache: Path) -> float:
    started = time.perf_counter()
    with serving(export, WOM_CACHE=str(cache)) as (port, _):
        asyncio.run(load(port, iter([HEALTH]), 1))
        return round(time.perf_counter() - started, 2)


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
    phases = report.keys() & {"steady", "silent", "importing", "memory", "recovered"}
    resident = report.get("memory", {}).get("resident_mib", [0])
    targets = {
        "no errors": all(set(report[phase]["statuses"]) == {200} for phase in phases),
        "share of the library's speed": report["share_of_library"] >= LEAST_SHARE_OF_LIBRARY,
        "answers beside silent connections": report["silent"]["seconds"] <= MOST_SECONDS,
        "listens at once": report.get("seconds_to_listen", 0) <= MOST_SECONDS,
        "sheds load": set(report["overloaded"]["statuses"]) == {200, 429},
        "flat memory": resident[-1] - resident[0] <= MOST_GROWTH_MIB,
    }
    return [target for target, met in targets.items() if not met]


def run_import(file: Path, store: Path) -> None:
    subprocess.run([*WOM, "import", file, "--into", store], check=True, capture_output=True)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("export", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--entities", default=4, help="Ask the dialogues about this many, to encode no more.")
@click.option("--seconds", default=10.0, help="How long the steady load lasts.")
@click.option("--requests", default=20_000, help="How many requests memory is watched over.")
def main(data: Path, export: Path | None, entities: int, seconds: float, requests: int) -> None:
    dialogues = dialogues_about(data, entities)
    stream = cycle([http_request(turns) for turns in dialogues])
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "store.db"
        run_import(data / "knowledge.json", store)
        library = library_rate(store, dialogues, seconds / 2)
        with serving(store) as (port, pid):
            asyncio.run(load(port, islice(stream, len(dialogues))))
            report: dict[str, Any] = {"dialogues": len(dialogues)}
            report["steady"] = asyncio.run(timed(port, for_seconds(stream, seconds), CLIENTS))
            report["silent"] = beside_silent_connections(port, next(stream))
            if export:
                run = partial(run_import, export, store)
                report["importing"] = asyncio.run(with_import(port, stream, run))
                report["memory"] = asyncio.run(memory(port, pid, dialogues, requests))
            for phase, clients in (("overloaded", Settings().queue + 128), ("recovered", CLIENTS)):
                report[phase] = asyncio.run(timed(port, for_seconds(stream, 2), clients))
        if export:
            report["seconds_to_listen"] = seconds_to_listen(export, Path(folder) / "cache")
    report["library_turns_a_second"] = round(library)
    report["share_of_library"] = round(report["steady"]["turns_a_second"] / library, 3)
    report["missed"] = missed_targets(report)
    click.echo(json.dumps(report, indent=2))
    sys.exit(bool(report["missed"]))


if __name__ == "__main__":
    main()
