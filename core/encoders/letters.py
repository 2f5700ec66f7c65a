"""An encoder that needs no model."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from core.encoders.base import MAX_TOKENS, Encoding, Floats, WordEncoder, unit
from core.text.tokens import KEPT_WORDS, letter_grams


class LetterEncoder(WordEncoder):
    """Stands in where the sentence encoder is off: words are as alike as their letters."""

    fingerprint = f"letters {np.__version__}"  # its random numbers may change between versions
    size = 384

    def __init__(self) -> None:
        self._directions = np.random.default_rng(0).standard_normal((8192, self.size), np.float32)
        self._word = lru_cache(maxsize=KEPT_WORDS)(self._spell)

    def encode(self, words: Sequence[str]) -> Encoding:
        words = words[:MAX_TOKENS]
        vectors = np.array([self._word(word) for word in words], np.float32).reshape(-1, self.size)
        # In most languages the short words say least.
        weights = np.array([min(len(word) / 5, 1) ** 2 for word in words], np.float32)
        return Encoding(words, vectors, unit(weights @ vectors))

    def _spell(self, word: str) -> Floats:
        return unit(self._directions[letter_grams(word) % len(self._directions)].sum(axis=0))
