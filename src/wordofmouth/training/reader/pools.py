"""Labelled pools, the one shape of the reader's training data, and their text format."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.ingest.labels import anchor

NAME = "{}"
POLARITY_MARKS, STANCE_MARKS = "+-~=", "yn."
_LABEL = re.compile(r"(\d+)(\?|[-+~=][yn]?)")
_SENTENCE = re.compile(r"\d+ (.+)")


@dataclass
class Ask:
    """One question in its wordings, and a mark for each sentence that bears on it.

    A mark is a polarity and a stance, such as "+y", and stops short where they are not known.
    `opposites` turn every stance round. Sentences in `unsure` count neither way.
    """

    questions: list[str]
    marks: dict[int, str]
    unsure: set[int] = field(default_factory=set)
    opposites: list[str] = field(default_factory=list)
    kind: str = ""
    verdict: str = ""
    values: list[str] = field(default_factory=list)


@dataclass
class LabelledPool:
    """Sentences are numbered through the reviews. `serious` is None where it was not labelled."""

    about: str
    reviews: list[list[str]]
    asks: list[Ask]
    serious: set[int] | None = None

    @property
    def sentences(self) -> list[str]:
        return [sentence for review in self.reviews for sentence in review]


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def read_pools(path: Path, texts: Mapping[str, str]) -> Iterator[LabelledPool]:
    """`texts` has public sentences by hash. A pool that cites one that it lacks is passed over."""
    for block in re.split(r"^# ", path.read_text("utf-8-sig"), flags=re.MULTILINE)[1:]:
        about, *lines = (line.strip() for line in block.splitlines())
        reviews: list[list[str]] = [[]]
        asks = []
        for line in lines:
            if sentence := _SENTENCE.fullmatch(line):
                reviews[-1].append(sentence[1])
            elif line.startswith("@ "):
                reviews += [[texts.get(key, "") for key in line.split()[1:]], []]
            elif line:
                asks.append(_ask(line, sum(map(len, reviews)), path))
            else:
                reviews.append([])
        if all(map(all, reviews)):
            yield LabelledPool(about, list(filter(None, reviews)), asks)


def by_hash(pools: list[LabelledPool]) -> dict[str, str]:
    return {anchor(text)[:10]: text for pool in pools for text in pool.sentences}


def _ask(line: str, sentences: int, path: Path) -> Ask:
    kind, question, labels, verdict, values, opposite, *_ = map(
        str.strip, f"{line}|||||".split("|")
    )
    found = [label for word in labels.split() if (label := _LABEL.fullmatch(word))]
    marks = {int(label[1]): label[2] for label in found if int(label[1]) < sentences}
    if not question or len(marks) < len(labels.split()):
        raise WomError(
            f"Cannot read {line!r:.100} in {path}. Write `kind | question | 3+y 7-n`, "
            "with each of the pool's sentences at most once."
        )
    return Ask(
        [question],
        {row: mark.ljust(2, ".") for row, mark in marks.items() if mark != "?"},
        {row for row, mark in marks.items() if mark == "?"},
        [opposite] if opposite else [],
        kind,
        verdict,
        [value.strip() for value in values.split(";") if value.strip()],
    )
