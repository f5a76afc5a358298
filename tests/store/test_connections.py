"""Locks, frozen servers, forks and PgBouncer."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import pytest

from wordofmouth.ingest.importing import put_review
from wordofmouth.store import database
from wordofmouth.store.database import SqliteDatabase, StoreError, connect
from wordofmouth.store.store import Store

pytestmark = pytest.mark.usefixtures("own_cache")


def add(store, number):
    review = {"entity_id": "acorn", "review_id": str(number), "text": f"Room {number} was quiet."}
    return put_review(store, review)[1]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.4)


@pytest.fixture
def pgbouncer(postgres):
    """In transaction mode, with two backends that take turns, and a database of its own."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "This test needs PgBouncer: apt-get install pgbouncer"
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute("CREATE DATABASE pooled")
        server = admin.info.host
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        Path(folder, "users").write_text('"wom" ""')
        Path(folder, "ini").write_text(
            f"[databases]\npooled = host={server}\n[pgbouncer]\nlisten_addr =\n"
            f"unix_socket_dir = {folder}\nauth_type = trust\nauth_file = {folder}/users\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        process = subprocess.Popen([program, "-q", f"{folder}/ini"], user=user, cwd=folder)
        while not Path(folder, ".s.PGSQL.6432").exists():
            assert process.poll() is None
            time.sleep(0.05)
        yield f"postgresql://wom@/pooled?host={folder}&port=6432"
        process.kill()
        process.wait()


def test_behind_pgbouncer(pgbouncer, example, report, encoder, wom):
    assert report(pgbouncer, example / "reviews.csv")["imported"] == 72
    with Store(pgbouncer, encoder) as store:

        def work(number):
            add(store, number)
            return store.pool("acorn").reviews

        with ThreadPoolExecutor(4) as pool:
            assert max(pool.map(work, range(24))) == 24
        assert store.remove_review("acorn", "3")
        assert store.database.run("SHOW lock_timeout") == [("0",)]
        assert store.database.run("SELECT name FROM pg_prepared_statements") == []
    assert report(pgbouncer, example / "reviews.csv")["skipped"] == {"already_stored": 72}


def test_forks_share_no_connection(location):
    def echoes(store):
        mine = str(os.getpid())
        query = "SELECT CAST(? AS TEXT)"
        return all(store.database.run(query, mine) == [(mine,)] for _ in range(200))

    with Store(location, create=True) as store:
        children = []
        for number in range(3):
            if child := os.fork():
                children.append(child)
                continue
            passed = False
            try:
                passed = echoes(store) and add(store, number) == "new"
                store.close()
            finally:
                os._exit(not passed)
        assert echoes(store)
        assert [os.waitpid(child, 0)[1] for child in children] == [0] * 3
        assert store.review_count("acorn") == 3


@pytest.mark.usefixtures("impatient")
def test_a_frozen_server_is_given_up_on(postgres_url):
    with Store(postgres_url, create=True) as store:
        [(backend,)] = store.database.run("SELECT pg_backend_pid()")
        os.kill(backend, signal.SIGSTOP)
        try:
            with pytest.raises(StoreError, match="no answer in"):
                store.refresh()
        finally:
            with suppress(ProcessLookupError):
                os.kill(backend, signal.SIGCONT)
        store.refresh()


@pytest.mark.usefixtures("impatient")
def test_a_waiting_writer_holds_up_no_reader(location):
    with Store(location, create=True) as store, closing(connect(location)) as other:
        add(store, 0)
        with other.transaction(), ThreadPoolExecutor(1) as pool:
            writer = pool.submit(add, store, 1)
            while not writer.done():
                assert store.review_count("acorn") == 1
            assert isinstance(writer.exception(), StoreError)
        assert add(store, 1) == "new"


@pytest.mark.usefixtures("impatient")
def test_waits_on_a_locked_store_do_not_stack(tmp_path, monkeypatch):
    waits, fetch = [], SqliteDatabase._fetch

    def watched(self, connection, *arguments):
        waits.append(connection.execute("PRAGMA busy_timeout").fetchone()[0])
        return fetch(self, connection, *arguments)

    with (
        Store(tmp_path / "s.db", create=True) as store,
        closing(connect(tmp_path / "s.db")) as other,
    ):
        other.run("BEGIN EXCLUSIVE")
        monkeypatch.setattr(SqliteDatabase, "_fetch", watched)
        for _ in range(3):
            with pytest.raises(StoreError, match="Another program is holding it"):
                store.refresh()
        assert waits == [400, 20, 20]
        other.run("ROLLBACK")
        for _ in range(2):
            store.refresh()
        assert waits[-1] == 400


def test_a_warm_turn_asks_one_query(store, monkeypatch):
    [entity] = store.entities(1)
    store.pool(entity.id), store.coverage(entity.id)
    queries, run = [], store.database.run
    monkeypatch.setattr(store.database, "run", lambda *a: queries.append(a) or run(*a))
    store.refresh()
    store.pool(entity.id), store.coverage(entity.id)
    assert len(queries) == 1
