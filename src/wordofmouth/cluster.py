"""One ordered map, in this process or on a Ray cluster."""

import logging
import os
import pickle
import socket
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from wordofmouth.errors import WomError, needs_extra

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_CORE = 8

# In a Ray worker: the current job's function, which holds a loaded model between tasks.
_started: dict[str, Callable[[Any], Any]] = {}


def ordered_map(
    start: Callable[[], Callable[[Item], Result]], items: Iterable[Item], ray_address: str | None
) -> Iterator[Result]:
    """Yield `start()(item)` for each item, in order, reading only a little ahead.

    `start` runs once in each process that does work. For a cluster it must pickle, as must items
    and results, and an item should be about a second's work. Ray runs a lost item again.
    """
    if ray_address is None:
        yield from map(start(), items)
        return
    with _connected(ray_address) as ray:
        job, waiting = (uuid.uuid4().hex, str(Path.cwd())), iter(items)
        while window := list(islice(waiting, _window_size(ray))):
            rows = [{"row": row, "item": pickle.dumps(item)} for row, item in enumerate(window)]
            try:
                dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
                done = dataset.map(_work, fn_args=(*job, start)).take_all()
            except ray.exceptions.RayError as error:
                cause = str(error).strip().rpartition("\n")[2]
                raise WomError(
                    f"The Ray job failed: {cause} "
                    "Check that every node has this release of wordofmouth, and run it again."
                ) from error
            for finished in sorted(done, key=lambda finished: finished["row"]):
                result = pickle.loads(finished["result"])
                if isinstance(result, WomError):
                    raise result
                yield result


def _window_size(ray: Any) -> int:
    return _ITEMS_PER_CORE * max(1, int(ray.cluster_resources().get("CPU", 1)))


def _work(row: dict[str, Any], job: str, folder: str, start: Callable[[], Any]) -> dict[str, Any]:
    try:
        if job not in _started:
            _started.clear()
            with suppress(OSError):  # Relative paths then mean the same on a shared file system.
                os.chdir(folder)
            _started[job] = start()
        result = _started[job](pickle.loads(row["item"]))
    except WomError as error:
        result = WomError(f"On a Ray worker: {error}")
    return {"row": row["row"], "result": pickle.dumps(result)}


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    with needs_extra("ray"):
        import ray
        import ray.data

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    ray.data.DataContext.get_current().enable_progress_bars = False
    if ray.is_initialized():
        yield ray
        return
    try:
        _check_reachable(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise WomError(
            f"Cannot join a Ray cluster at {address}: {str(error).splitlines()[0]}. "
            "Run this on one of its nodes, with the HOST:PORT that `ray start --head` printed."
        ) from error
    try:
        yield ray
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray itself retries a wrong address for many minutes."""
    if address != "auto":
        host, _, port = address.rpartition(":")
        if "/" in host or not port.isdigit():
            raise ValueError("that is not HOST:PORT or auto")
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
