"""What the console asks about the starter FAQ: its corrections, and its HIV safety text."""

import pytest

from bot.content.kinds import Baseline
from bot.content.publishing import publish
from bot.content.starter import as_stored
from tests.bot.starter import STARTER
from tests.content import edited

TODAYS = STARTER[0]


@pytest.fixture
def corrections(clinic, ada):
    """The page, when the release has new advice for an entry that was edited here."""
    older = Baseline(edited(as_stored(TODAYS), answer="Older advice."))
    publish(clinic.repository, [clinic.contents.change_to(TODAYS.id, older)], "tests", "")
    clinic.publish(edited(TODAYS, answer="Ours."))
    return ada.get("/faq").follow("Accept or decline 1 correction")


@pytest.mark.parametrize(
    ("button", "answer"), [("Accept", TODAYS.original.answer), ("Decline", "Ours.")]
)
def test_a_correction_of_an_edited_entry_is_accepted_or_declined(
    clinic, corrections, bo, button, answer
):
    page = corrections
    assert "Accepting replaces what was written here in: Answer" in page
    assert bo.post("/faq/corrections", **page.form(button)[1] | {"csrf": bo.csrf}).status == 403
    assert "No corrections are waiting" in page.press(button)
    assert "decided meanwhile" in page.press(button)
    assert clinic.entries[TODAYS.id].original.answer == answer


def test_a_declined_correction_is_offered_again_after_undo(clinic, corrections):
    declined = corrections.press("Decline")
    assert f"Declined the release's text for “{TODAYS.question}”" in declined
    again = declined.press("Undo")
    assert again.text.count("Undo") == declined.text.count("Undo") - 1
    assert clinic.entries[TODAYS.id].original.answer == "Ours."
    assert "No corrections are waiting" in again.press("Accept")
    assert clinic.entries[TODAYS.id].original == TODAYS.original


def test_adding_a_few_rows_leaves_the_starter(clinic, ada):
    clinic.publish(TODAYS)
    review = ada.upload("library.csv", b"question,answer\nCan I renew a book?,Twice.\n")
    assert "Is this helpline still about HIV?" not in review
    review.press("Publish")
    assert {TODAYS.id, "can-i-renew-a-book"} <= clinic.entries.keys()


@pytest.mark.parametrize("is_turned_off", [False, True])
def test_another_subjects_faq_is_offered_to_turn_off_the_hiv_text(clinic, ada, is_turned_off):
    clinic.publish(TODAYS)
    assert "Nobody has changed 1 of them" in ada.get("/faq/files")
    rows = b"question,answer\nCan I renew a book?,Twice.\n"
    review = ada.upload("library.csv", rows, starter="remove")
    assert "Publishing takes 1 entry out of the FAQ" in review
    assert "PEP" in review.text.split("Is this helpline still about HIV?")[1]
    review.press("Publish", **({"without_hiv": "1"} if is_turned_off else {}))
    names = clinic.contents.rulebook.categories
    assert ("exposure" not in names, "abuse" in names) == (is_turned_off, True)
