"""Each set under weights fitted without its family, the ablation, and the papers' methods.

usage: python -m benchmarks.accuracy SETS_FOLDER [--profile NAME] [--cache FOLDER] [--papers]
"""

import argparse
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from core.evaluation.metrics import cuts, figures
from core.evaluation.trials import Trial, trial_of
from core.matching.matcher import Matcher
from core.matching.scorer import ENCODER, NO_ENCODER
from core.text.tokens import parse
from training.scorer import FOR_CONFIDENCE, FOR_ORDER, best_entries, fit_scorer, gather
from training.sets import FITTED_ON, encoder, indexed_sets, public_set

COLUMNS = ("top1", "top3", "ap", "precision", "direct", "reach", "false_answers", "false_menus")
RECALLS = tuple(f"recall_at_{depth}" for depth in (1, 5, 10, 15))


def table(title, rows, columns):
    print(f"\n| {title} | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for name, row in rows:
        print(f"| {name} | {' | '.join(f'{row[key] or 0:.1f}' for key in columns)} |", flush=True)


def run(matcher, faq_set, limit=5):
    return {
        name: scores([trial_of(q, matcher.match(parse(q.text), limit=limit)) for q in questions])
        for name, questions in faq_set.questions.items()
    }


def scores(trials: list[Trial]):
    ranks = [trial.rank or 99 for trial in trials if trial.question.expected]
    area = right = 0
    for cut in cuts(trials):
        gained, right = cut.answered - cut.wrong - right, cut.answered - cut.wrong
        area += gained * right / cut.answered
    found = figures(trials)
    return found | {
        "top1": found["recall_at_1"],
        "top3": 100 * fmean(rank <= 3 for rank in ranks),
        "ap": 100 * area / len(ranks),
    }


def mean(rows):
    return {key: fmean(row[key] or 0 for row in rows) for key in rows[0]}


def left_out(sets, gathered, profile, without=()):
    """For each family, weights fitted to the others."""
    return {
        family: fit_scorer(
            {s.name: gathered[s.name] for s in sets if s.family != family}, profile, without
        )
        for family in {faq_set.family for faq_set in sets}
    }


def held_out_rows(sets, gathered, profile):
    scorers, public = left_out(sets, gathered, profile), []
    for faq_set in sets:
        rows = run(faq_set.matcher(scorers[faq_set.family]), faq_set)
        public += rows.values() if faq_set.name in FITTED_ON else []
        yield from rows.items()
    yield "**mean of the public sets**", mean(public)


def ablation_rows(sets, gathered, profile):
    """Means over all sets. A feature is left out of the weights, and not out of recall."""
    for feature in ("nothing", *dict.fromkeys([*FOR_ORDER, *FOR_CONFIDENCE])):
        scorers, rows = left_out(sets, gathered, profile, [feature]), []
        for faq_set in sets:
            scorer, examples = scorers[faq_set.family], gathered[faq_set.name]
            inputs, right = (part[examples.is_own] for part in best_entries(examples, scorer.order))
            right = right[np.argsort(-inputs @ scorer.confidence[:-1])]
            area = right @ (right.cumsum() / np.arange(1, len(right) + 1))
            count = examples.is_answerable.sum()
            rows.append({"top1": 100 * right.sum() / count, "ap": 100 * area / count})
        yield feature, mean(rows)


def paper_rows(folder):
    sets = [public_set(folder / name) for name in FITTED_ON]
    with TemporaryDirectory() as cache_dir:
        for method in ("vsm", "ihafr", "hybrid"):
            rows = {}
            for one in sets:
                opening = (
                    Path(cache_dir),
                    encoder(),
                    method,
                    True,
                    lambda step: None,
                    one.language,
                )
                rows |= run(Matcher.open(one.knowledge, *opening), one, limit=15)
            yield f"{method}, fire", rows["fire"]
            yield f"{method}, mean", mean(list(rows.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--profile", choices=(ENCODER, NO_ENCODER), default=ENCODER)
    parser.add_argument(
        "--cache", type=Path, help="keeps indexes; empty it when their code changes"
    )
    parser.add_argument("--papers", action="store_true", help="compare the three methods instead")
    options = parser.parse_args()
    if options.papers:
        table("method", paper_rows(options.sets), RECALLS)
        return
    sets = indexed_sets(options.sets, options.profile, options.cache)
    gathered = {faq_set.name: gather(faq_set, sets) for faq_set in sets}
    table("set", held_out_rows(sets, gathered, options.profile), COLUMNS)
    table("without", ablation_rows(sets, gathered, options.profile), ("top1", "ap"))


if __name__ == "__main__":
    main()
