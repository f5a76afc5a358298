import gzip
import json
import socket
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from wordofmouth.serving import gate

QUESTION = {"question": "Is the Harbour Light quiet?"}
JSON = {"Content-Type": "application/json"}


def padded(size):
    return json.dumps(QUESTION).encode().ljust(size)


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def wait_for_in_hand(client, count):
    deadline = time.monotonic() + 30
    while metric(client, "wom_requests_in_hand") != count:
        assert time.monotonic() < deadline


def send_headers_only(client, length):
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30)
    connection.sendall(
        b"POST /v1/answer HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length
    )
    return connection


@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 413)])
@pytest.mark.parametrize(
    ("pack", "encoding"),
    [
        (bytes, "identity"),
        (lambda body: iter([body[:100], body[100:]]), "identity"),
        (zlib.compress, "deflate"),
        (gzip.compress, "gzip"),
    ],
)
def test_a_body_is_limited_however_it_is_sent(service, pack, encoding, extra, status):
    headers = JSON | {"Content-Encoding": encoding}
    response = service.post("/v1/answer", content=pack(padded(2**21 + extra)), headers=headers)
    assert response.status_code == status


def test_a_large_body_is_refused_before_it_is_sent(service):
    with send_headers_only(service, 10**12) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (padded(0), {"Content-Type": "text/plain"}, 415, "application/json"),
        (padded(0), {}, 415, "application/json"),
        (padded(0), JSON | {"Content-Encoding": "br"}, 415, "deflate"),
        (padded(0), JSON | {"Content-Encoding": "deflate"}, 400, "deflate"),
        (b'{"question": ', JSON, 422, "not valid JSON"),
        (b"[" * 100_000, JSON, 400, "JSON"),
        (b'{"question": "caf\xe9"}', JSON, 400, "UTF-8"),
    ],
    ids=range(7),
)
def test_an_unreadable_body_is_told_why(service, body, headers, status, cause):
    response = service.post("/v1/answer", content=body, headers=headers)
    assert response.status_code == status and cause in response.json()["error"]["message"]


def test_a_full_queue_sheds_load_and_recovers(start, held):
    client = start(held, queue=3)
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(client.post, "/v1/answer", json={"question": "hold"}) for _ in "abc"]
        wait_for_in_hand(client, 3)
        shed, health = client.post("/v1/answer", json=QUESTION), client.get("/health")
        held.detector.release.set()
        assert [request.result().status_code for request in waiting] == [200] * 3
    assert (shed.status_code, shed.headers["Retry-After"], health.status_code) == (429, "1", 200)
    assert client.post("/v1/answer", json=QUESTION).status_code == 200


def test_a_turn_does_not_wait_behind_batches(start, held):
    client = start(held)
    with ThreadPoolExecutor(6) as pool:
        for _ in range(6):
            pool.submit(client.post, "/v1/answers", json={"dialogues": ["hold", "hold"]})
            assert held.detector.holding.acquire(timeout=30)
        response = client.post("/v1/answer", json=QUESTION)
        held.detector.release.set()
    assert response.status_code == 200


def test_a_client_that_leaves_or_stalls_gives_up_its_place(start, assistant, monkeypatch):
    client = start(assistant, queue=1)
    with send_headers_only(client, 10):
        wait_for_in_hand(client, 1)
    wait_for_in_hand(client, 0)
    monkeypatch.setattr(gate, "BODY_SECONDS", 0.2)
    with send_headers_only(client, 10) as stalled:
        assert stalled.recv(12) == b"HTTP/1.1 408"
        assert client.get("/v1/entities").status_code == 200


def test_metrics_count_requests_under_fixed_labels(start, assistant):
    client = start(assistant)
    for body in (QUESTION, QUESTION, {}):
        client.post("/v1/answer", json=body)
    client.get("/private-words")
    assert metric(client, "wom_requests_total", route="/v1/answer", code="200") == 2
    assert metric(client, "wom_requests_total", route="/v1/answer", code="422") == 1
    assert metric(client, "wom_request_seconds_count", route="/v1/answer") == 3
    assert metric(client, "wom_answers_total", status="answered") == 2
    assert "private-words" not in client.get("/metrics").text


def test_a_broken_store_is_unready_but_alive_and_recovers(start, writable, store_copy):
    client, content = start(writable), store_copy.read_bytes()
    assert client.get("/ready").status_code == 200
    store_copy.write_bytes(b"x" * len(content))
    response = client.post("/v1/answer", json=QUESTION)
    assert response.status_code == 503 and store_copy.name not in response.text
    assert (client.get("/ready").status_code, client.get("/health").status_code) == (503, 200)
    store_copy.write_bytes(content)
    assert client.post("/v1/answer", json=QUESTION).status_code == 200


def test_a_fault_is_logged_without_the_users_text(start, assistant, caplog):
    class FaultyDetector:
        def detect(self, inquiries):
            return [{"Is it any good?": "other"}[inquiry.turns[-1].text] for inquiry in inquiries]

    client = start(replace(assistant, detector=FaultyDetector()))
    assert client.post("/v1/answer", json={"question": "private words"}).status_code == 500
    assert "KeyError" in caplog.text and "private words" not in caplog.text
