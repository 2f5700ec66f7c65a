from dataclasses import replace

import pytest

from bot.content.contents import Change
from bot.content.imports import export, plan_file
from bot.content.publishing import publish_merged
from bot.content.repository import ContentRepository
from bot.content.starter import earlier_starter, shipped_entries
from core.faq.entry import Entry
from core.faq.files import parse_faq, write_faq

OLD = earlier_starter("0001")


@pytest.fixture
def repository(database):
    return ContentRepository(database)


def imported(repository, data, **choices):
    plan = plan_file(repository, parse_faq(data, "a.csv"), "nurse", "Imported a.csv", **choices)
    publish_merged(repository, plan.changes, "nurse", "Imported a.csv")
    return repository.read().by_id


def corrected_ids():
    new = shipped_entries()
    return [key for key, old in OLD.items() if key in new and new[key].answer != old.answer]


@pytest.mark.parametrize("replaces", [False, True])
def test_an_unedited_export_of_the_first_release_changes_nothing(repository, replaces):
    before = repository.read().by_id
    assert imported(repository, write_faq(OLD.values(), "a.csv"), replace=replaces) == before


def test_its_edits_are_taken_and_its_reviews_stay_off_new_answers(repository):
    edited, reviewed, taught, left_out = corrected_ids()[:4]
    rows = OLD | {
        edited: replace(OLD[edited], answer="Ask our nurse."),
        reviewed: replace(OLD[reviewed], reviewed="Nurse"),
        taught: replace(OLD[taught], alternates=(*OLD[taught].alternates, "wats dat")),
    }
    del rows[left_out]
    before = repository.read().by_id
    after = imported(repository, write_faq(rows.values(), "a.csv"), replace=True)
    assert after[edited].answer == "Ask our nurse."
    assert after[reviewed] == before[reviewed]
    assert after[taught] == replace(
        before[taught], alternates=(*before[taught].alternates, "wats dat")
    )
    assert before.keys() - after.keys() == {left_out}


def test_a_file_may_put_todays_starter_answer_back(repository):
    entry = repository.read().by_id[corrected_ids()[0]]
    imported(repository, write_faq([replace(entry, answer="Ask our nurse.")], "a.csv"))
    assert imported(repository, write_faq([entry], "a.csv"))[entry.id] == entry


def test_importing_an_edited_export_twice_revives_no_review_or_translation(repository, release):
    release(Entry("a", "What is a?", "This."))
    dose = Entry("dose", "How many?", "Take two.", reviewed="Nurse")
    dose = replace(dose, translations=(Entry("dose", "Ngapi?", "Meza mbili.", language="sw"),))
    behind = Entry("bus", "Basi lipo?", "Hapana.", language="sw", outdated=True)
    bus = Entry("bus", "Is there a bus?", "Yes.", translations=(behind,))
    repository.publish([Change(entry.id, None, entry) for entry in (dose, bus)], "admin", "")
    data = export(repository.read(), "a.csv")
    data = data.replace(b"Take two", b"Take one").replace(b"Hapana", b"Ndiyo")
    first = imported(repository, data)
    assert (first["dose"].reviewed, first["dose"].translations[0].outdated) == ("", True)
    assert not first["bus"].translations[0].outdated
    assert imported(repository, data) == first
