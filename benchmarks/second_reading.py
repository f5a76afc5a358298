"""Scores `--reader llm` with stored replies to its exact requests. No real endpoint is tested.

    python benchmarks/second_reading.py record FOLDER OUT
    python benchmarks/second_reading.py replay FOLDER OUT SCORER

FOLDER has reviews.csv and questions.jsonl, and SCORER is a Python file with `score(folder, ask)`.
In between, have a model answer OUT's prompts, as its README.md says. A request changes with the
bundle and the prompt, and then has no stored reply.
"""

import argparse
import hashlib
import json
import runpy
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from wordofmouth import Assistant, WomError
from wordofmouth.models.endpoint import Endpoint

FILES = 8
README = """\
# Answering the prompts

Each prompts-N.txt has the system message, a line of dashes, and then a request a line: its id, a
space, and the user's message. For each file, write replies-N.txt in this folder, with a line for
every request: its id, a space, and the reply that the system message asks for.

    0a1b2c3d {"evidence":["3+y","7-n","12="]}
    4e5f6a7b {"evidence":[]}

Read every request whole, and answer it by itself, as an endpoint would: with no script, no other
file, and nothing carried over from another request. Numbers start at 1 in each.

requests.jsonl has the exact requests. An id is the start of the SHA-256 of one.
"""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        key = hashlib.sha256(request).hexdigest()[:8]
        self.server.requests[key] = request.decode()
        reply = self.server.replies.get(key)
        body = json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
        self.send_response(404 if reply is None else 200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def answering(folder, model, replies):
    """An assistant whose endpoint has only these replies, and the requests that it makes."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = {}, replies
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        endpoint = Endpoint(f"http://127.0.0.1:{server.server_port}/v1", "replayed")
        with Assistant.open(folder / "reviews.csv", model=model, reader=endpoint) as assistant:
            yield assistant, server.requests
        server.shutdown()


def lines(path):
    """Only a line feed ends one: a review may hold Unicode's other separators."""
    return [line.strip() for line in path.read_text("utf-8").split("\n") if line.strip()]


def record(folder, out, model=None):
    with answering(folder, model, {}) as (assistant, requests):
        for asked in map(json.loads, lines(folder / "questions.jsonl")):
            with suppress(WomError):
                assistant.answer(asked["question"], asked.get("entity"))
    messages = {key: json.loads(request)["messages"] for key, request in requests.items()}
    [system] = {own[0]["content"] for own in messages.values()}
    prompts = [f"{key} {own[1]['content']}" for key, own in messages.items()]
    files = {f"prompts-{n + 1}.txt": [system, "-" * 20, *prompts[n::FILES]] for n in range(FILES)}
    files |= {"requests.jsonl": requests.values(), "README.md": [README.strip()]}
    out.mkdir(parents=True, exist_ok=True)
    for name, own in files.items():
        (out / name).write_text("\n".join(own) + "\n", "utf-8")
    return {"requests": len(requests), "characters": sum(map(len, prompts))}


def replay(folder, out, scorer, model=None):
    stored = (line.partition(" ") for path in out.glob("replies-*.txt") for line in lines(path))
    replies, failures = {key: reply for key, _, reply in stored}, []
    with answering(folder, model, replies) as (assistant, requests):

        def ask(question, entity):
            answer = assistant.answer(question, entity)
            failures.append(bool(answer.reader_fallback))
            return answer.to_dict()

        scores = runpy.run_path(str(scorer))["score"](folder, ask)
    scores.pop("median ms", None)
    return {name: round(value, 3) for name, value in scores.items()} | {
        "requests": len(requests),
        "no stored reply": len(requests.keys() - replies.keys()),
        "answers that fell back": sum(failures),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for run, paths in ((record, ["folder", "out"]), (replay, ["folder", "out", "scorer"])):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        command.add_argument("--model")
        for name in paths:
            command.add_argument(name, type=Path)
    options = vars(parser.parse_args())
    print(json.dumps(options.pop("run")(**options)))


if __name__ == "__main__":
    main()
