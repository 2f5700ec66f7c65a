"""Respelling for a language with no full word list, where a new word is most likely a real one."""

import re
from functools import lru_cache
from itertools import pairwise

from core.text.language_model import LanguageModel
from core.text.speller import Candidate
from core.text.tokens import KEPT_WORDS, Phrase, unaccented

_VOWEL = re.compile("[aeiou]")
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}")
_LISTED_COST = 1.0  # shorthand that costs more seldom has that meaning
_MIN_LETTERS = 4
_COMMONER = 10


class ShorthandSpeller:
    """Spells out shorthand, and restores accents and vowels that were plainly left out."""

    def __init__(self, model: LanguageModel, fixed: frozenset[str]) -> None:
        """Tokens in `fixed` are never respelt."""
        self._counts, self._language, self._fixed = model.counts, model.language, fixed
        own = sorted({*self._counts, *self._language.function_words})
        own = [word for word in own if not self._language.is_foreign(word)]
        own.sort(key=lambda word: self._counts.get(word, 0.0))  # the commonest wins
        self._accented = {unaccented(word): word for word in own if unaccented(word) != word}
        self._by_consonants: dict[str, list[str]] = {}
        for word in own:
            self._by_consonants.setdefault(_VOWEL.sub("", word), []).append(word)
        self._pairs = {pair for word in own for pair in pairwise(f"{word} ")}
        self.candidates = lru_cache(maxsize=KEPT_WORDS)(self._candidates)

    def is_sound(self, token: str) -> bool:
        return True

    def _candidates(self, token: str) -> tuple[Candidate, ...]:
        words = (token,) if token in self._fixed else self._respelt(token)
        return (Candidate(words, (1.0,) * len(words), 0.0),)

    def _respelt(self, token: str) -> Phrase:
        language, is_own = self._language, token in self._counts
        for words, cost in language.shorthand.get(token, {}).items():
            if cost < _LISTED_COST and not (is_own and len(token) == 1):
                return words
        # French "ou" and "où" are both words; "symptomes" is only a way to type one.
        accented = self._accented.get(token)
        if accented and language.share(accented) >= _COMMONER * language.share(token):
            return (accented,)
        if is_own or language.share(token) or language.is_foreign(token) or not token.isalpha():
            return (token,)
        if (short := _DRAWN_OUT.sub(r"\1", token)) in self._counts:
            return (short,)
        words = tuple(
            w
            for w in self._by_consonants.get(_VOWEL.sub("", token), ())
            if self._lacks_vowels(token, w)
        )
        return words if len(words) == 1 and len(token) >= _MIN_LETTERS else (token,)

    def _lacks_vowels(self, token: str, word: str) -> bool:
        """Only if that leaves letters side by side as no word has them: "kula" is not "kulia"."""
        letters = iter(word)
        if token[0] != word[0] or not all(letter in letters for letter in token):
            return False
        return any(
            pair not in self._pairs and not _VOWEL.search("".join(pair))
            for pair in pairwise(f"{token} ")
        )
