"""Clusters texts by subject, which is looser than asking the same thing."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from core.encoders import Encoder, Floats, unit
from core.text.tokens import tokens

Texts = Sequence[Sequence[str]]

MAX_TEXTS = 3_000  # time and memory grow with the square of this
_MAX_DISTANCE, _MAX_LETTERS_DISTANCE = 0.63, 0.7
_HALF_WEIGHT = 0.02  # a word that is in this share of texts counts half
_WHOLE_SHARE = 0.25  # keeps together a subject so common that its own words count for little
_HALF_TRUSTED = 30  # what so many texts have in common is half believed


def cluster_by_subject(
    texts: Texts, encoder: Encoder | None, phrasings: Iterable[str]
) -> list[list[int]]:
    """The texts' places, by cluster, from average linkage. The `phrasings` are the FAQ's."""
    from sklearn.cluster import AgglomerativeClustering

    if len(texts) < 2:
        return [[0]] if texts else []
    texts = [words or ["?"] for words in texts]
    weights = _word_weights(texts, [tokens(text) for text in phrasings])
    if encoder:
        vectors = unit(np.hstack([_meanings(texts, weights, one) for one in encoder.with_extra]))
        similarities, most = vectors @ vectors.T, _MAX_DISTANCE
    else:
        similarities, most = _letter_similarities(texts, weights), _MAX_LETTERS_DISTANCE
    labels = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=most
    ).fit_predict((1 - similarities).clip(0))
    return [np.flatnonzero(labels == label).tolist() for label in range(labels.max() + 1)]


def _word_weights(texts: Texts, phrasings: Texts) -> dict[str, float]:
    """Smooth inverse frequency: a word of many other texts, or of the FAQ, names no one subject."""
    asked, known = (Counter(w for words in one for w in set(words)) for one in (texts, phrasings))
    of_asked, of_known = len(texts) + _HALF_TRUSTED, len(phrasings) + _HALF_TRUSTED
    shares = {word: (asked[word] - 1) / of_asked + known[word] / of_known for word in asked}
    return {word: _HALF_WEIGHT / (_HALF_WEIGHT + share) for word, share in shares.items()}


def _meanings(texts: Texts, weights: Mapping[str, float], encoder: Encoder) -> Floats:
    """What all the texts share, such as the helpline's illness, tells no subject from another."""
    rows = []
    for words, vectors, whole in map(encoder.encode, texts):
        focus = encoder.centred(unit(np.array([weights[w] for w in words], np.float32) @ vectors))
        rows.append(focus + (encoder.centred(whole) - focus) * _WHOLE_SHARE)
    meanings, trust = unit(np.array(rows)), len(texts) / (len(texts) + _HALF_TRUSTED)
    return unit(meanings - trust * meanings.mean(axis=0))


def _letter_similarities(texts: Texts, weights: Mapping[str, float]) -> Floats:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.metrics.pairwise import cosine_similarity

    counts = CountVectorizer(analyzer=list, vocabulary=list(weights)).transform(texts)
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), norm=None)
    vectors = counts.multiply(list(weights.values())) @ ngrams.fit_transform(list(weights))
    return cosine_similarity(vectors.astype(np.float32))  # type: ignore[no-any-return]
