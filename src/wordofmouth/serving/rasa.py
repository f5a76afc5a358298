"""Rasa's action server protocol: one custom action, which leaves other turns to the bot."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from wordofmouth.answer import Answer
from wordofmouth.dialogue import Turn
from wordofmouth.errors import WomError
from wordofmouth.serving.desk import Desk
from wordofmouth.serving.errors import JsonReply, Refusal
from wordofmouth.serving.history import up_to_question
from wordofmouth.serving.replies import AnswerPage, inert_markdown
from wordofmouth.serving.schemas import DEFAULT_EVIDENCE, FailingFast
from wordofmouth.store.database import StoreError

ACTION = "action_answer_from_reviews"
ENTITY_SLOT, FILTERS_SLOT, STATUS_SLOT = "wom_entity", "wom_filters", "wom_status"
MAX_EVENTS = 100_000

# Each takes back the latest event of these kinds in turn, with all that came after it.
_TAKEN_BACK = {"undo": ("action",), "rewind": ("user", "action")}


class RasaMessage(BaseModel):
    text: str | None = None


class RasaEvent(RasaMessage):
    event: str


class RasaTracker(BaseModel):
    slots: dict[str, Any] = {}
    latest_message: RasaMessage | None = None
    events: FailingFast[RasaEvent] = Field([], max_length=MAX_EVENTS)

    def turns(self) -> list[Turn]:
        turns = up_to_question(
            [
                Turn("U" if event.event == "user" else "S", event.text or "")
                for event in self._standing_events()
                if event.event == "user" or (event.event == "bot" and event.text)
            ]
        )
        latest = self.latest_message and self.latest_message.text
        if latest and turns[-1:] != [Turn("U", latest)]:
            return up_to_question([*turns, Turn("U", latest)])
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


def rasa_routes(desk: Desk) -> APIRouter:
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
        """Answer the latest message, or say nothing if it is not one for reviews or FAQs."""
        if call.next_action != ACTION:
            return _failure(404, f"There is no such action. Use {ACTION}.", call)
        try:
            answer = await _answer(desk, call.tracker)
        except StoreError:
            raise
        except WomError as error:
            return _failure(400, str(error), call)
        events, responses = [], []
        if STATUS_SLOT in call.tracker.slots:
            status = answer.status if answer else "not_needed"
            events.append(
                {"event": "slot", "timestamp": None, "name": STATUS_SLOT, "value": status}
            )
        if answer:
            whole = AnswerPage.of(answer, DEFAULT_EVIDENCE).to_dict()
            responses.append({"text": inert_markdown(answer.text), "custom": whole})
        return JsonReply({"events": events, "responses": responses})

    return router


async def _answer(desk: Desk, tracker: RasaTracker) -> Answer | None:
    turns = tracker.turns()
    # An attachment has no text, and a button sends "/intent".
    if not turns or turns[-1].text.strip()[:1] in ("", "/"):
        return None
    entity = tracker.slots.get(ENTITY_SLOT)
    known = None if entity in (None, "") else str(entity)
    [answer] = await desk.answer([turns], known, None, tracker.slots.get(FILTERS_SLOT))
    return answer if answer.knowledge_seeking else None


def _failure(status: int, message: str, call: ActionCall) -> Response:
    return JsonReply({"error": message, "action_name": call.next_action}, status)
