"""An FAQ's index in memory: it recalls the likeliest entries for a text, with their features."""

from bisect import bisect, bisect_left
from collections.abc import Sequence, Set

import numpy as np

from core import cache
from core.encoders import MAX_TOKENS, Encoder, Floats
from core.matching.corpus import NOT_FOR, PHRASING
from core.matching.difference_classifier import DifferenceClassifier
from core.matching.embedding import Embedder
from core.matching.features import (
    CANDIDATES,
    FEATURES,
    Places,
    crowding,
    highest,
    vector_features,
    word_features,
)
from core.matching.network import Network
from core.matching.paper_models import TermExtractor
from core.matching.tfidf import Tfidf
from core.matching.vocabulary import StemIndex
from core.matching.wording import is_negated
from core.text.language import Language
from core.text.parts import Words

_RELATED_FROM = 0.45
_NETWORK_SHARE, _STEMS_SHARE = 0.15, 0.2


class Index:
    def __init__(
        self, arrays: cache.Arrays, language: Language, encoders: Sequence[Encoder], terms: Set[str]
    ) -> None:
        """`terms` are the FAQ's names for things that must not be confused, such as drugs."""
        self.vocabulary = StemIndex(cache.part("vocabulary", arrays), language)
        self.language, self._terms, self._extractor = language, terms, TermExtractor(language)
        self._embedder = Embedder(arrays["gram_idf"], encoders, self.vocabulary)
        self._network_terms = Tfidf(cache.part("network_terms", arrays))
        self._network = Network(cache.part("network", arrays))
        self._classifier_terms = Tfidf(cache.part("classifier_terms", arrays))
        self._classifier = DifferenceClassifier(cache.part("classifier", arrays))
        self._arrays = {name: array for name, array in arrays.items() if "." not in name}
        self._sketches: Floats = arrays["sketches"]
        is_plain = (arrays["kinds"] == PHRASING) & ~arrays["negated"]
        self._always_negated = ~np.logical_or.reduceat(is_plain, arrays["starts"][:-1])
        self._by_digest = np.argsort(arrays["digests"]).data
        self._digests = np.sort(arrays["digests"]).data

    def candidates(
        self, words: Words, count: int = CANDIDATES, also: Set[int] = frozenset()
    ) -> tuple[Places, Floats]:
        """The entries, with those in `also`, and for each a column of FEATURES."""
        words, arrays = words[:MAX_TOKENS], self._arrays
        text = self._embedder.embed(words)
        content = {w: self.vocabulary.word(w) for w in words if w not in self.language.stop_words}
        pointer = self._network.outputs(
            self._network_terms.terms(self._extractor.stems_and_grams(words))
        )
        recall = self._sketches @ (text.vector @ arrays["directions"] + _NETWORK_SHARE * pointer)
        recall += _STEMS_SHARE * self.vocabulary.cosines([*content.values()])
        if also:
            recall[list(also)] = np.inf
        entries = highest(recall, count)

        features, closest = vector_features(text, arrays, entries)
        sketches = self._sketches.take(entries, axis=0)
        odds = self._classifier.odds_against(
            self._classifier_terms.terms(self._extractor.stems(words)),
            arrays["terms"].take(closest, axis=0),
            arrays["term_values"].take(closest, axis=0),
        )
        if is_negated(words, self.language):
            is_opposite = ~arrays["negated"].take(closest)
        else:  # a story's phrasing often has a "not" that the question does not need
            is_opposite = self._always_negated.take(entries)
        features |= word_features(content, self.vocabulary, self._terms, entries) | {
            "network": sketches @ pointer,
            "duplicate": np.tanh(0.25 * odds),
            "negation": is_opposite,
            "crowded": crowding(sketches),
        }
        # Only an entry with many phrasings can be expected to have all of a text's words.
        features["uncovered"] *= features["phrasings"]
        matrix = np.empty((len(FEATURES), len(entries)), np.float32)
        for row, name in enumerate(FEATURES):
            matrix[row] = features[name]
        return entries, matrix

    def holders(self, digest: int) -> tuple[set[int], set[int]]:
        """The entries that have this very text as a phrasing, and those that it is not for."""
        found: list[set[int]] = [set(), set(), set()]
        rows = self._by_digest[bisect_left(self._digests, digest) : bisect(self._digests, digest)]
        for row in rows:
            found[self._arrays["kinds"][row]].add(bisect(self._arrays["starts"], row) - 1)
        return found[PHRASING] - found[NOT_FOR], found[NOT_FOR]

    def neighbours(self, entry: int, count: int) -> list[int]:
        """The other entries that are near in meaning, nearest first."""
        nearness = self._sketches @ self._sketches[entry]
        found = sorted(highest(nearness, count + 1).tolist(), key=lambda n: -nearness[n])
        return [n for n in found if n != entry and nearness[n] > _RELATED_FROM][:count]
