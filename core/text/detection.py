"""Which language a text is in: naive Bayes over its words, any of which may be borrowed."""

from collections.abc import Collection
from functools import lru_cache
from itertools import islice

import numpy as np
import regex
from numpy.typing import NDArray

from core import cache
from core.languages import ENGLISH, UNKNOWN, shipped
from core.text.profiles import Profiles
from core.text.samples import relatives
from core.text.tokens import KEPT_WORDS, ParsedText
from core.text.wordlists import WordLists

_MAX_CHARACTERS, _MAX_WORDS, _MAX_DIFFERENT_WORDS = 600, 100, 30
_NAME = regex.compile(r"(?<=\p{Ll},? )\p{Lu}\p{Ll}+\b|\b\p{Lu}\p{Ll}?\p{Lu}{2,3}s?\b")
_STRANGE_LETTER = 4.0

# The share of a language's words that come from elsewhere.
_FROM_ENGLISH = 0.15
_GRAMMAR_FROM_ENGLISH = 0.005  # people borrow "viral load", but seldom "what is"
_FROM_RELATIVE = 0.3
_FROM_ANYWHERE = 0.02

# The evidence that it takes to leave the sender's language, as a log of the odds.
_TO_SERVED_AT_FIRST = 1.5
_TO_SERVED = 4.0
_TO_SHIPPED = 5.0
_TO_OTHER = 8.0
_TO_UNKNOWN = 5.0
_ONE_WORD, _TWO_WORDS = 10.0, 3.0  # on top of those: a few letters are as likely a name or a slip


class LanguageDetector:
    """Immutable and thread-safe."""

    def __init__(self, profiles: cache.Arrays, served: Collection[str]) -> None:
        self._profiles = Profiles(profiles)
        self._codes = sorted(set(self._profiles.codes))
        self._places = {code: place for place, code in enumerate(self._codes)}
        self._is_served = np.isin(self._codes, list(served))
        self._costs = np.where(np.isin(self._codes, shipped()), _TO_SHIPPED, _TO_OTHER)
        self._costs[self._places[UNKNOWN]] = _TO_UNKNOWN
        self._grammar = WordLists(ENGLISH).function_words
        self._mixtures = [self._mixture(_FROM_ENGLISH), self._mixture(_GRAMMAR_FROM_ENGLISH)]
        self._evidence = lru_cache(maxsize=KEPT_WORDS)(self._word_evidence)

    def detect(self, text: ParsedText, usual: str, *, is_first: bool = False) -> str:
        """`usual` is the sender's language so far; or, for their first text, the default one."""
        words = text.spelt_words[:_MAX_WORDS]
        if not words:
            return usual
        # Names and abbreviations belong to no language. But some people give every word a capital.
        names = set(map(str.casefold, _NAME.findall(text.text[:_MAX_CHARACTERS])))
        unnamed = [word for word in words if word not in names]
        telling = dict.fromkeys(unnamed if 2 * len(unnamed) >= len(words) else words)
        to_served = _TO_SERVED_AT_FIRST if is_first else _TO_SERVED
        costs = np.where(self._is_served, to_served, self._costs)
        if len(set(words)) == 1 and words[0].isascii():
            costs += _ONE_WORD * ~(self._is_served & (is_first and len(words[0]) > 3))
        elif len(words) == 2:
            costs += _TWO_WORDS * ~self._is_served
        if usual in self._places:
            costs[self._places[usual]] = 0.0
        scores = sum(map(self._evidence, islice(telling, _MAX_DIFFERENT_WORDS)), -costs)
        return self._codes[int(np.argmax(scores))]

    def _word_evidence(self, word: str) -> NDArray[np.float32]:
        if not word.isascii() and not self._profiles.has_any_letter(word):
            evidence = np.zeros(len(self._codes), np.float32)
            evidence[self._places[UNKNOWN]] = _STRANGE_LETTER * len(word)
            return evidence
        mixture = self._mixtures[word in self._grammar]
        return np.log(mixture @ self._profiles.chances(word)).astype(np.float32)

    def _mixture(self, from_english: float) -> NDArray[np.float64]:
        """A row for each language: the share of its words that each profile gives."""
        own = np.equal.outer(self._codes, self._profiles.codes) * np.sqrt(self._profiles.sizes)
        own /= own.sum(axis=1, keepdims=True)
        mixture: NDArray[np.float64] = own.copy()
        for code, relative in relatives().items():
            place = self._places[code]
            mixture[place] += _FROM_RELATIVE * (own[self._places[relative]] - own[place])
        mixture += from_english * (own[self._places[ENGLISH]] - mixture)
        nearby = own[self._is_served | np.isin(self._codes, shipped())].mean(axis=0)
        mixture += _FROM_ANYWHERE * ((own[self._places[UNKNOWN]] + nearby) / 2 - mixture)
        return mixture
