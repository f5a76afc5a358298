"""The question box on other sites' pages: one route that only reads, with a rate limit."""

import ipaddress
import math
import time
from collections import Counter

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import Field

from wordofmouth.serving.access import EMBED_PATH
from wordofmouth.serving.api import answered
from wordofmouth.serving.replies import AnswerPage
from wordofmouth.serving.schemas import DEFAULT_EVIDENCE, Question
from wordofmouth.serving.workers import Workers

WINDOW_SECONDS = 60


class VisitorQuestion(Question):
    """It is read locally and `counted`, so that a visitor cannot spend the operator's LLM."""

    style: None = None
    limit: int = Field(10, ge=0, le=DEFAULT_EVIDENCE, description="The most evidence to list.")


class RateLimit:
    """So many requests from each address, counted afresh every minute."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._counts: Counter[str] = Counter()
        self._until = 0.0

    def count(self, request: Request) -> None:
        if (now := time.monotonic()) >= self._until:
            self._counts, self._until = Counter(), now + WINDOW_SECONDS
        visitor = _subscriber(request.client.host if request.client else "")
        self._counts[visitor] += 1
        if self._counts[visitor] > self._most:
            wait = str(math.ceil(self._until - now))
            message = f"That is too many questions at once. Ask again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": wait})


def _subscriber(host: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose addresses from."""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or int(address) >> 64)


def embedding_routes(workers: Workers) -> APIRouter:
    router = APIRouter(tags=["Question box"])

    @router.post(EMBED_PATH, response_model=AnswerPage)
    async def answer_visitor(body: VisitorQuestion) -> Response:
        """Answer a page of a site that `--embed-origin` lists. It takes no token."""
        return await answered(workers, body, "counted", second_reading=False)

    return router
