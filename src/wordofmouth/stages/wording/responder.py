"""Rewords a counted answer, one entity and topic at a time, with what passes the checks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Protocol

from wordofmouth.answer import Answer, Style, Topic
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.aggregate.comparison import winner
from wordofmouth.stages.protocols import Draft, Query
from wordofmouth.stages.understand.mentions import MentionFinder
from wordofmouth.stages.wording import counted
from wordofmouth.stages.wording.checks import Checker
from wordofmouth.stages.wording.material import Material, sides_of
from wordofmouth.stages.wording.sharing import can_share, shared

MAX_PARTS = 8


class NoWordingError(Exception):
    """The answer stays `counted`. The message becomes its `fallback`."""


class Writer(Protocol):
    """`novelty` is the checker's. `closing` ends an answer, unless that is one long dispute."""

    style: Style
    novelty: float
    closing: str

    def candidates(self, material: Material) -> Iterable[str]:
        """Wordings of the material, the best first, with the entity's name masked."""


@dataclass(frozen=True)
class CheckedResponder:
    writer: Writer

    def respond(self, draft: Draft, encoder: Encoder, finder: MentionFinder) -> Answer:
        answer = draft.answer
        topics = answer.topics or (Topic(answer.question or "", answer.entities, answer.evidence),)
        parts = sum(len(topic.entities) for topic in topics)
        if not any(tally.mentions for tally in answer.entities):
            return replace(answer, fallback="Only an FAQ speaks to this, and FAQs are quoted.")
        if any(query.question.form == "figure" for query in draft.queries):
            return replace(answer, fallback="Figures are quoted, and never left to a model.")
        if parts > MAX_PARTS:
            return replace(answer, fallback=f"The answer has more than {MAX_PARTS} parts to word.")
        try:
            sentences = [
                sentence
                for query, topic in zip(draft.queries, topics, strict=True)
                for sentence in self._topic_sentences(
                    query, topic, answer, encoder, finder, parts > 1
                )
            ]
        except NoWordingError as error:
            return replace(answer, fallback=str(error))
        if parts > 1 or len(sides_of(answer.entities[0])) < 2:
            sentences.append(self.writer.closing)
        text = " ".join(filter(None, sentences))
        return replace(answer, text=text, style=self.writer.style)

    def _topic_sentences(
        self,
        query: Query,
        topic: Topic,
        answer: Answer,
        encoder: Encoder,
        finder: MentionFinder,
        brief: bool,
    ) -> Iterator[str]:
        """FAQs that answer a factual question, and serious reports, are never left to a model."""
        if answer.topics and not all(tally.mentions for tally in topic.entities):
            yield topic.question[0].upper() + topic.question[1:]
        worded: list[tuple[str, list[Material]]] = []
        reports = []
        for tally in topic.entities:
            evidence = tuple(item for item in topic.evidence if item.entity == tally.id)
            faqs = tuple(item for item in evidence if item.kind == "faq")
            if not tally.mentions or (faqs and query.question.factual):
                unreviewed = Topic(
                    topic.question, (replace(tally, mentions=0, verdict=None),), faqs
                )
                yield counted.topic_text(unreviewed, query.question)
                evidence = tuple(item for item in evidence if item.kind == "review")
            if tally.mentions:
                material = Material.of(query, finder, tally, evidence, brief)
                checker = Checker(material, query, encoder, finder, self.writer.novelty)
                self._add_wording(material, checker, worded)
                report = counted.serious_report(evidence, topic.question)
                several = report and len(topic.entities) > 1
                reports.append(f"{tally.name}: {report}" if several else report)
        yield from starmap(shared, worded)
        yield from reports
        if not query.question.factual and winner(topic.entities):
            yield counted.comparison(topic.entities)

    def _add_wording(
        self, material: Material, checker: Checker, worded: list[tuple[str, list[Material]]]
    ) -> None:
        """What was said of another entity serves again, if it passes this one's checks."""
        faults = []
        for text, materials in worded:
            if can_share(text, materials[0], material) and not checker.fault(text):
                materials.append(material)
                return
        for text in self.writer.candidates(material):
            if not (fault := checker.fault(text)):
                worded.append((text, [material]))
                return
            faults.append(fault)
        best = faults[0] if faults else "is unfinished"
        raise NoWordingError(f"No wording passed the checks: the best one {best}.")
