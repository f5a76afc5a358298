"""Reads the public data besides the benchmark: review pools, hetPQA, MAMS and the DSTC9 FAQs."""

import gzip
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from wordofmouth.files import read_json
from wordofmouth.training.reader.pools import NAME, Ask, LabelledPool

_POLARITIES = {"positive": "+", "negative": "-", "mixed": "~", "neutral": "="}
_STANCES = {"yes": "y", "no": "n", None: "."}
_TERM_QUESTIONS = ("How is the %s?", "Is the %s good?", "what do people say about the %s", "%s")


def review_pools(path: Path) -> list[LabelledPool]:
    return [
        LabelledPool(row["about"], row["reviews"], list(map(_ask, row.get("questions", []))))
        for row in _rows(path)
    ]


def translated_pools(path: Path) -> dict[int, LabelledPool]:
    """By their lines, the pools whose questions, and perhaps reviews, are in another language."""
    pools = {}
    for line, (pool, row) in enumerate(zip(review_pools(path), _rows(path), strict=True)):
        sentences = iter(row.get("translated") or pool.sentences)
        pool.reviews = [[next(sentences) for _ in review] for review in pool.reviews]
        for ask, question in zip(pool.asks, row["questions"], strict=True):
            ask.questions[:0] = 4 * [text] if (text := question.get("translated")) else []
        if row.get("language"):
            pools[line] = pool
    return pools


def shopper_pools(path: Path) -> list[LabelledPool]:
    """A pool for each hetPQA question, of the texts that people judged against it."""
    judged = defaultdict(list)
    for row in _rows(path):
        judged[row["question"]].append(row)
    return [
        LabelledPool(
            "product",
            [[row["text"]] for row in rows],
            [Ask([question], {n: "" for n, row in enumerate(rows) if row["answers"]})],
        )
        for question, rows in judged.items()
    ]


def term_pools(path: Path) -> list[LabelledPool]:
    """A pool for each MAMS sentence, whose terms differ in sentiment."""
    pools = []
    for sentence in ElementTree.parse(path).findall("sentence"):
        asks = [
            Ask([question % term.attrib["term"] for question in _TERM_QUESTIONS], {0: mark})
            for term in sentence.iter("aspectTerm")
            if (mark := _POLARITIES[term.attrib["polarity"]]) != "="
        ]
        if asks:
            pools.append(LabelledPool("restaurant", [[sentence.findtext("text", "")]], asks))
    return pools


def faq_pools(path: Path) -> list[LabelledPool]:
    """A question finds its own FAQ or bare answer. Its entity's other FAQs may repeat it."""
    pools = []
    for domain, entities in read_json(path).items():
        for entity in filter(lambda entity: entity["name"], entities.values()):
            name = re.compile(f"(the )?{re.escape(entity['name'])}", re.IGNORECASE)
            for number, faq in enumerate(entity["docs"].values()):
                text = f"{faq['title']} {faq['body']}" if number % 2 else faq["body"]
                ask = Ask([name.sub(NAME, faq["title"])], {0: "="})
                pools.append(LabelledPool(domain, [[text]], [ask]))
    return pools


def _rows(path: Path) -> list[Any]:
    return list(map(json.loads, gzip.decompress(path.read_bytes()).splitlines()))


def _ask(question: dict[str, Any]) -> Ask:
    return Ask(
        [text for key in ("question", "reworded") if (text := question.get(key))],
        {
            item["sentence"]: _POLARITIES[item["polarity"]] + _STANCES[item["stance"]]
            for item in question["evidence"]
        },
        set(question["unsure"]),
        [question["opposite"]] if question.get("opposite") else [],
        question["kind"],
        question["verdict"] or "",
        question["value"],
    )
