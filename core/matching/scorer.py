"""The final logistic model: from features to the probability that an entry answers the text."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import exp, log
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.encoders import Encoder, Floats
from core.knowledge import Thresholds
from core.languages import ENGLISH
from core.matching.features import FEATURES
from core.text.language import Language

WEIGHTS = Path(__file__).with_name("weights.json")
# Each has its own weights.
PROFILES = ("no encoder", "encoder", "adapted encoder", "gloss", "adapted gloss")
NO_ENCODER, ENCODER, ADAPTED, GLOSS, ADAPTED_GLOSS = PROFILES
LEAD = ("score", "log_share", "log_odds")
CONFIDENCE_INPUTS = (*FEATURES, *LEAD, "bias")
PHRASINGS_PLACE = list(FEATURES).index("phrasings")
FEW_PHRASINGS = 0.75  # that feature's value at about ten phrasings
_RIVALS = 4  # only these share with the best, so that asking for more entries changes nothing


def profile_of(encoders: Sequence[Encoder], language: Language) -> str:
    if not encoders:
        return NO_ENCODER
    general, adapted = (ENCODER, ADAPTED) if language.code == ENGLISH else (GLOSS, ADAPTED_GLOSS)
    return adapted if encoders[0].is_adapted else general


def lead(ordered_scores: list[float]) -> tuple[float, float, float]:
    """How clearly the first of these scores wins, as LEAD names it."""
    # A tiny FAQ lacks rivals. An unrelated entry, which scores about 0, stands in for each.
    best, *others = [*ordered_scores, *[0.0] * _RIVALS][: _RIVALS + 1]
    against = max(sum(exp(score - best) for score in others), 1e-3)
    return best, -log(1 + against), -log(against)


@dataclass(frozen=True, slots=True)
class Scorer:
    """One set of weights orders the entries, and another says whether the first is right."""

    order: Floats  # for each of FEATURES
    confidence: Floats  # for each of CONFIDENCE_INPUTS
    thresholds: Thresholds
    # For an entry with few phrasings. The starter's own entries have many, and added ones do not.
    confidence_if_few: Floats | None = None

    @classmethod
    def shipped(cls, profile: str) -> Self:
        saved = json.loads(WEIGHTS.read_text(encoding="utf-8"))[profile]

        def weights(part: str, names: Iterable[str]) -> Floats:
            return np.array([saved[part][name] for name in names], np.float32)

        has_few = "confidence_if_few" in saved
        return cls(
            weights("order", FEATURES),
            weights("confidence", CONFIDENCE_INPUTS),
            Thresholds(**saved["thresholds"]),
            weights("confidence_if_few", CONFIDENCE_INPUTS) if has_few else None,
        )

    def score(self, features: Floats) -> tuple[NDArray[np.intp], list[float]]:
        """The columns, best first, and the probability of each."""
        scores = self.order @ features
        order = (-scores).argsort(kind="stable")
        ordered: list[float] = scores[order].tolist()
        best, weights = features[:, order[0]].tolist(), self.confidence
        if self.confidence_if_few is not None and best[PHRASINGS_PLACE] < FEW_PHRASINGS:
            weights = self.confidence_if_few
        odds = float(weights @ [*best, *lead(ordered), 1])
        return order, [exp(score - ordered[0]) / (1 + exp(-odds)) for score in ordered]

    def reasons(self, features: Floats, column: int) -> dict[str, float]:
        """What each feature adds to this column's score, against the candidates' mean."""
        pulls = self.order * (features[:, column] - features.mean(axis=1))
        described = zip(FEATURES.values(), pulls.tolist(), self.order.tolist(), strict=True)
        return {description: pull for description, pull, weight in described if weight}
