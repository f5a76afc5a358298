import json
import math
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx2
import pytest

from wordofmouth.cores import usable_cores

QUESTION = "Is the Harbour Light quiet?"


def test_sigterm_finishes_the_request_in_hand_and_nothing_is_logged(launch, example_store):
    process, url = launch("serve", example_store, "--port", 0, WOM_TOKEN="secret")
    address = urlsplit(url).hostname, urlsplit(url).port
    assert address[0] == "127.0.0.1"
    with httpx2.Client(base_url=url, trust_env=False) as client:
        assert client.get("/v1/entities").status_code == 401
        client.headers["Authorization"] = "Bearer secret"
        client.get("/v1/entities", params={"q": "private words"})
        client.post("/v1/answer", json={"question": "private words", "entity": "private words"})
    body = json.dumps({"question": QUESTION}).encode()
    with socket.create_connection(address, timeout=30) as connection:
        connection.sendall(
            b"POST /v1/answer HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret\r\n"
            b"Content-Type: application/json\r\nExpect: 100-continue\r\n"
            b"Content-Length: %d\r\n\r\n" % len(body)
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        process.send_signal(signal.SIGTERM)
        with pytest.raises(ConnectionError):
            for _ in range(600):
                socket.create_connection(address).close()
                time.sleep(0.05)
        connection.sendall(body)
        head, _, reply = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200") and json.loads(reply)["status"] == "answered"
    assert (process.wait(30), process.stdout.read()) == (0, "")


def test_the_demo_opens_its_page(launch, tmp_path):
    browser, opened = tmp_path / "browser.py", tmp_path / "opened"
    browser.write_text(f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])")
    os.mkfifo(opened)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process, url = launch(
        "demo", "--page", "--port", port, BROWSER=f"{sys.executable} {browser} %s"
    )
    assert opened.read_text() == f"{url}/" == f"http://127.0.0.1:{port}/"
    assert "<title>wordofmouth</title>" in httpx2.get(url, trust_env=False).text
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "WOM_TOKEN"),
        (["--host", ""], "WOM_TOKEN"),
        (["--host", "::", "--write-token", "secret"], "WOM_TOKEN"),
        (["--token", ""], "A token is empty"),
        (["--embed-origin", "*"], "not an origin"),
        (["--embed-origin", "https://shop.test/product"], "not an origin"),
        (["--proxy", "*"], "not an IP address"),
    ],
)
def test_it_will_not_start_unguarded(wom, example_store, options, cause):
    result = wom("serve", example_store, "--port", 0, *options)
    assert result.exit_code == 1 and cause in result.output


def test_silent_connections_beyond_the_limit_on_files_make_room(launch, example_store):
    limited = ["sh", "-c", 'ulimit -n 400 && exec "$@"', "sh"]
    process, url = launch("serve", example_store, "--port", 0, within=limited)
    with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client, ExitStack() as silent:
        assert client.get("/v1/entities", headers={"Connection": "close"}).status_code == 200
        for _ in range(450):
            silent.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port)))
        assert client.get("/health").status_code == 200
        assert client.post("/v1/answer", json={"question": QUESTION}).status_code == 200
    process.terminate()
    assert (process.wait(30), process.stdout.read()) == (0, "")


def test_a_source_that_cannot_be_opened_ends_the_service(tmp_path):
    command = [sys.executable, "-m", "wordofmouth", "serve", tmp_path / "no.csv", "--port", "0"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and "Cannot read" in result.stderr


def test_a_terminal_without_unicode_loses_no_answer_and_no_export(write):
    export = write("hotel,review\nŁódź Inn 東,The room was very quiet 😀\n")

    def run(*arguments, **options):
        command = [sys.executable, "-m", "wordofmouth", *arguments]
        variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.check_output(command, env=variables, **options)

    assert "?ód? Inn".encode("cp1252") in run("chat", export, input=b"Is the room quiet? \x81\n")
    assert "😀" in json.loads(run("export", export).splitlines()[-1])["text"]


@pytest.mark.parametrize(
    ("files", "most"),
    [
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, math.inf),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, math.inf),
    ],
)
def test_threads_follow_the_containers_quota(tmp_path, monkeypatch, files, most):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == min(64, most)


def test_a_taken_port_is_named(wom, example_store, service):
    result = wom("serve", example_store, "--port", service.base_url.port)
    assert (
        result.exit_code == 1 and f"port {service.base_url.port}: Address already" in result.output
    )
