"""Rasa's action server protocol: one custom action, which leaves other turns to the bot."""

import html
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from wordofmouth.answer import Answer
from wordofmouth.dialogue import Turn
from wordofmouth.errors import UnknownEntityError, WomError
from wordofmouth.serving.errors import JsonReply, Refusal
from wordofmouth.serving.history import up_to_question
from wordofmouth.serving.replies import AnswerPage, inert_markdown
from wordofmouth.serving.schemas import DEFAULT_EVIDENCE, FailingFast
from wordofmouth.serving.workers import Workers
from wordofmouth.store.database import StoreError

ACTION = "action_answer_from_reviews"
ENTITY_SLOT, FILTERS_SLOT = "wom_entity", "wom_filters"
STATUS_SLOT, ANSWER_SLOT = "wom_status", "wom_answer"
MAX_EVENTS = 100_000

# Each takes back the latest event of these kinds in turn, with all that came after it.
_TAKEN_BACK = {"undo": ("action",), "rewind": ("user", "action")}
# Other channels take `custom` as the arguments of their own platform's API, and fail on ours.
_JSON_CHANNELS = (None, "rest", "callback")
# Slack has escapes of its own, and Rasa sends Telegram plain text.
_ESCAPES: dict[str | None, Callable[[str], str]] = {
    "slack": partial(html.escape, quote=False),
    "telegram": str,
}


class RasaMessage(BaseModel):
    text: str | None = None


class RasaEvent(RasaMessage):
    event: str
    name: Any = None
    value: Any = None


class RasaTracker(BaseModel):
    slots: dict[str, Any] = {}
    latest_message: RasaMessage | None = None
    latest_input_channel: str | None = None
    events: FailingFast[RasaEvent] = Field([], max_length=MAX_EVENTS)

    def turns(self) -> list[Turn]:
        """A change of the entity slot belongs to the user's turn in hand, or else to their next."""
        turns: list[Turn] = []
        page = None
        for event in self._standing_events():
            if event.event == "user":
                turns.append(Turn("U", event.text or "", page))
            elif event.event == "bot" and event.text:
                turns.append(Turn("S", event.text))
            elif event.event == "slot" and event.name == ENTITY_SLOT:
                page = _entity(event.value)
                if turns and turns[-1].speaker == "U":
                    turns[-1] = replace(turns[-1], entity=page)
        turns = up_to_question(turns)
        latest = self.latest_message and self.latest_message.text
        if latest and not (turns and turns[-1].text == latest):
            return up_to_question([*turns, Turn("U", latest, page)])
        return turns

    def _standing_events(self) -> list[RasaEvent]:
        standing: list[RasaEvent] = []
        for event in self.events:
            if event.event in ("restart", "session_started"):
                standing.clear()
            elif event.event in _TAKEN_BACK:
                for kind in _TAKEN_BACK[event.event]:
                    while standing and standing.pop().event != kind:
                        pass
            else:
                standing.append(event)
        return standing


class ActionCall(BaseModel):
    next_action: str
    tracker: RasaTracker


class ActionResult(BaseModel):
    events: list[dict[str, Any]]
    responses: list[dict[str, Any]]


class ActionError(BaseModel):
    error: str
    action_name: str


def rasa_routes(workers: Workers) -> APIRouter:
    router = APIRouter(tags=["Rasa"])

    @router.get("/actions")
    async def list_actions() -> list[dict[str, str]]:
        """The actions that the webhook runs."""
        return [{"name": ACTION}]

    @router.post(
        "/webhook",
        response_model=ActionResult,
        responses={
            400: {"model": ActionError | Refusal, "description": "The action is rejected."},
            404: {"model": ActionError, "description": "There is no such action."},
        },
    )
    async def run_action(call: ActionCall) -> Response:
        """Answer the latest message, or say nothing if it is not one for reviews or FAQs. The
        history honours `restart`, `session_started`, `undo` and `rewind`, and a change of the slot
        `wom_entity` is a move to another page. An unknown entity or a bad filter in a slot rejects
        the action. Only the `rest` and `callback` channels get the whole answer as `custom`, since
        others would hand it to their platform's API. Slack's text has Slack's escapes, Telegram's
        none, and the others' Markdown's."""
        if call.next_action != ACTION:
            return _failure(404, f"There is no such action. Use {ACTION}.", call)
        try:
            answer = await _answer(workers, call.tracker)
        except StoreError:
            raise
        except WomError as error:
            return _failure(400, str(error), call)
        return JsonReply(_result(answer, call.tracker))

    return router


async def _answer(workers: Workers, tracker: RasaTracker) -> Answer | None:
    turns = tracker.turns()
    # An attachment has no text, and a button sends "/intent".
    if not turns or turns[-1].text.strip()[:1] in ("", "/"):
        return None
    entity, filters = _entity(tracker.slots.get(ENTITY_SLOT)), tracker.slots.get(FILTERS_SLOT)
    answers = []
    if entity and turns[-1].entity == entity:
        # An earlier value of the slot that names no entity must not end the conversation.
        with suppress(UnknownEntityError):
            answers = await workers.answer([turns], None, None, filters)
    unmarked = [replace(turn, entity=None) for turn in turns]
    [answer] = answers or await workers.answer([unmarked], entity, None, filters)
    return answer if answer.knowledge_seeking else None


def _entity(value: Any) -> str | None:
    return None if value is None or not str(value).strip() else str(value)


def _result(answer: Answer | None, tracker: RasaTracker) -> dict[str, Any]:
    whole = AnswerPage.of(answer, DEFAULT_EVIDENCE).to_dict() if answer else None
    slots = {STATUS_SLOT: answer.status if answer else "not_needed", ANSWER_SLOT: whole}
    events = [
        {"event": "slot", "timestamp": None, "name": name, "value": value}
        for name, value in slots.items()
        if name in tracker.slots
    ]
    if not answer:
        return {"events": events, "responses": []}
    channel = tracker.latest_input_channel
    text = _ESCAPES.get(channel, inert_markdown)(answer.text)
    custom = {"custom": whole} if channel in _JSON_CHANNELS else {}
    return {"events": events, "responses": [{"text": text, **custom}]}


def _failure(status: int, message: str, call: ActionCall) -> Response:
    return JsonReply({"error": message, "action_name": call.next_action}, status)
