"""Pools from the DSTC11 knowledge: gold sets where they exist, model labels for other topics.

A written question on one dish or drink keeps to the reviews of those who had it.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline

from wordofmouth.files import read_json
from wordofmouth.ingest.labels import Reference, read_split
from wordofmouth.training.reader.menu import Menu, had, ordered
from wordofmouth.training.reader.pools import Ask, LabelledPool
from wordofmouth.training.reader.written import read_topic_file

_SAME_TOPIC_OVERLAP, _TRUSTED_OVERLAP, _BETTER_OVERLAP = 0.4, 0.7, 0.1
_COMMONPLACE_CHARACTERS = 50
_PLAUSIBLE_ODDS, _FEW = 0.2, 5
_ITEMS_A_TOPIC = 3
_SLOTS = {"<dish>": "dishes", "<drink>": "drinks"}

Wordings = dict[str, list[str]]


@dataclass
class GoldSet:
    """The rows that some labelled turns all have, and those turns' questions."""

    rows: frozenset[int]
    questions: list[str] = field(default_factory=list)
    topic: str = ""
    on_item: bool = False


class Place:
    """One entity's sentences and FAQs as rows, with their model labels and gold sets."""

    def __init__(self, entity_id: str, entity: dict[str, Any]) -> None:
        self.kind, self.reviews = entity_id.partition("/")[0], entity["reviews"]
        faqs = {n: f"{faq['question']} {faq['answer']}" for n, faq in entity["faqs"].items()}
        self.texts = {
            Reference(entity_id, "review", doc_id, int(number)): text
            for doc_id, review in self.reviews.items()
            for number, text in review["sentences"].items()
        } | {Reference(entity_id, "faq", doc_id): text for doc_id, text in faqs.items()}
        self.documents = [list(review["sentences"].values()) for review in self.reviews.values()]
        self.documents += [[text] for text in faqs.values()]
        self.references = list(self.texts)
        self.rows = {reference: row for row, reference in enumerate(self.references)}
        self.faqs = {row for reference, row in self.rows.items() if reference.kind == "faq"}
        self.topics: dict[str, dict[int, str]] = defaultdict(dict)
        self.golds: dict[frozenset[int], GoldSet] = {}

    def rows_of(self, reviews: set[str]) -> set[int]:
        return {row for at, row in self.rows.items() if at.doc_id in reviews} - self.faqs

    def cited(self, gold: GoldSet) -> set[str]:
        return {self.references[row].doc_id for row in gold.rows - self.faqs}

    def closest_topic(self, gold: GoldSet, on_item: bool) -> tuple[float, str]:
        scope = self.rows_of(self.cited(gold)) | self.faqs if on_item else set(self.rows.values())
        overlap, topic = max(
            (2 * len(gold.rows & rows) / (len(gold.rows) + len(rows)), topic)
            for topic, marks in {"": {}, **self.topics}.items()
            for rows in [marks.keys() & scope]
        )
        return overlap, topic if overlap >= _SAME_TOPIC_OVERLAP else ""

    def gold_ask(self, gold: GoldSet, questions: list[str]) -> Ask:
        """Skipping "The staff was friendly." as one set does would skip it for everyone."""
        known = self.topics[gold.topic]
        short = {r for r in known if len(self.texts[self.references[r]]) <= _COMMONPLACE_CHARACTERS}
        short &= self.rows_of(self.cited(gold)) if gold.on_item else short
        return Ask(questions, {row: known.get(row, "") for row in gold.rows | short})


def read_places(knowledge: Path) -> tuple[dict[str, Place], Menu]:
    entities = {
        f"{domain}/{number}": entity
        for domain, own in read_json(knowledge).items()
        for number, entity in own.items()
    }
    return {key: Place(key, entity) for key, entity in entities.items()}, Menu(entities.values())


def benchmark_pools(
    knowledge: Path, splits: Sequence[Path], labels: Path, mask: Callable[[str], str]
) -> list[LabelledPool]:
    """A pool for each entity. Real questions are also asked of the entities they were not about."""
    places, menu = read_places(knowledge)
    written = _read_model_labels(labels, places)
    for folder in splits:
        for turns, label in zip(*read_split(folder), strict=True):
            for entity in label.entities:
                place = places[entity]
                rows = frozenset(place.rows[r] for r in label.knowledge if r.entity == entity)
                place.golds.setdefault(rows, GoldSet(rows)).questions.append(mask(turns[-1].text))
    pools = []
    for kind, wordings in written.items():
        own = [place for place in places.values() if place.kind == kind]
        golds = [_with_topic(gold, place, menu) for place in own for gold in place.golds.values()]
        _drop_off_topic_questions(golds, wordings, menu)
        real: Wordings = defaultdict(list)
        for gold in golds:
            real[gold.topic] += gold.questions if len(gold.questions) > 1 or gold.on_item else []
        for place in own:
            asks = list(_asks(place, wordings, real, menu))
            pools.append(LabelledPool(kind, place.documents, asks))
    return pools


