"""Fits core/duplicates/weights.json: python -m training.pairs SETS_FOLDER"""

import json
import sys
from pathlib import Path
from random import Random

import numpy as np

from core.duplicates.features import PAIR_FEATURES, encode_text, pair_features
from core.duplicates.pretrained import WEIGHTS
from core.encoders import LetterEncoder
from training.scorer import fit_logistic, named
from training.sets import FITTED_ON, encoder, public_set, starter_set


def fit_pairs(sets, model):
    """Each query with one that has the same answer, and with the likest that has another."""
    rows, labels, weights = [], [], []
    random = Random(0)
    for faq_set in sets:
        questions = [question for question in faq_set.questions[faq_set.name] if question.expected]
        texts = [encode_text(faq_set.words(q.text), model, faq_set.language) for q in questions]
        meanings = np.array([text.whole for text in texts])
        for n, question in enumerate(questions):
            nearest = [m for m in np.argsort(-meanings @ meanings[n]).tolist() if m != n]
            same = [m for m in nearest if set(question.expected) & set(questions[m].expected)]
            pairs = [(next(m for m in nearest if m not in same), False)]
            for other, label in pairs + [(random.choice(same[:3]), True) for _ in same[:1]]:
                rows.append(pair_features(texts[n], texts[other]))
                labels.append(label)
                weights.append(1 / len(questions))
    fitted = fit_logistic(np.array(rows, float), labels, np.array(weights), 100)
    return named((*PAIR_FEATURES, "bias"), fitted)


if __name__ == "__main__":
    sets = [*(public_set(Path(sys.argv[1]) / name) for name in FITTED_ON), starter_set()]
    encoders = {"encoder": encoder(), "letters": LetterEncoder()}
    saved = {name: fit_pairs(sets, model) for name, model in encoders.items()}
    WEIGHTS.write_text(json.dumps(saved, indent=2) + "\n", encoding="utf-8")
