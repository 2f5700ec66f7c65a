from dataclasses import replace

import numpy as np
import pytest

from core import cache
from core.errors import NotIndexed
from core.faq.entry import Entry
from core.knowledge import Thresholds

NEW = Entry("wifi", "Is there free internet?", "The wireless password is at the desk.")


@pytest.fixture
def reopen(opened, tmp_path):
    """Opens in one folder, and tells what work that took."""

    def open_engine(knowledge, **options):
        steps = []
        return opened(knowledge, cache_dir=tmp_path, progress=steps.append, **options), steps

    return open_engine


def test_an_index_is_built_once_and_holds_no_pickle(reopen, library, tmp_path):
    (first, built), (second, again) = reopen(library), reopen(library)
    assert built and not again
    assert first.ask("renew my novel") == second.ask("renew my novel")
    assert not reopen(replace(library, thresholds=Thresholds(0.9, 0.2)))[1]
    (file,) = tmp_path.glob("faq-*.npz")
    with np.load(file, allow_pickle=False) as arrays:
        assert all(array.dtype != object for array in arrays.values())


def test_a_comment_in_the_word_lists_needs_no_new_index(reopen, library):
    reopen(replace(library, lexicon="[synonyms]\nbook = novel"))
    assert reopen(
        replace(library, lexicon="# Ours\n[synonyms]\nbook = novel # ok"), build="nothing"
    )
    with pytest.raises(NotIndexed):
        reopen(replace(library, lexicon="[synonyms]\nbook = tome"), build="nothing")


@pytest.mark.parametrize("name", ["words.txt", "words.toml"])
def test_data_has_a_version_by_its_content_and_the_number(tmp_path, monkeypatch, name):
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "cache.py"))

    def version(text):
        (tmp_path / name).write_text(text)
        return cache.data_version("words.*")

    first = version("a = 1\n")
    assert first == version("# A note.\n\na = 1\n") != version("a = 2\n")
    monkeypatch.setattr(cache, "VERSION", cache.VERSION + 1)
    assert first != version("a = 1\n")


def test_a_damaged_index_is_built_again(reopen, library, tmp_path):
    reopen(library)
    (file,) = tmp_path.glob("faq-*.npz")
    file.write_bytes(file.read_bytes()[:5_000])
    engine, steps = reopen(library)
    assert steps
    assert engine.ask("how do i renew a book").decision == "answer"


def test_a_small_edit_encodes_only_what_is_new_and_is_trained_later(reopen, library):
    reopen(library)
    edited = replace(library, entries=(NEW, *library.entries[1:]))
    hasty, steps = reopen(edited, build="quick")
    assert (hasty.provisional, steps) == (True, ["Indexing: 0 of 2 texts"])
    for text, entry in (("do you have free wifi", "wifi"), ("hw can i renew a bk", "renew")):
        assert hasty.ask(text).matches[0].entry.id == entry
    assert not reopen(edited)[0].provisional
    assert not reopen(edited, build="quick")[0].provisional


def test_another_faq_is_indexed_in_full_even_in_haste(reopen, library):
    reopen(library)
    assert not reopen(replace(library, entries=(NEW,)), build="quick")[0].provisional
