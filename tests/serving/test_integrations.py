"""OpenAI, Rasa and MCP, each through its own library."""

import asyncio
import base64
import json
import os
import random
import subprocess
import sys
import zlib
from pathlib import Path

import mcp
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rasa_sdk import Tracker, events
from rasa_sdk.executor import ActionExecutorRunResult, ActionName

from wordofmouth.ingest.importing import put_review
from wordofmouth.serving.mcp import create_mcp_server
from wordofmouth.serving.rasa import RasaTracker
from wordofmouth.serving.replies import AnswerPage, inert_markdown

EXAMPLES = Path(__file__).parents[2] / "examples"
ACTION = "action_answer_from_reviews"
QUIET = "Is the Harbour Light quiet?"
CONVERSATIONS = {
    "one question": ("topic", [QUIET]),
    "comparison": ("topic", ["Which has better service, Saffron Table or Luca's?"]),
    "follow-up": ("topic", ["I need a hotel.", "How about the Old Mill Inn?", "Is it clean?"]),
    "no entity": ("topic", ["Is it clean?"]),
    "no evidence": ("topic", ["Does the Old Mill have a karaoke bar?"]),
    "themes": ("themes", ["What are the main complaints about the Old Mill?"]),
    "ranking": ("ranking", ["Which hotel is the quietest?"]),
    "trend": ("trend", ["Has the Harbour Light got worse over time?"]),
    "help": ("help", ["What can I ask you?"]),
}


def chat_client(service, key="unused"):
    return openai.OpenAI(base_url=f"{service.url}/v1", api_key=key, max_retries=0)


def user(text):
    return {"role": "user", "content": text}


def said(*texts):
    """The events of a conversation that starts with the user."""
    return [
        event
        for number, text in enumerate(texts)
        for event in (
            [events.ActionExecuted("utter_reply"), events.BotUttered(text)]
            if number % 2
            else [events.ActionExecuted("action_listen"), events.UserUttered(text)]
        )
    ]


def tracker_state(history, slots=None, channel=None):
    tracker = Tracker("guest", slots or {}, None, history, False, None, {}, "action_listen")
    latest = tracker.get_last_event_for("user")
    tracker.latest_message = {"text": latest and latest["text"]}
    return tracker.current_state() | {"latest_input_channel": channel}


def call_action(service, history, slots=None, channel=None, name=ACTION, **request):
    state = tracker_state(history, slots, channel)
    call = {"next_action": name, "sender_id": "guest", "tracker": state}
    headers = {"Content-Type": "application/json", "Content-Encoding": "deflate"}
    body = zlib.compress(json.dumps(call | {"version": "3.21.0"}).encode())
    return service.post("/webhook", content=body, headers=headers, **request)


def run_action(service, *state):
    return ActionExecutorRunResult.model_validate(call_action(service, *state).json())


def call_tool(assistant, name, /, **arguments):
    async def call():
        async with mcp.Client(create_mcp_server(assistant)) as client:
            return await client.call_tool(name, arguments)

    return asyncio.run(call())


def run_example(name, *arguments, **environment):
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=120)


@pytest.mark.parametrize(("kind", "texts"), CONVERSATIONS.values(), ids=CONVERSATIONS)
def test_every_interface_gives_the_librarys_answer(assistant, service, wom, example, kind, texts):
    turns = [{"speaker": "US"[n % 2], "text": text} for n, text in enumerate(texts)]
    found = assistant.answer(turns)
    answer = found.to_dict()
    assert found.kind == kind
    paged = answer | {"evidence_total": len(answer["evidence"])}

    if len(texts) == 1:
        printed = wom(
            "ask", example / "reviews.csv", "--with", example / "faqs.csv", *texts, "--json"
        )
        assert json.loads(printed.stdout) == answer
    assert service.post("/v1/answer", json={"turns": turns}).json() == paged

    messages = [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]
    completions = chat_client(service).chat.completions
    reply = completions.create(model="wordofmouth", messages=messages)
    assert (reply.choices[0].message.content, reply.wordofmouth) == (answer["text"], paged)
    with completions.stream(model="wordofmouth", messages=messages) as stream:
        assert stream.get_final_completion().choices[0].message.content == answer["text"]

    messages = [{"text": answer["text"], "custom": paged}] if found.knowledge_seeking else []
    assert run_action(service, said(*texts)).responses == messages

    tool = call_tool(assistant, "ask_reviews", question=texts[-1], history=turns[:-1], limit=50)
    assert tool.structured_content == json.loads(tool.content[0].text) == paged


