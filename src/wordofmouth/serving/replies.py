"""What callers get back, over HTTP and MCP alike."""

import re
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Self

from wordofmouth.answer import Answer
from wordofmouth.store.documents import Document

if TYPE_CHECKING:
    from wordofmouth.assistant import Assistant

_STARTS_MARKUP = re.compile(r"\\(?=[\\<(])|<(?=[A-Za-z/!?])|(?<=\])[(:]")


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerPage(Answer):
    """An answer with one page of its evidence. The counts cover all of it."""

    evidence_total: int
    next_offset: int | None = None

    @classmethod
    def of(cls, answer: Answer, limit: int, offset: int = 0) -> Self:
        total, end = len(answer.evidence), offset + limit
        evidence = answer.evidence[offset:end]
        shown = {item.citation for item in evidence}
        topics = tuple(
            replace(topic, evidence=tuple(e for e in topic.evidence if e.citation in shown))
            for topic in answer.topics
        )
        themes = tuple(
            replace(theme, evidence=tuple(e for e in theme.evidence if e.citation in shown))
            for theme in answer.themes
        )
        own = {field.name: getattr(answer, field.name) for field in fields(Answer)}
        own.update(evidence=evidence, topics=topics, themes=themes)
        return cls(**own, evidence_total=total, next_offset=end if end < total else None)

    @classmethod
    def of_summary(cls, answer: Answer, offset: int = 0) -> Self:
        """The first page has each theme's two best quotes."""
        return cls.of(answer, 2 * len(answer.themes), offset)


@dataclass(frozen=True, slots=True)
class ListedEntity:
    id: str
    name: str
    kind: str
    reviews: int


@dataclass(frozen=True, slots=True)
class EntityList:
    """`total` is the size of the whole catalogue."""

    entities: list[ListedEntity]
    total: int

    @classmethod
    def find(cls, assistant: "Assistant", text: str, limit: int, offset: int = 0) -> Self:
        store = assistant.store
        store.refresh()
        total = store.entity_count()
        if text.strip():
            found = assistant.finder.search(text, min(offset, total) + limit)[offset:]
        else:
            found = store.entities(limit, offset)
        listed = [ListedEntity(e.id, e.name, e.kind, store.review_count(e.id)) for e in found]
        return cls(listed, total)


@dataclass(frozen=True, slots=True)
class FilterChoices:
    """The dates of an entity's first and last reviews, and the other values that they have."""

    since: str | None
    until: str | None
    scales: list[float]
    traveller_types: list[str]
    languages: list[str]

    @classmethod
    def of(cls, assistant: "Assistant", entity: str) -> Self:
        assistant.store.refresh()
        reviews = assistant.store.pool(assistant.finder.resolve(entity).id).details
        dates, *others = (
            sorted({value for review in reviews if (value := getattr(review, name))})
            for name in ("date", "scale", "traveller_type", "language")
        )
        return cls(min(dates, default=None), max(dates, default=None), *others)


@dataclass(frozen=True, slots=True)
class Review:
    """The `span` of a piece of evidence counts Unicode code points of this `text`."""

    entity_id: str
    review_id: str
    text: str
    date: str | None
    rating: float | None
    traveller_type: str | None
    scale: float | None
    language: str | None
    translation: str | None

    @classmethod
    def of(cls, stored: Document) -> Self:
        details = stored.date, stored.rating, stored.traveller_type, stored.scale, stored.language
        return cls(stored.entity_id, stored.doc_id, stored.text, *details, stored.translation)


def inert_markdown(text: str) -> str:
    """For chat windows that render Markdown: no tag, link or image in a review takes effect."""
    return _STARTS_MARKUP.sub(r"\\\g<0>", text)
