"""The pipeline: turns -> understand -> Plan -> read -> Hits -> aggregate -> word -> Answer."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from wordofmouth.answer import Answer, Kind, Polarity, ReaderName, Style
from wordofmouth.dialogue import Dialogue, parse_dialogue
from wordofmouth.errors import WomError
from wordofmouth.ingest.sources import open_source
from wordofmouth.models.blas import one_blas_thread
from wordofmouth.models.bundle import Bundle
from wordofmouth.models.choice import open_bundle
from wordofmouth.models.encoder import Encoder
from wordofmouth.models.heads import Heads
from wordofmouth.stages.answering import Answerer
from wordofmouth.stages.plan import Plan
from wordofmouth.stages.protocols import Responder
from wordofmouth.stages.read.reader import Reader
from wordofmouth.stages.read.select import Cuts, ReaderSelector
from wordofmouth.stages.understand.mentions import MentionFinder
from wordofmouth.stages.understand.planner import MAX_TOPICS, Planner
from wordofmouth.store.filters import Filters
from wordofmouth.store.store import Store

if TYPE_CHECKING:
    from wordofmouth.models.endpoint import Endpoint
    from wordofmouth.stages.read.second import SecondReader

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
    second_reader: "SecondReader | None" = None

    def __post_init__(self) -> None:
        self.answerer = Answerer(self.store, self.reader)

    @classmethod
    def open(
        cls,
        source: Paths,
        *,
        model: str | Path | None = None,
        labelled: Paths = (),
        reader: "ReaderName | Endpoint" = "local",
    ) -> Self:
        """Open a store, a knowledge.json, or one or more exports of reviews and FAQs.

        `model` is a bundle, by default the store's own. Each `labelled` folder has a logs.json and
        a labels.json about the same knowledge, which selection learns from. With `reader="llm"`, or
        an `Endpoint`, questions and review sentences are sent there for a second reading.
        """
        second = None if reader == "local" else _second_reader(reader)
        store = open_source(source)
        bundle = open_bundle(store, model)
        store.encoder = encoder = Encoder(bundle)
        finder = MentionFinder(store)
        stages: dict[str, Any] = {}
        if "stages" in bundle.manifest:
            from wordofmouth.research.experts import load_stages

            stages = load_stages(bundle)
        fitted = bundle.providing("reader").manifest
        selector = stages.get("select") or ReaderSelector(encoder, Cuts(**fitted["cuts"]))
        if folders := [labelled] if isinstance(labelled, str | Path) else labelled:
            from wordofmouth.stages.read.labelled import LabelledSelector
            from wordofmouth.stages.read.labelled_sets import read_sets

            sets = read_sets(map(Path, folders), store)
            weights = bundle.providing("labelled").manifest["labelled"]
            selector = LabelledSelector(selector, sets, finder, encoder, weights)
        overruling = stages.get("detect"), stages.get("track")
        planner = Planner(store, finder, encoder, Heads.of(bundle), *overruling)
        responders = {"fluent": stages["respond"]} if "respond" in stages else {}
        first = Reader(encoder, selector)
        return cls(store, finder, bundle, encoder, planner, first, responders, second)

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

    @one_blas_thread()
    def answer_many(
        self,
        dialogues: Iterable[Dialogue],
        entity: str | None = None,
        style: Style = "counted",
        filters: FilterValues = None,
        implied_filters: bool = True,
        second_reading: bool = True,
    ) -> list[Answer]:
        """The answers that `answer` would give, in order.

        Without `implied_filters`, words such as "this year" add nothing to `filters`. Without
        `second_reading`, the reading is local, whichever `reader` was opened.
        """
        if isinstance(dialogues, str):
            raise WomError("answer_many takes a list of dialogues. Use answer for one question.")
        if style not in get_args(Style):
            raise WomError(f"There is no style {style!r}. Use {', '.join(get_args(Style))}.")
        reword = None
        if style != "counted":
            reword = partial(self._responder(style).respond, encoder=self.encoder)
        self.store.refresh()
        known = None if entity is None else self.finder.resolve(str(entity))
        given = Filters.parse(filters)
        plans = (
            self.planner.plan(parse_dialogue(dialogue), known, given, position)
            for position, dialogue in enumerate(dialogues)
        )
        if not implied_filters:
            plans = (replace(plan, filters=given) for plan in plans)
        second = self.second_reader if second_reading else None
        return [self.answerer.answer(plan, reword, second) for plan in plans]

    @one_blas_thread()
    def summary(
        self,
        entity: str,
        filters: FilterValues = None,
        limit: int = 12,
        *,
        side: Polarity | None = None,
    ) -> Answer:
        """The themes of an entity's reviews, or with a `side` only their praise or complaints."""
        if side not in (None, "positive", "negative"):
            raise WomError(f"There is no side {side!r:.60}. Use positive or negative.")
        return self.answerer.answer(self._plan("themes", [entity], (), filters, limit, side))

    @one_blas_thread()
    def ranking(
        self,
        wishes: str | Sequence[str] = (),
        *,
        entities: Sequence[str] = (),
        category: str | None = None,
        worst: bool = False,
        filters: FilterValues = None,
        limit: int | None = None,
    ) -> Answer:
        """These entities, a category or the catalogue, in order on "quiet", "Is there a pool?"."""
        plan = self._plan(
            "ranking", entities, wishes, filters, limit, "negative" if worst else None
        )
        if category and category.lower() not in (kinds := self.store.kinds()):
            remedy = f"Use one of {', '.join(sorted(kinds)[:20])}" if kinds else "Leave it out"
            raise WomError(f"There is no category {category!r:.60}. {remedy}.")
        return self.answerer.answer(replace(plan, category=category and category.lower()))

    @one_blas_thread()
    def trend(self, entity: str, topic: str | None = None, filters: FilterValues = None) -> Answer:
        """How an entity's reviews have changed on a topic such as "breakfast", or overall."""
        return self.answerer.answer(self._plan("trend", [entity], topic or (), filters))

    @one_blas_thread()
    def report(self, entity: str, filters: FilterValues = None, limit: int = 12) -> str:
        """A self-contained HTML page: the themes, what has changed, and how the others compare."""
        from wordofmouth.stages.kinds.report import report_of
        from wordofmouth.stages.wording.report import report_page

        plan = self._plan("themes", [entity], (), filters, limit)
        return report_page(report_of(self.answerer, plan))

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _plan(
        self,
        kind: Kind,
        entities: Sequence[str],
        topics: str | Sequence[str],
        filters: FilterValues,
        limit: int | None = None,
        side: Polarity | None = None,
    ) -> Plan:
        if limit is not None and limit < 1:
            raise WomError(f"limit is {limit}. Give 1 or more.")
        self.store.refresh()
        names, texts = ([own] if isinstance(own, str) else own for own in (entities, topics))
        if len(texts) > MAX_TOPICS:
            raise WomError(f"There are {len(texts):,} wishes. Give at most {MAX_TOPICS}.")
        asked = (parse_dialogue(text)[0].text.strip().rstrip("?") for text in texts)
        return Plan(
            (),
            "opinion",
            kind,
            tuple(self.planner.question(f"{text}?") for text in asked),
            tuple(dict.fromkeys(self.finder.resolve(str(name)) for name in names)),
            filters=Filters.parse(filters),
            side=side,
            limit=limit,
        )

    def _responder(self, style: Style) -> Responder:
        with _LOADING:
            if style not in self.responders:
                from wordofmouth.stages.wording import load_responder

                self.responders[style] = load_responder(style, self.bundle)
        return self.responders[style]


def _second_reader(reader: "ReaderName | Endpoint") -> "SecondReader":
    from wordofmouth.models.endpoint import Endpoint
    from wordofmouth.stages.read.second import SecondReader

    if isinstance(reader, Endpoint):
        return SecondReader(reader)
    if reader != "llm":
        raise WomError(f"There is no reader {reader!r:.60}. Use local or llm.")
    return SecondReader(Endpoint.from_environment())
