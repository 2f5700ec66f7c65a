"""Measures how alike two texts are, in ways that fit any subject."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

from core.encoders import MAX_TOKENS, Floats, WordEncoder, unit
from core.matching.wording import is_negated, rarity
from core.text.language import Language
from core.text.parts import question_kind

PAIR_FEATURES = (
    *("meaning", "focus", "least_covered", "most_covered", "least_shared", "most_shared"),
    *("least_missed", "most_missed", "negation", "other_kind", "shorter", "longer"),
)
_PIECE = MAX_TOKENS // 2  # words that the encoder reads at once
_MAX_WORDS = 4 * _PIECE


class EncodedText(NamedTuple):
    whole: Floats
    focus: Floats  # the meaning with rare words weighted up
    vectors: Floats
    stems: list[str]
    weights: Floats
    kind: str | None
    negated: bool


def encode_text(words: Sequence[str], encoder: WordEncoder, language: Language) -> EncodedText:
    starts = range(0, min(len(words), _MAX_WORDS), _PIECE)
    pieces = [encoder.encode(words[at : at + _PIECE]) for at in starts] or [encoder.encode(["?"])]
    kept = [word for piece in pieces for word in piece.words]
    vectors = np.concatenate([piece.vectors for piece in pieces])
    weights = np.array([rarity(word, language) for word in kept], np.float32)
    sizes = np.array([len(piece.words) for piece in pieces], np.float32)
    return EncodedText(
        encoder.centred(unit(sizes @ np.array([piece.whole for piece in pieces]))),
        encoder.centred(unit(weights @ vectors)),
        encoder.centred(vectors),
        [language.stem(word) for word in kept],
        weights,
        question_kind(kept, language),
        is_negated(kept, language),
    )


def pair_features(first: EncodedText, second: EncodedText) -> list[float]:
    """The PAIR_FEATURES, which are the same either way round."""
    alike = first.vectors @ second.vectors.T
    covered, shared, missed = [], [], []
    for text, other, best in ((first, second, alike.max(1)), (second, first, alike.max(0))):
        stems = set(other.stems)
        same = np.array([stem in stems for stem in text.stems])
        best, total = np.maximum(best, same), text.weights.sum()
        covered.append(float(text.weights @ best / total))
        shared.append(float(text.weights @ same / total))
        missed.append(float((text.weights * (1 - best)).max()))
    return [
        float(first.whole @ second.whole),
        float(first.focus @ second.focus),
        *sorted(covered),
        *sorted(shared),
        *sorted(missed),
        first.negated != second.negated,
        bool(first.kind and second.kind and first.kind != second.kind),
        *sorted(log(len(text.stems)) for text in (first, second)),
    ]
