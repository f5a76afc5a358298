"""Fixtures that every test folder shares."""

import csv
import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import wordofmouth
from wordofmouth.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

MODEL_KINDS = "readers", "generators"
_numbers = itertools.count()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays on one xdist worker, and so do the research tests, which share a training."""
    for item in items:
        file = item.path.relative_to(Path(__file__).parent)
        group = "research" if file.parts[0] == "research" else ".".join(file.parts)
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory, worker_id):
    """Each worker has its own cached stores, and all share the models that one has prepared."""
    own = tmp_path_factory.getbasetemp()
    models = (own if worker_id == "master" else own.parent) / "models"
    cache = tmp_path_factory.mktemp("cache")
    for kind in MODEL_KINDS:
        (models / kind).mkdir(parents=True, exist_ok=True)
        (cache / kind).symlink_to(models / kind)
    os.environ["WOM_CACHE"] = str(cache)
    os.environ["WOM_MODEL"] = "fast"
    return cache


@pytest.fixture(autouse=True)
def forgotten_removals(private_cache):
    """A removal holds for every file of a user's, and must not reach another test's."""
    yield
    (private_cache / "stores" / "removed.json").unlink(missing_ok=True)


@pytest.fixture
def own_cache(private_cache, tmp_path, monkeypatch):
    """The folder of cached stores, for this test alone. The prepared models stay shared."""
    (cache := tmp_path / "cache").mkdir()
    for kind in MODEL_KINDS:
        (cache / kind).symlink_to(private_cache / kind)
    monkeypatch.setenv("WOM_CACHE", str(cache))
    return cache / "stores"


@pytest.fixture(scope="session")
def shared_data():
    """The data folder with the measured sets. The maintainers keep theirs beside the checkout."""
    folder = Path(os.environ.get("WOM_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not (folder / "exports").is_dir():
        pytest.skip("the measured sets are not here")
    return folder


@pytest.fixture(scope="session")
def example():
    """The folder of example reviews and FAQs that ships in the package."""
    return Path(wordofmouth.__file__).parent / "example"


@pytest.fixture(scope="session")
def assistant(private_cache, example):
    return wordofmouth.Assistant.open([example / "reviews.csv", example / "faqs.csv"])


@pytest.fixture
def reviewed(tmp_path):
    """The default reader on the given rows, or on plain reviews of one hotel."""

    def open_rows(*rows, header=("name", "review"), model="english"):
        path = tmp_path / "reviews.csv"
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(
                [header, *(("Fern Hotel", row) if isinstance(row, str) else row for row in rows)]
            )
        return wordofmouth.Assistant.open(path, model=model)

    return open_rows


@pytest.fixture(scope="session")
def wom():
    """Run the command line in this process: wom("ask", path, "Is it quiet?")."""

    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)

    return run


@pytest.fixture
def write(tmp_path):
    def write(content, name="reviews.csv"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def exported(wom):
    """A store's records, less what says which files they came from."""

    def exported(location):
        result = wom("export", location)
        assert result.exit_code == 0, result.output
        records = map(json.loads, result.stdout.splitlines())
        return [{k: v for k, v in r.items() if k not in ("uid", "history")} for r in records]

    return exported


@pytest.fixture
def report(wom):
    """Import, and return the report."""

    def report(location, *arguments):
        result = wom("import", *arguments, "--into", location, "--json")
        assert result.exit_code == 0, result.output
        found = json.loads(result.stdout)
        assert found["rows"] == found["imported"] + sum(found["skipped"].values())
        return found

    return report


@pytest.fixture
def read(report, exported, tmp_path):
    """Import into a new store, and return what it then holds."""

    def read(*arguments):
        location = tmp_path / f"{next(_numbers)}.db"
        report(location, *arguments)
        return exported(location)

    return read


@pytest.fixture
def refusal(wom, tmp_path):
    """Import, and return the one line of its error."""

    def refusal(*arguments, into=tmp_path / "refused.db"):
        result = wom("import", *arguments, "--into", into)
        assert result.exit_code == 1, result.output
        assert result.output.count("\n") == 1
        return result.output

    return refusal


class Endpoint(ThreadingHTTPServer):
    """`write` turns a request into a reply's text. Replace `send` to misbehave."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.write = lambda request: ""

    def send(self, handler, request):
        message = {"role": "assistant", "content": self.write(request)}
        handler.reply(200, json.dumps({"choices": [{"message": message}]}).encode())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path, "headers": self.headers})
        with suppress(ConnectionError):
            self.server.send(self, request)

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def chat_endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def endpoint():
    with chat_endpoint() as server:
        yield server


@pytest.fixture
def second_endpoint():
    with chat_endpoint() as server:
        yield server


# `wom serve` returns once it listens, and ends with the script.
SHELL_OPENING = """
set -e
trap 'kill $SERVER 2>/dev/null || true' EXIT
wom() {
    if [ "$1" != serve ]; then "$PYTHON" -m wordofmouth "$@" </dev/null; return; fi
    if [ -n "$SERVER" ]; then kill $SERVER; wait $SERVER || true; fi
    "$PYTHON" -m wordofmouth "$@" --port $PORT & SERVER=$!
    until command curl -s --noproxy '*' http://127.0.0.1:$PORT/health; do
        kill -0 $SERVER; sleep 0.1
    done
}
curl() { command curl --silent --fail --noproxy '*' "$@"; }
"""


@pytest.fixture
def run_examples(example, tmp_path):
    """Run a page's sh and python blocks in order, among the example files. Gives the output."""

    def run(page):
        shutil.copytree(example, tmp_path, dirs_exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        text = page.read_text().replace("127.0.0.1:8000", f"127.0.0.1:{port}")
        script = SHELL_OPENING
        for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            if language == "sh":
                script += code.replace(" &\n", "\n")
            elif language == "python":
                script += f"\"$PYTHON\" - <<'END'\n{code}END\n"
            elif language == "toml":
                (tmp_path / code.split()[1]).write_text(code)
        variables = {"PYTHON": sys.executable, "PORT": str(port), "NO_PROXY": "127.0.0.1"}
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
