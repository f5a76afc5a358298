"""Real servers on free loopback ports: on a thread, or as `wom serve` in a process."""

import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import httpx2
import pytest

from wordofmouth import Assistant
from wordofmouth.serving.server import create_server, listen
from wordofmouth.serving.settings import Settings


@pytest.fixture(autouse=True)
def no_settings_from_the_shell(monkeypatch):
    for name in ("WOM_TOKEN", "WOM_WRITE_TOKEN", "WOM_LLM_URL"):
        monkeypatch.delenv(name, raising=False)


@contextmanager
def served(assistant, **options):
    settings = Settings(port=0, **options)
    with listen(settings) as listener:
        server = create_server(assistant, settings)
        thread = threading.Thread(target=server.run, args=[[listener]])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
                client.url = url
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def service(assistant):
    """A client of a service with default settings over the example reviews."""
    with served(assistant) as client:
        yield client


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
def store_copy(example_store, tmp_path, monkeypatch):
    """With a cache of its own, since a removal would reach the one that other tests share."""
    monkeypatch.setenv("WOM_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "store.db"
    path.write_bytes(example_store.read_bytes())
    return path


@pytest.fixture
def writable(store_copy):
    with Assistant.open(store_copy) as assistant:
        yield assistant


class HeldDetector:
    """The real detector, which holds a turn that says "hold" until `release` is set."""

    def __init__(self, detector):
        self.detector = detector
        self.holding = threading.Semaphore(0)
        self.release = threading.Event()

    def detect(self, inquiries):
        if any("hold" in inquiry.turns[-1].text for inquiry in inquiries):
            self.holding.release()
            assert self.release.wait(60)
        return self.detector.detect(inquiries)


@pytest.fixture
def held(assistant):
    return replace(assistant, detector=HeldDetector(assistant.detector))


@pytest.fixture
def launch():
    """launch(*arguments, **environment) runs a `wom` command that serves: (process, URL)."""
    with ExitStack() as stack:

        def run(*arguments, **environment):
            process = subprocess.Popen(
                [sys.executable, "-m", "wordofmouth", *map(str, arguments)],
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
