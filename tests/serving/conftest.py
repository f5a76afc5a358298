"""Real servers on free loopback ports: on a thread, or as `wom serve` in a process."""

import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import httpx2
import pytest

from wordofmouth import Assistant
from wordofmouth.serving.server import started
from wordofmouth.serving.settings import Settings


@pytest.fixture(autouse=True)
def no_settings_from_the_shell(monkeypatch):
    for name in ("WOM_TOKEN", "WOM_WRITE_TOKEN", "WOM_LLM_URL"):
        monkeypatch.delenv(name, raising=False)


@contextmanager
def served(assistant, port=0, **options):
    """Without an assistant, the service is still starting."""
    with (
        started(Settings(port=port, **options)) as server,
        httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as client,
    ):
        if assistant:
            server.answer_with(assistant)
        client.url, client.server = server.url, server
        yield client


@pytest.fixture(scope="session")
def service(assistant):
    """A client of a service with default settings over the example reviews."""
    with served(assistant) as client:
        yield client


@pytest.fixture
def serving():
    """For a service that stops before the test ends."""
    return served


@pytest.fixture
def start():
    """start(assistant, **settings) gives a client of a service that lasts for the test."""
    with ExitStack() as stack:
        yield lambda assistant, **options: stack.enter_context(served(assistant, **options))


@pytest.fixture(scope="session")
def example_store(wom, example, tmp_path_factory):
    path = tmp_path_factory.mktemp("serving") / "example.db"
    assert (
        wom("import", example / "reviews.csv", example / "faqs.csv", "--into", path).exit_code == 0
    )
    return path


@pytest.fixture
def store_copy(example_store, tmp_path, own_cache):
    """With a cache of its own, since a removal would reach the one that other tests share."""
    path = tmp_path / "store.db"
    path.write_bytes(example_store.read_bytes())
    return path


@pytest.fixture
def writable(store_copy):
    with Assistant.open(store_copy) as assistant:
        yield assistant


class Held:
    """The real assistant, which holds a turn that says "hold" until `release` is set."""

    def __init__(self, assistant):
        self.assistant = assistant
        self.holding = threading.Semaphore(0)
        self.release = threading.Event()

    def __getattr__(self, name):
        return getattr(self.assistant, name)

    def answer_many(self, dialogues, *arguments, **options):
        if "hold" in str(dialogues):
            self.holding.release()
            assert self.release.wait(60)
        return self.assistant.answer_many(dialogues, *arguments, **options)


@pytest.fixture
def held(assistant):
    return Held(assistant)


@pytest.fixture
def launch():
    """launch(*arguments, **environment) runs a `wom` command that serves: (process, URL)."""
    with ExitStack() as stack:

        def run(*arguments, within=(), **environment):
            process = subprocess.Popen(
                [*within, sys.executable, "-m", "wordofmouth", *map(str, arguments)],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                env=os.environ | environment,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            for line in process.stdout:
                if url := re.search(r"Serving (http://\S+)/ ", line):
                    return process, url[1]
            pytest.fail(f"wom ended with {process.wait()} before it served")

        yield run
