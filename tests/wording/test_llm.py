"""The llm style against endpoints on loopback: scripted ones, and a real small model."""

import json
import socket
import threading
import time

import pytest

from wordofmouth import Assistant, WomError
from wordofmouth.stages.wording.llm import LlmWriter
from wordofmouth.stages.wording.responder import CheckedResponder

STAFF = "How are the staff at Alder Inn?"
CLAUSE = "the staff were friendly"
GOOD = json.dumps(dict.fromkeys("123", CLAUSE))
TOLD = f"One reviewer says that {CLAUSE} ["


@pytest.fixture
def settings(monkeypatch, endpoint):
    def set_(**values):
        defaults = {"URL": endpoint.url, "MODEL": "small", "API_KEY": "", "TIMEOUT": ""}
        for name, value in (defaults | values).items():
            monkeypatch.setenv(f"WOM_LLM_{name}", value)

    return set_


@pytest.mark.parametrize("tail", ["", "/", "/chat/completions", " \n"])
def test_the_environment_names_the_endpoint(wom, inn_files, endpoint, settings, tail):
    settings(URL=endpoint.url + tail, API_KEY="sesame\n")
    endpoint.write = lambda request: GOOD
    result = wom("ask", inn_files[0], STAFF, "--style", "llm", "--json")
    assert TOLD in json.loads(result.stdout)["text"]
    [request] = endpoint.requests
    assert (request["path"], request["model"]) == ("/v1/chat/completions", "small")
    assert request["headers"]["Authorization"] == "Bearer sesame"


@pytest.mark.parametrize(
    "values",
    [
        {"URL": ""},
        {"URL": "localhost:11434"},
        {"URL": "http://"},
        {"URL": "http://127.0.0.1:port/v1"},
        {"MODEL": ""},
        {"TIMEOUT": "soon"},
        {"TIMEOUT": "-1"},
        {"TIMEOUT": "inf"},
        {"API_KEY": "sés ame"},
    ],
)
def test_a_bad_setting_is_named(inn_files, settings, values):
    settings(**values)
    [name] = values
    with Assistant.open(inn_files) as assistant, pytest.raises(WomError, match=f"WOM_LLM_{name}"):
        assistant.answer(STAFF, style="llm")


def test_reviews_travel_as_data_and_only_those_in_the_evidence(ask_llm, endpoint):
    ask_llm("How is the wifi at Alder Inn?", CLAUSE)
    [request] = endpoint.requests
    *fixed, last = request["messages"]
    data = json.loads(last["content"])
    assert "The wifi was terribly slow." in [own["sentence"] for own in data.values()]
    assert request["response_format"]["json_schema"]["schema"]["required"] == list(data)
    assert "staff" not in last["content"]
    assert not any("wifi" in message["content"] for message in fixed)


def test_of_long_evidence_a_few_sentences_a_side_are_sent(ask_llm, endpoint):
    ask_llm("How is the wifi at Cedar Lodge?", CLAUSE)
    sent = json.loads(endpoint.requests[0]["messages"][-1]["content"]).values()
    assert ["slow" in own["sentence"] for own in sent] == [False] * 4 + [True]


def test_other_turns_and_styles_send_nothing(inn_files, endpoint, settings):
    settings()
    with Assistant.open(inn_files) as assistant:
        assert assistant.answer("Thanks, goodbye!", style="llm").status == "not_needed"
        assert assistant.answer(STAFF).status == "answered"
    assert not endpoint.requests