def _read_model_labels(folder: Path, places: dict[str, Place]) -> dict[str, Wordings]:
    """Give the places their topics, and return each kind's written questions."""
    written: dict[str, Wordings] = defaultdict(lambda: defaultdict(list))
    for file in map(read_topic_file, sorted(folder.glob("*.txt"))):
        for topic, questions in file.questions.items():
            written[file.lines[0].heading.partition("/")[0]][topic] += questions
        for line in file.lines:
            doc_id, _, sentence = line.text.partition(".")
            reference = (
                Reference(line.heading, "review", doc_id, int(sentence))
                if sentence
                else Reference(line.heading, "faq", doc_id[1:])
            )
            if (place := places.get(line.heading)) and reference in place.rows:
                for topic, mark in line.marks.items():
                    place.topics[topic][place.rows[reference]] = mark
    return written


def _with_topic(gold: GoldSet, place: Place, menu: Menu) -> GoldSet:
    """A set is on a dish if its questions say so, or if it keeps to that dish's reviews.

    Many training questions were matched to their sets by a model, and leave the dish out. A set
    that few turns have and that fits no topic well gets none, and is not learnt.
    """
    overlap, topic = place.closest_topic(gold, on_item=False)
    item_overlap, item_topic = place.closest_topic(gold, on_item=True)
    on_items = list(filter(menu.names_item, gold.questions))
    orders = [ordered(place.reviews[doc_id], "dishes") for doc_id in place.cited(gold)]
    gold.on_item = 2 * len(on_items) > len(gold.questions) or (
        item_overlap > overlap + _BETTER_OVERLAP and bool(orders and set.intersection(*orders))
    )
    gold.topic = item_topic if gold.on_item else topic
    if gold.on_item:
        gold.questions = on_items
    elif overlap < _TRUSTED_OVERLAP and len(gold.questions) < _FEW:
        gold.topic = ""
    return gold


def _drop_off_topic_questions(golds: Sequence[GoldSet], wordings: Wordings, menu: Menu) -> None:
    """Drop a question where the written questions point clearly to another topic than its set's.

    The real ones cannot be the judge: their wrong matches repeat.
    """
    written = [(question, topic) for topic, own in wordings.items() for question in own]
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    classifier = make_pipeline(words, SGDClassifier("log_loss", alpha=3e-5, random_state=0))
    topics = classifier.fit(*zip(*written, strict=True)).classes_.tolist()
    for gold in golds:
        if gold.topic and gold.questions:
            odds = classifier.predict_proba([menu.pattern.sub("dish", q) for q in gold.questions])
            plausible = odds[:, topics.index(gold.topic)] >= _PLAUSIBLE_ODDS * odds.max(1)
            gold.questions = list(compress(gold.questions, plausible))


def _asks(place: Place, wordings: Wordings, real: Wordings, menu: Menu) -> Iterator[Ask]:
    """Each gold set; then every topic, with its most asked set or else the model's labels."""
    golds = [gold for gold in place.golds.values() if gold.topic and gold.questions]
    yield from (place.gold_ask(gold, gold.questions) for gold in golds)
    by_size = sorted(golds, key=lambda gold: len(gold.questions))
    main_sets = {gold.topic: gold for gold in by_size if not gold.on_item}
    for topic, own in wordings.items():
        marks = place.topics[topic]
        general = [q for q in dict.fromkeys(real[topic]) if not menu.names_item(q)]
        written = [q for q in own if "<" not in q and not menu.names_item(q)]
        if topic in main_sets:
            yield place.gold_ask(main_sets[topic], general + written)
        else:
            yield from [Ask(written, marks)] if written else []
            if general:
                # The labels know which FAQs share a topic, not which of them the benchmark cites.
                sentences = {row: marks[row] for row in marks.keys() - place.faqs}
                yield Ask(general, sentences, marks.keys() & place.faqs)
        for slot, course in _SLOTS.items():
            if forms := [q for q in own if slot in q]:
                forms += [menu.pattern.sub(slot, q) for q in real[topic] if menu.names_item(q)]
                yield from _item_asks(place, marks, [q.split(slot) for q in forms], course)


def _item_asks(
    place: Place, marks: dict[int, str], forms: list[list[str]], course: str
) -> Iterator[Ask]:
    items = sorted({item for review in place.reviews.values() for item in ordered(review, course)})
    for item in random.Random(str(forms[0])).sample(items, min(len(items), _ITEMS_A_TOPIC)):
        rows = place.rows_of({key for key, review in place.reviews.items() if had(review, item)})
        own = {row: mark for row, mark in marks.items() if row in rows}
        yield Ask(list(map(item.join, forms)), own, marks.keys() & place.faqs)
