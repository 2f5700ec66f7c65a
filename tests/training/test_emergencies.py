"""The classifier's examples, and fitting it."""

import csv
from collections import defaultdict

import pytest

from benchmarks.urgent import DEFAULT
from core import cache
from core.urgent import classifier, sources
from core.urgent.respelling import Respeller
from core.urgent.words import as_typed, without_stops
from training import emergencies
from training.emergency_texts import training_rows


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return training_rows(Respeller(tmp_path_factory.mktemp("urgent")))


def words_of(text):
    return tuple(without_stops(as_typed(text)))


def test_the_shipped_model_was_fitted_from_the_present_sources(rows, encoder):
    fitted_from = cache.unpack(cache.load(classifier.MODEL)["fingerprint"])
    assert fitted_from == [emergencies.fingerprint(rows, encoder)], (
        "refit it, as docs/training.md says"
    )


def test_each_example_has_known_labels_and_is_not_also_ordinary():
    kinds = defaultdict(set)
    for example in sources.examples():
        assert example.labels <= set(classifier.LABELS), example
        kinds[example.language, words_of(example.text)].add(bool(example.labels))
    assert [text for text, found in kinds.items() if len(found) > 1] == []


def test_no_text_of_the_benchmark_is_an_example():
    with DEFAULT.open(encoding="utf-8", newline="") as file:
        measured = {words_of(row["text"]) for row in csv.DictReader(file)}
    assert measured.isdisjoint(words_of(example.text) for example in sources.examples())


def test_a_fitted_model_tells_its_examples_apart(rows, encoder):
    by_kind = defaultdict(list)
    for row in rows:
        by_kind[row.language, row.labels, row.fold].append(row)
    few = [row for kind, same in by_kind.items() for row in same[: 1 if kind[1] else 15]]
    model = classifier.Classifier(emergencies.fit(few, encoder))
    assert model.understands(encoder)
    right = [(model.wording(row.with_english)[0] > 0) == bool(row.labels) for row in few]
    assert sum(right) > 0.95 * len(few)