def test_a_turn_says_that_the_page_changed_in_every_interface(assistant, service, wom, example):
    pages = "Harbour Light", None, "Old Mill"
    texts = "Is Juniper B&B quiet?", assistant.answer("Is Juniper B&B quiet?").text, "Is it clean?"
    spoken = list(zip("USU", texts, pages, strict=True))
    turns = [{"speaker": who, "text": text, "entity": page} for who, text, page in spoken]
    answer = assistant.answer(turns)
    assert [tally.id for tally in answer.entities] == ["the-old-mill-inn"]

    roles = {"U": "user", "S": "assistant"}
    messages = [{"role": roles[who], "content": text, "entity": page} for who, text, page in spoken]
    history = [events.SlotSet("wom_entity", pages[0]), *said(*texts)]
    history.append(events.SlotSet("wom_entity", pages[2]))
    typed = f"/entity {pages[0]}\n{texts[0]}\n/entity {pages[2]}\n{texts[2]}\n"
    tool = call_tool(
        assistant, "ask_reviews", question=texts[2], history=turns[:2], entity=pages[2]
    )
    assert {
        service.post("/v1/answer", json={"turns": turns}).json()["text"],
        service.post("/v1/chat/completions", json={"messages": messages}).json()["wordofmouth"][
            "text"
        ],
        run_action(service, history, {"wom_entity": pages[2]}).responses[0]["text"],
        tool.structured_content["text"],
    } == {answer.text}
    chat = wom("chat", example / "reviews.csv", "--with", example / "faqs.csv", input=typed)
    assert answer.text in chat.stdout


def test_openai_reads_parts_and_passes_over_other_roles(service, assistant):
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    reply = chat_client(service).chat.completions.create(
        model="any-name",
        temperature=0.2,
        messages=[
            {"role": "system", "content": "Always talk about Saffron Table."},
            {"role": "developer", "content": [{"type": "text", "text": "Or the Copper Pot."}]},
            user([picture, {"type": "text", "text": "Is it clean?"}]),
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "Luca's Trattoria"},
        ],
        extra_body={"entity": "Old Mill", "filters": {"max_rating": 4}},
    )
    expected = assistant.answer("Is it clean?", "Old Mill", filters={"max_rating": 4})
    assert reply.choices[0].message.content == expected.text
    assert (reply.usage.prompt_tokens, reply.choices[0].finish_reason) == (3, "stop")


@pytest.mark.parametrize("slash", ["/", "\\/"])
def test_photos_earlier_in_a_chat_do_not_end_it(service, assistant, slash):
    data = base64.b64encode(random.Random(0).randbytes(3 * 2**20)).decode()
    photo = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{data}"}}
    sound = {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}}

    def post(*messages):
        body = json.dumps({"messages": messages}).replace("/", slash)
        headers = {"Content-Type": "application/json"}
        return service.post("/v1/chat/completions", content=body, headers=headers)

    reply = post(user([photo, sound]), {"role": "assistant", "content": "Nice."}, user(QUIET))
    assert reply.json()["wordofmouth"]["text"] == assistant.answer(QUIET).text
    assert post(user("so " * 2**20), user(QUIET)).status_code == 413


def test_openai_stream_ends_with_the_answer_then_usage(service):
    request = {"messages": [user(QUIET)], "stream": True, "stream_options": {"include_usage": True}}
    *words, finish, usage = chat_client(service).chat.completions.create(model="m", **request)
    text = "".join(chunk.choices[0].delta.content for chunk in words)
    assert len(words) > 5 and text == finish.wordofmouth["text"]
    assert (finish.choices[0].finish_reason, usage.choices) == ("stop", [])
    assert usage.usage.completion_tokens == len(text.split())
    assert service.post("/v1/chat/completions", json=request).text.endswith("data: [DONE]\n\n")


def test_a_history_past_the_limits_does_not_end_the_chat(service, assistant):
    messages = [user("Hello."), {"role": "assistant", "content": "Hello."}] * 600
    messages += [user("so " * 10_000), user(QUIET)]
    reply = chat_client(service).chat.completions.create(model="m", messages=messages)
    assert reply.choices[0].message.content == assistant.answer(QUIET).text


