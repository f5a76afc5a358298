"""Gathers the public and the model-written data into one corpus."""

import random
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from wordofmouth.knowledge.labels import read_split
from wordofmouth.knowledge.shelf import Shelf
from wordofmouth.knowledge.store import Store
from wordofmouth.models.reading import NAME_MASK
from wordofmouth.stages.tracking.mentions import MentionFinder, mask_names
from wordofmouth.training.default import benchmark, public
from wordofmouth.training.default.corpus import NAME, Corpus, Pool, Turns, phrase_pattern
from wordofmouth.training.default.written import detail_pools, domain_pool, read_lines

_JOINED_SHARE = 0.5
# Questions on these are a booking database's in MultiWOZ, so FAQs must not teach otherwise.
_DATABASE_FIELDS = re.compile(
    r"park|wi-?fi|internet|address|phone|post ?code|price|cost|\bfee\b|how much|\bstars?\b|book"
    r"|reserv|located|\barea\b|type of|kind of|cuisine|\bhours\b|\bopen\b",
    re.IGNORECASE,
)


def all_shelves(store: Store) -> dict[str, Shelf]:
    return {entity.id: store.shelf(entity.id) for entity in store.entities(store.entity_count())}


def masker(store: Store) -> Callable[[str], str]:
    finder = MentionFinder(store)
    return lambda text: mask_names(text, finder.find(text)).replace(NAME_MASK, NAME)


def assemble(data: Path, written: Path, store: Store, splits: Sequence[Path]) -> Corpus:
    """`store` holds the DSTC11 knowledge, and `splits` are the folders of labels to learn from."""
    shelves, mask = all_shelves(store), masker(store)
    labels = benchmark.ModelLabels(written / "dstc11", shelves)
    golds = benchmark.gold_sets(splits, shelves, mask)
    dishes = benchmark.dish_names(data / "dstc11" / "knowledge.json")
    faqs, faq_names = public.faq_pools(data / "dstc9-faqs" / "knowledge.json")
    restaurant_questions = labels.domains["restaurant"].questions
    pools = {
        "benchmark": benchmark.benchmark_pools(shelves, golds, labels, dishes),
        "domains": [domain_pool(p, _JOINED_SHARE) for p in sorted(written.glob("domains/*.txt"))],
        "details": [pool for p in sorted(written.glob("details*.txt")) for pool in detail_pools(p)],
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
    dish = phrase_pattern(dishes)
    rng = random.Random(0)
    on_dishes = [text for text in turns["seeking"].texts if dish.search(text)]
    swapped = [
        dish.sub(name, text)
        for name in dishes
        for text in rng.sample(on_dishes, min(20, len(on_dishes)))
    ]
    turns["dishes"] = Turns(swapped, ("opinion",), True, several=False)
    turns |= _written_turns(written / "turns", pools)
    return Corpus(pools, turns, faq_names + read_lines(written / "names.txt"), dishes)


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
        "topic-questions": Turns(questions("domains", "details"), ("opinion", "fact"), True, False),
        "faq-questions": Turns(questions("faqs"), ("fact",)),
    }
