"""Time, memory and start-up of `botsa ask` beside two peers, through pipes, in one run.

usage: python -m benchmarks.cost SETS_FOLDER PEER_PYTHON [--skip-huge]

They take turns in blocks of texts, so that all meet the same machine. No text is sent twice.
"""

import argparse
import csv
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median, quantiles

from bot.content.encoder_files import encoder_folder
from core import starter
from core.faq.files import read_faq, write_faq
from tests.content import edited

BOTSA = [sys.executable, "-m", "bot", "ask"]
_BLOCK = 50
_REST_SECONDS = 0.3  # the peer's threads spin for a while after its last answer


class Answerer:
    def __init__(self, command, faq):
        started = time.perf_counter()
        self.process = subprocess.Popen(
            [*command, "--faq", faq, "--json"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.ask("a first text")
        self.start_seconds, self.times = time.perf_counter() - started, []

    def ask(self, text):
        started = time.perf_counter()
        self.process.stdin.write(text.encode() + b"\n")
        self.process.stdin.flush()
        if not self.process.stdout.readline():
            raise SystemExit(f"{self.process.args} stopped")
        return time.perf_counter() - started

    def finish(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.megabytes = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
        self.process.communicate()
        return self


def compare(name, faq, texts, peers):
    first_index = Answerer(BOTSA, faq).finish().start_seconds
    systems = {name: Answerer(command, faq) for name, command in {"Botsa": BOTSA, **peers}.items()}
    for start in range(0, len(texts), _BLOCK):
        for answerer in systems.values():
            time.sleep(_REST_SECONDS)
            answerer.times += map(answerer.ask, texts[start : start + _BLOCK])
    for system, answerer in systems.items():
        p50, p99 = median(answerer.times) * 1e3, quantiles(answerer.times, n=100)[-1] * 1e3
        indexing = f"{first_index:.1f}" if system == "Botsa" else ""
        mean = fmean(answerer.times) * 1e3
        cells = f"{mean:.2f} | {p50:.2f} | {p99:.2f} | {answerer.finish().megabytes:.0f}"
        print(
            f"| {name} | {system} | {cells} | {answerer.start_seconds:.2f} | {indexing} |",
            flush=True,
        )


def first_start(folder, peer):
    """With the models' own files, and nothing that an earlier start has made."""
    made = shutil.ignore_patterns("*.onnx")
    shutil.copytree(encoder_folder(), folder / "encoder", ignore=made)
    settings = {"BOTSA_DATA_DIR": str(folder), "BOTSA_ENCODER_DIR": str(folder / "encoder")}
    faq = Path(starter.__file__).with_name("faq.csv")
    for system, command in {"Botsa": BOTSA, "minilm": [*peer, "--faq", faq]}.items():
        started = time.perf_counter()
        with subprocess.Popen(
            [*command, "--json"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | settings,
        ) as process:
            process.stdin.write(b"what are the signs of aids\n")
            process.stdin.flush()
            best = json.loads(process.stdout.readline())["matches"][0]["id"]
            seconds = time.perf_counter() - started
        print(f"| The starter ({best}) | {system} | | | | | | {seconds:.1f} |", flush=True)


def queries(file):
    with file.open(encoding="utf-8", newline="") as rows:
        return list(dict.fromkeys(" ".join(row["text"].split()) for row in csv.DictReader(rows)))


def tenfold(entries):
    """Nine more entries for each, with a third of its words swapped for others of the FAQ."""
    chance = random.Random(0)
    words = [word for entry in entries for word in entry.question.split()]
    made = {entry.question: entry for entry in entries}
    while len(made) < 70_000:
        entry = chance.choice(entries)
        swapped = (
            w if chance.random() > 1 / 3 else chance.choice(words) for w in entry.question.split()
        )
        question = " ".join(swapped)
        made.setdefault(question, replace(edited(entry, question=question), id=f"made-{len(made)}"))
    return list(made.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("peer_python")
    parser.add_argument("--skip-huge", action="store_true")
    options = parser.parse_args()
    peers = {
        name: [options.peer_python, options.sets / "peers.py", name, "--one-by-one"]
        for name in ("minilm", "hybrid-mpnet")
    }
    small, large = options.sets / "hint3-curekart", options.sets / "fire"
    print("| FAQ | system | mean, ms | p50, ms | p99, ms | peak MB | start, s | first start, s |")
    print("| --- " * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        # Botsa sets this for itself. Without it the peer is up to twice as slow.
        os.environ.update(BOTSA_DATA_DIR=folder, OPENBLAS_NUM_THREADS="1")
        first_start(Path(folder) / "first", peers["minilm"])
        compare("600 phrasings", small / "faq.csv", queries(small / "queries.csv"), peers)
        sms = queries(large / "queries.csv")
        compare("7,136 entries, SMS spelling", large / "faq.csv", sms, {"minilm": peers["minilm"]})
        if not options.skip_huge:
            huge = Path(folder) / "huge.csv"
            huge.write_bytes(write_faq(tenfold(read_faq(large / "faq.csv")), huge.name))
            compare("70,000 entries, SMS spelling", huge, sms, {})


if __name__ == "__main__":
    main()
