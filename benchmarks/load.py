"""Starts the service, and sends it requests from many clients at once."""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

WOM = [sys.executable, "-m", "wordofmouth"]
CLIENTS = 32


class Reply(NamedTuple):
    finished: float
    seconds: float
    status: int


def http_request(turns: list[dict[str, str]]) -> bytes:
    body = json.dumps({"turns": turns}).encode()
    head = "POST /v1/answer HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


async def load(port: int, requests: Iterator[bytes], clients: int = CLIENTS) -> list[Reply]:
    """Bare streams: an HTTP library would take more of the machine than the service does."""
    replies = []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            started = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            now = time.perf_counter()
            replies.append(Reply(now, now - started, int(head[9:12])))
            if retry := re.search(rb"retry-after: (\d+)", head):
                await asyncio.sleep(int(retry[1]))
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return replies


@contextmanager
def serving(source: Path, **variables: str) -> Iterator[tuple[int, int]]:
    """The port and the process id of `wom serve`, held to the usual 1,024 open files."""
    command = [
        "sh",
        "-c",
        'ulimit -n 1024 && exec "$@"',
        "sh",
        *WOM,
        "serve",
        source,
        "--port",
        "0",
    ]
    environment = os.environ | variables
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert server.stderr
            yield int(re.findall(r":(\d+)/", server.stderr.readline())[0]), server.pid
        finally:
            server.terminate()
