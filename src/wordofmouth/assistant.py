"""The pipeline: turns -> detect -> track -> select -> judge -> respond -> Answer."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from wordofmouth.answer import Answer, Candidate, Intent, Style, Topic
from wordofmouth.dialogue import Dialogue, parse_dialogue
from wordofmouth.errors import WomError
from wordofmouth.ingest.sources import open_source
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.aggregate.judge import judge, merge
from wordofmouth.stages.protocols import Detector, Draft, Focus, Query, Responder, Selector, Tracker
from wordofmouth.stages.read.select import EncoderSelector
from wordofmouth.stages.understand.detect import HeadDetector
from wordofmouth.stages.understand.inquiry import Inquiry
from wordofmouth.stages.understand.topics import split_topics
from wordofmouth.stages.understand.tracking.mentions import MentionFinder
from wordofmouth.stages.understand.tracking.tracker import LearnedTracker
from wordofmouth.stages.wording import counted
from wordofmouth.store.filters import Filters
from wordofmouth.store.store import Store

if TYPE_CHECKING:
    from wordofmouth.stages.aggregate.summary import Summary

BATCH_SIZE = 64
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
    detector: Detector
    tracker: Tracker
    selector: Selector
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
        selector = stages.get("select") or EncoderSelector(bundle)
        if folders := [labelled] if isinstance(labelled, str | Path) else labelled:
            from wordofmouth.stages.read.labelled import LabelledSelector
            from wordofmouth.stages.read.labelled_sets import read_sets

            sets = read_sets(map(Path, folders), store)
            weights = bundle.providing("encoder").manifest["labelled"]
            selector = LabelledSelector(selector, sets, finder, encoder, weights)
        detector = stages.get("detect") or HeadDetector()
        tracker = stages.get("track") or LearnedTracker(bundle)
        responders = {"fluent": stages["respond"]} if "respond" in stages else {}
        return cls(store, finder, bundle, encoder, detector, tracker, selector, responders)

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
        shared = known, Filters.parse(filters), self.store, self.finder, self.encoder
        inquiries = (Inquiry(parse_dialogue(d), *shared, n) for n, d in enumerate(dialogues))
        answers: list[Answer] = []
        while batch := list(islice(inquiries, BATCH_SIZE)):
            answers += self._answer_batch(batch, responder)
        return answers

    def summary(self, entity: str, filters: FilterValues = None, limit: int = 12) -> "Summary":
        """The topics that an entity's reviews discuss most, with their counts."""
        from wordofmouth.stages.aggregate.summary import summarise

        self.store.refresh()
        known = self.finder.resolve(str(entity))
        inquiry = Inquiry((), known, Filters.parse(filters), self.store, self.finder, self.encoder)
        return summarise(inquiry, known, EncoderSelector(self.bundle), limit)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answer_batch(self, batch: list[Inquiry], responder: Responder | None) -> list[Answer]:
        intents = dict(zip(batch, self.detector.detect(batch), strict=True))
        asking = [inquiry for inquiry in batch if intents[inquiry] != "other"]
        focuses = dict(zip(asking, self.tracker.track(asking), strict=True))
        queries = {inquiry: _queries(inquiry, focus) for inquiry, focus in focuses.items()}
        selections = iter(self.selector.select([q for own in queries.values() for q in own]))
        answers = {}
        for inquiry, intent in intents.items():
            own = queries.get(inquiry, ())
            topics = [judge(query, next(selections)) for query in own]
            answers[inquiry] = _counted_answer(intent, focuses.get(inquiry), own, topics)
        if responder:
            answered = [inquiry for inquiry in batch if answers[inquiry].status == "answered"]
            drafts = [Draft(queries[inquiry], answers[inquiry]) for inquiry in answered]
            answers.update(zip(answered, responder.respond(drafts), strict=True))
        return list(answers.values())

    def _responder(self, style: Style) -> Responder:
        with _LOADING:
            if style not in self.responders:
                from wordofmouth.stages.wording import load_responder

                self.responders[style] = load_responder(style, self.bundle)
        return self.responders[style]


def _queries(inquiry: Inquiry, focus: Focus) -> tuple[Query, ...]:
    if not focus.entities:
        return ()
    pools = tuple(map(inquiry.pool, focus.entities))
    return tuple(Query(inquiry, topic, pools) for topic in split_topics(inquiry, focus.question))


def _counted_answer(
    intent: Intent, focus: Focus | None, queries: Sequence[Query], topics: Sequence[Topic]
) -> Answer:
    found = any(topic.evidence for topic in topics)
    if focus is None or (intent == "database" and not found):
        return Answer("not_needed", counted.NOT_NEEDED, intent)
    if not queries:
        candidates = tuple(Candidate(entity.id, entity.name) for entity in focus.candidates)
        return Answer("clarify", counted.clarify_text(focus), intent, candidates=candidates)
    tallies, evidence, cited = merge(queries[0].pools, topics)
    if not found:
        text = counted.no_evidence_text(tallies, filtered=bool(queries[0].inquiry.filters))
        return Answer("no_evidence", text, intent, tallies)
    text = counted.counted_text(cited or topics, intent)
    return Answer("answered", text, intent, tallies, evidence, cited)
