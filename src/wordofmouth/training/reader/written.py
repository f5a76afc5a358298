"""Reads the topic and detail files of training-data/, whose README gives their formats."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from wordofmouth.errors import WomError
from wordofmouth.training.reader.pools import POLARITY_MARKS, Ask, LabelledPool, read_lines

_TOPICS_A_POOL = 9


@dataclass
class Line:
    """A sentence, or a reference to one, under a heading, with a mark for each of its topics."""

    heading: str
    text: str
    marks: dict[str, str]
    serious: bool
    follows: bool = False


@dataclass
class TopicFile:
    kinds: list[str] = field(default_factory=list)
    questions: dict[str, list[str]] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)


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
            words = [word for word in labels.split() if word != "!"]
            marks = dict((w[:-1], w[-1]) if w[-1] in POLARITY_MARKS else (w, "") for w in words)
            if unknown := marks.keys() - file.questions.keys():
                raise WomError(f"{path} has no '?' line for {min(unknown)!r}. Add one.")
            file.lines.append(Line(heading, text.strip(), marks, "!" in labels, in_review))
            in_review = heading == "review"
    return file


def topic_pool(path: Path) -> LabelledPool:
    file = read_topic_file(path)
    reviews: list[list[str]] = []
    for line in file.lines:
        reviews += [] if line.follows else [[]]
        reviews[-1].append(line.text)
    asks = [
        Ask(questions, {r: x.marks[topic] for r, x in enumerate(file.lines) if topic in x.marks})
        for topic, questions in file.questions.items()
    ]
    serious = {row for row, line in enumerate(file.lines) if line.serious}
    return LabelledPool(file.kinds[0], reviews, asks, serious)


def detail_pools(path: Path) -> list[LabelledPool]:
    """A small pool for each narrow topic: sentences that bear on it, and near misses."""
    pools = []
    for line in read_lines(path):
        fields = [(part[0], part[1:].strip()) for part in _fields(line)]
        questions = [text for mark, text in fields if mark == "?"]
        sentences = [(mark, text) for mark, text in fields if mark != "?"]
        marks = {row: mark for row, (mark, _) in enumerate(sentences) if mark in POLARITY_MARKS}
        pools.append(LabelledPool("", [[text] for _, text in sentences], [Ask(questions, marks)]))
    return pools


def paraphrase_pools(path: Path) -> Iterator[LabelledPool]:
    """A few of a file's topics in each. Whether one's sentences answer another is not known."""
    topics = detail_pools(path)
    for start in range(count := -(-len(topics) // _TOPICS_A_POOL)):
        group, asks, first = topics[start::count], [], 0
        reviews = [review for topic in group for review in topic.reviews]
        for topic in group:
            own, [ask] = range(first, first := first + len(topic.reviews)), topic.asks
            # So many plain facts would teach that mild complaints are neutral.
            marks = {own[row]: mark.strip("=") for row, mark in ask.marks.items()}
            asks.append(Ask(ask.questions, marks, {*range(len(reviews))} - {*own}))
        yield LabelledPool(path.stem, reviews, asks)


def serious_pools(path: Path) -> list[LabelledPool]:
    return [
        LabelledPool("", [[line[2:]]], [], {0} if line[0] == "!" else set())
        for line in read_lines(path)
    ]


def _fields(line: str) -> list[str]:
    return [part.strip() for part in line.split("|") if part.strip()]
