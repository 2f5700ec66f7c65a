"""Measures a text against each candidate entry, in ways that fit any FAQ."""

from collections.abc import Mapping, Set
from math import log

import numpy as np
from numpy.typing import NDArray

from core import cache
from core.encoders import Floats
from core.matching.building import STEP
from core.matching.corpus import ANSWER, NOT_FOR, PHRASING
from core.matching.embedding import Embedding
from core.matching.vocabulary import StemIndex, Word

Places = NDArray[np.intp]
Features = dict[str, Floats | float]  # a value for each candidate, or one for all

FEATURES = {
    "regression": "the votes of the nearest phrasings and answers",
    "centre": "closeness to the whole entry",
    "closest": "closeness to the nearest phrasing",
    "words": "closeness of each word to some phrasing",
    "letters": "letters in common with the whole entry",
    "matched": "rare words in common",
    "network": "the IHAFR network",
    "duplicate": "the paper's duplicate classifier",
    "not_for": "closeness to a text that the entry is not for",
    "negation": "only one of the two is negated",
    "other_term": "the text names a listed term that the entry lacks",
    "uncovered": "the text has a rare word that the entry lacks, for all its phrasings",
    "has_answer": "the entry's answer was compared too",
    "phrasings": "how many phrasings the entry has",
    "crowded": "other entries are much like this one",
}
CANDIDATES = 12
NOT_FOR_MARGIN = 0.1  # such a text counts from this far below the closest phrasing
_NEIGHBOURS = 48  # the texts that the regression is fitted on
_KERNEL_WIDTH = 2.0
_RIDGE = 0.3
_MANY_PHRASINGS = 20
_CROWD = 5


def vector_features(
    text: Embedding, index: cache.Arrays, entries: Places
) -> tuple[Features, Places]:
    """Also gives the row of each entry's closest phrasing."""
    firsts = index["starts"].take(entries)
    sizes = index["starts"].take(entries + 1) - firsts
    starts = sizes.cumsum() - sizes
    owners = np.arange(len(entries)).repeat(sizes)
    rows = (firsts - starts).take(owners) + np.arange(len(owners))
    kinds, stored = index["kinds"].take(rows), index["vectors"].take(rows, axis=0)
    vector, meaning_size = text.vector, text.words.shape[1]
    spelt = meaning_size + np.flatnonzero(vector[meaning_size:])  # most of the rest are 0
    letters = stored.take(spelt, axis=1) @ vector.take(spelt) * STEP
    meanings = stored[:, :meaning_size] * np.float32(STEP)
    cosines = meanings @ vector[:meaning_size] + letters
    by_word = np.where(kinds != NOT_FOR, text.words @ meanings.T, np.float32(-1))
    centre_weights = index["centre_weights"].take(rows)

    by_kind = np.where(kinds == np.arange(3)[:, None], cosines, np.float32(-1))
    nearest = np.maximum.reduceat(by_kind, starts, axis=1)
    is_closest = by_kind[PHRASING] == nearest[PHRASING].take(owners)
    counts = np.add.reduceat(kinds == PHRASING, starts, dtype=np.float32)

    own = np.flatnonzero(kinds != NOT_FOR)
    near = own.take(highest(cosines.take(own), _NEIGHBOURS))
    votes = _kernel_ridge(stored.take(near, axis=0) * np.float32(STEP), cosines.take(near))
    features: Features = {
        "regression": np.bincount(owners.take(near), votes, len(entries)).astype(np.float32),
        "centre": np.add.reduceat(cosines * centre_weights, starts),
        "closest": nearest[PHRASING],
        "words": np.maximum.reduceat(by_word, starts, axis=1).sum(axis=0),
        "letters": np.add.reduceat(letters * centre_weights, starts),
        "has_answer": nearest[ANSWER] > -1,
        "not_for": (nearest[NOT_FOR] - nearest[PHRASING] + NOT_FOR_MARGIN).clip(min=0),
        "phrasings": np.log(counts.clip(max=_MANY_PHRASINGS)) / log(_MANY_PHRASINGS),
    }
    return features, np.maximum.reduceat(rows * is_closest, starts)


def word_features(
    content: Mapping[str, Word], vocabulary: StemIndex, terms: Set[str], entries: Places
) -> Features:
    words = [*content.values()] or [vocabulary.word("")]
    is_term = [text in terms and not vocabulary.is_theme(word) for text, word in content.items()]
    likeness, weights = np.array([(w.likeness, w.weight * w.rarity) for w in words], "f").T
    mentions = vocabulary.mentions(words, entries) * likeness[:, None]
    return {
        "matched": np.sqrt(weights @ mentions),
        "uncovered": ((1 - np.sqrt(mentions)) * weights[:, None]).max(axis=0),
        "other_term": (mentions[is_term] < 0.5).any(axis=0) if any(is_term) else 0.0,
    }


def crowding(sketches: Floats) -> Floats:
    """Each candidate's mean cosine with the few others that are nearest to it."""
    nearest = np.sort(sketches @ sketches.T)[:, -_CROWD - 1 : -1]
    return nearest.sum(axis=1) / _CROWD  # type: ignore[no-any-return]


def features_fingerprint() -> str:
    """Changes with the features' names and constants, after which the weights need a new fit."""
    constants = (_NEIGHBOURS, _KERNEL_WIDTH, _RIDGE, NOT_FOR_MARGIN, _MANY_PHRASINGS, _CROWD)
    return cache.key(list(FEATURES), CANDIDATES, constants)


def highest(scores: Floats, count: int) -> Places:
    """The places of the highest scores, in no order."""
    return scores.argpartition(-count)[-count:] if count < len(scores) else np.arange(len(scores))


def _kernel_ridge(texts: Floats, cosines: Floats) -> Floats:
    """Each text's vote for its entry. What rival entries' texts have in common cancels out."""
    kernel = np.exp(_KERNEL_WIDTH * (texts @ texts.T - 1))
    kernel.flat[:: len(kernel) + 1] += _RIDGE
    return np.linalg.solve(kernel, np.exp(_KERNEL_WIDTH * (cosines - 1)))
