"""Gathers the public and the model-written data into one corpus."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.model_selection import cross_val_predict

from wordofmouth.answer import SEEKING
from wordofmouth.ingest.labels import read_split
from wordofmouth.models.reading import NAME_MASK
from wordofmouth.stages.understand.tracking.mentions import MentionFinder, mask_names
from wordofmouth.store.pool import Pool as Shelf
from wordofmouth.store.store import Store
from wordofmouth.training.default import benchmark, public
from wordofmouth.training.default.corpus import NAME, Corpus, Pool, Turns, wording_classifier
from wordofmouth.training.default.menu import Menu
from wordofmouth.training.default.written import detail_pools, domain_pool, read_lines

_SHORT_QUESTIONS = ("What about the %s?", "And the %s?", "How about their %s?", "Is %s any good?")
_JOINED_SHARE, _HARD_SHARE = 0.3, 0.06
# Questions on these are a booking database's in MultiWOZ, so FAQs must not teach otherwise.
_DATABASE_FIELDS = re.compile(
    r"park|wi-?fi|internet|address|phone|post ?code|price|cost|\bfee\b|how much|\bstars?\b|book"
    r"|reserv|located|\barea\b|type of|kind of|cuisine|\bhours\b|\bopen\b|e-?mail|contact",
    re.IGNORECASE,
)


def all_shelves(store: Store) -> dict[str, Shelf]:
    return {entity.id: store.pool(entity.id) for entity in store.entities(store.entity_count())}


def masker(store: Store) -> Callable[[str], str]:
    finder = MentionFinder(store)
    return lambda text: mask_names(text, finder.find(text)).replace(NAME_MASK, NAME)


def assemble(data: Path, written: Path, store: Store, splits: Sequence[Path]) -> Corpus:
    """`store` holds the DSTC11 knowledge, and `splits` are the folders of labels to learn from."""
    shelves, mask = all_shelves(store), masker(store)
    menu = Menu(data / "dstc11" / "knowledge.json")
    labels = benchmark.ModelLabels(written / "dstc11", shelves, menu)
    golds = benchmark.gold_sets(splits, shelves, mask)
    faqs, faq_names = public.faq_pools(data / "dstc9-faqs" / "knowledge.json")
    restaurant_questions = {
        topic: [question for question in questions if not menu.names_dish(question)]
        for topic, questions in labels.domains["restaurant"].questions.items()
    }
    pools = {
        "benchmark": benchmark.benchmark_pools(shelves, golds, labels, menu),
        "domains": [domain_pool(p, _JOINED_SHARE) for p in sorted(written.glob("domains/*.txt"))],
        "details": [pool for p in sorted(written.glob("details*.txt")) for pool in detail_pools(p)],
        "plain": [domain_pool(written / "plain.txt", 0)],
        "faqs": faqs,
        "mams": [public.mams_category_pool(data / "mams" / "acsa-train.xml", restaurant_questions)],
        "mams-terms": public.mams_term_pools(data / "mams" / "atsa-train.xml"),
    }
    turns = public.task_turns(data / "other-turns")
    seeking = read_lines(data / "dstc11" / "train" / "questions.txt")
    for split in splits:
        for dialogue, label in zip(*read_split(split), strict=True):
            (seeking if label.target else turns["multiwoz"].texts).append(dialogue[-1].text)
    turns["multiwoz"].texts = list(map(mask, turns["multiwoz"].texts))
    turns["seeking"] = Turns(sorted({mask(text) for text in seeking}), ("opinion",))
    rng = random.Random(0)
    on_dishes = [text for text in turns["seeking"].texts if menu.names_dish(text)]
    swapped = [
        menu.pattern.sub(name, text)
        for name in menu.dishes
        for text in rng.sample(on_dishes, min(12, len(on_dishes)))
    ]
    swapped += [short % name for name in menu.dishes for short in _SHORT_QUESTIONS]
    turns["dishes"] = Turns(swapped, ("opinion",), True, several=False)
    turns |= _written_turns(written / "turns", pools)
    topics = [own for domain in labels.domains.values() for own in domain.questions.values()]
    asked = [q for own in topics for q in own if not _DATABASE_FIELDS.search(q)]
    turns["benchmark-questions"] = Turns(asked, SEEKING, True, several=False)
    turns |= _confusable(turns)
    return Corpus(pools, turns, faq_names + read_lines(written / "names.txt"), menu.dishes)


def _confusable(turns: dict[str, Turns]) -> dict[str, Turns]:
    """The real turns on each side of detection whose wording is most like the other side's."""
    sources = ["multiwoz", "seeking", "opinion", "benchmark-questions", "fact"]
    texts = [text for source in sources for text in turns[source].texts]
    seeks = (np.arange(len(texts)) >= len(turns["multiwoz"].texts)).astype(int)
    both = cross_val_predict(wording_classifier(), texts, seeks, method="predict_proba")
    odds = iter(both[np.arange(len(texts)), seeks])
    hard = {}
    for source in sources[:2]:
        ranked = sorted((next(odds), text) for text in turns[source].texts)
        hardest = [text for _, text in ranked[: 1 + int(_HARD_SHARE * len(ranked))]]
        hard[f"hard-{source}"] = replace(turns[source], texts=hardest)
    return hard


def _written_turns(folder: Path, pools: dict[str, list[Pool]]) -> dict[str, Turns]:
    def lines(name: str) -> list[str]:
        return read_lines(folder / f"{name}.txt")

    def questions(*sources: str) -> list[str]:
        asks = (ask for source in sources for pool in pools[source] for ask in pool.asks)
        return sorted({q for ask in asks for q in ask.questions if not _DATABASE_FIELDS.search(q)})

    rng = random.Random(0)
    pairs = (rng.sample(rng.choice(pools["domains"]).asks, 2) for _ in range(5000))
    joined = [
        rng.choice(first.questions).rstrip("?")
        + rng.choice(("? ", "? And ", " and ", ", and ", "? Also, "))
        + rng.choice(second.questions)
        for first, second in pairs
    ]
    return {
        "opinion": Turns(lines("opinion"), ("opinion",), True),
        "fact": Turns(lines("fact"), ("fact",), True),
        "database": Turns(lines("database"), ("database",), True),
        "other": Turns(lines("other"), ("other",)),
        "several-topics": Turns(lines("several-topics"), ("opinion",), True, several=True),
        "joined-topics": Turns(joined, ("opinion", "fact", "database"), True, several=True),
        "one-topic": Turns(lines("one-topic") + lines("other-names"), ("opinion",), True, False),
        "topic-questions": Turns(questions("domains", "details"), SEEKING, True, False),
        "faq-questions": Turns(questions("faqs"), ("fact",)),
    }
