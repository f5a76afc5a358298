"""Runs the pipeline over a file of dialogues, with the early stages taken from labels if asked."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any, Literal

import numpy as np

from wordofmouth.answer import Answer, Intent
from wordofmouth.assistant import Assistant
from wordofmouth.cluster import ordered_map
from wordofmouth.dialogue import Turn
from wordofmouth.errors import WomError
from wordofmouth.ingest.labels import Label, Reference
from wordofmouth.stages.kinds.ranking import PLACES
from wordofmouth.stages.protocols import Focus, Query, Selection
from wordofmouth.store.pool import Entity, Pool
from wordofmouth.store.store import Store

Gold = Literal["detection", "entities", "knowledge"]
Case = tuple[tuple[Turn, ...], Label | None]

_CASES_A_TASK = 256


def predict(
    open_assistant: Callable[[], Assistant],
    cases: Iterable[Case],
    gold: Gold | None = None,
    ray_address: str | None = None,
    **request: Any,
) -> Iterator[Answer]:
    """Answer each case's dialogue. With `gold`, its label decides the stages up to that one."""
    waiting = iter(cases)
    batches = iter(lambda: list(islice(waiting, _CASES_A_TASK)), [])
    start = partial(_start_predicting, open_assistant, gold, request)
    return chain.from_iterable(ordered_map(start, batches, ray_address))


def _start_predicting(
    open_assistant: Callable[[], Assistant], gold: Gold | None, request: dict[str, Any]
) -> Callable[[list[Case]], list[Answer]]:
    return partial(_predict_batch, open_assistant(), gold, request)


def _predict_batch(
    assistant: Assistant, gold: Gold | None, request: dict[str, Any], cases: list[Case]
) -> list[Answer]:
    if gold:
        given = _GoldStages([label for _, label in cases if label])
        tracker = assistant.planner.tracker if gold == "detection" else given
        selector = given if gold == "knowledge" else assistant.reader.selector
        assistant = replace(
            assistant,
            planner=replace(assistant.planner, detector=given, tracker=tracker),
            reader=replace(assistant.reader, selector=selector),
        )
    return assistant.answer_many([turns for turns, _ in cases], **request)


def as_label(answer: Answer) -> Label:
    """The track has no `clarify` or `no_evidence`: those are targets with no knowledge.

    Nor has it lists of themes or of a catalogue's leaders, which give only what they quote.
    """
    if not answer.knowledge_seeking:
        return Label(False)
    is_list = answer.kind == "themes" or len(answer.entities) >= PLACES
    evidence = (e for e in answer.evidence if not is_list or f"[{e.citation}]" in answer.text)
    knowledge = dict.fromkeys(Reference.of(item.entity, item) for item in evidence)
    return Label(True, tuple(knowledge), answer.text)


@dataclass(frozen=True)
class _GoldStages:
    labels: Sequence[Label]

    def detect(self, turns: tuple[Turn, ...], position: int) -> Intent:
        return "opinion" if self.labels[position].target else "other"

    def track(
        self, turns: tuple[Turn, ...], entity: Entity | None, store: Store, position: int
    ) -> Focus:
        return Focus(tuple(_entity(store, name) for name in self.labels[position].entities))

    def select(self, query: Query) -> list[Selection]:
        return [_gold_rows(self.labels[query.plan.position], pool) for pool in query.pools]


def _entity(store: Store, entity_id: str) -> Entity:
    if entity := store.entity(entity_id):
        return entity
    raise WomError(f"The labels name the unknown entity {entity_id!r}. Use their own knowledge.")


def _gold_rows(label: Label, pool: Pool) -> Selection:
    gold = set(label.knowledge)
    chosen = np.array([Reference.of(pool.entity.id, s) in gold for s in pool.snippets], bool)
    return Selection(chosen.astype(np.float32), np.flatnonzero(chosen))