def test_a_local_request_skips_the_proxy(ask_llm, second_endpoint, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, second_endpoint.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert TOLD in ask_llm(STAFF, CLAUSE).text
    assert not second_endpoint.requests


def test_a_redirect_is_not_followed(ask_llm, endpoint, second_endpoint):
    endpoint.send = lambda handler, _: handler.reply(307, b"", Location=second_endpoint.url)
    assert "HTTP 307" in ask_llm(STAFF, api_key="sesame").fallback
    assert not second_endpoint.requests


def test_thoughts_fences_and_line_breaks_are_left_out(ask_llm, endpoint):
    reply = json.dumps(dict.fromkeys("123", "the staff\nwere friendly."))
    endpoint.write = lambda request: f"<think>Hm.</think>\n```json\n{reply}\n```"
    assert TOLD in ask_llm(STAFF).text


@pytest.mark.parametrize("reply", ["Friendly staff.", "[]", '{"1": 7, "2": ["a"], "9": "b"}'])
def test_a_reply_of_another_shape_leaves_the_quotes(ask_llm, endpoint, reply):
    endpoint.write = lambda request: reply
    answer = ask_llm(STAFF)
    assert answer.style == "counted" and answer.fallback
    assert answer.evidence[0].text.rstrip(".") in answer.text


def test_a_server_without_structured_replies_is_asked_plainly(ask_llm, endpoint):
    answer_well = endpoint.send

    def send(handler, request):
        if "response_format" in request:
            return handler.reply(400, b"response_format is not supported")
        return answer_well(handler, request)

    endpoint.send = send
    assert TOLD in ask_llm(STAFF, CLAUSE).text


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (401, b'{"error": "The key sesame is wrong"}', "HTTP 401"),
        (401, b'{"error": {"message": "Bad key: sesame****."}}', "HTTP 401: Bad key: [key]"),
        (404, b'{"error": {"message": "No model\\n\\u001bsmall"}}', "HTTP 404: No model small"),
        (400, b"Set the temperature lower", "HTTP 400: Set the temperature lower"),
        (500, b"", "HTTP 500"),
        (200, b"<html>", "not a chat completion"),
        (200, b"\xff\xfe\x00", "not a chat completion"),
        (200, b'{"choices": []}', "not a chat completion"),
        (200, b'{"choices": [{"message": {"content": null}}]}', "finish_reason: none"),
        (200, b'{"choices": [{"message": {}, "finish_reason": "length"}]}', "reason: length"),
        (200, b'{"choices": [{"message": {"content": "Friendly \\ud83d."}}]}', "not a chat"),
        pytest.param(200, b"[" * 100_000, "not a chat completion", id="deep"),
        pytest.param(200, b" " * 2_000_000, "over 1 MiB", id="large"),
    ],
)
def test_a_bad_reply_falls_back(inns, ask_llm, endpoint, status, body, reason):
    endpoint.send = lambda handler, _: handler.reply(status, body)
    answer = ask_llm(STAFF, api_key="sesame")
    assert (answer.style, answer.text) == ("counted", inns.answer(STAFF).text)
    assert reason in answer.fallback
    assert "sesame" not in answer.fallback


@pytest.mark.parametrize("strict", [True, False])
def test_a_reasoning_model_gets_what_it_needs_and_that_is_kept(inn_files, endpoint, strict):
    def send(handler, request):
        if strict and "max_tokens" in request:
            return handler.reply(400, b"No max_tokens here. Use 'max_completion_tokens'.")
        if strict and "temperature" in request:
            return handler.reply(400, b"'temperature' does not support 0 with this model.")
        room = request.get("max_completion_tokens") or request["max_tokens"]
        text, end = (f"<think>Hm.</think>{GOOD}", "stop") if room > 900 else ("<think>H", "length")
        choice = {"message": {"content": text}, "finish_reason": end}
        return handler.reply(200, json.dumps({"choices": [choice]}).encode())

    endpoint.send = send
    with Assistant.open(inn_files) as assistant:
        assistant.responders["llm"] = CheckedResponder(LlmWriter(endpoint.url, "small"))
        assert TOLD in assistant.answer(STAFF, style="llm").text
        endpoint.requests.clear()
        assert TOLD in assistant.answer(STAFF, style="llm").text
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("header", "waits"),
    [("3", [3]), ("Wed, 21 Oct 2015 07:28:00 GMT", [0]), ("soon", [1]), ("600", [])],
)
def test_a_rate_limit_is_waited_out_if_there_is_time(ask_llm, endpoint, monkeypatch, header, waits):
    answer_well, slept = endpoint.send, []

    def refuse_once(handler, _):
        endpoint.send = answer_well
        handler.reply(429, b"Slow down", **{"Retry-After": header})

    endpoint.send = refuse_once
    monkeypatch.setattr(time, "sleep", slept.append)
    answer = ask_llm(STAFF, CLAUSE)
    assert slept == waits
    assert TOLD in answer.text if waits else "HTTP 429: Slow down" in answer.fallback


def test_a_silent_endpoint_times_out(ask_llm, endpoint):
    done = threading.Event()
    endpoint.send = lambda *_: done.wait(30)
    assert "within 0.2 seconds" in ask_llm(STAFF, timeout=0.2).fallback
    done.set()


def test_a_trickling_endpoint_times_out(ask_llm, endpoint):
    def trickle(handler, _):
        handler.reply(200, b"", **{"Content-Length": 600})
        for _ in range(600):
            handler.wfile.write(b" ")
            time.sleep(0.05)

    endpoint.send = trickle
    assert "within 0.3 seconds" in ask_llm(STAFF, timeout=0.3).fallback


def test_an_endpoint_that_is_down_falls_back(ask_llm):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        answer = ask_llm(STAFF, url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
    assert "cannot be reached" in answer.fallback


def test_a_real_small_model(inns, ask_llm, endpoint):
    from transformers import pipeline

    chat = pipeline("text-generation", "HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32")

    def write(request):
        [result] = chat(request["messages"], max_new_tokens=request["max_tokens"], do_sample=False)
        return result["generated_text"][-1]["content"]

    endpoint.write = write
    questions = ["How is the view at Birchwood Hotel?", "Is Alder Inn quiet?"]
    answers = [ask_llm(question, timeout=300) for question in questions]
    assert "llm" in {answer.style for answer in answers}
    for question, answer in zip(questions, answers, strict=True):
        assert answer.evidence == inns.answer(question).evidence
    assert "stunning" in answers[0].text and "quiet" in answers[1].text
