"""Times every feature on a small input and on one ten times larger, beside its peer.

    python benchmarks/speed.py data [FEATURE ...]

Each side of each feature runs in a process of its own, the small input first, so that its peak
memory is its own. It exits with 1 if a target is missed. docs/results.md gives the method.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_GROWTH, MOST_MEGABYTES, MOST_BYTES_A_SENTENCE = 12, 1_500, 3_000
# How many times faster than its peer a feature must be on the small input.
LEAST_SPEED_UP = {"turn": 25, "turn:fast": 60, "start-up": 0.5, "import": 5, "fluent": 2}
FEATURES = (
    "turn",
    "turn:fast",
    "crowded",
    "batch",
    "start-up",
    "import",
    "import:fast",
    "fluent",
    "summary",
    "scoring",
    "fitting",
    "http",
)


def in_a_process(script, *arguments):
    command = [sys.executable, Path(__file__).with_name(script), *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def measured(feature, side, data, work):
    """Seconds and peak megabytes on the small input, and on the large one."""
    return json.loads(in_a_process("measure.py", feature, side, data, work).splitlines()[-1])


def missed_targets(feature, ours, peer):
    (small, large), speed_up = ours, peer[0][0] / ours[0][0]
    if speed_up < LEAST_SPEED_UP.get(feature, 0):
        yield f"{feature} is {speed_up:.2f} times as fast as its peer"
    if feature == "crowded" and (large[0] > peer[1][0] or large[1] > MOST_MEGABYTES):
        yield f"a turn on 30,000 reviews takes {1000 * large[0]:.0f} ms and {large[1]:.0f} MB"
    for name, before, after in zip(("time", "memory"), small, large, strict=True):
        if after > MOST_GROWTH * before:
            yield f"the {name} of {feature} grows {after / before:.1f}-fold"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    options = parser.parse_args()
    if unknown := set(options.features) - set(FEATURES):
        parser.error(f"there is no feature {min(unknown)}")
    missed = []
    print("| Feature | ms | Growth | Peak MB | Peer, ms | Peer's peak MB | Times as fast |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        in_a_process("inputs.py", options.data, work)
        for feature in options.features or FEATURES:
            ours, peer = (measured(feature, side, options.data, work) for side in ("ours", "peer"))
            cells = [
                [f"{1000 * seconds:,.1f}" for seconds, _ in ours],
                [f"{ours[1][0] / ours[0][0]:.1f}"],
                [f"{peak:,.0f}" for _, peak in ours],
                [f"{1000 * seconds:,.1f}" for seconds, _ in peer],
                [f"{peak:,.0f}" for _, peak in peer],
                [f"{theirs[0] / own[0]:.2f}" for own, theirs in zip(ours, peer, strict=True)],
            ]
            print(f"| {feature} | {' | '.join(map(' / '.join, cells))} |", flush=True)
            missed += missed_targets(feature, ours, peer)
        stored = float(in_a_process("measure.py", "size", "", options.data, work))
    print(f"\nA store takes {stored:,.0f} bytes for each sentence.")
    missed += [f"{stored:,.0f} bytes a sentence"] * (stored > MOST_BYTES_A_SENTENCE)
    sys.exit("Missed: " + "; ".join(missed) if missed else 0)


if __name__ == "__main__":
    main()
