"""The pipeline: turns -> understand -> Plan -> read -> Hits -> aggregate -> word -> Answer."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from wordofmouth.answer import Answer, Style
from wordofmouth.dialogue import Dialogue, parse_dialogue
from wordofmouth.errors import WomError
from wordofmouth.ingest.sources import open_source
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.answering import topic_answer, unanswered
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.protocols import Draft, Query, Responder
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.read.select import Cuts, ReaderSelector
from wordofmouth.stages.understand.detect import HeadDetector
from wordofmouth.stages.understand.planner import Planner
from wordofmouth.stages.understand.tracking.mentions import MentionFinder
from wordofmouth.stages.understand.tracking.tracker import LearnedTracker
from wordofmouth.store.filters import Filters
from wordofmouth.store.store import Store

if TYPE_CHECKING:
    from wordofmouth.stages.aggregate.summary import Summary

_LOADING = threading.Lock()
Paths = str | Path | Sequence[str | Path]
FilterValues = Filters | Mapping[str, Any] | None


@dataclass(eq=False)
class Assistant:
    """Answers questions from one store. It keeps no conversation, and threads may share it."""

    store: Store
    finder: MentionFinder
    bundle: Bundle
    encoder: Encoder
    planner: Planner
    reader: Reader
    responders: dict[str, Responder] = field(default_factory=dict)

    @classmethod
    def open(cls, source: Paths, *, model: str | Path | None = None, labelled: Paths = ()) -> Self:
        """Open a store, a knowledge.json, or one or more exports of reviews and FAQs.

        `model` is a bundle, by default the store's own. Each `labelled` folder has a logs.json and
        a labels.json about the same knowledge, which selection learns from.
        """
        store = open_source(source)
        bundle = Bundle.open(model or store.chosen_model)
        store.encoder = encoder = Encoder(bundle)
        finder = MentionFinder(store)
        stages: dict[str, Any] = {}
        if "stages" in bundle.manifest:
            from wordofmouth.research.experts import load_stages

            stages = load_stages(bundle)
        fitted = bundle.providing("reader").manifest
        selector = stages.get("select") or ReaderSelector(encoder.matcher, Cuts(**fitted["cuts"]))
        if folders := [labelled] if isinstance(labelled, str | Path) else labelled:
            from wordofmouth.stages.read.labelled import LabelledSelector
            from wordofmouth.stages.read.labelled_sets import read_sets

            sets = read_sets(map(Path, folders), store)
            weights = bundle.providing("labelled").manifest["labelled"]
            selector = LabelledSelector(selector, sets, finder, encoder, weights)
        tracker = stages.get("track") or LearnedTracker(bundle)
        planner = Planner(store, finder, encoder, tracker, stages.get("detect") or HeadDetector())
        responders = {"fluent": stages["respond"]} if "respond" in stages else {}
        return cls(store, finder, bundle, encoder, planner, Reader(encoder, selector), responders)

    def answer(
        self,
        dialogue: Dialogue,
        entity: str | None = None,
        style: Style = "counted",
        filters: FilterValues = None,
    ) -> Answer:
        """Answer a question, or the last turn of a list like [{"speaker": "U", "text": "..."}].

        `entity` is the id or name that the caller already knows; one in the question wins over it.
        """
        return self.answer_many([dialogue], entity, style, filters)[0]

    def answer_many(
        self,
        dialogues: Iterable[Dialogue],
        entity: str | None = None,
        style: Style = "counted",
        filters: FilterValues = None,
    ) -> list[Answer]:
        """The answers that `answer` would give, in order."""
        if isinstance(dialogues, str):
            raise WomError("answer_many takes a list of dialogues. Use answer for one question.")
        if style not in get_args(Style):
            raise WomError(f"There is no style {style!r}. Use {', '.join(get_args(Style))}.")
        responder = None if style == "counted" else self._responder(style)
        self.store.refresh()
        known = None if entity is None else self.finder.resolve(str(entity))
        given = Filters.parse(filters)
        return [
            self._answer(self.planner.plan(parse_dialogue(dialogue), known, given, n), responder)
            for n, dialogue in enumerate(dialogues)
        ]

    def summary(self, entity: str, filters: FilterValues = None, limit: int = 12) -> "Summary":
        """The topics that an entity's reviews discuss most, with their counts."""
        from wordofmouth.stages.aggregate.summary import summarise

        self.store.refresh()
        known = self.finder.resolve(str(entity))
        return summarise(self.reader, self.store.pool(known.id, Filters.parse(filters)), limit)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answer(self, plan: Plan, responder: Responder | None) -> Answer:
        if not plan.entities:
            return unanswered(plan)
        pools = tuple(self.store.pool(entity.id, plan.filters) for entity in plan.entities)
        queries = tuple(Query(plan, question, pools) for question in plan.questions)
        answer = topic_answer(self.reader, queries)
        if responder and answer.status == "answered":
            return responder.respond(Draft(queries, answer), self.encoder, self.finder)
        return answer

    def _responder(self, style: Style) -> Responder:
        with _LOADING:
            if style not in self.responders:
                from wordofmouth.stages.wording import load_responder

                self.responders[style] = load_responder(style, self.bundle)
        return self.responders[style]
