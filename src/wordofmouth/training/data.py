"""The data folder: the public sources that docs/training.md lists, and a team's own `pools/`."""

import sys
from functools import cache
from pathlib import Path

DATA_VARIABLE, DEFAULT_FOLDER = "WOM_DATA", "data"
DSTC11 = "dstc11"
DSTC11_CLONE = "git clone https://github.com/alexa/dstc11-track5 data/dstc11"

# Where a source's file is when its whole repository was cloned.
_IN_A_CLONE = {
    "mams/atsa-train.xml": "mams/data/MAMS-ATSA/raw/train.xml",
    "dstc9-faqs/knowledge.json": "dstc9-faqs/task2/data/knowledge.json",
}


def public_source(data: Path, name: str) -> Path | None:
    """A source's file, or for `DSTC11` its folder. If it is missing, a line says so."""
    if name == DSTC11:
        found = track_folder(data)
    else:
        found = next(filter(Path.exists, (data / name, data / _IN_A_CLONE.get(name, name))), None)
    if not found:
        _passing_over(data.absolute() / name)
    return found


def track_folder(data: Path) -> Path | None:
    """The folder of DSTC11's knowledge.json. `data` may also be that folder, or the clone."""
    folders = (data / DSTC11, data / DSTC11 / "data", data, data / "data")
    return next((folder for folder in folders if (folder / "knowledge.json").is_file()), None)


@cache
def _passing_over(path: Path) -> None:
    print(f"Training without {path}, which is missing. See docs/training.md.", file=sys.stderr)
