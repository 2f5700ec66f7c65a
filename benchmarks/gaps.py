"""Pairwise precision and recall of the gaps' clustering: python -m benchmarks.gaps SET ...

A set is a folder, or a file of misses of the starter FAQ. All of its queries are clustered, and
those with a label are scored. Samples of 30 stand for a helpline with few misses.
"""

import csv
import random
import sys
from pathlib import Path

from sklearn.metrics.cluster import pair_confusion_matrix

from bot.content.engines import open_encoder
from bot.settings import Settings
from core.duplicates.subjects import cluster_by_subject
from core.faq.files import read_faq
from core.starter import starter_entries
from core.text.tokens import tokens


def figures(samples: list[list[dict[str, str]]], phrasings: list[str]) -> str:
    pairs, encoder = 0, open_encoder(Settings())
    for rows in samples:
        groups = cluster_by_subject([tokens(row["text"]) for row in rows], encoder, phrasings)
        scored = [(rows[n]["expected"], label) for label, group in enumerate(groups) for n in group]
        pairs += pair_confusion_matrix(*zip(*(s for s in scored if s[0]), strict=True))
    (_, wrong), (missed, right) = pairs
    return f"{100 * right / (right + wrong):.0f} / {100 * right / (right + missed):.0f}"


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        faq = read_faq(path / "faq.csv") if path.is_dir() else starter_entries()
        with (path / "queries.csv" if path.is_dir() else path).open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        phrasings = [text for entry in faq for text in entry.phrasings]
        few = [random.Random(seed).sample(rows, 30) for seed in range(40)]
        print(f"{path.name}: all {figures([rows], phrasings)}, 30 {figures(few, phrasings)}")
