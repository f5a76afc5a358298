"""The service's own routes. Ids travel in queries and bodies, since they can hold any character."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response

from wordofmouth.answer import Style
from wordofmouth.dialogue import Dialogue, parse_dialogue
from wordofmouth.errors import WomError
from wordofmouth.serving.errors import JsonReply
from wordofmouth.serving.narrowing import narrowed
from wordofmouth.serving.replies import AnswerPage, EntityList, FilterChoices, Review
from wordofmouth.serving.schemas import (
    Batch,
    EntitySearch,
    Name,
    NewReview,
    Question,
    SummaryQuery,
    filter_values,
)
from wordofmouth.serving.workers import Workers
from wordofmouth.store.documents import Document

if TYPE_CHECKING:
    from wordofmouth.assistant import Assistant

Standing = Literal["new", "changed", "unchanged"]

_NO_REVIEW = "That entity has no such review. Use a piece of evidence's entity and uid or doc_id."


@dataclass(frozen=True, slots=True)
class Answers:
    answers: list[AnswerPage]


@dataclass(frozen=True, slots=True)
class StoredReview:
    status: Standing
    review: Review


async def answered(
    workers: Workers, body: Question, style: Style | None, second_reading: bool = True
) -> Response:
    filters = filter_values(body.filters)
    [found] = await workers.answer(
        [body.dialogue()], body.entity, style, filters, body.implied_filters, second_reading
    )
    return JsonReply(AnswerPage.of(narrowed(found, body), body.limit, body.offset).to_dict())


def asking_routes(workers: Workers) -> APIRouter:
    router = APIRouter(tags=["Asking"])

    @router.post("/v1/answer", response_model=AnswerPage)
    async def answer(body: Question) -> Response:
        """Answer the last turn of a conversation, as `wom ask --json` does, with one page of the
        evidence. Each of `topics` lists the part of its own evidence that is on that page."""
        return await answered(workers, body, body.style)

    @router.post("/v1/answers", response_model=Answers)
    async def answer_many(body: Batch) -> Response:
        """Answer several conversations, in order."""
        dialogues = [_checked(dialogue, n) for n, dialogue in enumerate(body.dialogues, 1)]
        found = await workers.answer(
            dialogues, body.entity, body.style, filter_values(body.filters)
        )
        pages = (AnswerPage.of(answer, body.limit).to_dict() for answer in found)
        return await workers.slowly(lambda _: JsonReply({"answers": list(pages)}))

    @router.get("/v1/entities")
    async def find_entities(query: Annotated[EntitySearch, Query()]) -> EntityList:
        """Search the entities by name, or list them. `total` counts the whole catalogue."""
        wanted = query.q, query.limit, query.offset
        return await workers.quickly(EntityList.find, *wanted)

    @router.get("/v1/summary", response_model=AnswerPage)
    async def summarise(query: Annotated[SummaryQuery, Query()]) -> Response:
        """The points that an entity's reviews make most, with counts and two quotes for each."""
        wanted = query.entity, filter_values(query), query.limit
        found = await workers.slowly(lambda assistant: assistant.summary(*wanted, side=query.side))
        return JsonReply(AnswerPage.of_summary(narrowed(found, query), query.offset).to_dict())

    @router.get("/v1/filters")
    async def read_filter_choices(entity: Name) -> FilterChoices:
        """The values that an entity's reviews can be filtered by. It takes an id or a name."""
        return await workers.slowly(FilterChoices.of, entity)

    return router


def review_routes(workers: Workers) -> APIRouter:
    router = APIRouter(tags=["Reviews"])

    @router.get("/v1/reviews")
    async def read_review(entity_id: Name, review_id: Name) -> Review:
        """A whole review, by a piece of evidence's `entity`, and its `uid` or else `doc_id`. The
        evidence's `span` counts Unicode code points of this `text`."""
        if stored := await workers.quickly(lambda a: a.store.review(entity_id, review_id)):
            return Review.of(stored)
        raise HTTPException(404, _NO_REVIEW)

    @router.put("/v1/reviews", name="put_review")
    async def store_review(body: NewReview) -> StoredReview:
        """Add or replace a review. It is cleaned as an imported one is, and the next answer counts
        it. A service that reads an export and not a store refuses, since it would be lost."""
        stored, standing = await workers.slowly(_put_review, body)
        return StoredReview(standing, Review.of(stored))

    @router.delete("/v1/reviews", status_code=204)
    async def delete_review(entity_id: Name, review_id: Name) -> None:
        """Delete a review for good: a later import does not bring it back."""
        if not await workers.slowly(lambda a: a.store.remove_review(entity_id, review_id)):
            raise HTTPException(404, _NO_REVIEW)

    @router.delete("/v1/entities", status_code=204)
    async def delete_entity(entity_id: Name) -> None:
        """Delete an entity with its reviews and FAQs, for good."""
        if not await workers.slowly(lambda a: a.store.remove_entity(entity_id)):
            raise HTTPException(404, "No entity has that id. Find it with GET /v1/entities.")

    return router


def _put_review(assistant: "Assistant", review: NewReview) -> tuple[Document, Standing]:
    from wordofmouth.ingest.importing import put_review

    return put_review(assistant.store, review.model_dump(exclude_none=True))


def _checked(dialogue: Dialogue, number: int) -> Dialogue:
    try:
        return parse_dialogue(dialogue)
    except WomError as error:
        raise WomError(f"Dialogue {number}: {error}") from error
