"""How likely one word is after another, in messages to one FAQ."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import exp, log

import numpy as np

from core import cache
from core.text.language import Language
from core.text.sounds import VOWELS, by_ear, consonants, skeleton
from core.text.tokens import KEPT_WORDS

START = "^"

_OWN_SHARE = 0.5
_FOREIGN_FROM = 0.7  # of a sentence's words, missing from the language's word list


def count_words(
    sentences: Iterable[tuple[Sequence[str], float]], language: Language
) -> cache.Arrays:
    """The word and pair counts of sentences, each given with its weight."""
    words: dict[str, float] = {}
    pairs: dict[tuple[str, str], float] = {}
    foreign: set[str] = set()
    for sentence, weight in sentences:
        if _is_foreign(sentence, language):
            foreign.update(word for word in sentence if word not in language.shorthand)
            continue
        for pair in pairwise((START, *sentence)):
            words[pair[1]] = words.get(pair[1], 0.0) + weight
            pairs[pair] = pairs.get(pair, 0.0) + weight
    for frame in language.frames:
        for pair in pairwise((START, *frame)):
            pairs[pair] = pairs.get(pair, 0.0) + 1
    names = [*words, *sorted({word for pair in pairs for word in pair} - words.keys())]
    number = {word: n for n, word in enumerate(names)}
    keys = np.array([number[a] * len(names) + number[b] for a, b in pairs], np.int64)
    order = np.argsort(keys)
    return {
        "foreign": cache.pack(sorted(foreign - words.keys())),
        "words": cache.pack(names),
        "skeletons": cache.pack(map(skeleton, words)),
        "sounds": cache.pack(consonants(by_ear(word)) for word in words if language.has_word_list),
        "counts": np.array(list(words.values()), np.float32),
        "pairs": keys[order],
        "pair_counts": np.array(list(pairs.values()), np.float32)[order],
    }


def _is_foreign(sentence: Sequence[str], language: Language) -> bool:
    if not language.has_word_list:
        return False
    spelt = [word for word in sentence if len(word) > 2 and word.isalpha()]
    unknown = sum(not language.is_word(word) and word not in language.shorthand for word in spelt)
    return unknown >= max(2, _FOREIGN_FROM * len(spelt))


class LanguageModel:
    """The FAQ's own word pairs, backed by the language's general counts."""

    def __init__(self, arrays: cache.Arrays, language: Language) -> None:
        self.language = language
        self.foreign = frozenset(cache.unpack(arrays["foreign"]))  # of rows in other languages
        names = cache.unpack(arrays["words"])
        self.counts: dict[str, float] = dict(zip(names, arrays["counts"].tolist(), strict=False))
        self.skeletons = cache.unpack(arrays["skeletons"])
        self.sounds = cache.unpack(arrays["sounds"])
        self._total = sum(self.counts.values()) + 200  # a tiny FAQ says little about its users
        self._number = {word: n for n, word in enumerate(names)}
        self._pairs = arrays["pairs"].data
        self._pair_counts = arrays["pair_counts"].data
        firsts = arrays["pairs"] // max(len(names), 1)
        self._starts = np.searchsorted(firsts, np.arange(len(names) + 1)).data
        self._seen: list[float] = np.bincount(firsts, arrays["pair_counts"], len(names)).tolist()
        self.cost = lru_cache(maxsize=KEPT_WORDS)(self._cost)

    def share(self, word: str) -> float:
        own = self.counts.get(word, 0.0) / self._total
        general = self.language.share(self.language.digit_names.get(word, word))
        if general and not own and word.isalpha() and not self.language.is_word(word):
            general *= 0.1  # as likely someone else's shorthand as a name
        return _OWN_SHARE * own + (1 - _OWN_SHARE) * general or _unknown_share(word)

    def _cost(self, previous: str, word: str, share: float) -> float:
        """The negative log probability of `word`, whose `share` is given, after `previous`."""
        as_word = self.language.digit_names.get
        lift = self.language.dictionary.lift(as_word(previous, previous), as_word(word, word))
        share = min(share * lift, 0.5)
        first = self._number.get(previous)
        if first is None:
            return -log(share)
        start, end = self._starts[first], self._starts[first + 1]
        count = 0.0
        if (second := self._number.get(word)) is not None:
            key = first * len(self._number) + second
            at = bisect_left(self._pairs, key, start, end)
            if at < end and self._pairs[at] == key:
                count = self._pair_counts[at]
        # Witten-Bell smoothing, leaning to the general side: users do not write as the FAQ does.
        unseen = 2 * (end - start) + 0.3 * self._seen[first] + 1
        return -log((count + unseen * share) / (self._seen[first] + unseen))


def _unknown_share(word: str) -> float:
    """A name, a code or a word of another language."""
    unsayable = word.isalpha() and word.isascii() and VOWELS.isdisjoint(word)
    return exp(-15.0 - 0.9 * min(len(word), 20) - 2.0 * unsayable)
