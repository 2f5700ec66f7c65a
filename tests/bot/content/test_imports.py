from dataclasses import replace

import pytest

from bot.content.contents import Change
from bot.content.imports import Options, export, plan_import, read_file
from bot.content.publishing import publish
from bot.content.repository import ContentRepository, EditConflict
from bot.store.database import open_database
from core.errors import InputError
from core.faq.files import write_faq
from tests.bot.starter import STARTER
from tests.content import edited, entry, translated

FIRST, SECOND = STARTER[:2]
OWN = tuple(entry(f"own-{n}", f"Is room {n} free?", f"Ask at desk {n}.") for n in range(20))
RENEW = entry(
    "renew", "Can I renew?", "Twice.", ("extend a loan",), "Loans", "Desk", reviewed="2026-03-01"
)
FINES = entry("007", "Are there fines?", "None.")
DOSE = translated(
    entry("dose", "How many?", "Take two.", reviewed="Nurse"), "sw", "Ngapi?", "Mbili."
)


class Helpline:
    def __init__(self, settings, database):
        self.settings, self.repository = settings, ContentRepository(database)

    @property
    def entries(self):
        return self.repository.read().by_id

    def store(self, *entries):
        """Just these."""
        old, new = self.entries, {one.id: one for one in entries}
        changes = [Change(key, old.get(key), new.get(key)) for key in old | new]
        publish(self.repository, changes, "admin", "")

    def exported(self):
        return export(self.repository.read(), "a.csv").decode("utf-8-sig")

    def imported(self, file, **options):
        """The FAQ afterwards."""
        data = file.encode() if isinstance(file, str) else write_faq(file, "a.csv")
        contents, options, note = self.repository.read(), Options(**options), "Imported a.csv"
        read = read_file(self.settings, data, "a.csv", options)
        self.plan = plan_import(self.repository, contents, read, options)
        self.notes = " ".join(self.plan.notes)
        publish(self.repository, self.plan.changes, "nurse", note)
        return list(self.entries.values())


@pytest.fixture
def line(new_sqlite_settings, tmp_path, index):
    settings = new_sqlite_settings(tmp_path / "data")
    (settings.private_folder() / "index").symlink_to(index)
    with open_database(settings) as database:
        yield Helpline(settings, database)


@pytest.fixture
def library(line):
    line.store(RENEW, FINES)
    return line


def test_rows_are_added_beside_the_starter_unless_the_operator_asks(line):
    assert line.imported(OWN) == [*STARTER, *OWN]
    assert f"did not ask to remove them: {len(STARTER)}" in line.notes
    assert not line.plan.ends_starter
    assert line.imported(OWN, starter="remove") == list(OWN)
    assert line.plan.ends_starter


def test_a_starter_entry_gives_way_to_a_row_that_asks_the_same(line):
    own = entry("ours", FIRST.question, "Ask our nurse.")
    assert line.imported([own]) == [*STARTER[1:], own]


def test_a_row_may_not_repeat_the_question_of_an_operators_entry(line):
    line.store(*OWN)
    with pytest.raises(InputError, match="own-0"):
        line.imported([replace(edited(OWN[0], answer="No."), id="other"), OWN[1]])


def test_entries_that_the_file_lacks_are_named_and_go_only_when_asked(line):
    line.store(*OWN)
    assert line.imported(OWN[1:]) == list(OWN)
    assert f"Not in the file, and they stay in the FAQ: {OWN[0].question}" in line.notes
    assert line.imported(OWN[1:], replace=True) == list(OWN[1:])


@pytest.mark.parametrize("ids", ["", FIRST.id])
def test_replacing_leaves_nothing_of_the_starter_even_on_an_entry_that_was_edited(line, ids):
    line.store(edited(FIRST, answer="Ours."), *STARTER[1:])
    (new,) = line.imported(f"id,q,a\n{ids},{FIRST.question},Ask our nurse.", replace=True)
    assert new.texts == entry("", FIRST.question, "Ask our nurse.").texts
    assert (new.id == FIRST.id) == bool(ids)


