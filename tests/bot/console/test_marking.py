"""Marking the questions of an unclear document by hand."""

from playwright.sync_api import expect

from tests.browser import chromium

UNCLEAR = "Notes\nParking\nIt is <b>behind</b> us.\nIt is free.\nVisits\nLifts\nThere are two."


def test_the_marks_make_the_entries(ada, clinic):
    page = ada.upload("notes.txt", UNCLEAR.encode(), mode="replace")
    assert "It is <b>behind</b> us." in page
    assert b"<b>behind" not in page.body

    page = page.press("See what would change", **{"mark-1": "question", "mark-5": "question"})
    assert 'line 1 ("Notes") has no question above it' in page

    page.press("See what would change", **{"mark-0": "skip", "mark-4": "topic"}).press("Publish")
    assert {(e.topic, e.question, e.original.answer) for e in clinic.entries.values()} == {
        ("", "Parking", "It is <b>behind</b> us.\nIt is free."),
        ("Visits", "Lifts", "There are two."),
    }


def test_a_form_without_its_lines_is_refused(ada):
    assert "Import the file again" in ada.post("/faq/mark", document="{")


def test_a_long_document_is_marked_by_keyboard_on_a_phone(ada, clinic, tmp_path):
    items = [f"## Where is room {n}?\nUpstairs." for n in range(300)]
    items[150] += " Is there a lift? By the door."
    items[280] += "\n\nLost?\n\nAsk at the desk."
    (tmp_path / "rooms.md").write_text("\n".join(items))
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 800})
        session = {"name": "botsa_session", "value": ada.cookies["botsa_session"], "url": ada.url}
        page.context.add_cookies([session])
        page.goto(f"{ada.url}/console/faq/files")
        page.set_input_files("[name=file]", tmp_path / "rooms.md")
        page.get_by_role("button", name="See what would change").click()

        page.get_by_role("link", name="Check 2 lines").press("Enter")
        page.keyboard.press("Tab")
        expect(page.get_by_label("Is there a lift?")).to_be_focused()
        page.keyboard.press("q")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.get_by_role("button", name="Next page to check").press("Enter")
        expect(page.get_by_label("Lost?")).to_have_value("answer")
        page.get_by_role("button", name="See what would change").press("Enter")
        page.get_by_role("button", name="Publish").first.click(timeout=90_000)
        expect(page.locator("main")).to_contain_text("Published as revision", timeout=90_000)
    answers = {entry.question: entry.original.answer for entry in clinic.entries.values()}
    assert answers["Is there a lift?"] == "By the door."
    assert answers["Where is room 150?"] == "Upstairs."
    assert answers["Where is room 280?"] == "Upstairs.\nLost?\nAsk at the desk."
