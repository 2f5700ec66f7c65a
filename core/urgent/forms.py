"""Recognises other spellings and forms of the operator's words, in any language."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from core.text.tokens import KEPT_WORDS
from core.urgent.passages import PassageJudge
from core.urgent.words import roots

_SHARED_ENDING = 6  # letters


class WordForms:
    """An English word's forms share its stem. Any other word's forms share a root with it."""

    def __init__(self, words: Iterable[str], judge: PassageJudge) -> None:
        self._english = judge.respeller.english
        self._everyday = judge.classifier.everyday_words
        self._by_key: dict[str, set[str]] = defaultdict(set)
        for word in filter(str.isalpha, words):
            for key in self._keys(word):
                self._by_key[key].add(word)
        self.of = lru_cache(maxsize=KEPT_WORDS)(self._find)

    def _find(self, typed: str) -> frozenset[str]:
        keys = self._keys(typed) if self._by_key else set()
        # One letter may part an everyday word from an emergency, so only its prefix may differ.
        if typed in self._everyday and not self._english.is_word(typed):
            keys = {key for key in keys if len(key) >= _SHARED_ENDING and typed.endswith(key)}
        return frozenset([typed]).union(*(self._by_key.get(key, ()) for key in keys))

    def _keys(self, word: str) -> set[str]:
        return {f"={self._english.stem(word)}"} if self._english.is_word(word) else roots(word)
