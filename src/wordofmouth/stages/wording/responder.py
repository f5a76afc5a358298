"""Rewords an answer: rules state the counts, and a writer's checked clauses give the reasons."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Protocol

from wordofmouth.answer import Answer, Evidence, Style, Theme, Topic
from wordofmouth.languages.replies import fluent_replies
from wordofmouth.languages.vocabulary import table
from wordofmouth.models.encoder import Encoder
from wordofmouth.stages.protocols import Draft
from wordofmouth.stages.wording.checks import Clause, Source, fault
from wordofmouth.stages.wording.fluent import Part, topic_text
from wordofmouth.stages.wording.footing import Footing
from wordofmouth.stages.wording.quotes import MAX_QUOTE_CHARACTERS

MAX_SOURCES = 48
_MAX_SENTENCE_CHARACTERS = 400
_CITATION = re.compile(r'(?<=["…]) \[(\d+)\]')


class NoWordingError(Exception):
    """The answer stays `counted`. The message becomes its `fallback`."""


class Writer(Protocol):
    """One that is not `multilingual` is given only English sentences, for English answers."""

    style: Style
    multilingual: bool

    def clauses(self, sources: Sequence[Source], language: str) -> Sequence[Iterable[Clause]]:
        """For each source, clauses to follow "one says that", the best first. They may be lazy."""


@dataclass(frozen=True)
class CheckedResponder:
    writer: Writer

    def respond(self, draft: Draft, encoder: Encoder) -> Answer:
        answer, style = draft.answer, self.writer.style
        language = answer.language
        teller = _Teller(self.writer, encoder, language)
        if not teller.knows(language):
            return replace(answer, fallback=f"The {style} style does not write {language!r}.")
        if not any(item.kind == "review" for item in answer.evidence):
            return replace(answer, fallback="Only an FAQ speaks to this, and FAQs are quoted.")
        try:
            text = (_composed if draft.plain and language == "en" else _requoted)(draft, teller)
        except NoWordingError as error:
            return replace(answer, fallback=str(error))
        if any(teller.told.values()):
            return replace(answer, text=text, style=style)
        return replace(answer, text=text, fallback=f"The reviews are quoted: {teller.why_not}.")


@dataclass
class _Teller:
    """Gives each sentence's first clause that passes the checks, and knows why there was none."""

    writer: Writer
    encoder: Encoder
    language: str
    told: dict[int, str | None] = field(default_factory=dict)
    why_not: str = "a serious report or a very long sentence is never left to a model"
    _waiting: dict[int, tuple[Source, Iterable[Clause]]] = field(default_factory=dict)

    def knows(self, language: str) -> bool:
        """Whether a clause in it can be both written and checked."""
        is_able = self.writer.multilingual and self.encoder.multilingual
        return language == "en" or (is_able and bool(table(language, "fluent")))

    def ask(self, sources: Iterable[Source]) -> None:
        usable: dict[int, Source] = {}
        for source in sources:
            if not self.knows(source.language):
                self.why_not = f"the {self.writer.style} style does not read {source.language!r}"
            elif len(usable) < MAX_SOURCES and len(source.item.text) <= _MAX_SENTENCE_CHARACTERS:
                usable.setdefault(source.item.citation, source)
        if usable:
            written = self.writer.clauses(list(usable.values()), self.language)
            self._waiting = dict(
                zip(usable, zip(usable.values(), written, strict=True), strict=True)
            )

    def __call__(self, item: Evidence) -> str | None:
        if item.citation in self._waiting:
            source, clauses = self._waiting.pop(item.citation)
            self.why_not = "the model wrote no clause"
            for clause in clauses:
                if not (flaw := fault(clause, self.language, source, self.encoder)):
                    self.told[item.citation] = clause.shown
                    break
                self.why_not = f"the model's clause {flaw}"
        return self.told.get(item.citation)


def _composed(draft: Draft, teller: _Teller) -> str:
    """The first answer on a topic, in sentences of its own."""
    answer = draft.answer
    topics = answer.topics or [
        Topic(answer.question or "", answer.entities, answer.evidence, answer.values)
    ]
    brief = len(topics) * len(answer.entities) > 1
    parts = [
        [
            Part(topic, tally, Footing(query.question, hits), brief)
            for tally, hits in zip(topic.entities, found, strict=True)
        ]
        for query, topic, found in zip(draft.queries, topics, draft.found, strict=True)
    ]
    teller.ask(
        Source(
            item,
            part.topic.question,
            part.question.vectors,
            figures=tuple(v.text for v in part.topic.values if v.citation == item.citation)[:1],
        )
        for own in parts
        for part in own
        for side in part.candidates
        for item in side
    )
    return " ".join(topic_text(own, teller, len(topics) > 1) for own in parts)


def _requoted(draft: Draft, teller: _Teller) -> str:
    """The `counted` text of any kind of answer, with clauses in the place of its quotes."""
    answer, text = draft.answer, draft.answer.text
    cited = set(map(int, _CITATION.findall(text)))
    mild = [
        e for e in answer.evidence if e.citation in cited and e.kind == "review" and not e.serious
    ]
    quoted = {item: span for item in mild if (span := _quote_span(text, item))}
    vectors_of = cache(teller.encoder.question)

    def source(item: Evidence) -> Source:
        """Of the themes that it is evidence for, it is quoted under the last one named."""
        before = answer.text[: quoted[item][0]]
        themes = sorted(answer.themes, key=lambda theme: -before.rfind(theme.name))
        parts: list[Theme | Topic] = [*themes, *answer.topics]
        question = next((own.question for own in parts if item in own.evidence), answer.question)
        text = question or table("en", "points")["questions"]["overall"]
        return Source(item, text, vectors_of(text), narrow=bool(question))

    teller.ask(map(source, quoted))
    say = fluent_replies(answer.language)
    for item, (start, end) in sorted(quoted.items(), key=lambda own: own[1], reverse=True):
        if clause := teller(item):
            before, after = text[:start].rstrip(), text[end:]
            key = {",": "appended", ".": "alone"}.get(before[-1:], "reported")
            text = before + say(f"clause.{key}", clause=clause) + after
    return text


def _quote_span(text: str, item: Evidence) -> tuple[int, int] | None:
    """Where the text has the item's words, with their quotation marks and ellipses."""
    pattern = rf'(?=(…?"(.{{1,{MAX_QUOTE_CHARACTERS}}}?)"…?) \[{item.citation}\])'
    found = re.finditer(pattern, text, re.DOTALL)
    return next((match.span(1) for match in found if match[2] in item.text), None)
