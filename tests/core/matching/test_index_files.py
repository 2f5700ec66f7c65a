from dataclasses import replace

import numpy as np
import pytest

from core import cache
from core.engine import Engine
from core.errors import NotIndexed
from core.knowledge import Knowledge, Thresholds
from core.matching.index_files import encoders_for
from core.starter import starter_entries, word_lists
from core.text.language import load_language
from core.text.lexicon import read_word_list
from tests.content import edited, entry

NEW = entry("wifi", "Is there free internet?", "The wireless password is at the desk.")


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


def test_what_may_not_be_built_leaves_no_file_of_the_faq(library, tmp_path):
    with pytest.raises(NotIndexed):
        Engine.open(library, cache_dir=tmp_path, encoder=None, may_build=False)
    assert not [*tmp_path.glob("languages-*"), *tmp_path.glob("faq-*")]


def test_a_comment_in_the_word_lists_needs_no_new_index(reopen, library):
    def listing(words):
        return replace(library, lexicons={"en": read_word_list(words)})

    reopen(listing("[synonyms]\nbook = novel"))
    assert reopen(listing("# Ours\n[synonyms]\nbook = novel # ok"), may_build=False)
    with pytest.raises(NotIndexed):
        reopen(listing("[synonyms]\nbook = tome"), may_build=False)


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


def encoded(steps):
    """How many texts went through the encoders."""
    return sum(int(step.split()[3].replace(",", "")) for step in steps if "Indexing: 0 of" in step)


def test_a_small_edit_leaves_most_texts_as_they_were_encoded(reopen, library):
    assert encoded(reopen(library)[1]) == 17
    changed = replace(library, entries=(NEW, *library.entries[1:]))
    engine, steps = reopen(changed)
    assert 2 <= encoded(steps) < 17 / 2  # also those with a word whose weight has changed
    for text, wanted in (("do you have free wifi", "wifi"), ("hw can i renew a bk", "renew")):
        assert engine.ask(text).matches[0].entry.id == wanted


def test_an_index_is_the_same_whatever_was_indexed_before(reopen, opened, library):
    reopen(library)
    changed = replace(library, entries=(NEW, *library.entries[1:]))
    for text in ("do you have free wifi", "hw can i renew a bk"):
        assert reopen(changed)[0].ask(text) == opened(changed).ask(text)


def test_a_first_start_on_the_starter_builds_no_index(reopen, tmp_path):
    entries = starter_entries()
    engine, steps = reopen(Knowledge(entries, word_lists(entries)))
    assert steps == [], "run training.starter_index"
    assert [file.name for file in tmp_path.glob("*.npz") if "words-" not in file.name[:6]] == []
    assert engine.ask("hw d u know sgns of aids").matches[0].entry.id == "hiv-signs-of-aids"


def test_a_new_phrasing_in_the_starter_is_the_only_text_that_is_encoded(reopen):
    text = "can mosquitoes spread hiv or can mosquitoes not spread hiv"
    entries = tuple(
        edited(one, alternates=(*one.original.alternates, text))
        if one.id == "hiv-mosquitoes"
        else one
        for one in starter_entries()
    )
    assert encoded(reopen(Knowledge(entries, word_lists(entries)))[1]) == 1


def test_a_new_entry_in_the_starter_is_indexed_from_the_shipped_vectors(reopen):
    entries = (*starter_entries(), NEW)
    engine, steps = reopen(Knowledge(entries, word_lists(entries)))
    # A new entry changes the weights of its words, and so the few texts that share one.
    assert 2 <= encoded(steps) < sum(len(one.phrasings) for one in entries) / 20
    for text, wanted in ((NEW.question, "wifi"), ("whr do i get prep", "hiv-prep-where")):
        verdict = engine.ask(text)
        assert (verdict.decision, verdict.matches[0].entry.id) == ("answer", wanted)


def test_the_adapter_serves_the_starter_and_the_extra_encoder_any_other_faq(
    library, encoder, index
):
    english = load_language("en", index)
    [adapted] = encoders_for(Knowledge((*starter_entries(), NEW)), english, encoder)
    assert adapted.is_adapted
    main, extra = encoders_for(library, english, encoder)
    assert main is encoder
    assert not (main.is_adapted or extra.is_adapted)
    assert encoders_for(library, load_language("de", index), encoder) == ()
