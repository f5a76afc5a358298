"""A fluent turn against bart-base with five beams on transformers, each on one thread.

python benchmarks/fluent.py [--dstc11 DIR] [--turns 30]

bart-base is not tuned here. It gets the same material, and writes as many tokens as the turn's
reference response has, which is what a tuned one would cost.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from wordofmouth import Assistant
from wordofmouth.knowledge.labels import read_split

PEER = "facebook/bart-base"


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dstc11", type=Path, default=Path("../shared/data/dstc11"))
    parser.add_argument("--turns", type=int, default=30)
    options = parser.parse_args()
    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(PEER)
    peer = AutoModelForSeq2SeqLM.from_pretrained(PEER).eval()
    assistant = Assistant.open(options.dstc11 / "knowledge.json")
    turns = [
        turn for turn in zip(*read_split(options.dstc11 / "val"), strict=True) if turn[1].target
    ]

    ours, theirs = [], []
    for dialogue, label in random.Random(0).sample(turns, options.turns + 1):
        evidence = [item.text for item in assistant.answer(dialogue).evidence[:8]]
        prompt = tokenizer(" ".join([dialogue[-1].text, *evidence]), return_tensors="pt")
        length = len(tokenizer(label.response).input_ids)
        limits = {"min_new_tokens": length, "max_new_tokens": length}
        ours.append(cpu_seconds(partial(assistant.answer, dialogue, style="fluent")))
        theirs.append(cpu_seconds(partial(peer.generate, **prompt, **limits, num_beams=5)))

    # The first turn loads and warms up both.
    means = []
    for name, times in (("fluent, whole turn", ours[1:]), (f"{PEER}, generation", theirs[1:])):
        means.append(statistics.mean(times))
        median = statistics.median(times)
        print(f"{name}: mean {1000 * means[-1]:.0f} ms, median {1000 * median:.0f} ms")
    print(f"fluent is {means[1] / means[0]:.1f} times as fast")


if __name__ == "__main__":
    main()
