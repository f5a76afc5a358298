"""Clocks and memory readings that the benchmarks share."""

import resource
import statistics
import subprocess
import sys
import time
from functools import partial


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def median_seconds(work, cases):
    return statistics.median(seconds(work, *case) for case in cases)


def cold_seconds(*arguments):
    """The median life of a Python process, after one run that fills the disk's cache."""
    run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
    run()
    return median_seconds(run, [()] * 15)


def peak_megabytes():
    """Of this process, or of the largest of its children that have ended."""
    kinds = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(kind).ru_maxrss for kind in kinds)
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
