"""Finds the texts that ask the same thing, with shipped weights and no training."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import exp
from pathlib import Path

import numpy as np

from core.duplicates.features import PAIR_FEATURES, EncodedText, encode_text, pair_features
from core.encoders import Encoder, LetterEncoder
from core.text.language import Language

WEIGHTS = Path(__file__).with_name("weights.json")
_TRIED_LEADERS = 2
_WORTH_TRYING = 0.4  # as a cosine
_BLOCK = 256


def shipped_classifier(*, with_encoder: bool) -> Callable[[EncodedText, EncodedText], float]:
    """The probability that one answer serves both texts."""
    saved = json.loads(WEIGHTS.read_bytes())["encoder" if with_encoder else "letters"]
    weights, bias = np.array([saved[measure] for measure in PAIR_FEATURES]), saved["bias"]
    return lambda first, second: 1 / (1 + exp(-(weights @ pair_features(first, second) + bias)))


def group_texts(
    texts: Sequence[Sequence[str]], encoder: Encoder | None, language: Language
) -> list[list[int]]:
    """Each text joins an earlier one that leads a group, so that no group drifts off subject."""
    model, chance = encoder or LetterEncoder(), shipped_classifier(with_encoder=bool(encoder))
    places: dict[tuple[str, ...], list[int]] = {}
    for place, words in enumerate(texts):
        places.setdefault(tuple(words), []).append(place)
    distinct = list(places)
    leaders: list[EncodedText] = []
    groups: list[list[int]] = []
    meanings = np.zeros((len(distinct), model.size), np.float32)  # the leaders'
    with ThreadPoolExecutor(2) as pool:
        for start in range(0, len(distinct), _BLOCK):
            block = distinct[start : start + _BLOCK]
            encoded = list(pool.map(lambda words: encode_text(words, model, language), block))
            earlier = len(leaders)
            known = np.array([text.whole for text in encoded]) @ meanings[:earlier].T
            for words, text, row in zip(block, encoded, known, strict=True):
                near = np.concatenate([row, meanings[earlier : len(leaders)] @ text.whole])
                close = np.flatnonzero(near > _WORTH_TRYING)
                tried = close[near[close].argsort()[-_TRIED_LEADERS:]].tolist()
                best, group = max(((chance(text, leaders[n]), n) for n in tried), default=(0, 0))
                if best < 0.5:
                    group, meanings[len(leaders)] = len(leaders), text.whole
                    leaders.append(text)
                    groups.append([])
                groups[group] += places[words]
    return sorted(map(sorted, groups), key=len, reverse=True)
