"""Compares a text with the examples that operators gave."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from core import cache
from core.encoders import Floats
from core.text.tokens import parse
from core.urgent.categories import Rulebook
from core.urgent.classifier import centred_encoding
from core.urgent.forms import WordForms
from core.urgent.passages import Detection, PassageJudge, passages
from core.urgent.words import ENGLISH, STOP, unmasked, with_stops, without_stops

# The share of words in common. English gets more help: from the speller and the encoder.
_SURE_IN_ENGLISH, _SURE, _POSSIBLE = 0.7, 0.5, 0.4
_SAME_MEANING = 0.75  # a cosine
_FILLERS = (ENGLISH.stop_words - ENGLISH.negations) | {STOP}
_HEAVIEST = 7  # letters; in any language, short words are the common ones
_KEPT_FILES = 8


class Examples:
    """Its findings name categories. An ordinary line has no part in any likeness."""

    def __init__(self, book: Rulebook, judge: PassageJudge, cache_dir: Path) -> None:
        self._judge = judge
        self._listed: dict[tuple[str, ...], set[str]] = {}
        for text in book.shared.ordinary:
            self._listed |= {tuple(without_stops(words)): set() for words in self._spellings(text)}
        self._examples: list[tuple[str, float]] = []  # each one's category and weight
        self._holding: dict[str, list[int]] = defaultdict(list)
        english: list[tuple[str, list[str]]] = []
        taught = ((name, text) for name, one in book.categories.items() for text in one.examples)
        for name, text in taught:
            spellings = self._spellings(text)
            for words in spellings:
                self._listed.setdefault(tuple(without_stops(words)), set()).add(name)
            for word in (content := set(spellings[-1]) - _FILLERS):
                self._holding[word].append(len(self._examples))
            self._examples.append((name, sum(map(self._weight, content))))
            english += [(name, words) for words in spellings[1:] if words]
        self._listed.pop((), None)
        self._forms = WordForms(self._holding, judge)
        self._english_names = [name for name, _ in english]
        self._vectors = self._encoded([words for _, words in english], cache_dir)

    def listed(self, *spellings: list[str]) -> set[str] | None:
        """The categories of the line with these very words: none for an ordinary one."""
        found = [self._listed.get(tuple(without_stops(words))) for words in spellings]
        return None if found.count(None) == len(found) else set().union(*filter(None, found))

    def like(self, words: list[str], language: str) -> list[Detection]:
        sure = _SURE_IN_ENGLISH if language == "en" else _SURE
        findings = [
            Detection(name, share >= sure, span)
            for span in (passages(words) if self._examples else ())
            for name, share in self._shares(words[slice(*span)])
            if share >= sure - (_SURE - _POSSIBLE)
        ]
        can_compare = language == "en" and len(self._vectors)
        if can_compare and (encoding := self._judge.encoding(words)):
            alike = np.flatnonzero(self._vectors @ encoding.whole >= _SAME_MEANING)
            findings += [Detection(self._english_names[n], True, (0, len(words))) for n in alike]
        return findings

    def _shares(self, words: Sequence[str]) -> list[tuple[str, float]]:
        content = set(words) - _FILLERS
        shared: dict[int, dict[str, float]] = defaultdict(dict)
        for typed in content:
            for word in self._forms.of(typed):
                for number in self._holding.get(word, ()):
                    shared[number][typed] = self._weight(word)
        total, shares = sum(map(self._weight, content)), []
        for number, weights in shared.items():
            name, weight = self._examples[number]
            # One word in common says little, unless it is the whole example.
            if len(weights) > 1 or weight in weights.values():
                shares.append((name, 2 * sum(weights.values()) / (total + weight)))
        return shares

    def _weight(self, word: str) -> float:
        return min(len(word), _HEAVIEST) * self._judge.classifier.rarity(word) ** 2

    def _spellings(self, text: str) -> list[list[str]]:
        """As typed, and then respelt if it is English."""
        parsed = unmasked(parse(text))
        language, words = self._judge.respeller.standardised(parsed)
        return [with_stops(parsed.sentences), words] if language == "en" else [words]

    def _encoded(self, texts: list[list[str]], cache_dir: Path) -> Floats:
        if not (encoder := self._judge.encoder) or not texts:
            return np.zeros((0, 0), np.float32)
        lines = [*map(without_stops, texts)]
        path = cache_dir / f"urgent-examples-{cache.key(encoder.fingerprint, lines)}.npz"
        arrays = cache.load_or_build(
            path,
            lambda: {"vectors": np.array([centred_encoding(w, encoder).whole for w in lines])},
        )
        cache.prune(path, "urgent-examples-*.npz", _KEPT_FILES)
        return arrays["vectors"]
