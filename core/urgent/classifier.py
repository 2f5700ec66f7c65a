"""The shipped classifier: how likely a passage is to tell of an emergency, and of which kind.

A linear model of the wording and a small network on the encoder's vectors each give log odds.
Their weighted sum is calibrated, by language, on batches of examples that they had not seen.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import sqrt
from pathlib import Path

import numpy as np

from core.cache import Arrays, load, unpack
from core.encoders import Encoding, Floats, WordEncoder
from core.errors import SetupError
from core.text.tokens import KEPT_WORDS
from core.urgent import features
from core.urgent.sources import SUBJECTS, situations

MODEL = Path(__file__).with_name("model.npz")
PROBE = ("a", "sentence", "by", "which", "to", "know", "the", "encoder")
WEIGHT_STEP = 0.1  # the wording's weights are stored as whole numbers of these
ANY = "any"
LABELS = (ANY, *SUBJECTS, *(f"{s}.{name}" for s in SUBJECTS for name in situations(s)))

_UNSEEN = 1.0  # the squared strength of each word, so that unknown words dilute known ones


class Vocabulary:
    def __init__(self, names: Sequence[str], strengths: Floats) -> None:
        self._numbers = {name: number for number, name in enumerate(names)}
        self._strengths, self.size = strengths, len(names)
        self._of_word = lru_cache(maxsize=KEPT_WORDS)(self._number_word)

    def vector(self, words: Sequence[str]) -> tuple[list[int], Floats]:
        """The numbers of a passage's known features, and their values."""
        found = {*map(self._numbers.get, features.of_context(words))}.union(
            *map(self._of_word, words)
        )
        numbers = sorted(number for number in found if number is not None)
        values = self._strengths[numbers]
        return numbers, values / sqrt(values @ values + _UNSEEN * (len(words) + 1))

    def rarity(self, word: str) -> float:
        """From near 0 for the examples' commonest word, to 1 for one that they lack."""
        number = self._of_word(word)[0]
        return 1.0 if number is None else float(self._strengths[number])

    def _number_word(self, word: str) -> tuple[int | None, ...]:
        return tuple(map(self._numbers.get, features.of_word(word)))


def centred_encoding(words: Sequence[str], encoder: WordEncoder) -> Encoding:
    kept, vectors, whole = encoder.encode(words)
    return Encoding(kept, encoder.centred(vectors), encoder.centred(whole))


def pooled(encoding: Encoding) -> Floats:
    """The mean tells what a text is about. The maximum keeps one alarming word from being lost."""
    return np.concatenate([encoding.whole, encoding.vectors.max(axis=0)])


def evidence(scores: Floats) -> Floats:
    """Of an emergency, along the last axis. A vague text scores for ANY, but for no subject."""
    return (scores[..., 0] + scores[..., 1 : 1 + len(SUBJECTS)].max(axis=-1)) / 2  # type: ignore[no-any-return]


class Classifier:
    """Scores are log odds, one for each of LABELS."""

    def __init__(self, arrays: Arrays) -> None:
        if unpack(arrays["labels"]) != [*LABELS]:
            raise SetupError(f"{MODEL} was fitted for other situations. Refit it.")
        self.languages = unpack(arrays["languages"])  # those that it was fitted on
        self._arrays = {
            name: np.ascontiguousarray(array, np.float32 if array.dtype == np.float16 else None)
            for name, array in arrays.items()
        }
        self._vocabulary = Vocabulary(unpack(arrays["features"]), self._arrays["strengths"])
        self.everyday_words = frozenset(unpack(arrays["everyday_words"]))
        self.rarity = self._vocabulary.rarity

    def understands(self, encoder: WordEncoder) -> bool:
        """Whether this is the encoder that the model was fitted with, or a close copy."""
        vector, probe = centred_encoding(PROBE, encoder).whole, self._arrays["probe"]
        return vector.shape == probe.shape and float(vector @ probe) > 0.9

    def wording(self, words: Sequence[str]) -> Floats:
        numbers, values = self._vocabulary.vector(words)
        weights = self._arrays["weights"].take(numbers, axis=0)
        return values @ weights * WEIGHT_STEP + self._arrays["biases"]  # type: ignore[no-any-return]

    def meaning(self, encoding: Encoding) -> Floats:
        arrays, inputs = self._arrays, pooled(encoding)
        hidden = np.maximum(inputs @ arrays["hidden"] + arrays["hidden_biases"], 0)
        outputs = [hidden @ arrays["output"], encoding.whole @ arrays["situations"]]
        return np.concatenate(outputs) + arrays["output_biases"]  # type: ignore[no-any-return]

    def calibrated(self, wording: Floats, meaning: Floats | None, language: str) -> Floats:
        """The first score, for ANY, decides. The others choose the subject and situation."""
        language = language if language in self.languages else "en"
        parts = np.array([wording] if meaning is None else [wording, meaning])
        name = "wording" if meaning is None else "both"
        *slopes, bias = self._arrays[f"calibration.{name}.{language}"]
        scores: Floats = np.array(slopes) @ parts
        scores[0] = slopes @ evidence(parts) + bias
        return scores


@cache
def shipped_classifier() -> Classifier:
    if (arrays := load(MODEL)) is None:
        raise SetupError(f"{MODEL} is missing or damaged. Install Botsa again.")
    return Classifier(arrays)
