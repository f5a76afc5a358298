"""What reading finds in one entity's reviews and FAQs."""

from dataclasses import dataclass

from wordofmouth.answer import Evidence, Polarity, ReaderName, Stance
from wordofmouth.store.pool import Pool, Snippet


@dataclass(frozen=True, slots=True)
class Hit:
    """`score` is the probability that it bears on the question, and `certainty` that of its side.

    That side is the stance for a yes/no question, and otherwise the polarity.
    """

    row: int
    snippet: Snippet
    score: float
    polarity: Polarity | None
    stance: Stance | None
    certainty: float
    serious: bool

    def evidence(self, entity_id: str, citation: int) -> Evidence:
        snippet = self.snippet
        return Evidence(
            entity_id,
            snippet.kind,
            snippet.doc_id,
            snippet.text,
            round(self.score, 4),
            citation,
            snippet.sentence,
            snippet.span,
            self.polarity,
            self.serious,
            self.stance,
            snippet.details.uid,
            language=snippet.details.language,
            translation=snippet.details.translation,
        )


@dataclass(frozen=True, slots=True)
class Hits:
    """Every sentence and FAQ of a pool that bears on a question, the likeliest first."""

    pool: Pool
    found: tuple[Hit, ...]

    def deciding_faq(self, factual: bool) -> Hit | None:
        """On a question of fact, the likeliest FAQ has a say in the verdict."""
        return next((hit for hit in self.found if factual and hit.snippet.kind == "faq"), None)


@dataclass(frozen=True, slots=True)
class Reading:
    """Each question's hits in each pool. `failure` says why a second reading was not to be had."""

    found: list[list[Hits]]
    reader: ReaderName
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class Point:
    """Something that reviews say on one `side`, and all that is found, on any, for its question.

    `named` counts the reviews on that side whose hits use a word of the name.
    """

    name: str
    question: str
    side: Polarity
    found: tuple[Hit, ...]
    named: int
