"""Pools from the DSTC11 knowledge: gold sets where they exist, model labels for other topics."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import cross_val_predict

from wordofmouth.files import read_json
from wordofmouth.knowledge.labels import read_split
from wordofmouth.knowledge.shelf import Shelf, Snippet
from wordofmouth.training.default.corpus import Ask, Pool, phrase_pattern
from wordofmouth.training.default.written import Line, TopicFile, read_topic_file

_SAME_TOPIC_OVERLAP = 0.4
_MODEL_LABEL_WEIGHT = 0.5
_DISH_QUESTIONS = ("Is the %s good at {}?", "How is the %s?", "is their %s any good")


@dataclass
class GoldSet:
    """The rows of one entity that some labelled turns all have, and those turns' questions."""

    entity: str
    rows: frozenset[int]
    questions: list[str] = field(default_factory=list)
    topic: str = ""
    on_dish: bool = False

    def scope(self, shelf: Shelf) -> set[int]:
        """The rows that it was chosen from: for a dish, only the reviews that it cites."""
        cited = {shelf.snippets[row].doc_id for row in self.rows if not shelf.is_faq[row]}
        return {
            row
            for row, snippet in enumerate(shelf.snippets)
            if not self.on_dish or snippet.kind == "faq" or snippet.doc_id in cited
        }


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

    def closest_topic(self, gold: GoldSet, shelf: Shelf) -> str:
        scope = gold.scope(shelf)

        def overlap(topic: str) -> float:
            rows = self.signs(gold.entity, topic).keys() & scope
            return 2 * len(gold.rows & rows) / (len(gold.rows) + len(rows))

        best = max(self.domains[shelf.entity.kind].questions, key=overlap)
        return best if overlap(best) >= _SAME_TOPIC_OVERLAP else ""


def dish_names(knowledge: Path) -> list[str]:
    """The dishes that the knowledge lists beside its reviews. Breakfast is a topic, not a dish."""
    entities = [entity for domain in read_json(knowledge).values() for entity in domain.values()]
    reviews = [review for entity in entities for review in entity["reviews"].values()]
    dishes = {dish.lower() for review in reviews for dish in review.get("dishes", [])}
    return sorted(dish for dish in dishes if "breakfast" not in dish)


def benchmark_pools(
    shelves: dict[str, Shelf], golds: Sequence[GoldSet], labels: ModelLabels, dishes: list[str]
) -> list[Pool]:
    """A pool for each entity. Real questions are also asked of the entities they were not about."""
    names_dish = cache(phrase_pattern(dishes).search)
    for gold in golds:
        gold.on_dish = 2 * sum(bool(names_dish(q)) for q in gold.questions) > len(gold.questions)
        gold.topic = labels.closest_topic(gold, shelves[gold.entity])
    _drop_off_topic_questions(golds)
    real: dict[tuple[str, str], set[str]] = defaultdict(set)
    for gold in golds:
        if len(gold.questions) > 1 or gold.on_dish:
            real[shelves[gold.entity].entity.kind, gold.topic].update(gold.questions)
    real["restaurant", "food"].update(q % dish for q in _DISH_QUESTIONS for dish in dishes[::4])
    pools = []
    for entity, shelf in shelves.items():
        own = [gold for gold in golds if gold.entity == entity and gold.topic and gold.questions]
        asks = [_gold_ask(gold, shelf, labels) for gold in own]
        asks += _topic_asks(shelf, own, labels, real, names_dish)
        pools.append(
            Pool(
                entity,
                [snippet.text for snippet in shelf.snippets],
                asks,
                labels.domains[shelf.entity.kind].kinds,
                faqs=set(shelf.is_faq.nonzero()[0].tolist()),
                follows=set(shelf.follows.nonzero()[0].tolist()),
                serious={row for row, line in labels.lines[entity].items() if line.serious},
            )
        )
    return pools


def _gold_ask(gold: GoldSet, shelf: Shelf, labels: ModelLabels) -> Ask:
    known = labels.signs(gold.entity, gold.topic)
    unrelated = gold.scope(shelf) | (set(range(len(shelf.snippets))) - known.keys())
    weight = 1.0 if len(gold.questions) > 1 else _MODEL_LABEL_WEIGHT
    signs = {row: known.get(row, "") for row in gold.rows}
    return Ask(gold.questions, signs, gold.topic, unrelated, weight=weight)


def _topic_asks(
    shelf: Shelf,
    golds: list[GoldSet],
    labels: ModelLabels,
    real: dict[tuple[str, str], set[str]],
    names_dish: Callable[[str], object],
) -> Iterator[Ask]:
    """Every topic, with the entity's most asked gold set for it or else the model's labels."""
    entity = shelf.entity
    by_size = sorted(golds, key=lambda gold: len(gold.questions))
    main_sets = {gold.topic: gold for gold in by_size if not gold.on_dish}
    naming_dishes = {row for row, s in enumerate(shelf.snippets) if names_dish(s.text)}
    for topic, written in labels.domains[entity.kind].questions.items():
        signs = labels.signs(entity.id, topic)
        asked = sorted(real.get((entity.kind, topic), ()))
        general = [question for question in asked if not names_dish(question)]
        if on_dishes := [question for question in asked if names_dish(question)]:
            unnamed = {row: sign for row, sign in signs.items() if row not in naming_dishes}
            unrelated = set(range(len(shelf.snippets))) - signs.keys() - naming_dishes
            yield Ask(on_dishes, unnamed, topic, unrelated)
        if topic in main_sets:
            signs = {row: signs.get(row, "") for row in main_sets[topic].rows}
            yield Ask(general + written, signs, topic)
            continue
        yield Ask(written, signs, topic, weight=_MODEL_LABEL_WEIGHT)
        if general:
            # The labels know which FAQs share a topic, not which of them the benchmark cites.
            faqs = set(shelf.is_faq.nonzero()[0].tolist())
            sentences = {row: sign for row, sign in signs.items() if row not in faqs}
            unrelated = set(range(len(shelf.snippets))) - faqs
            yield Ask(general, sentences, topic, unrelated, weight=_MODEL_LABEL_WEIGHT)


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
