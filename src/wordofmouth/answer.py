"""What a caller gets back: a status, a text, counts and evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["answered", "no_evidence", "clarify", "not_needed"]
Polarity = Literal["positive", "negative", "neutral"]
Stance = Literal["yes", "no"]
Verdict = Literal["yes", "no", "mixed"]
Change = Literal["better", "worse"]
Kind = Literal["topic", "themes", "ranking", "trend", "help"]
Style = Literal["counted", "fluent", "llm"]
ReaderName = Literal["local", "llm"]

# opinion: needs reviews. fact: an FAQ's kind of question. database: a field that a booking
# system holds (address, price range, parking). other: asks nothing about an entity.
Intent = Literal["opinion", "fact", "database", "other"]
SEEKING: tuple[Intent, ...] = ("opinion", "fact")


@dataclass(frozen=True, slots=True)
class Tally:
    """One entity's reviews, counted by what they say. The four polarities add up to `mentions`.

    `yes`, `no` and `verdict` are for a yes/no question, as it was worded. `change` is for a
    trend, where it is beyond chance. `left_out` counts the reviews in languages that the bundle
    cannot read, which are not among `reviews`.
    """

    id: str
    name: str
    reviews: int
    mentions: int = 0
    positive: int = 0
    negative: int = 0
    mixed: int = 0
    neutral: int = 0
    yes: int | None = None
    no: int | None = None
    verdict: Verdict | None = None
    change: Change | None = None
    left_out: int | None = None


@dataclass(frozen=True, slots=True)
class Evidence:
    """A review sentence or an FAQ. `span` places a sentence in its review, or an answer in `text`.

    `score` is the probability that it bears on the question. `uid` is set only where another
    review of the entity has the same `doc_id`, and `date` only in a trend. `language` is the
    review's, and `translation` the platform's own of the whole review.
    """

    entity: str
    kind: Literal["review", "faq"]
    doc_id: str
    text: str
    score: float
    citation: int
    sentence: int | None = None
    span: tuple[int, int] | None = None
    polarity: Polarity | None = None
    serious: bool = False
    stance: Stance | None = None
    uid: str | None = None
    date: str | None = None
    language: str | None = None
    translation: str | None = None

    @property
    def document(self) -> str:
        """Tells the entity's reviews apart, and finds this one in the store."""
        return self.uid or self.doc_id


@dataclass(frozen=True, slots=True)
class Value:
    """A figure as a review or an FAQ gives it."""

    entity: str
    text: str
    citation: int


@dataclass(frozen=True, slots=True)
class Topic:
    """One of the things that a question asks about, with its own counts and evidence."""

    question: str
    entities: tuple[Tally, ...]
    evidence: tuple[Evidence, ...]
    values: tuple[Value, ...] = ()


@dataclass(frozen=True, slots=True)
class Theme:
    """A point that an entity's reviews make, in their words. The counts are those of `question`."""

    entity: str
    name: str
    question: str
    mentions: int
    positive: int
    negative: int
    mixed: int
    neutral: int
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True)
class Period:
    """An entity's reviews between two ISO dates, both included, counted by what they say."""

    entity: str
    since: str
    until: str
    reviews: int
    mentions: int
    positive: int
    negative: int
    mixed: int
    neutral: int


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    name: str


@dataclass(frozen=True, slots=True)
class Answer:
    """The reply to one turn. `fallback` says why `style` is not the one asked for.

    `filters` are those applied, as a request would give them. `suggestions` are questions that the
    reviews can answer, where this one was not. `language` is that of `text`, but for its quotes.
    `reader` is "llm" after a second reading, and `reader_fallback` says why one failed.
    """

    status: Status
    text: str
    intent: Intent
    entities: tuple[Tally, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    topics: tuple[Topic, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    style: Style = "counted"
    fallback: str | None = None
    kind: Kind = "topic"
    question: str | None = None
    filters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    values: tuple[Value, ...] = ()
    suggestions: tuple[str, ...] = ()
    themes: tuple[Theme, ...] = ()
    periods: tuple[Period, ...] = ()
    language: str = "en"
    reader: ReaderName = "local"
    reader_fallback: str | None = None

    @property
    def knowledge_seeking(self) -> bool:
        """False for the turns that a host bot answers itself, from its database or otherwise."""
        return self.intent in SEEKING

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. Fields that do not apply are left out."""
        plain = plain_json(self)
        return {
            k: v for k, v in plain.items() if v not in ([], {}) or k in ("entities", "evidence")
        }


def plain_json(value: Any) -> Any:
    """Records as objects without their None fields, and tuples as lists."""
    if isinstance(value, str | int | float | dict):
        return value
    if isinstance(value, tuple):
        return [plain_json(item) for item in value]
    names = value.__dataclass_fields__
    return {name: plain_json(part) for name in names if (part := getattr(value, name)) is not None}
