"""The ASGI application."""

import asyncio
from concurrent.futures import Future
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import APIRouter, FastAPI, HTTPException, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from wordofmouth.progress import Job, running_jobs
from wordofmouth.serving.api import asking_routes, review_routes
from wordofmouth.serving.embedding import embedding_routes
from wordofmouth.serving.errors import REFUSALS, JsonReply, handle_errors
from wordofmouth.serving.gate import Gate
from wordofmouth.serving.metrics import Metrics
from wordofmouth.serving.openai import openai_routes
from wordofmouth.serving.rasa import rasa_routes
from wordofmouth.serving.settings import Settings
from wordofmouth.serving.workers import Workers

if TYPE_CHECKING:
    from wordofmouth.assistant import Assistant

PAGE = Path(__file__).parent / "page"
READY_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Progress:
    """`ready` is false until the reviews and models are open. Until then, questions wait."""

    ready: bool
    jobs: list[Job]


def create_app(opening: "Future[Assistant]", settings: Settings) -> FastAPI:
    # FastAPI's own reference pages would run scripts from another host in this origin.
    app = FastAPI(
        title="wordofmouth",
        summary="Counted, cited answers to subjective questions, from customer reviews and FAQs.",
        version=version("wordofmouth"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        default_response_class=JsonReply,
        responses=REFUSALS,
        generate_unique_id_function=lambda route: route.name,
    )
    metrics = Metrics()
    workers = Workers(opening, settings, metrics)
    makers = asking_routes, review_routes, embedding_routes, openai_routes, rasa_routes
    routers = [make(workers) for make in makers]
    for router in (*routers, _operating_routes(workers, metrics), _page_routes()):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=PAGE))
    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}, {}]
    metrics.routes.update(schema["paths"])
    handle_errors(app)
    app.add_middleware(Gate, settings, metrics)
    return app


def _operating_routes(workers: Workers, metrics: Metrics) -> APIRouter:
    router = APIRouter(tags=["Operating"])

    @router.get("/health")
    async def health() -> dict[str, str]:
        """The process is up."""
        return {"status": "ok"}

    @router.get("/ready")
    async def ready() -> dict[str, str]:
        """The models are loaded and the store answers."""
        if not workers.opening.done():
            raise HTTPException(503, "The service is starting. See /v1/progress.")
        store = workers.opening.result().store
        try:
            await asyncio.wait_for(asyncio.to_thread(store.refresh), READY_SECONDS)
        except TimeoutError:
            raise HTTPException(503, "The store is slow to answer. Try again shortly.") from None
        return {"status": "ready"}

    @router.get("/v1/progress")
    async def read_progress() -> Progress:
        """The imports, downloads and encodings under way, oldest first. A `total` of 0 is unknown.
        While an entity is encoded for its first question, other questions do not wait."""
        return Progress(workers.opening.done(), running_jobs())

    @router.get(
        "/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}}
    )
    async def read_metrics() -> Response:
        """For Prometheus: `wom_requests_total` by `route` and `code`, `wom_request_seconds` by
        `route`, `wom_answers_total` by `status`, `wom_requests_in_hand`, and the process's own."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return router


def _page_routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def chat() -> Response:
        return FileResponse(PAGE / "index.html")

    @router.get("/docs")
    async def reference() -> Response:
        return FileResponse(PAGE / "reference.html")

    return router
