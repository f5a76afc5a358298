"""Pools from the DSTC11 knowledge: gold sets where they exist, model labels for other topics."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import cross_val_predict

from wordofmouth.evaluation.formats import read_split
from wordofmouth.knowledge.shelf import Shelf, Snippet
from wordofmouth.training.default.corpus import Ask, Pool
from wordofmouth.training.default.written import Line, TopicFile, read_topic_file

_SAME_TOPIC_OVERLAP = 0.4
_MODEL_LABEL_WEIGHT = 0.5


@dataclass
class GoldSet:
    """The rows of one entity that some labelled turns all have, and those turns' questions."""

    entity: str
    rows: frozenset[int]
    questions: list[str] = field(default_factory=list)
    topic: str = ""


def gold_sets(
    folders: Iterable[Path], shelves: dict[str, Shelf], mask: Callable[[str], str]
) -> list[GoldSet]:
    rows = {
        (entity, snippet.kind, snippet.doc_id, snippet.sentence): row
        for entity, shelf in shelves.items()
        for row, snippet in enumerate(shelf.snippets)
    }
    sets: dict[tuple[str, frozenset[int]], GoldSet] = {}
    for folder in folders:
        for turns, label in zip(*read_split(folder), strict=True):
            for entity in label.entities:
                key = entity, frozenset(rows[r] for r in label.knowledge if r.entity == entity)
                sets.setdefault(key, GoldSet(*key)).questions.append(mask(turns[-1].text))
    return list(sets.values())


class ModelLabels:
    """The topics and signs of training-data/dstc11, by entity and row."""

    def __init__(self, folder: Path, shelves: dict[str, Shelf]) -> None:
        self.domains: dict[str, TopicFile] = defaultdict(TopicFile)
        lines: dict[tuple[str, str], Line] = {}
        for path in sorted(folder.glob("*.txt")):
            file = read_topic_file(path)
            domain = self.domains[file.lines[0].heading.partition("/")[0]]
            domain.kinds = file.kinds
            for topic, questions in file.questions.items():
                domain.questions.setdefault(topic, []).extend(questions)
            lines |= {(line.heading, line.text): line for line in file.lines}
        self.lines = {
            entity: {
                row: lines[entity, _short_id(snippet)]
                for row, snippet in enumerate(shelf.snippets)
                if (entity, _short_id(snippet)) in lines
            }
            for entity, shelf in shelves.items()
        }

    def signs(self, entity: str, topic: str) -> dict[int, str]:
        return {r: x.signs[topic] for r, x in self.lines[entity].items() if topic in x.signs}

    def closest_topic(self, gold: GoldSet, kind: str) -> str:
        def overlap(topic: str) -> float:
            rows = self.signs(gold.entity, topic).keys()
            return 2 * len(gold.rows & rows) / (len(gold.rows) + len(rows))

        best = max(self.domains[kind].questions, key=overlap)
        return f"{kind}/{best}" if overlap(best) >= _SAME_TOPIC_OVERLAP else ""


def benchmark_pools(
    shelves: dict[str, Shelf], golds: Sequence[GoldSet], labels: ModelLabels
) -> list[Pool]:
    """A pool for each entity. Real questions are also asked of the entities they were not about."""
    for gold in golds:
        gold.topic = labels.closest_topic(gold, shelves[gold.entity].entity.kind)
    _drop_off_topic_questions(golds)
    real: dict[str, list[str]] = defaultdict(list)
    for gold in golds:
        real[gold.topic] += set(gold.questions)
    real = {topic: sorted(set(questions)) for topic, questions in real.items() if topic}
    return [
        _pool(shelf, [g for g in golds if g.entity == entity and g.questions], labels, real)
        for entity, shelf in shelves.items()
    ]


def _pool(
    shelf: Shelf, golds: list[GoldSet], labels: ModelLabels, real: dict[str, list[str]]
) -> Pool:
    entity, domain = shelf.entity, labels.domains[shelf.entity.kind]
    asks = []
    golds = sorted(golds, key=lambda gold: len(gold.questions))
    main_sets = {gold.topic: gold for gold in golds}
    for gold in golds:
        known = labels.signs(entity.id, gold.topic.partition("/")[2])
        signs = {row: known.get(row, "") for row in gold.rows}
        weight = 1.0 if len(gold.questions) > 1 else _MODEL_LABEL_WEIGHT
        asks.append(Ask(gold.questions, signs, gold.topic, weight=weight))
    for name, written in domain.questions.items():
        topic, signs = f"{entity.kind}/{name}", labels.signs(entity.id, name)
        weight = _MODEL_LABEL_WEIGHT
        if topic in main_sets:
            signs, weight = {row: signs.get(row, "") for row in main_sets[topic].rows}, 1.0
        asks.append(Ask(real.get(topic, []) + written, signs, topic, weight=weight))
    return Pool(
        entity.id,
        [snippet.text for snippet in shelf.snippets],
        asks,
        domain.kinds,
        faqs=set(shelf.is_faq.nonzero()[0].tolist()),
        follows=set(shelf.follows.nonzero()[0].tolist()),
        serious={row for row, line in labels.lines[entity.id].items() if line.serious},
    )


def _drop_off_topic_questions(golds: Sequence[GoldSet]) -> None:
    """Drop a question where a classifier of wordings all but rules out its set's topic."""
    sizes = Counter(gold.topic for gold in golds for _ in gold.questions)
    checked = [gold for gold in golds if gold.topic and sizes[gold.topic] >= 5]
    pairs = [(gold, question) for gold in checked for question in gold.questions]
    topics = sorted({gold.topic for gold in checked})
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(
        question for _, question in pairs
    )
    targets = [topics.index(gold.topic) for gold, _ in pairs]
    classifier = SGDClassifier("log_loss", alpha=1e-5, random_state=0)
    odds = cross_val_predict(classifier, words, targets, method="predict_proba")
    for (gold, question), target, row in zip(pairs, targets, odds, strict=True):
        if row[target] < 0.05 * row.max():
            gold.questions.remove(question)


def _short_id(snippet: Snippet) -> str:
    return f"f{snippet.doc_id}" if snippet.kind == "faq" else f"{snippet.doc_id}.{snippet.sentence}"
