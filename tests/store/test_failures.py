"""Imports that are killed, or run out of disk."""

import os
import random
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from wordofmouth.ingest import importing
from wordofmouth.store.store import Store

# Runs `wom` once for each line read, in a fork that kills itself before that SQL statement.
KILLER = """
import itertools, os, runpy, sys
from wordofmouth.cli import importing as commands, main
from wordofmouth.store import database
from wordofmouth.ingest import importing
from wordofmouth.store import sentences
from wordofmouth.ingest.exports import inputs, language
from pathlib import Path
import psycopg

# Load what is slow to load once, before any fork.
language.language_of("hola", among_english=False)
inputs.read_inputs([Path(sys.argv[2])], inputs.ReadOptions())
encoder = runpy.run_path(sys.argv[1])["HashEncoder"]()
commands.load_encoder = lambda model: encoder
importing.BATCH_ROWS = 8
translate = database.Database._translate

def counted(self, sql):
    if "temporary" not in self.name and next(statements) == int(fatal):
        os.kill(os.getpid(), 9)
    return translate(self, sql)

database.Database._translate = counted
for line in sys.stdin:
    fatal, location = line.split()
    statements = itertools.count()
    if os.fork() == 0:
        main(["import", *sys.argv[2:], "--into", location])
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def test_killed_at_random_points_it_ends_like_a_clean_import(
    location, example, report, exported, encoder, tmp_path
):
    files = [example / "reviews.csv", example / "faqs.csv"]
    report(tmp_path / "clean.db", *files)
    # Each run gets past what is stored in a few statements, so later kills come further on.
    points = sorted(random.Random(0).sample(range(130), 20))
    killed = subprocess.run(
        [sys.executable, "-c", KILLER, Path(__file__).with_name("conftest.py"), *files],
        input="".join(f"{point} {location}\n" for point in points),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert killed.stdout.split() == [str(-signal.SIGKILL)] * 20, killed.stderr
    assert 0 < report(location, *files)["imported"] < 102
    assert exported(location) == exported(tmp_path / "clean.db")
    with Store(location, encoder) as resumed, Store(tmp_path / "clean.db", encoder) as clean:
        for entity in clean.entities(10):
            assert (resumed.pool(entity.id).features == clean.pool(entity.id).features).all()


@pytest.mark.parametrize("room", [0, 40_000])
def test_a_full_disk_leaves_the_store_usable(
    room, tmp_path, write, report, refusal, encoder, monkeypatch
):
    monkeypatch.setattr(importing, "BATCH_ROWS", 32)
    location = tmp_path / "s.db"
    report(location, write("hotel,text\nAcorn,The room was quiet.", "first.csv"))
    more = write("hotel,text\n" + "".join(f"Acorn,Room {n} was quiet.\n" for n in range(600)))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (location.stat().st_size + room, limits[1]))
    try:
        message = refusal(more, into=location)
        with Store(location, encoder) as store:
            kept = store.pool("acorn").reviews
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "what was stored is intact" in message
    assert report(location, more)["imported"] == 601 - kept
    with Store(location, encoder) as store:
        assert store.database.run("PRAGMA integrity_check") == [("ok",)]
        assert store.pool("acorn").reviews == 601
