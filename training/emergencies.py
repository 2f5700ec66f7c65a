"""Fits the classifier of emergencies: python -m training.emergencies"""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from core import cache
from core.encoders import Floats, WordEncoder
from core.urgent import classifier, features
from core.urgent.classifier import ANY, LABELS, Vocabulary, centred_encoding, evidence, pooled
from core.urgent.respelling import Respeller
from core.urgent.sources import LANGUAGES, SUBJECTS
from core.urgent.words import without_stops
from training.emergency_texts import FOLDS, Row, training_rows
from training.sets import encoder as shipped_encoder

_VERSION = 2  # raise it with any change to the features or the fitting, and refit
_WORDING_FIT = 20.0  # the inverse of the regularisation's strength
_MIN_USES = {"w": 1, "l": 3, "p": 2, "k": 3, "d": 1}  # by kind of feature
_HIDDEN = 192
_EPOCHS = 12
_JUDGED = 1 + len(SUBJECTS)  # the labels before the situations


def fingerprint(rows: Sequence[Row], encoder: WordEncoder) -> str:
    """Of all that a model is made from. The rows show any change to data, signs or speller."""
    texts = [(row._replace(labels=frozenset()), sorted(row.labels)) for row in rows]
    seen = [features.of_context(row.with_english) for row in rows]
    return cache.key(_VERSION, texts, seen, LABELS, encoder.fingerprint)


def fit(rows: Sequence[Row], encoder: WordEncoder) -> cache.Arrays:
    names, strengths = _features(rows)
    vocabulary = Vocabulary(names, strengths)
    matrix = _matrix([row.with_english for row in rows], vocabulary)
    truth = np.array([[n in row.labels for n in LABELS] for row in rows])
    truth[:, LABELS.index(ANY)] = truth.any(axis=1)
    language, fold, source = map(
        np.array, zip(*((row.language, row.fold, row.source) for row in rows), strict=True)
    )

    linear = [_linear(matrix, column) for column in truth.T[:_JUDGED]]
    linear += _situations(matrix, truth)
    weights = np.array(linear).T
    unseen = np.zeros((len(rows), 2))  # each text's scores from the models of the other folds
    for held in (fold == number for number in range(FOLDS)):
        fitted = np.array([_linear(matrix[~held], c) for c in truth[~held].T[:_JUDGED]]).T
        unseen[held, 0] = evidence(matrix[held] @ fitted[:-1] + fitted[-1])

    # A text with no word in its glossary is read as "a".
    english = (without_stops(row.english) or ["a"] for row in rows)
    vectors = np.array([pooled(centred_encoding(words, encoder)) for words in english])
    network, unseen[:, 1] = _network(vectors, truth[:, :_JUDGED], fold)
    situations = np.array(_situations(vectors[:, : encoder.size], truth)).T
    network["output_biases"] = np.concatenate([network["output_biases"], situations[-1]])

    written = ~np.isin(source, ["starter", "variation"])
    calibration = {
        f"{name}.{code}": _linear(unseen[chosen, :scores], truth[chosen, 0], "balanced")
        for code in LANGUAGES
        for chosen in [written & (language == code)]
        for name, scores in (("wording", 1), ("both", 2))
    }
    everyday = {word for row in rows if not row.labels for word in row.words}
    return {
        "fingerprint": cache.pack([fingerprint(rows, encoder)]),
        "labels": cache.pack(LABELS),
        "languages": cache.pack(LANGUAGES),
        "features": cache.pack(names),
        "strengths": strengths.astype(np.float16),
        "weights": (weights[:-1] / classifier.WEIGHT_STEP).round().clip(-127, 127).astype(np.int8),
        "biases": weights[-1].astype(np.float32),
        **{name: array.astype(np.float16) for name, array in network.items()},
        "situations": situations[:-1].astype(np.float16),
        **cache.nested("calibration", calibration),
        "everyday_words": cache.pack(sorted(everyday)),
        "probe": centred_encoding(classifier.PROBE, encoder).whole,
    }


def _features(rows: Sequence[Row]) -> tuple[list[str], Floats]:
    """Those that recur, with their inverse document frequency times their kind's strength."""
    counts: Counter[str] = Counter()
    for row in rows:
        words = row.with_english
        own = (name for word in words for name in features.of_word(word))
        if row.source != "variation":
            counts.update({*own, *features.of_context(words)})
    names = sorted(name for name, count in counts.items() if count >= _MIN_USES[name[0]])
    rarity = np.log(len(rows) / np.array([counts[name] + 1 for name in names])) + 1
    kinds = [features.STRENGTH[name[0]] for name in names]
    return names, (rarity / rarity.max() * kinds).astype(np.float32)


def _matrix(texts: Sequence[list[str]], vocabulary: Vocabulary) -> sparse.csr_matrix:
    numbers, values = zip(*map(vocabulary.vector, texts), strict=True)
    starts = np.cumsum([0, *map(len, numbers)])
    parts = (np.concatenate(values), np.concatenate(numbers).astype(np.int32), starts)
    return sparse.csr_matrix(parts, (len(texts), vocabulary.size))


def _linear(inputs: Any, truth: Any, class_weight: str | None = None) -> Floats:
    """A logistic regression's weights, and last its bias."""
    model = LogisticRegression(
        C=_WORDING_FIT, solver="liblinear", class_weight=class_weight, random_state=0
    ).fit(inputs, truth)
    return np.append(model.coef_[0], model.intercept_).astype(np.float32)


def _situations(inputs: Any, truth: Any) -> list[Floats]:
    """Each against the other situations of its subject."""
    fitted = []
    for label in LABELS[_JUDGED:]:
        rivals = [name.startswith(label.partition(".")[0] + ".") for name in LABELS]
        chosen = truth[:, rivals].any(axis=1)
        fitted.append(_linear(inputs[chosen], truth[chosen, LABELS.index(label)]))
    return fitted


def _network(vectors: Floats, truth: Any, fold: Any) -> tuple[cache.Arrays, Floats]:
    """The mean of one network for each fold left out, and each text's score from that one."""
    centre, spread = vectors.mean(axis=0), (vectors.std(axis=0) + 0.01) * 6
    inputs, unseen, parts = (vectors - centre) / spread, np.zeros(len(vectors), np.float32), []
    for number in range(FOLDS):
        model = MLPClassifier(
            (_HIDDEN,), alpha=0.02, max_iter=_EPOCHS, learning_rate_init=2e-3, random_state=number
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(inputs[fold != number], truth[fold != number])
        (hidden, output), (hidden_biases, biases) = model.coefs_, model.intercepts_
        active = np.maximum(inputs[fold == number] @ hidden + hidden_biases, 0)
        unseen[fold == number] = evidence(active @ output + biases)
        hidden = hidden / spread[:, None]
        parts.append((hidden, hidden_biases - centre @ hidden, output / FOLDS, biases / FOLDS))
    hiddens, hidden_biases, outputs, biases = zip(*parts, strict=True)
    return {
        "hidden": np.hstack(hiddens),
        "hidden_biases": np.concatenate(hidden_biases),
        "output": np.vstack(outputs),
        "output_biases": np.sum(biases, axis=0),
    }, unseen


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        arrays = fit(training_rows(Respeller(Path(folder))), shipped_encoder())
    np.savez_compressed(classifier.MODEL, allow_pickle=False, **arrays)
