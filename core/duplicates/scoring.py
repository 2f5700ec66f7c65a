"""Trains a duplicate classifier on an operator's labelled pairs, and scores others with it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.duplicates.features import encode_text, pair_features
from core.duplicates.pairs import Pair
from core.encoders import Encoder, Floats, LetterEncoder, unit
from core.matching.difference_classifier import DifferenceClassifier
from core.matching.papers import paper_stems
from core.matching.tfidf import Tfidf
from core.text.language import load_language
from core.text.normalizer import Normalizer
from core.text.tokens import tokens

_FOLDS = 5
_NOISES = (0.002, 0.01)
_MAX_CHARACTERS = 10_000  # of a text

Rows = NDArray[np.intp]


def score_pairs(
    training: Sequence[Pair],
    pairs: Sequence[Pair],
    method: Literal["hybrid", "paper"],
    encoder: Encoder | None,
    cache_dir: Path,
) -> list[float]:
    """The probability that each of `pairs` is a duplicate. Their own labels are never read."""
    number: dict[str, int] = {}
    first, second = np.array(
        [
            [number.setdefault(text[:_MAX_CHARACTERS], len(number)) for text in pair[:2]]
            for pair in (*training, *pairs)
        ]
    ).T
    texts, same = list(number), np.array([bool(pair.duplicate) for pair in training])
    taught, asked = np.arange(len(training)), np.arange(len(training), len(first))
    seen = max(first[taught].max(), second[taught].max()) + 1  # the training texts come first

    english = load_language("en", cache_dir)
    stems = [paper_stems(tokens(text), english) for text in texts]
    matrix = Tfidf.fit(stems[:seen]).matrix(stems)

    def by_paper(known: Rows, rows: Rows) -> Floats:
        model = DifferenceClassifier.fit(matrix[first[known]], matrix[second[known]], same[known])
        return model.odds(matrix[first[rows]], matrix[second[rows]])

    if method == "paper":
        return expit(by_paper(taught, asked)).tolist()  # type: ignore[no-any-return]

    normalizer = Normalizer.build(texts[:seen], language=english)
    # The extra encoder, MiniLM, was trained on pairs of questions, and does better here.
    embedder = encoder.with_extra[-1] if encoder else LetterEncoder()
    meanings = np.zeros((len(texts), embedder.size), np.float32)

    def measure(one: int, other: int) -> list[float]:
        both = [
            encode_text(normalizer.normalize(texts[n]).split(), embedder, english)
            for n in (one, other)
        ]
        meanings[one], meanings[other] = both[0].whole, both[1].whole
        return pair_features(*both)

    with ThreadPoolExecutor(2) as pool:
        measures = np.array(list(pool.map(measure, first, second)))

    def by_meaning(known: Rows, rows: Rows) -> NDArray[Any]:
        """Cosines once the ways in which duplicates differ are damped."""
        apart = (meanings[first[known]] - meanings[second[known]])[same[known]]
        spreads, axes = np.linalg.eigh(apart.T @ apart / (len(apart) + 30))
        centred = (meanings - meanings[:seen].mean(axis=0)) @ axes
        spaces = (unit(centred / np.sqrt(spreads + noise)) for noise in _NOISES)
        return np.column_stack([np.vecdot(s[first[rows]], s[second[rows]]) for s in spaces])

    features = np.column_stack(
        [
            measures,
            (matrix[first] * matrix[second]).sum(axis=1),
            *(_unbiased(model, same, asked) for model in (by_paper, by_meaning)),
        ]
    )
    final = make_pipeline(StandardScaler(), LogisticRegression(C=0.3, max_iter=1_000))
    return final.fit(features[taught], same).predict_proba(features[asked])[:, 1].tolist()  # type: ignore[no-any-return]


def _unbiased(
    model: Callable[[Rows, Rows], NDArray[Any]], same: NDArray[np.bool_], asked: Rows
) -> NDArray[Any]:
    """A model's scores for all pairs, none of them from a fit that saw the pair's label."""
    scores = model(np.arange(len(same)), np.arange(len(same) + len(asked)))
    for known, rows in StratifiedKFold(_FOLDS).split(same, same):
        scores[rows] = model(known, rows)
    return scores