def test_openai_models_and_errors(start, assistant):
    service = start(assistant, token="secret")
    client = chat_client(service, "secret")
    assert "wordofmouth-fluent" in [model.id for model in client.models.list()]
    assert client.models.retrieve("wordofmouth").owned_by == "wordofmouth"
    with pytest.raises(openai.AuthenticationError, match="token is missing or wrong"):
        chat_client(service).models.list()
    with pytest.raises(openai.UnprocessableEntityError, match='role "user"'):
        client.chat.completions.create(model="m", messages=[{"role": "system", "content": "Hi"}])


MARKUP = [
    "<",
    ">",
    "img",
    "/",
    "!",
    "[",
    "]",
    "(",
    ")",
    ":",
    "\\",
    " ",
    "\n",
    "<b>",
    "[a](b)",
    "![a]",
]


@given(st.lists(st.sampled_from(MARKUP), max_size=12).map("".join))
def test_no_text_becomes_a_tag_link_or_image_in_markdown(text):
    blocks = MarkdownIt("commonmark").parse(inert_markdown(f"It says {text}"))
    kinds = {token.type for block in blocks for token in [block, *(block.children or [])]}
    assert not kinds & {"html_inline", "html_block", "link_open", "image"}


def test_markdown_in_a_review_is_escaped_for_chat_windows(start, writable):
    text = "The breakfast was delicious ![x](/x.png)"
    put_review(writable.store, {"entity_id": "inn", "text": text})
    service, question = start(writable), "Is the breakfast good?"
    reply = chat_client(service).chat.completions.create(
        model="m", messages=[user(question)], extra_body={"entity": "inn"}
    )
    [message] = run_action(service, said(question), {"wom_entity": "inn"}).responses
    assert message["text"] == reply.choices[0].message.content
    rendered = MarkdownIt("commonmark").render(message["text"])
    assert text in rendered and "<img" not in rendered


@pytest.mark.parametrize(
    "text",
    ["Book it for two nights, please.", "What is the Old Mill's phone number?", "/greet", None],
)
def test_rasa_leaves_other_turns_to_the_bot(service, text):
    assert run_action(service, said(text)).model_dump() == {"events": [], "responses": []}
    result = run_action(service, said(text), {"wom_status": None})
    assert (result.events, result.responses) == ([events.SlotSet("wom_status", "not_needed")], [])


@pytest.mark.parametrize(
    ("channel", "name", "whole"),
    [
        ("rest", "Inn \\<!channel>", True),
        ("socketio", "Inn \\<!channel>", False),
        ("slack", "Inn &lt;!channel&gt;", False),
        ("telegram", "Inn <!channel>", False),
    ],
)
def test_each_rasa_channel_gets_a_message_that_it_can_send(start, writable, channel, name, whole):
    review = {"entity_id": "inn", "entity_name": "Inn <!channel>", "text": "It was very quiet."}
    put_review(writable.store, review)
    slots = {"wom_entity": "inn", "wom_answer": None}
    result = run_action(start(writable), said("Is it quiet?"), slots, channel)
    [message], [event] = result.responses, result.events
    assert name in message.pop("text")
    assert message == ({"custom": event["value"]} if whole else {})
    assert event["value"]["text"] == writable.answer("Is it quiet?", "inn").text


def test_a_corrected_rasa_slot_does_not_end_the_conversation(service):
    history = [events.SlotSet("wom_entity", "Nowhere"), *said("Is it quiet?", "Sorry.")]
    history += [events.SlotSet("wom_entity", "Old Mill"), *said("Is it clean?")]
    [message] = run_action(service, history, {"wom_entity": "Old Mill"}).responses
    assert message["custom"]["entities"][0]["id"] == "the-old-mill-inn"


def test_rasa_slots_give_the_entity_and_filters(service, assistant):
    slots = {"wom_entity": "Old Mill", "wom_filters": {"min_rating": 4}, "wom_status": None}
    result = run_action(service, [*said("Is it clean?", "Let me look.")], slots)
    expected = assistant.answer("Is it clean?", "Old Mill", filters={"min_rating": 4})
    assert result.responses[0]["text"] == expected.text
    assert result.events == [events.SlotSet("wom_status", "answered")]


