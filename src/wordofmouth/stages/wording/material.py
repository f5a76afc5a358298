"""What a writer is given: one entity's tally and evidence on one topic."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wordofmouth.answer import Evidence, Polarity, Tally
from wordofmouth.models.vectors import NAME_MASK
from wordofmouth.stages.protocols import Query
from wordofmouth.stages.read.sides import POLARITIES
from wordofmouth.stages.understand.mentions import MentionFinder, mask_names
from wordofmouth.stages.wording.quotes import uncited_quote

MAX_SENTENCES, MAX_FAQS, MAX_QUESTION_CHARACTERS = 8, 2, 240
NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_NAMES = re.compile(r"\[MASK\](?:(?:,? (?:and|or|&)|,) (?:the )?\[MASK\])+")
_NAME_WITH_ARTICLE = re.compile(r"(\b[Tt]he )?\[MASK\]")


@dataclass(frozen=True, slots=True)
class Material:
    """Names in the texts are masked. `brief` asks for one part of a longer answer.

    `verbatim` has the sentences in quotation marks, unmasked, with an ellipsis where one is cut.
    """

    question: str
    kind: str
    tally: Tally
    sentences: tuple[tuple[Polarity, str], ...]
    faqs: tuple[str, ...] = ()
    brief: bool = False
    verbatim: tuple[tuple[Polarity, str], ...] = ()

    @classmethod
    def of(
        cls,
        query: Query,
        finder: MentionFinder,
        tally: Tally,
        evidence: Sequence[Evidence],
        brief: bool = False,
    ) -> "Material":
        def excerpt(quoted: str) -> str:
            text = " ".join(quoted[quoted.index('"') + 1 : quoted.rindex('"')].split())
            mentions = finder.find(text)
            return mask_names(text, [m for m in mentions if entity in m.entities])

        entity = next(pool.entity for pool in query.pools if pool.entity.id == tally.id)
        own = [item for item in evidence if item.entity == tally.id]
        sample = in_proportion(own, MAX_SENTENCES)
        verbatim = tuple((side, uncited_quote(item, query.question.text)) for side, item in sample)
        faqs = [item for item in own if item.kind == "faq"][:MAX_FAQS]
        return cls(
            " ".join(_NAMES.sub(NAME_MASK, query.question.text).split())[-MAX_QUESTION_CHARACTERS:],
            entity.kind,
            tally,
            tuple((side, excerpt(quoted)) for side, quoted in verbatim),
            tuple(excerpt(uncited_quote(item, query.question.text)) for item in faqs),
            brief,
            verbatim,
        )

    @property
    def sides(self) -> dict[Polarity, int]:
        return sides_of(self.tally)

    @property
    def prompt(self) -> str:
        """The generator's input. Large counts are "many", so that any tally looks familiar."""
        counts = {
            side: NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else "many"
            for side in (*POLARITIES, "mixed")
            if (count := getattr(self.tally, side))
        }
        parts = [
            f"on the {self.kind or 'entry'} {NAME_MASK}.",
            f"question: {self.question}",
            f"tally: {self._verdict()}, {', '.join(f'{n} {side}' for side, n in counts.items())}.",
            *(f"{side}: {text}." for side, text in self.sentences),
            *(f"FAQ: {text}." for text in self.faqs),
        ]
        return " ".join(parts)

    def only(self, side: Polarity) -> "Material":
        """The material as if the reviews on `side` were all that there is."""
        tally, count = self.tally, self.sides[side]
        counts: dict[str, Any] = {side: count}
        tally = Tally(tally.id, tally.name, tally.reviews, count, **counts)
        sentences = tuple(sentence for sentence in self.sentences if sentence[0] == side)
        return replace(self, tally=tally, sentences=sentences, faqs=())

    def quotes(self, side: Polarity) -> list[str]:
        return [text for own, text in self.verbatim if own == side]

    def named(self, text: str) -> str:
        """`text` with the entity's name for the mask, in title case where it is all capitals."""
        name = self.tally.name
        if name.isupper():
            least = 2 if " " in name else 5
            name = re.sub(rf"[^\W\d_](?:[^\W\d_]|['’]){{{least - 1},}}\b", _capitalize, name)

        def fill(match: re.Match[str]) -> str:
            article = match[1] or ""
            return article + (re.sub(r"(?i)^the ", "", name) if article else name)

        return _NAME_WITH_ARTICLE.sub(fill, text)

    def masked(self, text: str) -> str:
        """`text` with the mask for the entity's whole name."""
        name = re.escape(self.tally.name.replace("’", "'"))
        return re.sub(rf"(?i)(?<!\w){name}(?!\w)", NAME_MASK, text)

    def _verdict(self) -> str:
        sides = self.sides
        if len(sides) < 2:
            return f"all {next(iter(sides), 'neutral')}"
        if sides["positive"] == sides["negative"]:
            return "split"
        return f"mostly {max(sides, key=sides.__getitem__)}"


def sides_of(tally: Tally) -> dict[Polarity, int]:
    """How many reviews take each side that has any. A mixed review takes both."""
    counts: dict[Polarity, int] = {"positive": tally.positive, "negative": tally.negative}
    return {side: n + tally.mixed for side, n in counts.items() if n + tally.mixed}


def in_proportion(evidence: Sequence[Evidence], limit: int) -> Iterator[tuple[Polarity, Evidence]]:
    """At most `limit` review sentences, the largest side first. No side goes without one.

    Within a side the order is kept, except that every review is heard before any is heard twice.
    """
    groups = {side: [item for item in evidence if item.polarity == side] for side in POLARITIES}
    seats = {side: min(len(items), 1) for side, items in groups.items()}
    while sum(seats.values()) < min(limit, sum(map(len, groups.values()))):
        waiting = [side for side in groups if seats[side] < len(groups[side])]
        seats[max(waiting, key=lambda side: len(groups[side]) / (seats[side] + 0.5))] += 1
    for side in sorted(groups, key=lambda side: -len(groups[side])):
        firsts = {item.document: item for item in reversed(groups[side])}
        ranked = sorted(groups[side], key=lambda item: firsts[item.document] is not item)
        yield from ((side, item) for item in ranked[: seats[side]])


def _capitalize(match: re.Match[str]) -> str:
    word = match[0].lower()
    return word if match.start() and word in ("and", "of", "by", "the") else word.capitalize()
