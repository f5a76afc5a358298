"""Reads the model-written files of training-data/, whose README gives their formats."""

import random
from dataclasses import dataclass, field
from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.training.default.corpus import SIGNS, Ask, Pool

_JOINERS = (", ", " and ", ". ", " ", ", and ")
_CONTRASTS = (" but ", ", but ", ", however ", " although ", ", ", " ")


@dataclass
class Line:
    """A sentence, or a reference to one, under a heading, with a sign for each of its topics."""

    heading: str
    text: str
    signs: dict[str, str]
    serious: bool
    follows: bool = False


@dataclass
class TopicFile:
    kinds: list[str] = field(default_factory=list)
    questions: dict[str, list[str]] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def read_topic_file(path: Path) -> TopicFile:
    file, heading, in_review = TopicFile(), "", False
    for line in read_lines(path):
        if line.startswith("kind:"):
            file.kinds = _fields(line.removeprefix("kind:"))
        elif line.startswith("? "):
            topic, *questions = _fields(line[2:])
            file.questions.setdefault(topic, []).extend(questions)
        elif line.startswith("## ") or line == "# review":
            heading, in_review = line.lstrip("# "), False
        else:
            text, _, labels = line.rpartition("|") if "|" in line else line.partition(" ")
            marks = [mark for mark in labels.split() if mark != "!"]
            signs = dict((m[:-1], m[-1]) if m[-1] in SIGNS else (m, "") for m in marks)
            if unknown := signs.keys() - file.questions.keys():
                raise WomError(f"{path} has no '?' line for {min(unknown)!r}. Add one.")
            file.lines.append(Line(heading, text.strip(), signs, "!" in labels, in_review))
            in_review = heading == "review"
    return file


def domain_pool(path: Path, joined_share: float) -> Pool:
    """One domain's sentences, and after them some pairs joined into one sentence."""
    file, rng = read_topic_file(path), random.Random(path.stem)
    short = [line for line in file.lines if line.signs and len(line.text) < 90]
    pairs = (rng.sample(short, 2) for _ in range(int(joined_share * len(file.lines))))
    lines = file.lines + [_join(first, second, rng) for first, second in pairs]
    asks = [
        Ask(questions, {r: x.signs[topic] for r, x in enumerate(lines) if topic in x.signs}, topic)
        for topic, questions in file.questions.items()
    ]
    return Pool(
        path.stem,
        [line.text for line in lines],
        asks,
        file.kinds,
        follows={row for row, line in enumerate(lines) if line.follows},
        serious={row for row, line in enumerate(lines) if line.serious},
    )


def detail_pools(path: Path) -> list[Pool]:
    """A small pool for each narrow topic: sentences that bear on it, and near misses."""
    pools = []
    for number, line in enumerate(read_lines(path)):
        fields = [(part[0], part[1:].strip()) for part in _fields(line)]
        questions = [text for mark, text in fields if mark == "?"]
        sentences = [(mark, text) for mark, text in fields if mark != "?"]
        signs = {row: mark for row, (mark, _) in enumerate(sentences) if mark in SIGNS}
        texts = [text for _, text in sentences]
        pools.append(Pool(f"{path.stem}/{number}", texts, [Ask(questions, signs, narrow=True)]))
    return pools


def _join(first: Line, second: Line, rng: random.Random) -> Line:
    clash = {"+", "-"} <= {*first.signs.values(), *second.signs.values()}
    joiner = rng.choice(_CONTRASTS if clash else _JOINERS)
    signs = first.signs | second.signs
    for topic in first.signs.keys() & second.signs.keys():
        both = {first.signs[topic], second.signs[topic]} - {"="}
        signs[topic] = "~" if len(both) > 1 else next(iter(both), "=")
    text = first.text.rstrip(".!") + joiner + second.text
    return Line("", text, signs, first.serious or second.serious)


def _fields(line: str) -> list[str]:
    return [part.strip() for part in line.split("|") if part.strip()]
