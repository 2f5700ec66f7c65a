"""Recall and false alarms of the check for emergencies, with and without the encoder.

usage: python -m benchmarks.urgent [TEXTS.csv ...]

A file has the column `text`, and may have `categories` (empty for an ordinary text) and `language`.
Only figures are printed, so that a test set stays unread.
"""

import csv
import re
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.content.encoder_files import encoder_folder
from core.encoders import Encoder
from core.languages import UNKNOWN
from core.text.tokens import parse
from core.urgent import UrgentDetector, shipped_rulebook

DEFAULT = Path(__file__).with_name("urgent-texts.csv")

Rows = list[dict[str, str]]


def read(path: Path) -> Rows:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file, restval=""))
    except OSError as error:
        sys.exit(f"{path} cannot be read: {error.strerror}")
    if not rows or "text" not in rows[0]:
        sys.exit(f"{path} needs rows with the column text")
    return rows


def groups(rows: Rows) -> dict[tuple[str, str], list[str]]:
    """The texts, by language and category."""
    found = defaultdict(list)
    for row in rows:
        for category in re.findall(r"[\w-]+", row.get("categories", "")) or [""]:
            found[row.get("language", ""), category].append(row["text"])
    return dict(sorted(found.items()))


def measure(detector: UrgentDetector, texts: list[str], category: str) -> str:
    """An alarm counts if it names the category, or for ordinary texts whatever it names."""
    started = time.process_time()
    found = [detector.assess(parse(text), UNKNOWN) for text in texts]
    each = (time.process_time() - started) / len(texts)
    alarms = sum(category in one.urgent if category else bool(one.urgent) for one in found)
    middle = sum(bool(one.possible) for one in found)
    return f"{alarms / len(texts):.1%} | {middle / len(texts):.1%} | {each * 1000:.2f}"


def main() -> None:
    files = {path: read(path) for path in [*map(Path, sys.argv[1:])] or [DEFAULT]}
    print("| | texts | alarms | middle band | ms | with no encoder: alarms | middle band | ms |")
    print("| --- " * 8 + "|")
    with TemporaryDirectory() as folder:
        detectors = [
            UrgentDetector(shipped_rulebook(), Path(folder), encoder)
            for encoder in (Encoder(encoder_folder()), None)
        ]
        for path, rows in files.items():
            for (language, category), texts in groups(rows).items():
                cells = " | ".join(measure(detector, texts, category) for detector in detectors)
                title = " ".join(
                    filter(None, ("/".join(path.parts[-2:]), language, category or "ordinary"))
                )
                print(f"| {title} | {len(texts)} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
