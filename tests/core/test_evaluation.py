import random
from contextlib import suppress
from types import SimpleNamespace

import pytest

from core.errors import InputError
from core.evaluation.fitting import fit_thresholds
from core.evaluation.metrics import Cut, at_most, calibration, confusions, cuts, figures
from core.evaluation.plots import plots
from core.evaluation.questions import Question, read_questions
from core.evaluation.report import EvaluationReport
from core.evaluation.trials import Trial, try_question
from core.knowledge import Thresholds
from core.verdict import Match, Verdict
from tests.content import entry

ENTRIES = [entry(id, f"About {id}?", "So.") for id in ("a", "b", "c", "d", "e", "f", "Late fees")]
CURRENT = Thresholds(answer=0.7, menu=0.2)


def tried(expected, decision, confidence, ranking="abcdef"):
    by_id = {one.id: one for one in ENTRIES}
    matches = tuple(Match(by_id[id], confidence) for id in ranking)
    verdict = Verdict("", "", decision, matches, menu_size=2 if decision == "menu" else 0)
    engine = SimpleNamespace(ask=lambda text, limit: verdict)
    return try_question(engine, Question(f"{expected} at {confidence}", tuple(expected)))


def judged(confidence, is_right, *, decision=None, is_in_faq=False):
    decision = decision or ("answer" if confidence >= CURRENT.answer else "menu")
    rank = 1 if is_right else None
    return Trial(Question("", ("a",), is_in_faq), decision, "a", confidence, rank, is_right)


TRIALS = [
    tried("ca", "answer", 0.95),
    tried("b", "answer", 0.85),
    tried("b", "menu", 0.55),
    tried("f", "menu", 0.55),
    tried("a", "none", 0.0, ranking=""),
    tried("", "answer", 0.85),
    tried("", "menu", 0.35),
    tried("", "none", 0.05),
    tried("", "urgent", 0.05),
]
REJECTED = [tried("", "none", 0.05)] * 50


def questions(tmp_path, text):
    (tmp_path / "q.csv").write_text(text)
    return read_questions(tmp_path / "q.csv", ENTRIES)


def test_expected_holds_any_number_of_ids(tmp_path):
    read = questions(tmp_path, 'Text,Expected\n1,a b\n2,\n3,Late fees\n4,"a; Late fees"\nabout A,a')
    assert [q.expected for q in read] == [
        ("a", "b"),
        (),
        ("Late fees",),
        ("a", "Late fees"),
        ("a",),
    ]
    assert [q.is_in_faq for q in read] == [False] * 4 + [True]
    assert len(EvaluationReport.about(read).notes) == 2  # too few, and one is a copy


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("text,expected\nhi,a\nho,a z", "row 3: the FAQ has no entry with the id 'z'"),
        ("text,expected\n,a", "row 2: the text is empty"),
        ("text\nhi", 'no column named "expected"'),
        ("text,expected\n", "no questions"),
    ],
)
def test_bad_questions_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        questions(tmp_path, text)


def test_figures_match_a_count_on_paper():
    wanted = {
        "recall_at_1": 20,
        "recall_at_5": 60,
        "recall_at_10": 80,
        "mrr": (1 + 1 / 2 + 1 / 2 + 1 / 6) / 5,
        "precision": 100 / 3,
        "direct": 20,
        "reach": 40,
        "rejection_rate": 25,
        "false_answers": 25,
        "false_menus": 25,
        "urgent": 100 / 9,
        "calibration_error": 100 * (0.05 + 1.7 + 1.1 + 0.35 + 0.1) / 9,
    }
    assert {name: figures(TRIALS)[name] for name in wanted} == pytest.approx(wanted)


def test_a_figure_with_nothing_behind_it_is_none():
    found = figures([tried("", "none", 0.1)])
    assert found["mrr"] is found["precision"] is found["recall_at_1"] is None


def test_equal_confidences_are_never_split():
    assert cuts(TRIALS)[:2] == [Cut(0.95, 1, 0), Cut(0.85, 3, 2)]
    assert [bin.count for bin in calibration([judged(1.0, True), judged(0.9, True)])] == [2]


def test_confusions_that_were_sent_come_first():
    found = [(c.expected, c.got, c.count, c.sent) for c in confusions(TRIALS, ENTRIES)]
    assert found == [("b", "a", 2, 1), (None, "a", 2, 1), ("f", "a", 1, 0)]


def test_the_bound_is_the_exact_binomial_one():
    assert at_most(0, 59) < 0.05 < at_most(0, 58)
    assert at_most(1, 10) == pytest.approx(0.3942, abs=1e-4)


def test_the_threshold_stops_where_errors_begin():
    trials = [judged(0.9, True)] * 95 + [judged(0.6, True)] * 30 + [judged(0.55, False)] * 9
    assert fit_thresholds(trials, CURRENT, 0.05).thresholds.answer == 0.9  # too easy to lower it
    fit = fit_thresholds(trials + REJECTED, CURRENT, 0.05)
    assert (fit.thresholds, fit.answered, fit.wrong) == (Thresholds(0.6, 0.2), 125, 0)


def test_an_unlikely_match_is_never_sent_however_lucky_the_sample():
    trials = [judged(0.8, True)] * 90 + [judged(0.3, True)] * 90
    assert fit_thresholds(trials + REJECTED, CURRENT, 0.05).thresholds.answer == 0.8


@pytest.mark.parametrize(
    "no_evidence",
    [{"is_in_faq": True}, {"decision": "urgent"}, {"decision": "menu"}],
)
def test_a_small_sample_is_refused(no_evidence):
    trials = [judged(0.9, True)] * 89 + [judged(0.9, True, **no_evidence)] * 50
    with pytest.raises(InputError, match=r"at least 90 .* give 89\."):
        fit_thresholds(trials, CURRENT, 0.05)


def test_a_rate_out_of_reach_is_refused():
    with pytest.raises(InputError, match="20 wrong of 100"):
        fit_thresholds([judged(0.9, n >= 20) for n in range(100)], CURRENT, 0.05)


def test_luck_seldom_passes_a_rate_that_no_threshold_meets():
    """The worst case: at every threshold, the true rate is just over the chosen one."""
    chance, passed = random.Random(1), 0
    for _ in range(200):
        trials = [judged(chance.uniform(0.5, 1), chance.random() > 0.051) for _ in range(400)]
        with suppress(InputError):
            fit_thresholds(trials + REJECTED, CURRENT, 0.05)
            passed += 1
    assert passed <= 0.1 * 200


def test_plots_are_drawn_even_for_a_method_that_never_answers():
    drawn = plots({"hybrid": TRIALS, "vsm": [tried("", "urgent", 0.0)]})
    assert [content[:4] for content in drawn.values()] == [b"\x89PNG"] * 2
