import gzip
import json
import socket
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from prometheus_client.parser import text_string_to_metric_families

from wordofmouth.ingest.importing import put_review
from wordofmouth.progress import progress_bar
from wordofmouth.serving import bodies, connections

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


def connect(client):
    return socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30)


def send_headers_only(client, length):
    connection = connect(client)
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
        held.release.set()
        assert [request.result().status_code for request in waiting] == [200] * 3
    assert (shed.status_code, shed.headers["Retry-After"], health.status_code) == (429, "1", 200)
    assert client.post("/v1/answer", json=QUESTION).status_code == 200


def test_a_turn_does_not_wait_behind_batches(start, held):
    client = start(held)
    with ThreadPoolExecutor(6) as pool:
        for _ in range(6):
            pool.submit(client.post, "/v1/answers", json={"dialogues": ["hold", "hold"]})
            assert held.holding.acquire(timeout=30)
        response = client.post("/v1/answer", json=QUESTION)
        held.release.set()
    assert response.status_code == 200


def test_first_questions_share_one_encoding_and_hold_up_no_other_turn(start, writable, monkeypatch):
    client, encoder = start(writable), writable.store.encoder
    assert client.post("/v1/answer", json=QUESTION).status_code == 200
    put_review(writable.store, {"entity_id": "inn", "text": "The room was very quiet."})
    encode, calls, release = encoder.encode, [], threading.Event()

    def slow_encode(reviews):
        calls.append(reviews)
        assert release.wait(60)
        return encode(reviews)

    monkeypatch.setattr(encoder, "encode", slow_encode)
    first = {"question": "Is the room quiet?", "entity": "inn"}
    with ThreadPoolExecutor(8) as pool:
        waiting = [pool.submit(client.post, "/v1/answer", json=first) for _ in range(8)]
        wait_for_in_hand(client, 8)
        other, ready = client.post("/v1/answer", json=QUESTION), client.get("/ready")
        progress = client.get("/v1/progress").json()
        release.set()
    assert [reply.status_code for reply in (other, ready, *(w.result() for w in waiting))] == [
        200
    ] * 10
    assert progress["jobs"] == [{"label": "Reading the reviews", "total": 1, "done": 0}]
    assert len(calls) == 1


def test_a_starting_service_reports_progress_and_keeps_questions_waiting(start, assistant):
    client = start(None)
    with ThreadPoolExecutor() as pool, progress_bar(8, "Importing") as advance:
        advance(3)
        early = pool.submit(client.post, "/v1/answer", json=QUESTION)
        wait_for_in_hand(client, 1)
        statuses = [client.get(path).status_code for path in ("/", "/health", "/ready")]
        progress = client.get("/v1/progress").json()
        client.server.answer_with(assistant)
    assert statuses == [200, 200, 503]
    assert progress == {"ready": False, "jobs": [{"label": "Importing", "total": 8, "done": 3}]}
    assert early.result().json()["text"] == assistant.answer(QUESTION["question"]).text
    assert client.get("/v1/progress").json() == {"ready": True, "jobs": []}


def test_a_stalled_body_holds_no_place_and_is_given_up(start, assistant, monkeypatch):
    client = start(assistant, queue=1)
    with send_headers_only(client, 10), send_headers_only(client, 2**20):
        assert client.post("/v1/answer", json=QUESTION).status_code == 200
    monkeypatch.setattr(bodies, "BODY_SECONDS", 0.2)
    with send_headers_only(client, 10) as stalled:
        assert stalled.recv(12) == b"HTTP/1.1 408"


def test_large_bodies_share_a_limit_that_spares_small_ones(service, monkeypatch):
    monkeypatch.setattr(bodies, "MAX_HELD_BYTES", 2**17)
    sizes = (2**18, 2**10, 2**17, 2**17)
    replies = [service.post("/v1/answer", content=padded(n), headers=JSON) for n in sizes]
    assert [reply.status_code for reply in replies] == [429, 200, 200, 200]


@pytest.mark.parametrize("sent", [b"", b"GET /health HT", b"GET /health HTTP/1.1\r\nHost: loc"])
def test_a_silent_connection_is_closed_but_a_slow_turn_is_not(start, held, monkeypatch, sent):
    client = start(held)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(client.post, "/v1/answer", json={"question": "hold"})
        assert held.holding.acquire(timeout=30)
        monkeypatch.setattr(connections, "IDLE_SECONDS", 0.2)
        with connect(client) as silent, suppress(ConnectionResetError):
            silent.sendall(sent)
            assert silent.recv(1) == b""
        held.release.set()
    assert slow.result().status_code == 200


def test_a_client_that_does_not_read_holds_no_place(start, assistant):
    client = start(assistant, queue=1)
    with connect(client) as deaf:
        deaf.sendall(b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n" * 400)
        assert client.post("/v1/answer", json=QUESTION).status_code == 200


def test_endless_headers_are_cut_off(service):
    with connect(service) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET /health HTTP/1.1\r\nCookie: " + b"a" * 2**25)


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


def test_a_fault_is_logged_without_the_users_text(start, held, caplog):
    client = start(held)
    held.answer_many = lambda dialogues, *_: {}[dialogues[0]]
    assert client.post("/v1/answer", json={"question": "private words"}).status_code == 500
    assert "KeyError" in caplog.text and "private words" not in caplog.text