def test_an_own_faq_may_borrow_a_starter_entry_or_its_id(line):
    namesake = entry(SECOND.id, "Where is the lab?", "Next door.")
    assert line.imported([*OWN, FIRST, namesake], starter="remove") == [FIRST, namesake, *OWN]


def test_an_export_that_lost_its_ids_doubles_nothing(line):
    assert line.imported([replace(one, id="") for one in STARTER[:9]]) == list(STARTER)


def test_an_edited_starter_entry_is_the_operators_work(line):
    taught = edited(FIRST, alternates=(*FIRST.original.alternates, "wats dis thing"))
    line.store(taught, *STARTER[1:])
    assert line.imported(OWN, starter="remove") == [taught, *OWN]
    assert f"edited here: {FIRST.id}." in line.notes
    assert line.imported(OWN, replace=True) == list(OWN)


def test_replacing_can_spare_the_starter(line):
    line.imported(OWN)
    assert line.imported(OWN[:1], replace=True, starter="keep") == [*STARTER, OWN[0]]


@pytest.mark.parametrize("replaces", [False, True])
def test_an_untouched_export_changes_nothing(line, replaces):
    line.store(RENEW, FINES, edited(DOSE, answer="Take one."))
    line.imported(line.exported(), replace=replaces)
    assert (line.plan.changes, line.plan.unchanged) == ([], 3)


@pytest.mark.parametrize("ids", ["renew", "Renew", "", "12"])
def test_a_new_answer_updates_the_entry_and_keeps_what_the_file_lacks(library, ids):
    new, _ = library.imported(f"id,q,a\n{ids},Can I renew?,Once.")
    assert (new, new.original.reviewed) == (edited(RENEW, answer="Once."), "")


def test_an_empty_cell_clears_its_field(library):
    new, _ = library.imported("id,q,a,alternates,topic,reviewed\nrenew,Can I renew?,Twice.,,,")
    assert new == edited(RENEW, alternates=(), topic="", review=None)


def test_another_tools_phrasings_add_to_the_stored_ones(library):
    new, _ = library.imported("question1,question2,a\nCan I renew?,keep it longer,Twice.")
    assert new.original.alternates == ("extend a loan", "keep it longer")


def test_what_a_spreadsheet_respells_is_no_change(library):
    library.imported("id,q,a,reviewed\nrenew,Can I renew?,Twice.,1/3/26\n7,Are there fines?,None.,")
    assert not library.plan.changes


def test_another_files_numbering_overwrites_nothing(library):
    *old, new = library.imported("id,q,a\n007,Is there wifi?,Yes.")
    assert (old, new.id) == ([RENEW, FINES], "is-there-wifi")
    assert "007" in library.notes


def test_a_numbered_entry_of_an_export_may_be_rewritten_whole(library):
    new = entry("007", "What if I am late?", "Nothing happens.")
    assert library.imported([new]) == [RENEW, new]


@pytest.mark.parametrize(
    ("cell", "reviewed"), [("2026-03-01", ""), ("01/03/2026", ""), ("2026-04-02", "2026-04-02")]
)
def test_a_review_in_a_file_holds_only_if_it_is_new_with_the_words(library, cell, reviewed):
    for _ in range(2):
        new, _ = library.imported(f"id,q,a,reviewed\nrenew,Can I renew?,Once.,{cell}")
        assert new.original.reviewed == reviewed
        assert ("Not marked as reviewed" in library.notes) == (not reviewed)


def test_importing_an_edited_export_twice_revives_no_review_or_translation(line):
    bus = translated(entry("bus", "Is there a bus?", "No."), "sw", "Basi lipo?", "Hapana.")
    line.store(DOSE, edited(bus, answer="Yes."))
    file = line.exported().replace("Take two", "Take one").replace("Hapana", "Ndiyo")
    dose, bus = line.imported(file)
    assert (dose.original.reviewed, dose.state("sw")) == ("", "outdated")
    assert bus.is_current("sw")
    assert line.imported(file) == [dose, bus]


