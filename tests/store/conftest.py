"""A quick stand-in encoder, and stores on SQLite and on a real PostgreSQL."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from wordofmouth.cli import importing
from wordofmouth.store.database import Database, Scratch
from wordofmouth.store.store import Store

_numbers = itertools.count()


class HashEncoder:
    """Its rows are a checksum of the text, so a test can tell which text a row came from."""

    width = 8
    multilingual = False

    def __init__(self, fingerprint="hash"):
        self.fingerprint = fingerprint
        self.seen = []

    def encode(self, reviews):
        self.seen += [text for review in reviews for text in review]
        return [self.rows(review).tobytes() for review in reviews]

    def unpack(self, packed):
        return np.frombuffer(b"".join(packed), np.float16).reshape(-1, self.width)

    def rows(self, texts):
        sums = [zlib.crc32((self.fingerprint + text).encode()) % 2048 for text in texts]
        return np.array(sums, np.float16).reshape(-1, 1).repeat(self.width, 1)


@pytest.fixture
def encoder(monkeypatch):
    """The commands use it too."""
    encoder = HashEncoder()
    monkeypatch.setattr(importing, "load_encoder", lambda model: encoder)
    return encoder


@pytest.fixture
def other_encoder():
    return HashEncoder("other")


@pytest.fixture(scope="session")
def postgres():
    """A server of its own, reachable only by a socket in a temporary folder."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    assert initdb, "These tests need PostgreSQL: apt-get install postgresql"
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "wom", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        settings = f"-c listen_addresses='' -k {folder} -c fsync=off"
        run("pg_ctl", "-o", settings, "-l", f"{folder}/log", "start")
        yield f"postgresql://wom@/postgres?host={folder}"
        run("pg_ctl", "-m", "immediate", "stop")


def new_schema(postgres):
    import psycopg

    schema = f"test{next(_numbers)}"
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    return f"{postgres}&options=-csearch_path%3D{schema}"


@pytest.fixture
def postgres_url(postgres):
    return new_schema(postgres)


@pytest.fixture(params=["sqlite", "postgres"])
def new_location(request, tmp_path):
    """Gives places where a store can be made."""
    if request.param == "sqlite":
        return lambda: tmp_path / f"store{next(_numbers)}.db"
    return partial(new_schema, request.getfixturevalue("postgres"))


@pytest.fixture
def location(new_location):
    return new_location()


@pytest.fixture
def killed(wom):
    """Run a command in a fork that is killed after so many statements. False if it finished."""

    def killed(statements, *arguments):
        if child := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        translate, left = Database._translate, itertools.count(statements, -1)

        def counted(self, sql):
            if not isinstance(self, Scratch) and next(left) == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return translate(self, sql)

        try:
            Database._translate = counted
            wom(*arguments)
        finally:
            os._exit(0)

    return killed


@pytest.fixture
def store(location, encoder, example, wom, own_cache):
    """The example reviews and FAQs."""
    result = wom(
        "import", example / "reviews.csv", example / "faqs.csv", "--into", location, "--encode"
    )
    assert result.exit_code == 0, result.output
    with Store(location, encoder) as store:
        yield store


@pytest.fixture
def report(report, encoder):
    """With the stand-in encoder."""
    return report
