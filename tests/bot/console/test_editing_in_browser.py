"""Content managers and a clinician at work, in Chromium at a phone's size."""

import pytest
from playwright.sync_api import expect

from bot.conversation.stock_texts import StockText
from bot.store import schema
from bot.store.operators import add_operator, hash_password
from core.starter import riskiest_ids
from tests.bot.console.clinic import COST, HOURS, MISS, NETS, PLACE
from tests.bot.starter import STARTER_BY_ID
from tests.browser import chromium
from tests.console_client import PASSWORD
from tests.content import edited

EDITOR = "/faq/entry?id=hours"
_PATIENCE_MS = 90_000
_WIDTH = 390


class Admin:
    def __init__(self, page, url, name):
        self.page, self.url, self.name = page, url, name
        self.box = page.locator

    def open(self, path):
        assert self.page.goto(f"{self.url}/console{path}").ok

    def sign_in(self):
        self.page.get_by_label("Name").fill(self.name)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.click("Sign in")
        self.page.wait_for_url(lambda url: "/sign-in" not in url)

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()

    def sees(self, words):
        expect(self.page.locator("main")).to_contain_text(words, timeout=_PATIENCE_MS)
        assert self.page.evaluate("document.documentElement.scrollWidth") <= _WIDTH, self.page.url

    def publish(self):
        self.click("Publish")
        self.sees("Published as revision")

    def reads(self, entry):
        """In the review queue."""
        expect(self.box("form h2")).to_have_text(entry.question, timeout=_PATIENCE_MS)

    def key(self, key):
        """One that leads to another page."""
        self.page.wait_for_load_state()
        with self.page.expect_navigation():
            self.page.keyboard.press(key)


@pytest.fixture
def admin(clinic):
    """Signs someone in, in a browser of their own. Any script error or dialog fails the test."""
    faults = []
    with clinic.database.write() as connection:
        add_operator(clinic.database, connection, "cy", "admin", hash_password(PASSWORD))
    with chromium() as browser:

        def signed_in(name):
            page = browser.new_page(viewport={"width": _WIDTH, "height": 800})
            page.set_default_timeout(_PATIENCE_MS)
            page.on("pageerror", faults.append)
            page.on("dialog", lambda box: (faults.append(box.type), box.accept()))
            person = Admin(page, clinic.botsa.url, name)
            person.open("/sign-in")
            person.sign_in()
            return person

        yield signed_in
    assert faults == []


def test_two_admins_lose_nothing_and_are_asked_only_about_the_same_field(clinic, admin):
    ada, cy = admin("ada"), admin("cy")
    for person, source in ((ada, "Notice"), (cy, "Matron")):
        person.open(EDITOR)
        person.box("[name=source]").fill(source)
    ada.box("[name=answer]").fill("It is open from 9 to 5.")
    cy.box("[name=alternates]").fill("\n".join([*HOURS.original.alternates, "Are you open now"]))
    ada.click("Review the change")
    ada.publish()

    cy.page.reload()
    expect(cy.box("[name=answer]")).to_have_value("It is open from 9 to 5.")
    cy.click("Review the change")
    cy.sees("Which should stand?")
    expect(cy.page.get_by_role("radio")).to_have_count(2)
    cy.page.get_by_label("Use mine").check()
    cy.publish()
    assert clinic.entries["hours"] == edited(
        HOURS,
        answer="It is open from 9 to 5.",
        alternates=(*HOURS.original.alternates, "Are you open now"),
        source="Matron",
    )


@pytest.mark.parametrize(
    ("path", "box"), [(EDITOR, "answer"), ("/faq/texts", "text.greeting.texts.en.text")]
)
def test_a_draft_survives_tabs_back_and_an_expired_sign_in(clinic, admin, path, box):
    ada, typed = admin("ada"), "Come any time."
    field = ada.box(f'[name="{box}"]')
    ada.open(path)
    field.fill(typed)
    ada.open("/faq/history")
    ada.open(path)
    ada.sees("What you typed earlier is still here")
    ada.click("Review the change")
    ada.sees("Review and publish")
    ada.page.go_back()
    expect(field).to_have_value(typed)

    with clinic.database.write() as connection:
        connection.execute(schema.auth_tokens.delete())
    ada.click("Review the change")
    ada.sees("Sign in")
    ada.open(path)
    ada.sign_in()
    expect(field).to_have_value(typed)
    ada.click("Review the change")
    ada.click("Edit again", "link")
    expect(field).to_have_value(typed)
    ada.click("Review the change")
    ada.publish()
    published = clinic.entries["hours"], clinic.contents.get(StockText, "greeting")
    assert typed in (one.original.body for one in published)
    assert ada.page.evaluate("Object.keys(localStorage).filter((key) => /draft/.test(key))") == []


def test_a_draft_can_be_thrown_away(admin):
    ada = admin("ada")
    ada.open(EDITOR)
    ada.box("[name=answer]").fill("Never mind.")
    ada.page.reload()
    with ada.page.expect_navigation():
        ada.click("Throw it away")
    expect(ada.box("[name=answer]")).to_have_value(HOURS.original.answer)


