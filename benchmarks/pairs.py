"""Accuracy of `botsa duplicates score`: python -m benchmarks.pairs PAIRS_FOLDER"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean

from core.duplicates.pairs import read_pairs

print("| pairs | method | accuracy | seconds |\n| --- | --- | --- | --- |")
for train in sorted(Path(sys.argv[1]).glob("*-train.csv")):
    test = train.with_name(train.name.replace("-train", "-test"))
    labels = [pair.duplicate for pair in read_pairs(test, labelled=True)]
    for method in ("paper", "hybrid"):
        command = ["duplicates", "score", "--train", train, "--method", method, test]
        started = time.perf_counter()
        printed = subprocess.check_output([sys.executable, "-m", "bot", *command])
        seconds = time.perf_counter() - started
        chances = map(float, printed.split())
        right = fmean(
            (chance >= 0.5) == label for chance, label in zip(chances, labels, strict=True)
        )
        print(f"| {test.stem} | {method} | {100 * right:.1f} | {seconds:.0f} |", flush=True)
