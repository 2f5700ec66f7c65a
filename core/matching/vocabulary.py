"""An FAQ's words: their IDF, which entries hold it, and what is spelt like it."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from core import cache
from core.encoders import Floats
from core.matching.wording import rarity
from core.text.language import Language
from core.text.tokens import KEPT_WORDS, letter_grams

_ANSWER_SHARE = 0.5  # a word in an answer says less of an entry than one in its phrasings
_ALIKE = 0.55  # the share of letter runs in common
_UNKNOWN_TRUST = 0.3
_THEME = 0.3  # the share of the entries
_NO_ENTRIES = (np.zeros(0, np.intp), np.zeros(0, np.float32))


class Word(NamedTuple):
    stem: str
    number: int  # of the FAQ's stem that it has, or else is spelt most like; -1 for none
    likeness: float  # 1 for its own stem
    idf: float  # near 0 for a word of every entry, and 1 for a word of none
    trust: float  # below 1 for what neither the FAQ nor the language has: a name, or a bad slip
    rarity: float  # in the language at large
    entries: NDArray[np.intp]  # those with that stem
    strengths: Floats  # how much it says for each of them

    @property
    def weight(self) -> float:
        return self.idf * self.trust


class StemIndex:
    def __init__(self, arrays: cache.Arrays, language: Language) -> None:
        self.arrays, self.language = arrays, language
        self._numbers = {stem: n for n, stem in enumerate(cache.unpack(arrays["stems"]))}
        self._entry_count = int(arrays["entry_count"])
        self.word = lru_cache(maxsize=KEPT_WORDS)(self._word)

    @classmethod
    def build(
        cls, asked: Sequence[Sequence[str]], answered: Sequence[Sequence[str]], language: Language
    ) -> Self:
        """From the words of each entry's phrasings, and of its answer."""
        stem = lru_cache(maxsize=None)(language.stem)
        shares = [
            dict.fromkeys(map(stem, answer), _ANSWER_SHARE) | dict.fromkeys(map(stem, words), 1.0)
            for words, answer in zip(asked, answered, strict=True)
        ]
        numbers = {name: n for n, name in enumerate(sorted(set().union(*shares)))}
        sizes = [len(entry) for entry in shares]
        entries = np.repeat(np.arange(len(shares)), sizes)
        stems = np.array([numbers[name] for entry in shares for name in entry], np.intp)
        values = np.array([share for entry in shares for share in entry.values()], np.float32)
        shares_by_pair = values.copy()
        spread = np.bincount(stems, values, len(numbers))
        idf = np.log((len(shares) + 1) / (spread + 0.7)) / log((len(shares) + 1) / 0.7)

        fillers = [numbers[name] for name in map(stem, language.stop_words) if name in numbers]
        values *= idf[stems] * ~np.isin(stems, fillers)
        values /= np.sqrt(np.bincount(entries, values**2, len(shares)) + 1e-9)[entries]
        order = np.argsort(stems, kind="stable")
        grams = [letter_grams(name) for name in numbers]
        gram_counts = np.array([len(runs) for runs in grams], np.int32)
        runs = np.concatenate([np.zeros(0, np.uint32), *grams])
        by_run = np.argsort(runs, kind="stable")
        arrays: cache.Arrays = {
            "stems": cache.pack(numbers),
            "idf": idf.astype(np.float32),
            "starts": np.searchsorted(stems[order], np.arange(len(numbers) + 1)),
            "entries": entries[order],
            "pairs": stems[order] * len(shares) + entries[order],
            "shares": shares_by_pair[order],
            "entry_count": np.array(len(shares)),
            "strengths": values[order],
            "grams": runs[by_run],
            "gram_stems": np.repeat(np.arange(len(grams), dtype=np.int32), gram_counts)[by_run],
            "gram_counts": gram_counts,
        }
        return cls(arrays, language)

    def mentions(self, words: Sequence[Word], entries: NDArray[np.intp]) -> Floats:
        """A row for each word: 1 for an entry whose phrasings have it, less for an answer."""
        pairs = self.arrays["pairs"]
        if not len(pairs):
            return np.zeros((len(words), len(entries)), np.float32)
        wanted = np.array([word.number * self._entry_count for word in words])[:, None] + entries
        places = pairs.searchsorted(wanted)
        is_there = pairs.take(places, mode="clip") == wanted
        return self.arrays["shares"].take(places, mode="clip") * is_there  # type: ignore[no-any-return]

    def cosines(self, words: Sequence[Word]) -> Floats:
        """Each entry's TF-IDF cosine with the words, by stems and what is spelt like them."""
        scores = np.zeros(self._entry_count, np.float32)
        distinct = {word.stem: word for word in words}.values()
        length = sum(word.idf**2 for word in distinct) ** 0.5 + 1e-6
        for word in distinct:
            if word.number >= 0:
                scores[word.entries] += word.strengths * (word.idf * word.likeness / length)
        return scores

    def is_theme(self, word: Word) -> bool:
        """Whether so many entries have the word that the others are about it too, unsaid."""
        return word.likeness == 1 and len(word.entries) > max(_THEME * self._entry_count, 5)

    def _word(self, word: str) -> Word:
        stem, arrays = self.language.stem(word), self.arrays
        if (own := self._numbers.get(stem)) is not None:
            number, likeness, idf = own, 1.0, float(arrays["idf"][own])
        else:
            # A dictionary word means itself, whatever it looks like.
            alike = (-1, 0.0) if self.language.is_word(word) else self._spelt_like(stem)
            (number, likeness), idf = alike, 1.0
        entries, strengths = _NO_ENTRIES
        if number >= 0 and word not in self.language.stop_words:
            span = slice(*arrays["starts"][number : number + 2].tolist())
            entries, strengths = arrays["entries"][span], arrays["strengths"][span]
        is_known = number >= 0 or not self.language.has_word_list or self.language.is_word(word)
        trust, rare = 1.0 if is_known else _UNKNOWN_TRUST, rarity(word, self.language)
        return Word(stem, number, likeness, idf, trust, rare, entries, strengths)

    def _spelt_like(self, stem: str) -> tuple[int, float]:
        """By character n-grams, for names and slips that the normaliser left."""
        if len(stem) < 4 or stem.isdigit():
            return -1, 0.0
        runs, arrays = letter_grams(stem), self.arrays
        starts = arrays["grams"].searchsorted(runs).tolist()
        ends = arrays["grams"].searchsorted(runs, "right").tolist()
        holders = [arrays["gram_stems"][a:b] for a, b in zip(starts, ends, strict=True)]
        shared = Counter(np.concatenate(holders).tolist()).most_common(5)
        counts = arrays["gram_counts"]
        likeness, number = max(
            ((2 * count / (len(runs) + int(counts[n])), n) for n, count in shared), default=(0, -1)
        )
        return (number, likeness) if likeness >= _ALIKE else (-1, 0.0)
