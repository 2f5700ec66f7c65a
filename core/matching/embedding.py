"""Turns a text into one unit vector: its meaning by the encoders, joined with its letters."""

from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from core.encoders import MAX_TOKENS, Encoder, Floats, unit
from core.matching.corpus import Corpus
from core.matching.vocabulary import StemIndex
from core.matching.wording import character_grams
from core.starter import glossary
from core.text.parts import Words
from core.text.tokens import KEPT_WORDS

_GRAM_SIZES = (3, 4)
_IDF_SLOTS = 1 << 18
_LETTERS_SHARE, _LETTERS_SHARE_IN_GLOSS = 1 / 9, 0.5  # of a cosine. A gloss loses much meaning


class Embedding(NamedTuple):
    vector: Floats
    words: Floats  # a row for each content word: its meaning, at a length that is its weight


class Embedder:
    """The first `meaning_size` dimensions are the encoders'. There are none without an encoder."""

    def __init__(self, idf: Floats, encoders: Sequence[Encoder], vocabulary: StemIndex) -> None:
        self._idf, self._encoders, self._vocabulary = idf, encoders, vocabulary
        language = vocabulary.language
        self._glossary = glossary(language.code, language.english) if encoders else None
        share = _LETTERS_SHARE_IN_GLOSS if self._glossary else _LETTERS_SHARE
        self._letters_share = share if encoders else 1.0
        self.meaning_size = sum(encoder.size for encoder in encoders)
        self.letters_size = 2_048 if self._glossary or not encoders else 1_024
        self._grams = lru_cache(maxsize=KEPT_WORDS)(self._weighted_grams)

    @staticmethod
    def gram_idf(corpus: Corpus) -> Floats:
        """A gram's IDF counts entries, so that an entry's many phrasings do not lower it."""
        holders, hashes = np.zeros(_IDF_SLOTS, np.float32), lru_cache(maxsize=None)(_hashes)
        for phrasings, answer in zip(corpus.phrasings, corpus.answers, strict=True):
            words = {"", *answer}.union(*phrasings)
            holders[np.concatenate([*map(hashes, words)]) % _IDF_SLOTS] += 1
        return log(len(corpus.answers) + 1) - np.log(holders + 0.7) + 0.3  # type: ignore[no-any-return]

    def embed(self, words: Words) -> Embedding:
        meaning = self.meaning(words)
        return meaning._replace(vector=np.concatenate([meaning.vector, self.letters(words)]))

    def encoder_input(self, words: Words) -> tuple[Words, list[float]]:
        """English words and their weights, which are rounded so that a small edit changes few."""
        if self._glossary:
            english = self._glossary.in_english(words[:MAX_TOKENS])
            return english, [1.0] * len(english)
        words = words[:MAX_TOKENS]
        return words, [round(self._vocabulary.word(word).weight, 1) + 1e-3 for word in words]

    def meaning(self, words: Words) -> Embedding:
        """The mean of each encoder's own vector and of its word vectors weighted by IDF."""
        english, weights = self.encoder_input(words)
        if not (self._encoders and english):
            nothing = np.zeros(self.meaning_size, np.float32)
            return Embedding(nothing, nothing[None])
        texts = [encoder.encode(english) for encoder in self._encoders]
        count = min(len(text.words) for text in texts)
        parts, word_parts = [], []
        for encoder, text in zip(self._encoders, texts, strict=True):
            weighted = unit(np.array(weights[: len(text.words)], np.float32) @ text.vectors)
            parts.append(unit(encoder.centred(text.whole) + encoder.centred(weighted)))
            word_parts.append(encoder.centred(text.vectors[:count]))
        stop_words = self._vocabulary.language.english.stop_words
        content = [n for n in range(count) if english[n] not in stop_words] or [*range(count)]
        shares = np.array(weights, np.float32)[content, None]
        return Embedding(
            unit(np.concatenate(parts)) * (1 - self._letters_share) ** 0.5,
            unit(np.hstack(word_parts)[content]) * (shares / shares.sum()),
        )

    def letters(self, words: Words) -> Floats:
        """TF-IDF of words and character n-grams, hashed with signs into a fixed size."""
        weighted = map(self._grams, dict.fromkeys(words[:MAX_TOKENS] or [""]))
        places, values = map(np.concatenate, zip(*weighted, strict=True))
        sums = np.bincount(places, values, self.letters_size).astype(np.float32)
        return unit(sums) * self._letters_share**0.5  # type: ignore[no-any-return]

    def _weighted_grams(self, word: str) -> tuple[NDArray[np.int64], Floats]:
        hashes = _hashes(word)
        signs = 1 - 2 * (hashes >> 31)
        # A long word has more grams, and does not matter that much more.
        weights = self._idf[hashes % _IDF_SLOTS] * signs * len(hashes) ** -0.25
        return (hashes >> 18) % self.letters_size, weights * self._vocabulary.word(word).trust


def _hashes(word: str) -> NDArray[np.int64]:
    grams = sorted({f"<{word}>", *character_grams(word, _GRAM_SIZES)})
    return np.array([crc32(gram.encode()) for gram in grams], np.int64)
