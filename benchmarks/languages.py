"""Measures language detection.

usage: python -m benchmarks.languages [--sets FOLDER] [--show] [LABELLED.csv]

LABELLED.csv has the columns text and language. The default, language-texts.csv, is model-written.
A text is right if its language is named, or else if it is rightly taken for one that is not served.
Each English set of FOLDER is read with its own FAQ. Every text counts as a sender's first.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from core.faq.files import read_faq
from core.faq_languages import FaqLanguages
from core.knowledge import Knowledge
from core.row_languages import detect_languages
from core.starter import starter_entries
from core.text.tokens import parse

NAMED = ("en", "sw", "tn", "zu", "fr", "pt")
SEALED = ("banking", "clinc")


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def labelled(path, faq, show):
    right, total = Counter(), Counter()
    for row in rows(path):
        found, language = faq.detect(parse(row["text"]), None), row["language"]
        group = language if language in NAMED else "other"
        is_right = found == language if language in NAMED else found not in faq.codes
        right[group] += is_right
        total[group] += 1
        if show and not is_right:
            print(f"  {language} as {found}: {row['text']}")
    counts = ", ".join(f"{group} {right[group]}/{total[group]}" for group in total)
    print(f"{','.join(faq.codes)}: {right.total() / total.total():.1%} right; {counts}")


def unlabelled(path, faq, language, show):
    texts = [row["text"] for row in rows(path)]
    started = time.process_time()
    found = [faq.detect(parse(text), None) for text in texts]
    each = (time.process_time() - started) / len(texts) * 1000
    print(f"{path.parent.name}/{path.stem}: {dict(Counter(found).most_common())}, {each:.2f} ms")
    for text, code in zip(texts, found, strict=True):
        if show and language and code != language:
            print(f"  {code}: {text[:80]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).with_name("language-texts.csv")
    parser.add_argument("labelled", nargs="?", type=Path, default=default)
    parser.add_argument("--sets", type=Path)
    parser.add_argument("--show", action="store_true", help="print each text that is wrong")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "botsa-bench"))
    options = parser.parse_args()

    def opened(entries, *languages):
        return FaqLanguages.open(Knowledge(tuple(entries), languages=languages), options.cache)

    three = opened(starter_entries("sw", "tn"), "en", "sw", "tn")
    for each in (opened(starter_entries(), "en"), three):
        labelled(options.labelled, each, options.show)
    if not options.sets:
        return
    hiv = {"questions": "en", "small-talk": "en", "questions-sw": None, "other-languages": None}
    for name, language in hiv.items():
        unlabelled(options.sets / "hiv" / f"{name}.csv", three, language, options.show)
    for path in sorted(options.sets.glob("**/queries*.csv")):
        if path.parent.name not in SEALED:
            detect = partial(detect_languages, "en", options.cache)
            own = opened(read_faq(path.with_name("faq.csv"), "en", detect), "en")
            unlabelled(path, own, own.codes[0], options.show)


if __name__ == "__main__":
    main()
