"""What every encoder takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

MAX_TOKENS = 128


def unit(vectors: Floats) -> Floats:
    """Each vector along the last axis at length 1, or 0 where it has no length."""
    if vectors.ndim == 1:
        return vectors * (float(vectors @ vectors) + 1e-12) ** -0.5  # type: ignore[no-any-return]
    return vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-12)[..., None]  # type: ignore[no-any-return]


class Encoding(NamedTuple):
    words: Sequence[str]  # those that there was room for
    vectors: Floats  # a unit row for each of them
    whole: Floats  # the unit vector of the text


class WordEncoder(ABC):
    """Thread-safe."""

    fingerprint: str
    size: int

    @abstractmethod
    def encode(self, words: Sequence[str]) -> Encoding: ...

    def centred(self, vectors: Floats) -> Floats:
        """Unit vectors whose cosine is near 0 for texts that have nothing in common."""
        return vectors
