"""Builds the hybrid's index. Its result depends on the FAQ alone, and no encoder is trained."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from core import cache
from core.encoders import Encoder, Floats, unit
from core.matching.corpus import ANSWER, NOT_FOR, PHRASING, Corpus, Rows, digest
from core.matching.embedding import Embedder
from core.matching.paper_models import TermExtractor, train_paper_models
from core.matching.tfidf import Tfidf
from core.matching.wording import is_negated
from core.text.parts import Words

Progress = Callable[[str], None]
Bytes = NDArray[np.int8]

STEP = 1 / 200  # vectors are stored as whole numbers of these
_SKETCH, _SMALL_SKETCH = 256, 128  # dimensions of the short vectors that recall uses
_MANY_ENTRIES = 10_000
_PHRASING_TERMS = 12
_THREADS = 2
_TEXTS_A_REPORT = 2_000


def build_index(
    corpus: Corpus,
    encoders: Sequence[Encoder],
    progress: Progress,
    earlier: Iterable[cache.Arrays] = (),
) -> cache.Arrays:
    """A text that an `earlier` index of these encoders has is not encoded again."""
    rows = corpus.rows()
    vocabulary, idf = corpus.vocabulary(), Embedder.gram_idf(corpus)
    embedder = Embedder(idf, encoders, vocabulary)
    keys = np.array([digest([ascii(embedder.encoder_input(words))]) for words in rows.texts])
    vectors = np.zeros((len(keys), embedder.meaning_size + embedder.letters_size), np.int8)
    meanings, letters = np.hsplit(vectors, [embedder.meaning_size])
    for row, words in enumerate(rows.texts):
        letters[row] = _rounded(embedder.letters(words))
    if encoders:
        new = _copy_known(meanings, keys, earlier)
        meanings[new] = _encoded([rows.texts[row] for row in new], embedder, progress)

    starts = np.searchsorted(rows.entries, np.arange(len(corpus.answers) + 1))
    weights, centres = _centres(vectors, rows, starts)
    directions = _main_directions(centres)
    parts = np.array_split(centres, len(centres) // 2_000 + 1)
    sketches = np.vstack([unit(part.astype("f") @ directions) for part in parts])
    del centres, parts
    progress("Training the network and the duplicate classifier")
    models = train_paper_models(corpus, rows, sketches)
    return {
        **models,
        "gram_idf": idf,
        **cache.nested("vocabulary", vocabulary.arrays),
        **_wording(corpus, rows, Tfidf(cache.part("classifier_terms", models))),
        "digests": rows.digests,
        "kinds": rows.kinds,
        "starts": starts,
        "vectors": vectors,
        "vector_keys": keys,
        "centre_weights": weights,
        "directions": directions,
        "sketches": sketches,
    }


def _rounded(vector: Floats) -> Bytes:
    return np.rint(vector / STEP).clip(-127, 127).astype(np.int8)  # type: ignore[no-any-return]


def _copy_known(
    meanings: Bytes, keys: NDArray[np.int64], earlier: Iterable[cache.Arrays]
) -> list[int]:
    """Fills the rows that an earlier index has, and returns the others."""
    is_new = np.ones(len(keys), bool)
    for index in earlier:
        row_of = {key: row for row, key in enumerate(index["vector_keys"].tolist())}
        old = np.array([row_of.get(key, -1) for key in keys.tolist()])
        meanings[old >= 0] = index["vectors"][old[old >= 0], : meanings.shape[1]]
        is_new &= old < 0
    return np.flatnonzero(is_new).tolist()


def _encoded(texts: list[Words], embedder: Embedder, progress: Progress) -> Bytes:
    meanings = np.zeros((len(texts), embedder.meaning_size), np.int8)
    with ThreadPoolExecutor(_THREADS) as pool:
        for start in range(0, len(texts), _TEXTS_A_REPORT):
            progress(f"Indexing: {start:,} of {len(texts):,} texts")
            part = slice(start, start + _TEXTS_A_REPORT)
            embeddings = pool.map(embedder.meaning, texts[part])
            meanings[part] = _rounded(np.array([embedding.vector for embedding in embeddings]))
    return meanings


def _centres(
    vectors: Bytes, rows: Rows, starts: NDArray[np.intp]
) -> tuple[Floats, NDArray[np.float16]]:
    """Each text's weight in its entry's centre, and the centres, which have length 1."""
    weights = (rows.kinds == PHRASING).astype(np.float32)
    centres = np.zeros((len(starts) - 1, vectors.shape[1]), np.float16)
    for entry, span in enumerate(map(slice, starts[:-1], starts[1:])):
        own, texts = weights[span], vectors[span] * np.float32(STEP)
        answer_weight = 0.5 / own.sum() ** 0.25  # it counts for less beside many phrasings
        own /= np.linalg.norm(own @ texts) + 1e-6
        own[rows.kinds[span] == ANSWER] = answer_weight
        own /= np.linalg.norm(own @ texts) + 1e-6
        centres[entry] = own @ texts
    return weights, centres


def _main_directions(centres: NDArray[np.float16]) -> Floats:
    """The matrix that keeps the most of the centres in a few dimensions."""
    from sklearn.utils.extmath import randomized_svd

    size = _SMALL_SKETCH if len(centres) > _MANY_ENTRIES else _SKETCH
    sample = centres[:: len(centres) // 4_000 + 1].astype(np.float32)
    directions = randomized_svd(sample, min(size, len(sample)), n_iter=2, random_state=0)[2]
    # With spare dimensions at zero, even an FAQ of one entry has vectors for sketches.
    return np.ascontiguousarray(np.pad(directions, ((0, 1), (0, 0))).T, np.float32)


def _wording(corpus: Corpus, rows: Rows, tfidf: Tfidf) -> cache.Arrays:
    """Each text's terms for the duplicate classifier, and whether it is negated."""
    extractor = TermExtractor(corpus.language)
    terms = np.zeros((len(rows.texts), _PHRASING_TERMS), np.int16)
    values = np.zeros(terms.shape, np.float32)
    for row in np.flatnonzero(rows.kinds != NOT_FOR).tolist():
        found = tfidf.terms(extractor.stems(rows.texts[row])[:_PHRASING_TERMS])
        terms[row, : len(found.numbers)], values[row, : len(found.numbers)] = found
    negated = [is_negated(text, corpus.language) for text in rows.texts]
    return {"terms": terms, "term_values": values, "negated": np.array(negated)}
