"""Times a cold `wom ask` on an existing store beside a process that only opens the encoder.

python benchmarks/start_up.py ../shared/data/dstc11/knowledge.json "Is the Acorn quiet?"
"""

import os
import statistics
import subprocess
import sys
import time

from wordofmouth.models.bundle import DEFAULT_FOLDER

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

BARE = "import sys, onnxruntime; onnxruntime.InferenceSession(sys.argv[1])"
COMMANDS = {
    "bare process": ["-c", BARE, DEFAULT_FOLDER / "encoder.onnx"],
    "wom ask": ["-m", "wordofmouth", "ask", *sys.argv[1:]],
    "wom --help": ["-m", "wordofmouth", "--help"],
}


def seconds(arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


for name, arguments in COMMANDS.items():
    seconds(arguments)
    print(f"{name:14} {statistics.median(seconds(arguments) for _ in range(9)):.3f} s")
