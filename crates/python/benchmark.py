"""What the binding adds to the library's time. Each figure is the median of some rounds."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import deepdfa

ROUNDS = 5


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True, capture_output=True)


def main(command: str) -> None:
    """`command` is the `deepdfa` that cargo builds."""
    rng = np.random.default_rng(0)
    names = ["open", "read", "write", "close"]
    traces = [[names[s] for s in rng.integers(4, size=n)] for n in rng.integers(5, 31, 100_000)]
    labels = [trace[-1] == "close" for trace in traces]
    array = rng.integers(4, size=(1_000_000, 30))
    model = deepdfa.learn(array[:2000], array[:2000, -1] == 3)

    with tempfile.TemporaryDirectory() as folder:
        file, saved = Path(folder, "traces.jsonl"), Path(folder, "model.json")
        records = ({"trace": t, "label": label} for t, label in zip(traces, labels, strict=True))
        file.write_text("\n".join(map(json.dumps, records)))
        works: dict[str, Callable[[], object]] = {
            "starting Python": lambda: run(sys.executable, "-c", "pass"),
            "starting it and importing deepdfa": lambda: run(
                sys.executable, "-c", "import deepdfa"
            ),
            "learning 100,000 traces from lists": lambda: deepdfa.learn(traces, labels),
            "learning them with the command": lambda: run(command, "learn", file, "-o", saved),
            "predicting a million traces of 30 from an array": lambda: model.predict(array),
        }
        rounds = [[seconds(work) for work in works.values()] for _ in range(ROUNDS)]
    for name, times in zip(works, zip(*rounds, strict=True), strict=True):
        print(f"{statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})  {name}")


if __name__ == "__main__":
    main(sys.argv[1])
