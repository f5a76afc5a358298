"""The progress of long jobs: a bar on a terminal, and a list that the service reports."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace


@dataclass(eq=False, slots=True)
class Job:
    """`done` of `total` steps. A `total` of 0 is not known."""

    label: str
    total: int
    done: int = 0

    def advance(self, steps: int) -> None:
        self.done += steps


_running: list[Job] = []


def running_jobs() -> list[Job]:
    """Those of every thread, oldest first."""
    return [replace(job) for job in _running.copy()]


@contextmanager
def running(label: str, total: int = 0) -> Iterator[Job]:
    _running.append(job := Job(label, total))
    try:
        yield job
    finally:
        _running.remove(job)


@contextmanager
def progress_bar(total: int, label: str) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each number of steps done. Shows only on a terminal."""
    with running(label, total) as job:
        if not (sys.stderr and sys.stderr.isatty()):
            yield job.advance
            return
        from tqdm import tqdm

        layout = "{l_bar}{bar}| {remaining} left" if total else "{desc}: {n}"
        with tqdm(desc=label, total=total or None, leave=False, bar_format=layout) as bar:

            def advance(steps: int) -> None:
                job.advance(steps)
                bar.update(steps)

            yield advance
