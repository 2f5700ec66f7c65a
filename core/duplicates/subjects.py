"""Clusters texts by subject, which is looser than asking the same thing."""

from collections.abc import Sequence

import numpy as np

from core.encoders import Encoder, Floats, unit

MAX_TEXTS = 3_000  # time and memory grow with the square of this
_NEIGHBOURS = 6
_MAX_DISTANCE = 0.43
_LETTERS_SHARE = 0.15
_HALF_TRUSTED = 30  # so many texts make their mean half worth taking away


def cluster_by_subject(texts: Sequence[Sequence[str]], encoder: Encoder | None) -> list[list[int]]:
    """Average linkage on smoothed similarities. Returns the texts' places, by cluster."""
    from sklearn.cluster import AgglomerativeClustering

    if len(texts) < 2:
        return [[0]] if texts else []
    distances = 1 - _smoothed(_similarities([words or ["?"] for words in texts], encoder))
    labels = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=_MAX_DISTANCE
    ).fit_predict(distances.clip(0))
    return [np.flatnonzero(labels == label).tolist() for label in range(labels.max() + 1)]


def _similarities(texts: Sequence[Sequence[str]], encoder: Encoder | None) -> Floats:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, dtype=np.float32
    )
    ngrams = vectorizer.fit_transform(" ".join(words) for words in texts)
    letters: Floats = (ngrams @ ngrams.T).toarray()
    if encoder is None:
        return letters
    vectors = unit(np.hstack([_meanings(texts, one) for one in encoder.with_extra]))
    meaning = vectors @ vectors.T
    return meaning + (letters - meaning) * np.float32(_LETTERS_SHARE)


def _meanings(texts: Sequence[Sequence[str]], encoder: Encoder) -> Floats:
    """What all the texts share, such as the helpline's illness, tells no subject from another."""
    trust = len(texts) / (len(texts) + _HALF_TRUSTED)
    vectors = encoder.centred(np.array([encoder.encode(words).whole for words in texts]))
    return unit(vectors - trust * vectors.mean(axis=0))


def _smoothed(similarities: Floats) -> Floats:
    """Each text becomes a mean of itself and its nearest neighbours, so wording counts for less."""
    from scipy.sparse import csr_array

    count = min(_NEIGHBOURS + 1, len(similarities))
    least = np.partition(similarities, -count, axis=1)[:, [-count]].clip(0)
    weights = csr_array(np.where(similarities >= least, similarities, 0))
    products: Floats = weights @ (weights @ similarities).T
    lengths = np.sqrt(products.diagonal().clip(1e-9))
    return products / lengths / lengths[:, None]  # type: ignore[no-any-return]
