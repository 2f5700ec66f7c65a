from itertools import permutations

import numpy as np
import pytest

from core.duplicates.pairs import Pair, read_pairs
from core.duplicates.pretrained import duplicate_test
from core.duplicates.scoring import score_pairs
from core.errors import InputError
from core.matching.difference_classifier import DifferenceClassifier
from core.matching.tfidf import Tfidf
from core.text.language import load_language

THINGS = [
    "passport",
    "licence",
    "bicycle",
    "invoice",
    "window",
    "parcel",
    "ladder",
    "kettle",
    "mattress",
    "fence",
]


def pairs_about(things):
    same = [Pair(f"how do i replace my {t}", f"how can a {t} be replaced", True) for t in things]
    other = permutations(things, 2)
    return same + [
        Pair(f"how do i replace my {a}", f"what does a {b} cost", False) for a, b in other
    ]


@pytest.mark.parametrize("method", ["hybrid", "paper"])
def test_a_trained_classifier_scores_new_pairs_without_reading_their_labels(method, encoder, index):
    training, asked = pairs_about(THINGS[:8]), pairs_about(THINGS[8:])
    chances = score_pairs(training, asked, method, encoder, index)
    assert [chance > 0.5 for chance in chances] == [pair.duplicate for pair in asked]
    flipped = [pair._replace(duplicate=not pair.duplicate) for pair in asked]
    assert score_pairs(training, flipped, method, encoder, index) == chances


def test_the_quick_way_to_score_against_phrasings_gives_the_papers_odds():
    texts = [["a", "b"], ["b", "c", "c"], ["d"]]
    tfidf = Tfidf.fit(texts)
    weights = np.arange(tfidf.size, dtype=np.float32) - 2
    classifier = DifferenceClassifier({"weights": weights, "bias": np.array(0.5)})
    numbers, values = np.zeros((3, 4), np.int16), np.zeros((3, 4), np.float32)
    for row, terms in enumerate(map(tfidf.terms, texts)):
        numbers[row, : len(terms.numbers)], values[row, : len(terms.numbers)] = terms
    expected = classifier.odds(tfidf.matrix([["a", "c"]] * 3), tfidf.matrix(texts))
    found = classifier.odds_against(tfidf.terms(["a", "c"]), numbers, values)
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_duplicate_of_a_known_text_is_found_by_meaning(encoder, index):
    known = ["what is the price of maize", "where can i get a mosquito net"]
    texts = ["where do i get mosquito nets", known[0], "where can i get a passport", ""]
    is_known = duplicate_test([text.split() for text in known], encoder, load_language("en", index))
    assert [is_known(text.split()) for text in texts] == [True, True, False, False]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,b,maybe\n", "'maybe', not 1 or 0"),
        ("a,,1\n", "one of the two texts is empty"),
        ("a,b,1\n" * 9, "9 duplicates and 0 other pairs"),
    ],
)
def test_a_fault_in_the_training_file_is_named(tmp_path, rows, cause):
    (file := tmp_path / "pairs.csv").write_text("first,second,duplicate\n" + rows)
    with pytest.raises(InputError, match=cause):
        read_pairs(file, labelled=True)
