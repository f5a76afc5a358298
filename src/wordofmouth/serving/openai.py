"""OpenAI's chat completions, for the clients and chat windows that speak them."""

import json
import re
import time
import uuid
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from wordofmouth.answer import Style
from wordofmouth.dialogue import Turn
from wordofmouth.errors import WomError
from wordofmouth.serving.errors import JsonReply
from wordofmouth.serving.history import up_to_question
from wordofmouth.serving.replies import AnswerPage, inert_markdown
from wordofmouth.serving.schemas import (
    DEFAULT_EVIDENCE,
    FailingFast,
    KnownEntity,
    Name,
    ReviewFilters,
    TurnEntity,
    filter_values,
)
from wordofmouth.serving.workers import Workers

Json = dict[str, Any]

_MODEL_STYLES: dict[str, Style | None] = {
    "wordofmouth": None,
    "wordofmouth-counted": "counted",
    "wordofmouth-fluent": "fluent",
    "wordofmouth-llm": "llm",
}


class ContentPart(BaseModel):
    type: str
    text: str = ""


class ChatMessage(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: str | FailingFast[ContentPart] | None = None
    entity: TurnEntity = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    """Other fields, such as `temperature` and `tools`, are accepted and have no effect."""

    model: Name = Field(
        "wordofmouth",
        description="`wordofmouth-counted`, `wordofmouth-fluent` and `wordofmouth-llm` choose the "
        "wording. Any other name gets the service's.",
    )
    messages: FailingFast[ChatMessage] = Field(
        description="Only the text of `user` and `assistant` messages is read."
    )
    stream: bool | None = Field(None, description="The answer is finished before it is streamed.")
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    entity: KnownEntity = None
    filters: ReviewFilters | None = None

    def turns(self) -> list[Turn]:
        """Only what the user and the assistant said to each other."""
        turns = [
            Turn("U" if message.role == "user" else "S", message.text(), message.entity)
            for message in self.messages
            if message.role == "user" or (message.role == "assistant" and message.text())
        ]
        if turns := up_to_question(turns):
            return turns
        raise WomError('No message has the role "user". Add one with the question.')


def openai_routes(workers: Workers) -> APIRouter:
    router = APIRouter(tags=["OpenAI"])
    about = {"object": "model", "created": int(time.time()), "owned_by": "wordofmouth"}

    @router.get("/v1/models")
    async def list_models() -> Json:
        """One model for each wording. Plain `wordofmouth` is the service's default."""
        return {"object": "list", "data": [{"id": name, **about} for name in _MODEL_STYLES]}

    @router.get("/v1/models/{model}")
    async def read_model(model: str) -> Json:
        """One of the listed models."""
        if model not in _MODEL_STYLES:
            raise HTTPException(404, f"There is no such model. Use {', '.join(_MODEL_STYLES)}.")
        return {"id": model, **about}

    @router.post(
        "/v1/chat/completions",
        response_model=Json,
        responses={200: {"content": {"text/event-stream": {}}}},
    )
    async def complete_chat(body: ChatRequest) -> Response:
        """The answer's text as the assistant's message, with a backslash before any markup. The
        whole answer is `wordofmouth`, unescaped; a stream has it in the chunk with `finish_reason`.
        Its `status` is `not_needed` if the turn is not for the reviews. `usage` counts words."""
        turns, style = body.turns(), _MODEL_STYLES.get(body.model)
        [answer] = await workers.answer([turns], body.entity, style, filter_values(body.filters))
        text, usage = inert_markdown(answer.text), _usage(turns, answer.text)
        whole = {"wordofmouth": AnswerPage.of(answer, DEFAULT_EVIDENCE).to_dict()}
        head = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": body.model,
        }
        if not body.stream:
            choices = _choices("stop", message={"role": "assistant", "content": text})
            return JsonReply({**head, "object": "chat.completion", **choices, **usage, **whole})
        chunks = [
            _choices(None, delta={"role": "assistant", "content": ""}),
            *(_choices(None, delta={"content": word}) for word in re.split("(?<= )", text)),
            _choices("stop", delta={}) | whole,
        ]
        if body.stream_options and body.stream_options.include_usage:
            chunks.append({"choices": [], **usage})
        return _event_stream([head | {"object": "chat.completion.chunk"} | one for one in chunks])

    return router


def _choices(finish_reason: str | None, **content: Json) -> Json:
    return {"choices": [{"index": 0, **content, "finish_reason": finish_reason}]}


def _usage(turns: list[Turn], reply: str) -> Json:
    """Words stand in for tokens."""
    read, written = sum(len(turn.text.split()) for turn in turns), len(reply.split())
    counts = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {"usage": counts}


def _event_stream(chunks: list[Json]) -> Response:
    """The answer is complete before its first word is known, so the events go out together."""
    events = [*map(json.dumps, chunks), "[DONE]"]
    return Response("".join(f"data: {data}\n\n" for data in events), media_type="text/event-stream")