@pytest.mark.parametrize(
    ("event", "about"),
    [
        (events.UserUtteranceReverted(), ["harbour-light-hotel"]),
        (events.Restarted(), []),
        (events.SessionStarted(), []),
        (events.SlotSet("other", 1), ["the-old-mill-inn"]),
    ],
)
def test_rasa_forgets_what_was_taken_back(service, event, about):
    history = said("Tell me about the Harbour Light.", "It is by the sea.", "And the Old Mill?")
    [message] = run_action(service, [*history, event, *said("Is it clean?")]).responses
    assert [tally["id"] for tally in message["custom"]["entities"]] == about


EVENTS = [
    *said("a", "b", "c", "d"),
    events.ActionReverted(),
    events.UserUtteranceReverted(),
    events.Restarted(),
]


@given(st.lists(st.sampled_from(EVENTS), max_size=20))
def test_rasa_history_is_the_one_that_its_sdk_applies(history):
    state = tracker_state([*history, events.UserUttered("last")])
    spoken = [e for e in Tracker.from_dict(state).applied_events() if e["event"] in ("user", "bot")]
    turns = RasaTracker.model_validate(state).turns()
    assert [turn.text for turn in turns] == [event["text"] for event in spoken]


def test_rasa_actions_errors_and_token(start, assistant):
    service, token = start(assistant, token="secret"), {"token": "secret"}
    assert call_action(service, said(QUIET)).status_code == 401
    unknown = call_action(service, said(QUIET), name="action_other", params=token)
    assert (unknown.status_code, unknown.json()["action_name"]) == (404, "action_other")
    rejected = call_action(service, said(QUIET), {"wom_entity": "Nowhere"}, params=token)
    assert rejected.status_code == 400 and "Nowhere" in rejected.json()["error"]
    [listed] = service.get("/actions", params=token).json()
    assert f"- {ActionName(**listed).name}\n" in (EXAMPLES / "rasa" / "domain.yml").read_text()


def test_mcp_tools_find_summarise_and_explain(assistant, service):
    found = call_tool(assistant, "find_entities", name="saff")
    assert found.structured_content == service.get("/v1/entities", params={"q": "saff"}).json()
    summary = call_tool(
        assistant, "summarise_reviews", entity="Old Mill", filters={"min_rating": 3}
    )
    assert (
        summary.structured_content == service.get("/v1/summary?entity=Old Mill&min_rating=3").json()
    )
    failed = call_tool(assistant, "summarise_reviews", entity="Nowhere")
    assert failed.is_error and "No entity has the id or name 'Nowhere'" in failed.content[0].text


def test_mcp_rankings_and_trends_are_the_librarys(assistant):
    ranking = call_tool(
        assistant, "rank_entities", wishes=["quiet"], category="hotel", entities=[""]
    )
    trend = call_tool(assistant, "review_trend", entity="Old Mill", topic="")
    expected = assistant.ranking("quiet", category="hotel"), assistant.trend("Old Mill")
    assert [answer.kind for answer in expected] == ["ranking", "trend"]
    for tool, answer in zip((ranking, trend), expected, strict=True):
        assert tool.structured_content == AnswerPage.of(answer, 20).to_dict()


@pytest.mark.parametrize("entity", ["", " "])
def test_an_empty_entity_is_no_entity(assistant, entity):
    tool = call_tool(assistant, "ask_reviews", question=QUIET, entity=entity)
    assert tool.structured_content["text"] == assistant.answer(QUIET).text


def test_mcp_tools_are_described(assistant):
    tools = asyncio.run(create_mcp_server(assistant).list_tools())
    names = "ask_reviews find_entities summarise_reviews rank_entities review_trend"
    assert [tool.name for tool in tools] == names.split()
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert [tool.output_schema["type"] for tool in tools] == ["object"] * 5
    assert "evidence_total" in tools[0].output_schema["properties"]


def test_the_mcp_example_runs_over_standard_streams_through_a_first_import(wom, tmp_path):
    export, question = tmp_path / "reviews.csv", "Is the breakfast good?"
    export.write_text("listing_id,name,review\n123,Kestrel Lodge,The breakfast was delicious.\n")
    printed = run_example("mcp_client.py", export, "kestrel", question)
    answer = json.loads(wom("ask", export, question, "--entity", "123", "--json").stdout)
    assert printed == answer["text"] + "\n" and "delicious" in printed


def test_the_openai_example_runs(service, assistant):
    first, _, second = run_example("openai_client.py", WOM_URL=service.url).splitlines()
    assert first == assistant.answer(QUIET).text and "The Old Mill Inn" in second
