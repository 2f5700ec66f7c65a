from dataclasses import replace

import pytest

from core.errors import InputError
from core.faq.entry import EntryText
from core.faq.files import COLUMNS, parse_faq, write_faq
from core.faq.rules import entry_faults, tidied
from core.tables import write_table
from tests.content import edited, entry
from tests.core.importing import imported

SWAHILI = EntryText("Ni bure?", "Ndiyo.", ("Nalipa?",), translates="Yes.").reviewed_by("Amina")
FRENCH = EntryText("Gratuit ?", "Oui.")  # out of date
FEE = entry(
    "fee",
    "Is it free?",
    "Yes.",
    ("Do I pay?",),
    "Costs",
    reviewed="Dr Lee",
    not_for=("Is parking free?",),
    former_ids=("price", "cost"),
)
FEE = replace(FEE, texts={**FEE.texts, "sw": SWAHILI, "fr": FRENCH})
HOURS = entry("hours", "When?", "At 8.")


def read(text, default="en"):
    return parse_faq(text.encode(), "a.csv", default)


def texts(one):
    return [(code, one.texts[code].question, one.texts[code].answer) for code in one.languages]


def states(one):
    return [one.state(code) for code in ("en", "sw", "fr")]


def after(text, default="en", stored=(FEE, HOURS), **options):
    return imported(stored, read(text, default), default, **options)


@pytest.mark.parametrize(
    "text",
    [
        "id,question,answer,language\nx,Bure?,Ndiyo.,sw\nx,Free?,Yes.,en",
        "id,question,answer,Lang\nx,Free?,Yes.,English\nx,Bure?,Ndiyo.,Kiswahili",
        "id,question,answer,locale\nx,Free?,Yes.,en-GB\nx,Bure?,Ndiyo.,SWA",
        "question_sw,answer_sw,question_en,answer_en\nBure?,Ndiyo.,Free?,Yes.",
        "Q (English),Question (Swahili),Answer (English),Answer [sw]\nFree?,Bure?,Yes.,Ndiyo.",
        "English question,English answer,Swahili question,sw_answer\nFree?,Yes.,Bure?,Ndiyo.",
    ],
)
def test_languages_come_as_rows_or_side_by_side(text):
    (one,) = read(text).entries
    assert texts(one) == [("en", "Free?", "Yes."), ("sw", "Bure?", "Ndiyo.")]
    assert one.is_current("sw")
    assert texts(read(text, "sw").entries[0]) == texts(one)[::-1]


@pytest.mark.parametrize("label", ["Answer (SMS)", "answer_id", "answer_old", "Answer (Male)"])
def test_a_remark_is_not_a_language(label):
    file = read(f"Question No.,question,answer,{label}\n1,Free?,Yes.,Other.")
    assert texts(file.entries[0]) == [("en", "Free?", "Yes.")]
    assert label in file.notes[0]


