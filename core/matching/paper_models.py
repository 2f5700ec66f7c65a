"""Trains the papers' two models on one FAQ, from its own texts and shortened copies of them."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from core import cache
from core.encoders import Floats
from core.matching.corpus import NOT_FOR, PHRASING, Corpus, Rows
from core.matching.difference_classifier import DifferenceClassifier
from core.matching.network import Network
from core.matching.tfidf import Tfidf
from core.matching.wording import character_grams
from core.text.language import Language
from core.text.parts import Words
from core.text.tokens import KEPT_WORDS

_MAX_INPUTS = 4_096
_COMPONENTS = _HIDDEN = 256
_EPOCHS = 15
_MIN_ROWS, _MAX_ROWS = 2_000, 8_000
_MAX_COPIES = 8
_RIVALS = 3


class TermExtractor:
    """A text's terms for each of the two models."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._word = lru_cache(maxsize=KEPT_WORDS)(self._terms)

    def stems(self, words: Sequence[str]) -> list[str]:
        return [terms[0] for terms in map(self._word, words) if terms]

    def stems_and_grams(self, words: Sequence[str]) -> list[str]:
        return [term for word in words for term in self._word(word)]

    def _terms(self, word: str) -> list[str]:
        if word in self._language.stop_words:
            return []
        # Where no stemmer knows the language, grams tie the forms of a word together.
        grams = [] if self._language.is_word(word) else character_grams(word, [4])
        return [self._language.stem(word), *(f" {gram}" for gram in grams)]


def train_paper_models(corpus: Corpus, rows: Rows, sketches: Floats) -> cache.Arrays:
    """The network learns to give the sketch of a text's entry."""
    random, extractor = Random(0), TermExtractor(corpus.language)
    own = np.flatnonzero(rows.kinds != NOT_FOR).tolist()
    count = min(max(min(_MIN_ROWS, _MAX_COPIES * len(own)), 2 * len(own)), _MAX_ROWS)
    sources = np.resize(random.sample(own, min(count, len(own))), count)
    texts = [
        rows.texts[source] if place < len(own) else _shortened(rows.texts[source], random)
        for place, source in enumerate(sources.tolist())
    ]
    inputs = [*map(extractor.stems_and_grams, texts)]
    network_terms = Tfidf.fit(inputs[: len(own)], _MAX_INPUTS)
    network = Network.fit(
        network_terms.matrix(inputs),
        sketches[rows.entries[sources]],
        components=_COMPONENTS,
        hidden=_HIDDEN,
        epochs=_EPOCHS,
    )

    # Each question is paired with a phrasing of its own entry, and with one of a close rival.
    # Each text that an entry is not for is paired with a phrasing of that entry.
    questions = np.flatnonzero(rows.kinds[sources] == PHRASING)
    negatives = np.flatnonzero(rows.kinds == NOT_FOR)[:_MAX_ROWS]
    entries = rows.entries[sources[questions]]
    firsts = [texts[n] for n in questions] * 2 + [rows.texts[n] for n in negatives]
    others = np.concatenate([entries, _rivals(entries, sketches), rows.entries[negatives]])
    seconds = [random.choice(corpus.phrasings[entry]) for entry in others]
    stems = Tfidf.fit([*map(extractor.stems, texts[: len(own)] + firsts)], _MAX_INPUTS)
    classifier = DifferenceClassifier.fit(
        stems.matrix(map(extractor.stems, firsts)),
        stems.matrix(map(extractor.stems, seconds)),
        others == np.concatenate([entries, entries, np.full(len(negatives), -1)]),
    )
    return {
        **cache.nested("network_terms", network_terms.arrays),
        **cache.nested("network", network.arrays),
        **cache.nested("classifier_terms", stems.arrays),
        **cache.nested("classifier", classifier.arrays),
    }


def _shortened(words: Words, random: Random) -> Words:
    return [word for word in words[:40] if random.random() > 0.3]


def _rivals(entries: NDArray[np.intp], sketches: Floats) -> NDArray[np.intp]:
    """For each entry given, one of the few others that are most like it."""
    random, found = np.random.default_rng(0), []
    count = min(_RIVALS, len(sketches) - 1) or 1
    for part in np.array_split(entries, len(entries) // 256 + 1):
        distances = -(sketches[part] @ sketches.T)
        distances[np.arange(len(part)), part] = np.inf
        nearest = np.argpartition(distances, count - 1, axis=1)
        found.append(nearest[np.arange(len(part)), random.integers(count, size=len(part))])
    return np.concatenate(found)
