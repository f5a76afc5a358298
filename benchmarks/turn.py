"""Times a whole knowledge-seeking turn beside the peer, in one run.

    python benchmarks/turn.py ../shared/data/dstc11

Ours is everything from the dialogue to the worded answer. The peer is given the gold entities,
and only selects. Each timed dialogue is new to both; warm-up uses others.
"""

import argparse
import random
import resource
import statistics
import sys
import time
from pathlib import Path

from wordofmouth import Assistant
from wordofmouth.evaluation.predict import as_label
from wordofmouth.evaluation.scores import score
from wordofmouth.knowledge.labels import Label, Reference, read_split


def timed(work, cases):
    milliseconds, results = [], []
    for case in cases:
        start = time.perf_counter()
        results.append(work(*case))
        milliseconds.append(1000 * (time.perf_counter() - start))
    return milliseconds, results


def report(name, milliseconds, gold, outputs):
    selection = score(gold, outputs, meteor=False).scores()["selection"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{name:12} median {statistics.median(milliseconds):6.2f} ms"
        f"  p95 {statistics.quantiles(milliseconds, n=20)[-1]:6.2f} ms"
        f"  F1 {selection['f1']:.3f}  exact {selection['em_acc']:.3f}"
        f"  peak so far {peak / (1024 if sys.platform == 'darwin' else 1):.0f} MB"
    )
    return statistics.median(milliseconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dstc11", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--turns", type=int, default=400)
    options = parser.parse_args()

    cases = [
        c for c in zip(*read_split(options.dstc11 / options.split), strict=True) if c[1].target
    ]
    random.Random(0).shuffle(cases)
    cases, warm_up = cases[: options.turns], cases[options.turns :][:300]
    gold = [Label(True, label.knowledge) for _, label in cases]

    assistant = Assistant.open(options.dstc11 / "knowledge.json")
    timed(lambda turns, _: assistant.answer(turns), warm_up)
    milliseconds, answers = timed(lambda turns, _: assistant.answer(turns), cases)
    ours = report("wordofmouth", milliseconds, gold, list(map(as_label, answers)))

    from peer import Peer

    entities = {entity for _, label in cases for entity in label.entities}
    snippets = {entity: list(assistant.store.shelf(entity).snippets) for entity in entities}
    peer = Peer({entity: [s.text for s in own] for entity, own in snippets.items()})

    def rerank(turns, label):
        return peer.select(turns[-1].text, label.entities)

    timed(lambda turns, _: rerank(turns, cases[0][1]), warm_up[:10])
    milliseconds, found = timed(rerank, cases)
    outputs = [
        Label(True, tuple(Reference.of(e, snippets[e][row]) for e, row in places))
        for places in found
    ]
    print(f"{report('peer', milliseconds, gold, outputs) / ours:.1f} times faster at the median")


if __name__ == "__main__":
    main()