def test_a_translation_may_be_missing_or_half_done():
    file = read("q,a,q_fr,a_fr\nOne?,1.,,\nTwo?,2.,Deux ?,\nThree?,3.,,Trois.\n,,Quatre ?,4.")
    assert [texts(one) for one in file.entries] == [
        [("en", "One?", "1.")],
        [("en", "Two?", "2.")],
        [("en", "Three?", "3."), ("fr", "Three?", "Trois.")],
        [("fr", "Quatre ?", "4.")],
    ]
    assert "row 3 (fr)" in file.notes[0]
    assert "row 4 (fr)" in file.notes[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("q,a,language\nFree?,Yes.,general", '"general" is not a language'),
        ("id,q,a,language\nx,A?,B.,sw\nx,A?,C.,sw", "row 3 repeats the id"),
        ("q,a,q_en,a_en\nBure?,Ndiyo.,Free?,Yes.", "names no language"),
        ("q,a,not_for\nFree?,Yes.,free", "both a way to ask and a text not to answer"),
        ("q,a,former_ids\nA?,B.,x\nC?,D.,x", 'row 3 repeats the former id "x" of row 2'),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_typed_translation_is_checked():
    blank = FEE.with_text("sw", tidied(replace(SWAHILI, answer=" ")))
    assert [*entry_faults(blank)] == [(("texts", "sw", "answer"), "the answer is empty")]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_everything_survives_an_export(name):
    assert parse_faq(write_faq([FEE, HOURS], name), name).entries == (FEE, HOURS)
    file = parse_faq(write_faq([FEE, HOURS], name, "en", {"fee": "v1", "hours": "v2"}), name)
    assert [(row.version, row.retire) for row in file.rows["fee"]] == [("v1", False)] * 3
    assert imported([FEE, HOURS], file, replace=True) == {"fee": FEE, "hours": HOURS}


def test_an_export_imports_unchanged_under_another_default_language():
    file = parse_faq(write_faq([FEE], "a.csv", "sw"), "a.csv", "sw")
    assert imported([FEE], file, "sw") == {"fee": FEE}


def test_an_export_in_one_language_has_the_plain_columns():
    row = ["hours", "When?", "At 8.", "", "", "", ""]
    exported = write_faq([HOURS], "a.csv", "en")
    assert exported == write_table(COLUMNS, [row], "a.csv")


@pytest.mark.parametrize("options", [{}, {"replace": True}, {"starter": "remove"}])
@pytest.mark.parametrize(
    "text", ["id,q,a,language\nfee,Mahala?,Ee.,tn", "id,question_tn,answer_tn\nprice,Mahala?,Ee."]
)
def test_a_file_of_one_language_adds_translations_and_destroys_nothing(text, options):
    wanted = FEE.with_text("tn", EntryText("Mahala?", "Ee."))
    assert after(text, **options) == {"fee": wanted, "hours": HOURS}


def test_translations_find_numbered_entries():
    (one,) = after("id,q,a,lang\n7,Lini?,Saa 2.,sw", stored=[replace(HOURS, id="7")]).values()
    assert texts(one) == [("en", "When?", "At 8."), ("sw", "Lini?", "Saa 2.")]


def test_a_file_without_languages_keeps_them_and_marks_them_out_of_date():
    new = after("id,q,a\nfee,Is it free?,No.", replace=True)["fee"]
    assert new == edited(FEE, answer="No.")
    assert states(new) == ["unreviewed", "outdated", "outdated"]


def test_a_row_without_a_language_is_not_written_over_another_language():
    assert after("id,q,a\nfee,Is it free?,No.", "sw")["fee"].original.answer == "No."
    new = after("id,q,a\nfee,Bei gani?,Bure.", "sw")["fee"]
    assert (new.original.answer, new.texts["sw"].answer) == ("Yes.", "Bure.")


def test_replacing_drops_a_translation_only_where_the_file_has_that_language():
    text = "id,q,a,language\nfee,Is it free?,Yes.,en\nhours,When?,At 8.,en\nhours,Lini?,2.,sw"
    assert after(text)["fee"] == FEE
    assert after(text, replace=True)["fee"].languages == ("en", "fr")


def test_a_former_id_finds_its_entry_and_never_comes_back():
    assert after("id,q,a\nprice,Is it free?,No.")["fee"].original.answer == "No."
    assert after("id,q,a\nprice,Price?,None.\nfee,Is it free?,Yes.") == {"fee": FEE, "hours": HOURS}


@pytest.mark.parametrize("change", [{"answer": "Bure."}, {"question": "Bei gani?"}])
def test_only_the_changed_text_loses_its_review(change):
    assert states(FEE) == ["reviewed", "reviewed", "outdated"]
    assert states(edited(FEE, "sw", **change)) == ["reviewed", "unreviewed", "outdated"]


@pytest.mark.parametrize(
    ("cells", "state"),
    [("Non.,", "unreviewed"), ("Oui.,Dr Roy", "reviewed"), ("Oui.,", "outdated")],
)
def test_a_translation_is_current_once_rewritten_or_reviewed(cells, state):
    text = f"id,language,q,a,reviewed\nfee,fr,Gratuit ?,{cells}\nfee,en,Is it free?,No.,"
    assert states(after(text)["fee"]) == ["unreviewed", "outdated", state]


def test_retiring_a_translation_keeps_the_rest_and_retiring_the_original_takes_all():
    text = "id,language,q,a,retire\nfee,{},,,yes"
    assert after(text.format("sw")) == {"fee": FEE.with_text("sw", None), "hours": HOURS}
    assert after(text.format("en")) == {"hours": HOURS}
