"""Reads the public data besides the benchmark: MAMS, the DSTC9 FAQs, MultiWOZ and SGD."""

import gzip
import json
import re
from pathlib import Path
from xml.etree import ElementTree

from wordofmouth.files import read_json
from wordofmouth.training.default.corpus import NAME, Ask, Pool, Turns

_SIGNS = {"positive": "+", "negative": "-", "neutral": "="}
_TOPICS = {"food": "food", "service": "service", "staff": "service", "price": "value"}
_TERM_QUESTIONS = ("How is the %s?", "Is the %s good?", "what do people say about the %s", "%s")


def mams_category_pool(path: Path, questions: dict[str, list[str]]) -> Pool:
    """MAMS calls a passing mention neutral; such a row counts neither for nor against a topic."""
    sentences = ElementTree.parse(path).findall("sentence")
    asks = []
    for topic in sorted(set(_TOPICS.values())):
        found = [
            {
                _SIGNS[aspect.attrib["polarity"]]
                for aspect in sentence.iter("aspectCategory")
                if _TOPICS.get(aspect.attrib["category"]) == topic
            }
            for sentence in sentences
        ]
        opinions = {row: signs - {"="} for row, signs in enumerate(found)}
        signs = {row: "~" if len(s) > 1 else min(s) for row, s in opinions.items() if s}
        unrelated = {row for row, signs in enumerate(found) if not signs}
        asks.append(Ask(questions[topic], signs, topic, unrelated))
    texts = [sentence.findtext("text", "") for sentence in sentences]
    return Pool(path.stem, texts, asks, ["restaurant", "place"])


def mams_term_pools(path: Path) -> list[Pool]:
    """A pool for each sentence, to learn polarity from: its terms differ in sentiment."""
    pools = []
    for number, sentence in enumerate(ElementTree.parse(path).findall("sentence")):
        asks = [
            Ask([q % term.attrib["term"] for q in _TERM_QUESTIONS], {0: sign}, weight=0.0)
            for term in sentence.iter("aspectTerm")
            if (sign := _SIGNS[term.attrib["polarity"]]) != "="
        ]
        if asks:
            pools.append(Pool(f"{path.stem}/{number}", [sentence.findtext("text", "")], asks))
    return pools


def faq_pools(path: Path) -> tuple[list[Pool], list[str]]:
    """A pool for each entity, where a question finds its own FAQ or bare answer; and the names."""
    pools, names = [], []
    for domain, entities in read_json(path).items():
        for number, entity in entities.items():
            if not entity["name"]:
                continue
            names.append(entity["name"].lower())
            name = re.compile(f"(the )?{re.escape(entity['name'])}", re.IGNORECASE)
            faqs = list(entity["docs"].values())
            texts = [f"{faq['title']} {faq['body']}" for faq in faqs]
            texts[::2] = [faq["body"] for faq in faqs[::2]]
            asks = [
                Ask([name.sub(NAME, faq["title"])], {row: ""}, unrelated=set())
                for row, faq in enumerate(faqs)
            ]
            pools.append(Pool(f"{domain}/{number}", texts, asks, faqs=set(range(len(texts)))))
    return pools, names


def task_turns(folder: Path) -> dict[str, Turns]:
    """Turns of task-oriented dialogues. A few of SGD's ask what an FAQ would answer."""
    multiwoz = gzip.decompress((folder / "multiwoz.txt.gz").read_bytes()).decode().splitlines()
    dialogues = gzip.decompress((folder / "sgd.jsonl.gz").read_bytes()).splitlines()
    turns = (turn for dialogue in dialogues for turn in json.loads(dialogue)["turns"])
    sgd = sorted({turn["text"] for turn in turns if turn["speaker"] == "U"})
    return {
        "multiwoz": Turns(multiwoz, ("database", "other")),
        "sgd": Turns(sgd, ("fact", "database", "other")),
    }
