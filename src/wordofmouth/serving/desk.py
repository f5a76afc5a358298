"""Runs the assistant's work off the event loop."""

import asyncio
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from wordofmouth.answer import Answer, Style
from wordofmouth.assistant import Assistant, FilterValues
from wordofmouth.dialogue import Dialogue
from wordofmouth.serving.metrics import Metrics

Result = TypeVar("Result")

# Only the encoder runs outside the interpreter's lock, so more threads would just contend for it.
_QUICK_THREADS = min(4, max(2, os.cpu_count() or 1))
_SLOW_THREADS = 16


class Desk:
    """Slow work has threads of its own, so that a counted turn never waits behind it."""

    def __init__(self, assistant: Assistant, style: Style, metrics: Metrics) -> None:
        self.assistant = assistant
        self._style = style
        self._metrics = metrics
        self._quick = ThreadPoolExecutor(_QUICK_THREADS, "quick")
        self._slow = ThreadPoolExecutor(_SLOW_THREADS, "slow")

    async def quickly(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._quick, work, *arguments)

    async def slowly(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._slow, work, *arguments)

    async def answer(
        self,
        dialogues: Sequence[Dialogue],
        entity: str | None,
        style: Style | None,
        filters: FilterValues,
    ) -> list[Answer]:
        style = style or self._style
        run = self.quickly if style == "counted" and len(dialogues) == 1 else self.slowly
        answers = await run(self.assistant.answer_many, dialogues, entity, style, filters)
        for answer in answers:
            self._metrics.answers.labels(answer.status).inc()
        return answers
