"""Measures the quality figures of docs/results.md, end to end.

    python benchmarks/quality.py data [--model BUNDLE]

These sets are for measuring only: choose nothing by what this prints.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from wordofmouth import Assistant
from wordofmouth.files import read_json
from wordofmouth.ingest.labels import Label, Reference, read_split
from wordofmouth.research.evaluation.predict import as_label, predict
from wordofmouth.research.evaluation.scores import score
from wordofmouth.stages.understand.mentions import mask_names
from wordofmouth.training.data import DSTC11_CLONE, track_folder

PEER_TURNS = 200


def scores(gold, outputs):
    unworded = [Label(label.target, label.knowledge) for label in gold]
    return score(unworded, outputs, meteor=False).scores()


def selection(gold, outputs, keep=None):
    pairs = [
        (g, o) for n, (g, o) in enumerate(zip(gold, outputs, strict=True)) if not keep or keep[n]
    ]
    found = scores(*zip(*pairs, strict=True))["selection"]
    return "P {prec:.3f} R {rec:.3f} F1 {f1:.3f} exact {em_acc:.3f}".format(**found)


def entity_sets(label):
    return {frozenset(r for r in label.knowledge if r.entity == e) for e in label.entities}


class StoreWithout:
    """A store from whose pools some sentences and FAQs are missing."""

    def __init__(self, store, references):
        self.store, self.references = store, set(references)

    def __getattr__(self, name):
        return getattr(self.store, name)

    def pool(self, entity, *filters):
        pool = self.store.pool(entity, *filters)
        kept = np.array([Reference.of(entity, s) not in self.references for s in pool.snippets])
        vectors = pool.features
        by_row = (field.name for field in fields(vectors) if field.name != "tokens")
        return replace(
            pool,
            snippets=[s for s, keep in zip(pool.snippets, kept, strict=True) if keep],
            features=replace(vectors, **{name: getattr(vectors, name)[kept] for name in by_row}),
            is_faq=pool.is_faq[kept],
            follows=pool.follows[kept] & (np.cumsum(kept)[kept] > 1),
        )


def benchmark(folder, split, learnt, model):
    dialogues, gold = read_split(folder / split)
    known = {s for name in learnt for x in read_split(folder / name)[1] for s in entity_sets(x)}
    seen = [label.target and entity_sets(label) <= known for label in gold]
    unseen = [label.target and not was for label, was in zip(gold, seen, strict=True)]
    seeking = [n for n, label in enumerate(gold) if label.target]
    print(f"DSTC11 {split}: {len(seeking)} knowledge-seeking turns, {sum(seen)} seen")
    for labelled in ([folder / name for name in learnt], []):
        assistant = Assistant.open(folder / "knowledge.json", model=model, labelled=labelled)
        answers = assistant.answer_many(dialogues)
        outputs = list(map(as_label, answers))
        print(f"  {'--labelled' if labelled else 'default':10} {selection(gold, outputs)}")
        print(f"    seen     {selection(gold, outputs, seen)}")
        print(f"    unseen   {selection(gold, outputs, unseen)}")
    last_turns = assistant.answer_many([turns[-1:] for turns in dialogues])
    print(f"  detection F1, last turn {scores(gold, list(map(as_label, last_turns)))['detection']}")
    tracked = [{t.id for t in answers[n].entities} == set(gold[n].entities) for n in seeking]
    cited = scores(gold, outputs)["entities"]
    print(f"  entities tracked exactly {np.mean(tracked):.4f}; cited {cited}")
    without = [
        replace(assistant, store=StoreWithout(assistant.store, gold[n].knowledge)).answer(
            dialogues[n]
        )
        for n in seeking
    ]
    for name, own in (("removed", without), ("present", [answers[n] for n in seeking])):
        print(f"  no_evidence, gold {name} {np.mean([a.status == 'no_evidence' for a in own]):.3f}")


def transfer(folder, model):
    dialogues, gold = read_split(folder / "test")
    rows = read_json(folder / "test" / "labels.json")
    assistant = Assistant.open(folder / "knowledge.json", model=model)
    outputs = list(map(as_label, assistant.answer_many(dialogues)))
    asked = [mask_names(t[-1].text, assistant.finder.find(t[-1].text)) for t in dialogues]
    print(
        f"{folder.name}: {len(gold)} turns, {len(set(asked))} questions: {selection(gold, outputs)}"
    )
    for question in sorted(set(asked)):
        print(
            f"    ? {selection(gold, outputs, [other == question for other in asked])}  {question}"
        )
    judged = defaultdict(Counter)
    answers = predict(lambda: assistant, zip(dialogues, gold, strict=True), "knowledge")
    for row, answer in zip(rows, answers, strict=True):
        found = {Reference.of(item.entity, item): item.polarity for item in answer.evidence}
        for item in row.get("knowledge", []):
            judged[item.get("polarity")][found.get(Reference.from_json(item))] += 1
    right = [judged[side][side] / judged[side].total() for side in ("positive", "negative")]
    print(f"  polarity {np.mean(right):.3f} (positive {right[0]:.3f}, negative {right[1]:.3f})")


def conversations(data, model):
    assistant = Assistant.open(track_folder(data) / "knowledge.json", model=model)
    cases = list(map(json.loads, (data / "conversations.jsonl").read_text().splitlines()))
    right = 0
    for case in cases:
        turns = [{"speaker": "US"[n % 2], "text": text} for n, text in enumerate(case["turns"])]
        answer = assistant.answer(turns)
        named = {tally.id for tally in answer.entities}
        meant = {assistant.finder.resolve(name).id for name in case.get("entities", [])}
        right += answer.status == case["status"] and named == meant
    print(f"conversations: {right} of {len(cases)}")


def peer(folder):
    """Retrieve and rerank, given the gold entities."""
    from peers import Reranker

    cases = [case for case in zip(*read_split(folder / "test"), strict=True) if case[1].target]
    cases = random.Random(0).sample(cases, PEER_TURNS)
    store = Assistant.open(folder / "knowledge.json").store
    snippets = {e: store.pool(e).snippets for _, label in cases for e in label.entities}
    reranker = Reranker({entity: [s.text for s in own] for entity, own in snippets.items()})
    found = (reranker.select(turns[-1].text, label.entities) for turns, label in cases)
    outputs = [Label(True, tuple(Reference.of(e, snippets[e][n]) for e, n in f)) for f in found]
    print(f"peer, on {PEER_TURNS} turns: {selection([label for _, label in cases], outputs)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--val", action="store_true", help="only val, for a model without it")
    parser.add_argument("--peer", action="store_true", help="only retrieve and rerank")
    options = parser.parse_args()
    track = track_folder(options.data) or parser.error(f"no DSTC11 data. Run `{DSTC11_CLONE}`")
    if options.peer:
        peer(track)
        return
    if options.val:
        benchmark(track, "val", ["train"], options.model)
        return
    benchmark(track, "test", ["train", "val"], options.model)
    for folder in sorted(options.data.glob("transfer/*")):
        transfer(folder, options.model)
    if (options.data / "conversations.jsonl").exists():
        conversations(options.data, options.model)


if __name__ == "__main__":
    main()
