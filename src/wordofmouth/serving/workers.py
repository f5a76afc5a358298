"""Runs the assistant's work off the event loop."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from wordofmouth.answer import Answer, Style
from wordofmouth.cores import CORES
from wordofmouth.dialogue import Dialogue
from wordofmouth.progress import running_jobs
from wordofmouth.serving.metrics import Metrics
from wordofmouth.serving.settings import Settings

if TYPE_CHECKING:
    from wordofmouth.assistant import Assistant, FilterValues

Result = TypeVar("Result")

# Only the encoder runs outside the interpreter's lock, so more turns would just contend for it.
_QUICK_AT_ONCE = min(4, CORES + 1)
_QUICK_SECONDS = 1.0
_CHECK_SECONDS = 0.05
_SLOW_AT_ONCE = 16


class Workers:
    """Work is given the assistant, then its own arguments, and waits until the assistant is open.

    Quick work takes turns. Any that proves slow, or may be waiting for its entity to be encoded,
    carries on beside the rest, so that a counted turn never waits long behind another. A turn
    that may wait for a second reading has a thread to itself.
    """

    def __init__(self, opening: "Future[Assistant]", settings: Settings, metrics: Metrics) -> None:
        self.opening = opening
        self._style = settings.style
        self._metrics = metrics
        self._quick_places = asyncio.Semaphore(_QUICK_AT_ONCE)
        self._quick = ThreadPoolExecutor(settings.queue, "quick")
        self._slow = ThreadPoolExecutor(_SLOW_AT_ONCE, "slow")
        self._rereading = ThreadPoolExecutor(settings.queue, "rereading")

    async def assistant(self) -> "Assistant":
        if not self.opening.done():
            await asyncio.shield(asyncio.wrap_future(self.opening))
        return self.opening.result()

    async def quickly(self, work: Callable[..., Result], *arguments: Any) -> Result:
        assistant, loop = await self.assistant(), asyncio.get_running_loop()
        async with self._quick_places:
            result = loop.run_in_executor(self._quick, work, assistant, *arguments)
            deadline = loop.time() + _QUICK_SECONDS
            while not result.done() and loop.time() < deadline:
                await asyncio.wait([result], timeout=_CHECK_SECONDS)
                if running_jobs():
                    break
        return await result

    async def slowly(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await self._on(self._slow, work, *arguments)

    async def answer(
        self,
        dialogues: Sequence[Dialogue],
        entity: str | None,
        style: Style | None,
        filters: "FilterValues",
        implied_filters: bool = True,
        second_reading: bool = True,
    ) -> list[Answer]:
        style = style or self._style
        run = self.quickly if style == "counted" and len(dialogues) == 1 else self.slowly
        if second_reading and (await self.assistant()).second_reader:
            run = self._beside_the_rest
        request = dialogues, entity, style, filters, implied_filters, second_reading
        answers: list[Answer] = await run(lambda assistant: assistant.answer_many(*request))
        for answer in answers:
            self._metrics.answers.labels(answer.status).inc()
        return answers

    async def _beside_the_rest(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await self._on(self._rereading, work, *arguments)

    async def _on(
        self, threads: ThreadPoolExecutor, work: Callable[..., Result], *arguments: Any
    ) -> Result:
        assistant, loop = await self.assistant(), asyncio.get_running_loop()
        return await loop.run_in_executor(threads, work, assistant, *arguments)
