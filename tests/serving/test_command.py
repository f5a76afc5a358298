import json
import os
import signal
import socket
import sys
import time
from urllib.parse import urlsplit

import httpx2
import pytest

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
    process, url = launch("demo", "--page", BROWSER=f"{sys.executable} {browser} %s")
    assert opened.read_text() == f"{url}/"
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
    ],
)
def test_it_will_not_start_unguarded(wom, example_store, options, cause):
    result = wom("serve", example_store, "--port", 0, *options)
    assert result.exit_code == 1 and cause in result.output


def test_a_taken_port_is_named(wom, example_store, service):
    result = wom("serve", example_store, "--port", service.base_url.port)
    assert (
        result.exit_code == 1 and f"port {service.base_url.port}: Address already" in result.output
    )
