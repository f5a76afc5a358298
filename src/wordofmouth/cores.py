"""How many threads are worth running. As for `nproc`, OMP_NUM_THREADS may lower it."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

# Each version of cgroups gives microseconds of CPU time, then the period that they are allowed in.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may run on, or fewer if its container's CPU quota is lower."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((cgroup / n).read_text() for n in names).split())
            if quota > 0:
                return min(cores or 1, math.ceil(quota / period))
    return cores or 1


_ASKED = os.environ.get("OMP_NUM_THREADS", "")
CORES = min(usable_cores(), int(_ASKED) if _ASKED.isdecimal() and int(_ASKED) else sys.maxsize)
