from pathlib import Path

import pytest

from bot.cli.faq import open_library
from bot.content import documents
from bot.content.documents import KINDS, PER_LANGUAGE
from bot.content.publishing import publish
from core.errors import InputError
from tests.bot.cli.test_faq_and_eval import FAQ, botsa, stored

__all__ = ["botsa"]


def test_a_language_is_added_and_filled_from_files(botsa):
    botsa("faq import faq.csv --replace")
    with pytest.raises(InputError, match="Add sn first"):
        botsa("content show texts --language sn")
    botsa("content add-language sn Shona")
    texts = botsa("content show texts --language sn")
    Path("sn.toml").write_text(texts.replace("Hello. Send", "Mhoro. Send"))
    botsa("content load texts sn.toml --language sn")
    Path("sn.csv").write_text("id,question,answer,language\nrenew,Ndingawedzera here?,Kaviri.,sn\n")
    botsa("faq import sn.csv")
    assert "Mhoro." in botsa("content show texts --language sn")
    assert "Mhoro." not in botsa("content show texts")
    listed = botsa("content languages").splitlines()[1]
    assert listed.startswith(
        "sn  Shona: entries 0 reviewed, 1 not reviewed, 0 out of date, 2 missing"
    )


def test_another_subjects_faq_is_shown_the_hiv_safety_text(botsa):
    output = botsa("faq import faq.csv --replace")
    assert "PEP" in output and "botsa content hiv-off" in output
    botsa("content hiv-off")
    assert "[category.exposure]" not in botsa("content show urgent")
    assert "[category.abuse]" in botsa("content show urgent")


def test_two_exports_are_merged_and_a_conflict_needs_a_choice(botsa):
    botsa("faq import faq.csv --replace")
    botsa("faq export out.csv")
    exported = Path("out.csv").read_bytes()
    Path("a.csv").write_bytes(exported.replace(b"Twice.", b"Once.").replace(b"nine", b"ten"))
    Path("b.csv").write_bytes(exported.replace(b"Twice.", b"Never."))
    botsa("faq import a.csv")
    with pytest.raises(InputError, match=r"renew \(Answer\).*--keep file"):
        botsa("faq import b.csv")
    botsa("faq import b.csv --keep file")
    answers = [entry.original.answer for entry in stored(botsa)]
    assert answers == ["Never.", "Ask at the desk.", "At ten."]


def test_faulty_rows_can_be_skipped(botsa):
    Path("faq.csv").write_text(FAQ + "late,Am I late?,\n")
    with pytest.raises(InputError, match="--skip-faulty"):
        botsa("faq import faq.csv --replace")
    assert "3 added" in botsa("faq import faq.csv --skip-faulty")


@pytest.mark.parametrize("languages", ["en", "en,sw,tn", "sw,en"])
def test_an_export_of_the_starter_imports_as_no_change(botsa, monkeypatch, languages):
    monkeypatch.setenv("BOTSA_LANGUAGES", languages)
    botsa("faq export out.csv")
    assert "0 added, 0 updated, 0 removed" in botsa("faq import out.csv")


def assert_each_document_loads_as_no_change(botsa):
    history = botsa("faq history")
    documents = [(name, "") for name in KINDS]
    documents += [(n, f"--language {code}") for n in PER_LANGUAGE for code in ("sw", "fr", "sn")]
    for name, option in documents:
        Path("shown").write_text(botsa(f"content show {name} {option}"))
        assert botsa(f"content load {name} shown {option}") == "Nothing changed.\n", (name, option)
    assert botsa("faq history") == history


@pytest.mark.parametrize("languages", ["en", "en,sw,tn", "sw,en", "am,en"])
def test_a_document_that_was_shown_loads_as_no_change(botsa, monkeypatch, languages):
    monkeypatch.setenv("BOTSA_LANGUAGES", languages)
    botsa("content add-language sn Shona")
    assert_each_document_loads_as_no_change(botsa)

    for target, text in (
        ("texts --language sw", '[texts]\nthanks = "Karibu sana."'),
        ("texts --language sn", '[texts]\nthanks = "Zvakanaka."\n[keywords]\nmore = ["zvimwe"]'),
        ("texts", '[texts]\nthanks = "Sharp."\n[keywords]\nmore = ["onward"]'),
        ("lexicon --language sn", "[spellings]\nmdhara = baba"),
        ("urgent", botsa("content show urgent").replace("hospital", "health post")),
        ("out-of-scope", "who won the football"),
        ("thresholds", "answer = 0.8\nmenu = 0.1"),
    ):
        Path("edited").write_text(text)
        assert "Published" in botsa(f"content load {target} edited")
    assert_each_document_loads_as_no_change(botsa)


def test_loading_a_document_undoes_no_edit_in_the_console(botsa):
    file = botsa("content show texts")
    with open_library() as repository:
        edit = documents.load(repository.read(), "texts", "en", "[texts]\nthanks = 'Go well.'")
        publish(repository, edit, "ada", "Edited")

    def load(text):
        Path("texts.toml").write_text(text)
        botsa("content load texts texts.toml")
        return botsa("content show texts")

    for greeting in ("Dumela.", "Molo."):
        shown = load(file.replace("Hello. Send", f"{greeting} Send"))
        assert "Go well." in shown and f"{greeting} Send" in shown
    with pytest.raises(InputError, match=r"thanks.*Show the document again"):
        load(file.replace("You are welcome.", "Any time."))
    assert "Go well." not in load(file.partition("\n")[2])
