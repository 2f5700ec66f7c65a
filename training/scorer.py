"""Fits the matcher's weights: python -m training.scorer SETS_FOLDER [CACHE_FOLDER]"""

import json
import sys
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from core.knowledge import Thresholds
from core.matching.corpus import digest
from core.matching.features import FEATURES, features_fingerprint
from core.matching.scorer import CONFIDENCE_INPUTS, LEAD, PROFILES, WEIGHTS, Scorer, lead
from training.sets import FITTED_ON, STARTER, indexed_sets, out_of_scope

# What describes the text or the FAQ, and not the match, has no say in the order.
NOT_FOR_ORDER = ("other_term", "uncovered", "has_answer", "phrasings", "length")
FOR_ORDER = [name for name in FEATURES if name not in NOT_FOR_ORDER]
FOR_CONFIDENCE = [name for name in FEATURES if name not in ("regression", "matched", "negation")]
AGAINST = ("not_for", "negation")
# The answer threshold is the lowest at which this share of direct answers is right, as a mean over
# the public sets. fire is left out of it: many of its unanswerable queries do have an entry.
PRECISION, WELL_LABELLED = 0.95, set(FITTED_ON) - {"fire"}
MENU = 0.2  # a menu needs at least this chance that its first entry is right
STRANGERS = 60  # other FAQs' queries, and as much small talk, so that each FAQ meets texts off it


class Examples(NamedTuple):
    features: np.ndarray  # query, candidate, feature
    right: np.ndarray  # query, candidate
    weights: np.ndarray
    is_not_for: np.ndarray  # only one candidate is known to be wrong, and the rest count as right
    is_own: np.ndarray  # one of the set's own queries
    is_answerable: np.ndarray


def gather(faq_set, sets):
    ids = np.array([entry.id for entry in faq_set.knowledge.entries])
    own = [question for questions in faq_set.questions.values() for question in questions]
    strangers = out_of_scope(held_out=True)[: None if len(sets) == 1 else STRANGERS]
    if len(ids) < 1_000:  # a large FAQ on many subjects may well answer another's query
        others = [
            s for s in sets if s.family != faq_set.family and len(s.knowledge.entries) < 1_000
        ]
        texts = [question.text for other in others for question in other.questions[other.name]]
        strangers += Random(0).sample(texts, min(len(texts), STRANGERS))
    groups = [
        (1 if faq_set.name in (*FITTED_ON, STARTER) else 0.5, [(q.text, q.expected) for q in own]),
        (0.3 if len(sets) == 1 else 0.1, [(text, ()) for text in strangers]),
        (0.2, [(text, (id,)) for text, id in faq_set.not_for + reworded_not_for(faq_set)]),
    ]
    rows = []
    for number, (weight, labelled) in enumerate(groups):
        for text, named in labelled:
            words = faq_set.words(text)
            if not faq_set.index.holders(digest(words))[0]:  # a phrasing needs no weights
                entries, features = faq_set.index.candidates(words)
                right = np.isin(ids[entries], named, invert=number == 2)
                rows.append(
                    (
                        features.T,
                        right,
                        weight / len(labelled),
                        number == 2,
                        number == 0,
                        number == 0 and bool(named),
                    )
                )
    return Examples(*map(np.array, zip(*rows, strict=True)))


def reworded_not_for(faq_set):
    """Texts that entries are not for, each with one of its short words left out."""
    random, reworded = Random(0), []
    for entry in faq_set.knowledge.entries:
        for words in map(str.split, entry.not_for[:1]):
            words.remove(min(random.sample(words, len(words)), key=len))
            reworded.append((" ".join(words), entry.id))
    return reworded


def fit_scorer(gathered, without=()):
    """`gathered` has each set's examples by its name."""
    joined = Examples(*map(np.concatenate, zip(*gathered.values(), strict=True)))
    order = fit_order(joined, [name in FOR_ORDER and name not in without for name in FEATURES])
    inputs, right = best_entries(joined, order)
    used = [name in (*FOR_CONFIDENCE, *LEAD) and name not in without for name in CONFIDENCE_INPUTS]
    known = ~(joined.is_not_for & right)
    confidence = fit_logistic(inputs[known] * used[:-1], right[known], joined.weights[known], 1_000)
    public = []
    for name in gathered.keys() & WELL_LABELLED or gathered.keys() & {STARTER} or gathered:
        inputs, right = best_entries(gathered[name], order)
        chances = 1 / (1 + np.exp(-inputs @ confidence[:-1] - confidence[-1]))
        public.append((chances[gathered[name].is_own], right[gathered[name].is_own]))
    thresholds = Thresholds(answer_threshold(public), MENU)
    return Scorer(order.astype(np.float32), confidence.astype(np.float32), thresholds)


def fit_order(examples, used):
    """Conditional logistic regression: the right entries should win among the candidates."""
    spread = examples.features.std(axis=(0, 1)) + 1e-6
    has = examples.right.any(axis=1)
    features, right = (examples.features[has] / spread)[..., used], examples.right[has]
    weights = examples.weights[has] / examples.weights[has].sum()

    def loss(order):
        shares = softmax(features @ order, axis=1)
        won = (shares * right).sum(axis=1) + 1e-9
        soft = won + 0.003  # a wrong label must not cost without limit
        pull = (shares - shares * right / won[:, None]) * (weights * won / soft)[:, None]
        gradient = np.tensordot(pull, features, 2) + 0.004 * order
        return 0.002 * order @ order - weights @ np.log(soft), gradient

    # With a handful of FAQs, a free weight learns their quirks. So each may pull one way only.
    bounds = [(None, 0) if name in AGAINST else (0, None) for name in compress(FEATURES, used)]
    order = np.zeros(len(spread))
    order[used] = minimize(loss, np.zeros(sum(used)), jac=True, bounds=bounds).x
    return order / spread


def best_entries(examples, order):
    """The confidence model's inputs for each query's best entry, and whether that is right."""
    scores = examples.features @ order
    best = (np.arange(len(scores)), scores.argmax(axis=1))
    leads = [lead(sorted(row, reverse=True)) for row in scores.tolist()]
    return np.column_stack([examples.features[best], leads]), examples.right[best]


def fit_logistic(inputs, labels, weights, inverse_penalty):
    """The slopes and then the bias. The penalty is on standardised inputs."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    model = LogisticRegression(C=inverse_penalty, max_iter=1_000, tol=1e-6)
    model.fit((inputs - mean) / spread, labels, weights / weights.sum())
    slopes = model.coef_[0] / spread
    return np.append(slopes, model.intercept_[0] - slopes @ mean)


def answer_threshold(sets):
    for threshold in np.arange(0.5, 0.99, 0.005).round(3).tolist():
        sent = [right[chances >= threshold] for chances, right in sets]
        if fmean(one.mean() if len(one) else 1 for one in sent) >= PRECISION:
            break
    return threshold


def named(names, weights):
    return {name: round(float(weight), 4) for name, weight in zip(names, weights, strict=True)}


def main(folder, cache_dir=None):
    saved = {"fingerprint": features_fingerprint()}
    for profile in PROFILES:
        sets = indexed_sets(folder, profile, cache_dir)
        scorer = fit_scorer({faq_set.name: gather(faq_set, sets) for faq_set in sets})
        saved[profile] = {
            "order": named(FEATURES, scorer.order),
            "confidence": named(CONFIDENCE_INPUTS, scorer.confidence),
            "thresholds": asdict(scorer.thresholds),
        }
        print(profile, scorer.thresholds)
    WEIGHTS.write_text(json.dumps(saved, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
