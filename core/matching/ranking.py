"""What every method takes and gives."""

from collections.abc import Mapping, Set
from typing import NamedTuple, Protocol

from core.knowledge import Thresholds
from core.text.parts import Words


class Ranking(NamedTuple):
    """Entries go by their place in the FAQ. Beyond its end lie the out-of-scope texts."""

    confidences: Mapping[int, float]  # best first
    reasons: Mapping[int, Mapping[str, float]] = {}
    exact: Set[int] = frozenset()  # the entries that have the text as a phrasing
    is_held_back: bool = False  # the best entry is at most for a menu, however confident

    @property
    def best(self) -> int:
        return next(iter(self.confidences), -1)

    @property
    def confidence(self) -> float:
        return next(iter(self.confidences.values()), 0.0)

    @property
    def is_exact(self) -> bool:
        return len(self.exact) == 1

    def is_sure(self, thresholds: Thresholds) -> bool:
        # What an operator wrote or taught holds at any threshold.
        return not self.is_held_back and (self.is_exact or self.confidence >= thresholds.answer)


class Ranker(Protocol):
    thresholds: Thresholds

    def rank(self, words: Words, limit: int, *, explain: bool = False) -> Ranking:
        """There is at least one word."""
        ...

    def mentions(self, entry: int, word: str) -> bool:
        """Whether one of the entry's phrasings has the word."""
        ...

    def neighbours(self, entry: int, limit: int) -> list[int]:
        """The entries on the closest subjects, closest first."""
        ...


def merged(*rankings: Ranking) -> Ranking:
    """For a menu that serves several rankings of a text: each entry at its highest confidence."""
    rows = [(chance, entry, one) for one in rankings for entry, chance in one.confidences.items()]
    confidences, reasons = dict[int, float](), {}
    for chance, entry, ranking in sorted(rows, key=lambda row: -row[0]):
        if entry not in confidences:
            confidences[entry] = chance
            if entry in ranking.reasons:
                reasons[entry] = ranking.reasons[entry]
    return Ranking(confidences, reasons, is_held_back=True)
