"""A second reading is the operator's choice, and a slow one holds up nobody else."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import pytest

from wordofmouth.models.endpoint import Endpoint
from wordofmouth.serving.access import EMBED_PATH
from wordofmouth.stages.read.second import MAX_WAITING, SecondReader

QUIET = {"question": "Is the Harbour Light quiet?"}
SHOP = "https://shop.example"


@pytest.fixture
def rereading(assistant, endpoint):
    endpoint.write = lambda _: json.dumps({"evidence": ["1+y"]})
    return replace(assistant, second_reader=SecondReader(Endpoint(endpoint.url, "large")))


def test_the_operator_turns_it_on(launch, example_store, endpoint):
    endpoint.write = lambda _: json.dumps({"evidence": ["1+y"]})
    settings = {"WOM_LLM_URL": endpoint.url, "WOM_LLM_MODEL": "large"}
    _, url = launch("serve", example_store, "--port", 0, "--reader", "llm", **settings)
    answer = httpx2.post(f"{url}/v1/answer", json=QUIET, trust_env=False, timeout=60).json()
    assert (answer["reader"], answer["evidence_total"], len(endpoint.requests)) == ("llm", 1, 1)


def test_a_request_cannot_turn_it_on(service, endpoint, monkeypatch):
    monkeypatch.setenv("WOM_LLM_URL", endpoint.url)
    monkeypatch.setenv("WOM_LLM_MODEL", "large")
    assert service.post("/v1/answer", json=QUIET | {"reader": "llm"}).is_client_error
    assert service.post("/v1/answer?reader=llm", json=QUIET).json()["reader"] == "local"
    assert not endpoint.requests


def test_a_visitor_of_another_site_is_answered_locally(start, rereading, endpoint):
    client = start(rereading, embed_origins=(SHOP,))
    answer = client.post(EMBED_PATH, json=QUIET, headers={"Origin": SHOP}).json()
    assert (answer["status"], answer["reader"], endpoint.requests) == ("answered", "local", [])


def test_a_stalled_endpoint_holds_up_only_its_own_turns(start, rereading, endpoint):
    client, answer_well = start(rereading), endpoint.send
    arrived, release = threading.Semaphore(0), threading.Event()

    def stall(handler, request):
        arrived.release()
        release.wait(60)
        answer_well(handler, request)

    def ask(question):
        return client.post("/v1/answer", json={"question": question}).json()

    known = ask("Is the Old Mill clean?")
    endpoint.send = stall
    with ThreadPoolExecutor(MAX_WAITING) as callers:
        waiting = []
        for _ in range(MAX_WAITING):
            waiting.append(callers.submit(ask, QUIET["question"]))
            assert arrived.acquire(timeout=30)
        assert ask("Is the Old Mill clean?") == known
        assert ask("Tell me about the Old Mill")["themes"]
        assert client.get("/v1/filters", params={"entity": "Old Mill"}).is_success
        one_more = ask("Is the Old Mill quiet?")
        assert one_more["evidence"]
        assert "32 earlier questions" in one_more["reader_fallback"]
        assert not any(own.done() for own in waiting)
        release.set()
    assert {own.result()["reader"] for own in waiting} == {"llm"}
