"""Finds the texts that ask the same thing, with shipped weights and no training."""

import json
from collections.abc import Callable, Sequence
from math import exp
from pathlib import Path

import numpy as np

from core.duplicates.features import PAIR_FEATURES, EncodedText, encode_text, pair_features
from core.encoders import Encoder, LetterEncoder
from core.text.language import Language

WEIGHTS = Path(__file__).with_name("weights.json")
_TRIED = 2
_WORTH_TRYING = 0.4  # as a cosine


def shipped_classifier(*, with_encoder: bool) -> Callable[[EncodedText, EncodedText], float]:
    """The probability that one answer serves both texts."""
    saved = json.loads(WEIGHTS.read_bytes())["encoder" if with_encoder else "letters"]
    weights, bias = np.array([saved[measure] for measure in PAIR_FEATURES]), saved["bias"]
    return lambda first, second: 1 / (1 + exp(-(weights @ pair_features(first, second) + bias)))


def duplicate_test(
    known: Sequence[Sequence[str]], encoder: Encoder | None, language: Language
) -> Callable[[Sequence[str]], bool]:
    """Whether a text asks the same as any of the `known` ones, of which there must be some."""
    model, chance = encoder or LetterEncoder(), shipped_classifier(with_encoder=bool(encoder))
    others = [encode_text(words, model, language) for words in known]
    meanings, exact = np.array([other.whole for other in others]), set(map(tuple, known))

    def is_duplicate(words: Sequence[str]) -> bool:
        text = encode_text(words, model, language)
        near = meanings @ text.whole
        tried = (others[n] for n in near.argsort()[-_TRIED:] if near[n] > _WORTH_TRYING)
        return tuple(words) in exact or any(chance(text, other) >= 0.5 for other in tried)

    return is_duplicate
