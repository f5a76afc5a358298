"""Pools from the DSTC11 knowledge: gold sets where they exist, model labels for other topics."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

from wordofmouth.ingest.labels import read_split
from wordofmouth.store.pool import Pool as Shelf
from wordofmouth.store.pool import Snippet
from wordofmouth.training.default.corpus import Ask, Pool, wording_classifier
from wordofmouth.training.default.menu import Menu
from wordofmouth.training.default.written import Line, TopicFile, read_topic_file

_SAME_TOPIC_OVERLAP, _TRUSTED_OVERLAP = 0.4, 0.7
_MODEL_LABEL_WEIGHT = 0.7
_COMMONPLACE_CHARACTERS = 50
_PLAUSIBLE_ODDS, _FEW = 0.2, 5
_DISH_TOPICS, _BETTER_OVERLAP = ("food", "foodprice", "value"), 0.1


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

    def __init__(self, folder: Path, shelves: dict[str, Shelf], menu: Menu) -> None:
        self.domains: dict[str, TopicFile] = defaultdict(TopicFile)
        lines: dict[tuple[str, str], Line] = {}
        for path in sorted(folder.glob("*.txt")):
            file = read_topic_file(path)
            domain = self.domains[file.lines[0].heading.partition("/")[0]]
            domain.kinds = file.kinds
            for topic, questions in file.questions.items():
                domain.questions.setdefault(topic, []).extend(menu.filled(questions))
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

    def closest_topic(self, gold: GoldSet, shelf: Shelf) -> tuple[str, float]:
        scope = gold.scope(shelf)

        def overlap(topic: str) -> float:
            rows = self.signs(gold.entity, topic).keys() & scope
            return 2 * len(gold.rows & rows) / (len(gold.rows) + len(rows))

        best = max(self.domains[shelf.entity.kind].questions, key=overlap)
        return best if overlap(best) >= _SAME_TOPIC_OVERLAP else "", overlap(best)


def benchmark_pools(
    shelves: dict[str, Shelf], golds: Sequence[GoldSet], labels: ModelLabels, menu: Menu
) -> list[Pool]:
    """A pool for each entity. Real questions are also asked of the entities they were not about."""
    names_dish = menu.names_dish
    for gold in golds:
        _find_topic(gold, shelves[gold.entity], labels, menu)
    for kind, domain in labels.domains.items():
        _drop_off_topic_questions(
            [g for g in golds if shelves[g.entity].entity.kind == kind], domain
        )
    real: dict[tuple[str, str], set[str]] = defaultdict(set)
    for gold in golds:
        if len(gold.questions) > 1 or gold.on_dish:
            real[shelves[gold.entity].entity.kind, gold.topic].update(gold.questions)
        if gold.on_dish:
            written = labels.domains[shelves[gold.entity].entity.kind].questions.get(gold.topic, [])
            gold.questions += filter(names_dish, written)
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


def _find_topic(gold: GoldSet, shelf: Shelf, labels: ModelLabels, menu: Menu) -> None:
    """A set is on a dish if its questions say so, or if it keeps to that dish's reviews.

    Many training questions were matched to their sets by a model, and leave the dish out. A set
    that few turns have and that fits no topic well gets none, and is not learnt.
    """
    cited = [shelf.snippets[row] for row in gold.rows]
    topic, overlap = labels.closest_topic(gold, shelf)
    dish_topic, dish_overlap = labels.closest_topic(replace(gold, on_dish=True), shelf)
    on_dishes = list(filter(menu.names_dish, gold.questions))
    gold.on_dish = 2 * len(on_dishes) > len(gold.questions) or (
        dish_topic in _DISH_TOPICS
        and dish_overlap > overlap + _BETTER_OVERLAP
        and menu.share_a_dish(gold.entity, cited)
    )
    gold.topic = dish_topic if gold.on_dish else topic
    if gold.on_dish:
        gold.questions = on_dishes
    elif overlap < _TRUSTED_OVERLAP and len(gold.questions) < _FEW:
        gold.topic = ""


def _gold_ask(gold: GoldSet, shelf: Shelf, labels: ModelLabels) -> Ask:
    known = labels.signs(gold.entity, gold.topic)
    unrelated = gold.scope(shelf) | (set(range(len(shelf.snippets))) - known.keys())
    weight = 1.0 if len(gold.questions) > 1 else _MODEL_LABEL_WEIGHT
    signs = {row: known.get(row, "") for row in gold.rows | _overlooked(gold, shelf, known)}
    return Ask(gold.questions, signs, gold.topic, unrelated, weight=weight)


def _overlooked(gold: GoldSet, shelf: Shelf, labelled: Iterable[int]) -> set[int]:
    """Short sentences on the topic that the set leaves out.

    Learning to skip "The staff was friendly." for one hotel would skip it for everyone's.
    """
    rows = gold.scope(shelf).intersection(labelled)
    return {row for row in rows if len(shelf.snippets[row].text) <= _COMMONPLACE_CHARACTERS}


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
    for topic, wordings in labels.domains[entity.kind].questions.items():
        signs = labels.signs(entity.id, topic)
        asked = sorted(real.get((entity.kind, topic), ()))
        general = [question for question in asked if not names_dish(question)]
        written = [question for question in wordings if not names_dish(question)]
        if on_dishes := list(filter(names_dish, asked + wordings)):
            unnamed = {row: sign for row, sign in signs.items() if row not in naming_dishes}
            unrelated = set(range(len(shelf.snippets))) - signs.keys() - naming_dishes
            yield Ask(on_dishes, unnamed, topic, unrelated)
        if topic in main_sets:
            rows = main_sets[topic].rows | _overlooked(main_sets[topic], shelf, signs)
            signs = {row: signs.get(row, "") for row in rows}
            yield Ask(general + written, signs, topic)
            continue
        yield Ask(written, signs, topic, weight=_MODEL_LABEL_WEIGHT)
        if general:
            # The labels know which FAQs share a topic, not which of them the benchmark cites.
            faqs = set(shelf.is_faq.nonzero()[0].tolist())
            sentences = {row: sign for row, sign in signs.items() if row not in faqs}
            unrelated = set(range(len(shelf.snippets))) - faqs
            yield Ask(general, sentences, topic, unrelated, weight=_MODEL_LABEL_WEIGHT)


def _drop_off_topic_questions(golds: Sequence[GoldSet], domain: TopicFile) -> None:
    """Drop a question where the written questions point clearly to another topic than its set's.

    The real ones cannot be the judge: their wrong matches repeat.
    """
    written = [(question, topic) for topic, own in domain.questions.items() for question in own]
    classifier = wording_classifier().fit(*zip(*written, strict=True))
    topics = classifier.classes_.tolist()
    for gold in golds:
        if gold.topic and gold.questions:
            odds = classifier.predict_proba(gold.questions)
            plausible = odds[:, topics.index(gold.topic)] >= _PLAUSIBLE_ODDS * odds.max(1)
            gold.questions = list(compress(gold.questions, plausible))


def _short_id(snippet: Snippet) -> str:
    return f"f{snippet.doc_id}" if snippet.kind == "faq" else f"{snippet.doc_id}.{snippet.sentence}"
