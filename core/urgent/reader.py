"""Reads SMS spelling against the English examples' own vocabulary, whatever FAQ is loaded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

from core import cache
from core.text.language import load_language
from core.text.lexicon import Lexicon
from core.text.normalizer import Normalizer
from core.text.tokens import tokens
from core.urgent import sources
from core.urgent.words import STOP, plain_words, unmasked

_MIN_USES = 4  # in the examples, for a word outside the dictionary not to count as a slip
_PIECE = 60  # words; the normaliser respells only the start of a long text
_WHOLE = 60  # words that are still judged together
_WINDOW = 14
_MIN_PART = 3

Span = tuple[int, int]


class Reader:
    def __init__(self, cache_dir: Path) -> None:
        self.english = load_language("en", cache_dir)
        examples = cache.data_version("languages/en/emergencies/*.txt")
        path = cache_dir / f"urgent-words-{cache.key(examples, self.english.fingerprint)}.npz"
        self._normalizer = Normalizer(
            cache.load_or_build(path, self._build), Lexicon(), self.english
        )
        cache.prune(path, "urgent-words-*.npz", 2)

    def respelt(self, text: str) -> list[str]:
        """The words in standard English spelling, with STOP between sentences."""
        typed = unmasked(text).split()
        pieces = (" ".join(typed[at : at + _PIECE]) for at in range(0, len(typed), _PIECE))
        return [word for piece in pieces for word in plain_words(self._normalizer.sentences(piece))]

    def _build(self) -> cache.Arrays:
        texts = [tokens(example.text) for example in sources.examples("en")]
        known = {
            word
            for word, uses in Counter(chain.from_iterable(texts)).items()
            if self.english.is_word(word)
            or "'" in word
            or (uses >= _MIN_USES and word not in self.english.shorthand)
        }
        sound = (" ".join(word for word in words if word in known) for words in texts)
        return Normalizer.build(sound, language=self.english).arrays


def passages(words: Sequence[str]) -> Iterator[Span]:
    """The whole text, its sentences, and overlapping windows on the long ones."""
    if 0 < len(words) <= _WHOLE:
        yield 0, len(words)
    stops = [-1, *(at for at, word in enumerate(words) if word == STOP), len(words)]
    for before, end in pairwise(stops):
        start = before + 1
        if end - start > _WINDOW * 3 // 2:
            for at in range(start, end - _WINDOW // 2, _WINDOW // 2):
                yield at, min(at + _WINDOW, end)
        elif _MIN_PART <= end - start < len(words):
            yield start, end
