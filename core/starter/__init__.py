"""The HIV FAQ that a new installation starts with, its translations and its word lists."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from core.cache import Arrays
from core.faq.entry import Entry
from core.faq.files import read_faq
from core.faq.grouping import combined
from core.text.glossary import Glossary
from core.text.language import Language
from core.text.samples import shipped_profiles

_FOLDER = Path(__file__).parent
ADAPTER = _FOLDER / "adapter.npz"


@cache
def starter_entries() -> tuple[Entry, ...]:
    """In English, with every translation that is shipped."""
    texts = {entry.id: [entry] for entry in read_faq(_FOLDER / "faq.csv")}
    for file in sorted(_FOLDER.glob("faq.*.csv")):
        for translation in read_faq(file):
            texts[translation.id].append(translation)
    return tuple(map(combined, texts.values()))


def is_mostly_starter(entries: Iterable[Entry]) -> bool:
    """Whether at least half of these entries' phrasings are the starter's."""
    own = {text for entry in starter_entries() for text in entry.phrasings}
    found = [text in own for entry in entries for text in entry.phrasings]
    return 2 * sum(found) >= len(found)


@cache
def glossary(code: str, english: Language) -> Glossary | None:
    """The language's own, with the starter's terms."""
    file = _FOLDER / f"glossary.{code}.txt"
    if not Glossary.exists(code):
        return None
    return Glossary(code, file.read_text(encoding="utf-8") if file.exists() else "", english)


def language_profiles(cache_dir: Path) -> Arrays:
    """For language detection, which learns from the starter's translations too."""
    texts = defaultdict[str, list[str]](list)
    for entry in starter_entries():
        for row in (entry, *entry.translations):
            texts[row.language] += [*row.phrasings, row.answer]
    return shipped_profiles(dict(texts), cache_dir)


@cache
def riskiest_ids() -> tuple[str, ...]:
    """The entries that a clinician should read first."""
    lines = (_FOLDER / "review-first.txt").read_text(encoding="utf-8").splitlines()
    return tuple(line for line in lines if not line.startswith("#"))


def default_lexicon(entries: Iterable[Entry], language: str = "en") -> str:
    """The HIV word lists while any starter entry is in use, so no other FAQ is read with them."""
    file = _FOLDER / ("lexicon.txt" if language == "en" else f"lexicon.{language}.txt")
    in_use = not {entry.id for entry in starter_entries()}.isdisjoint(e.id for e in entries)
    return file.read_text(encoding="utf-8") if in_use and file.exists() else ""