def test_an_old_export_does_not_undo_a_later_edit(library):
    file, newer = library.exported(), edited(RENEW, answer="Never.")
    library.store(newer, FINES)
    assert library.imported(file)[0] == newer
    assert library.imported(file.replace("Loans", "Books"))[0] == edited(newer, topic="Books")
    with pytest.raises(EditConflict, match="renew"):
        library.imported(file.replace("Twice.", "Once."))
    assert library.imported(file, replace=True)[0] == RENEW


def test_only_replacing_brings_back_what_was_removed_since_the_export(library):
    file = library.exported()
    library.store(FINES)
    assert library.imported(file) == [FINES]
    assert library.imported(file, replace=True) == [RENEW, FINES]


def test_a_row_can_retire_its_entry_or_its_translation(line):
    line.store(RENEW, FINES, DOSE)
    rows = line.exported().splitlines()
    marked = [
        row.replace(",,v", ",yes,v") if "fines" in row or "Ngapi" in row else row for row in rows
    ]
    for _ in range(2):
        assert line.imported("\n".join(marked)) == [RENEW, DOSE.with_text("sw", None)]


def test_retiring_by_an_old_export_asks_if_the_entry_was_edited_since(library):
    file = library.exported().replace(",,v", ",yes,v", 1)
    library.store(edited(RENEW, answer="Never."), FINES)
    with pytest.raises(EditConflict, match="renew"):
        library.imported(file)


def test_one_entry_in_another_language_gets_that_language_and_changes_no_other(line):
    *starter, new = line.imported("q,a\nKliniki inafunguliwa saa ngapi?,Inafunguliwa kila asubuhi.")
    assert (starter, new.language) == (list(STARTER), "sw")
    assert line.repository.read().languages == ("en", "sw")
    assert '"sw"' in line.notes


def test_a_stated_language_corrects_one_that_was_found_wrongly(line):
    line.store(FINES.in_language("zu"))
    file = "q,a\nAre there fines?,None."
    assert line.imported(file, language="Shona") == [FINES.in_language("sn")]
    assert line.imported(file) == [FINES.in_language("sn")]


@pytest.mark.parametrize("stored", [DOSE, DOSE.with_text("sw", None)])
def test_a_stated_language_never_overwrites_another(line, stored):
    line.store(stored, FINES)
    new, _ = line.imported("id,q,a\ndose,How many?,Moja.", language="sw", replace=True)
    assert (new.original, new.texts["sw"].answer) == (DOSE.original, "Moja.")


def test_a_second_copy_of_an_export_undoes_nothing_of_the_first(library):
    file = library.exported()
    library.imported(file.replace("Twice.", "Once."))
    answers = [one.original.answer for one in library.imported(file.replace("None.", "Some."))]
    assert answers == ["Once.", "Some."]


def test_an_export_keeps_its_original_and_what_is_out_of_date_in_a_new_installation(line):
    place = translated(entry("place", "Wapi?", "Sokoni.", language="sw"), "en", "Where?", "Market.")
    line.store(FINES)
    _, new = line.imported([edited(place, answer="Shuleni.")])
    assert (new.language, new.state("en")) == ("sw", "outdated")


def test_a_row_that_is_copied_to_be_translated_brings_no_review(line):
    line.store(RENEW, DOSE)
    header, row, *_ = line.exported().splitlines()
    copy = row.replace(",en,", ",sw,").replace("Twice.", "Mara mbili.")
    new, _ = line.imported("\n".join([header, row, copy]))
    assert (new.state("en"), new.state("sw")) == ("reviewed", "unreviewed")


def test_a_retired_entry_does_not_come_back_by_its_translation(line):
    line.store(DOSE, FINES)
    file = line.exported().replace(",,v", ",yes,v", 1)
    for _ in range(2):
        assert line.imported(file) == [FINES]


def test_retiring_a_shipped_translation_says_why_it_stays(line):
    line.repository.languages = ("en", "sw")
    line.imported(f"id,language,q,a,retire\n{FIRST.id},sw,,,yes")
    assert "come with Botsa" in line.notes and line.entries[FIRST.id].is_current("sw")
