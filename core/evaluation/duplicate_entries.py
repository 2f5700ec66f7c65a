"""Finds the entries of an FAQ that ask the same thing."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from core.duplicates.features import EncodedText, encode_text
from core.duplicates.pretrained import shipped_classifier
from core.encoders import Encoder, LetterEncoder
from core.engine import Engine
from core.faq.entry import Entry

_NEIGHBOURS = 3
_PROGRESS_EVERY = 2_000


class DuplicatePair(NamedTuple):
    chance: float
    first: Entry
    second: Entry


def find_duplicates(
    engine: Engine, encoder: Encoder | None, least: float, progress: Callable[[str], None]
) -> list[DuplicatePair]:
    """Likeliest first. Entries are compared by their questions, and by any phrasing they share."""
    entries, normalizer = engine.knowledge.entries, engine.normalizer
    model, chance = encoder or LetterEncoder(), shipped_classifier(with_encoder=bool(encoder))

    @lru_cache(maxsize=5_000)
    def question(place: int) -> EncodedText:
        words = normalizer.essence(entries[place].question)
        return encode_text(words, model, normalizer.language)

    found: dict[tuple[int, int], float] = {}
    holders: dict[tuple[str, ...], int] = {}
    for place, entry in enumerate(entries):
        if place and place % _PROGRESS_EVERY == 0:
            progress(f"Compared {place:,} of {len(entries):,} entries")
        for other in engine.ranker.neighbours(place, _NEIGHBOURS):
            pair = (min(place, other), max(place, other))
            if other < len(entries) and pair not in found:
                found[pair] = chance(question(place), question(other))
        for text in entry.original.phrasings:
            holder = holders.setdefault(tuple(normalizer.essence(text)), place)
            if holder != place:
                found[holder, place] = 1.0
    pairs = (DuplicatePair(p, entries[a], entries[b]) for (a, b), p in found.items() if p >= least)
    return sorted(pairs, key=lambda pair: -pair.chance)