def test_a_clinician_reviews_with_one_key_and_types_their_name_once(answering, admin):
    answering.text(NETS.question)
    risky = STARTER_BY_ID[riskiest_ids()[0]]
    answering.publish(risky)
    ada = admin("ada")
    ada.open("/faq/queue")
    ada.sees("Sent 1 time")
    ada.page.get_by_label("Your name").fill("Dr Rex Cox")
    ada.key("Control+Enter")
    ada.reads(risky)
    ada.key("r")
    ada.reads(PLACE)
    ada.key("s")
    ada.reads(COST)
    answering.publish(edited(COST, answer="It costs five."))
    ada.key("r")
    ada.sees("changed this while you were reading")
    ada.sees("It costs five.")
    ada.key("r")
    ada.reads(PLACE)

    texts = {key: entry.original for key, entry in answering.entries.items()}
    reviewed = {key for key, text in texts.items() if text.reviewed.startswith("Dr Rex Cox, ")}
    assert reviewed == {"nets", risky.id, "cost"}
    assert texts["cost"].answer == "It costs five."


def test_c_corrects_and_x_retires_and_both_lead_back_to_the_queue(clinic, admin):
    ada = admin("ada")
    ada.open("/faq/queue")
    ada.reads(PLACE)
    ada.key("c")
    expect(ada.box("[name=answer]")).to_be_focused()
    ada.page.keyboard.press("Control+a")
    ada.page.keyboard.type("Next to the church.")
    ada.key("Control+Enter")
    ada.key("Control+Enter")
    ada.reads(PLACE)
    assert clinic.entries["place"] == edited(PLACE, answer="Next to the church.")
    ada.key("r")

    ada.reads(COST)
    ada.key("x")
    ada.sees(f"Retired {COST.question}")
    assert "cost" in clinic.entries
    ada.key("Control+Enter")
    ada.reads(NETS)
    assert "cost" not in clinic.entries


def leave_a_correction(person, answer):
    """Typed from the review queue, and not sent."""
    person.open("/faq/queue?id=place")
    person.key("c")
    person.box("[name=answer]").fill(answer)
    person.open("/faq/queue?id=place")


def send_the_restored_correction(person):
    person.open("/faq/queue?id=place")
    person.key("c")
    person.sees("What you typed earlier is still here")
    person.key("Control+Enter")


def test_a_restored_draft_is_not_published_as_reviewed(clinic, admin):
    ada, unread = admin("ada"), "It has moved to the hill."
    leave_a_correction(ada, unread)
    expect(ada.box("main")).not_to_contain_text(unread)
    ada.key("r")
    text = clinic.entries["place"].original
    assert (text.answer, text.reviewed[:4]) == (PLACE.original.answer, "ada,")
    send_the_restored_correction(ada)
    ada.publish()
    text = clinic.entries["place"].original
    assert (text.answer, text.reviewed) == (unread, "")


def test_an_old_correction_does_not_overwrite_a_newer_one(clinic, admin):
    ada, newer = admin("ada"), "It is by the new market."
    leave_a_correction(ada, "It is by the old market.")
    clinic.publish(edited(PLACE, answer=newer))
    ada.page.reload()
    ada.key("r")
    reviewed = clinic.entries["place"]
    assert (reviewed.original.answer, reviewed.state("en")) == (newer, "reviewed")
    send_the_restored_correction(ada)
    ada.sees("Which should stand?")
    ada.click("Publish")
    ada.page.get_by_label("Keep theirs").check()
    ada.click("Publish")
    ada.sees("Nothing was left to change")
    assert clinic.entries["place"] == reviewed


def test_a_gap_from_first_miss_to_gone(answering, admin):
    ada, answer = admin("ada"), "The scores are on the board in the waiting room."
    assert "do not know" in answering.text(MISS)
    ada.open("/gaps")
    ada.click(MISS, "link")
    ada.click("Start a new entry")
    ada.box("[name=answer]").fill(answer)
    ada.sees("1 segment")
    ada.click("Review the change")
    ada.publish()
    ada.sees("No gaps")
    answering.in_service()
    assert answer in answering.text(MISS, "+26771000001")


def test_the_pages_of_languages_and_safety_texts_fit_a_phone(admin):
    ada = admin("ada")
    ada.open("/faq/languages")
    ada.page.get_by_label("Code").fill("sn")
    ada.click("Add the language")
    ada.sees("The bot knows enough")
    ada.open("/faq/safety?language=sw")
    ada.sees("Medical: choking")
    ada.click("Change it", "link")
    ada.box('[name$=".action"]').first.fill("Nenda.")
    ada.box('[name$=".advice"]').first.fill("Sasa.")
    ada.sees("12 characters: 1 segment")
    ada.open("/faq/entry?id=hours&language=sn")
    ada.sees(HOURS.original.answer)
