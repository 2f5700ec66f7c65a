"""Content managers and a clinician at work, in Chromium at a phone's size."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from bot.content.contents import Change
from bot.store import schema
from bot.store.operators import add_operator, hash_password
from core.starter import riskiest_ids
from tests.bot.console.clinic import COST, HOURS, MISS, NETS, PLACE
from tests.bot.starter import STARTER_BY_ID
from tests.browser import chromium
from tests.console_client import PASSWORD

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
    cy.box("[name=alternates]").fill("\n".join([*HOURS.alternates, "Are you open now"]))
    ada.click("Review the change")
    ada.publish()

    cy.page.reload()
    expect(cy.box("[name=answer]")).to_have_value("It is open from 9 to 5.")
    cy.click("Review the change")
    cy.sees("Which should stand?")
    expect(cy.page.get_by_role("radio")).to_have_count(2)
    cy.page.get_by_label("Use mine").check()
    cy.publish()
    assert clinic.entries["hours"] == replace(
        HOURS,
        answer="It is open from 9 to 5.",
        alternates=(*HOURS.alternates, "Are you open now"),
        source="Matron",
        reviewed="",
    )


@pytest.mark.parametrize(
    ("path", "box"), [(EDITOR, "answer"), ("/faq/texts", "value.texts.greeting")]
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
    contents = clinic.repository.read()
    assert typed in contents.by_id["hours"].answer + contents.document("texts")
    assert ada.page.evaluate("Object.keys(localStorage).filter((key) => /draft/.test(key))") == []


def test_a_draft_can_be_thrown_away(admin):
    ada = admin("ada")
    ada.open(EDITOR)
    ada.box("[name=answer]").fill("Never mind.")
    ada.page.reload()
    with ada.page.expect_navigation():
        ada.click("Throw it away")
    expect(ada.box("[name=answer]")).to_have_value(HOURS.answer)


def test_a_clinician_reviews_with_one_key_and_types_their_name_once(answering, admin):
    answering.text(NETS.question)
    risky = STARTER_BY_ID[riskiest_ids()[0]]
    answering.repository.publish([Change(risky.id, None, risky)], "tests", "")
    ada = admin("ada")

    def reads(entry):
        expect(ada.box("form h2")).to_have_text(entry.question, timeout=_PATIENCE_MS)
        ada.page.wait_for_load_state()

    ada.open("/faq/queue")
    ada.sees("Sent 1 time")
    ada.page.get_by_label("Your name").fill("Dr Reviewer")
    ada.box("[name=answer]").fill("Each household gets two nets a year.")
    ada.page.keyboard.press("Control+Enter")
    reads(risky)
    ada.page.keyboard.press("r")
    reads(PLACE)
    ada.page.keyboard.press("s")
    reads(COST)
    answering.repository.publish([Change("cost", COST, replace(COST, answer="Five."))], "cy", "")
    ada.page.keyboard.press("r")
    ada.sees("changed this answer while you were reading")
    expect(ada.box("[name=answer]")).to_have_value("Five.")
    ada.page.wait_for_load_state()
    ada.page.keyboard.press("r")
    reads(PLACE)

    entries = answering.entries
    reviewed = {key for key, entry in entries.items() if entry.reviewed.startswith("Dr Reviewer, ")}
    assert reviewed == {"nets", risky.id, "cost"}
    assert (entries["nets"].answer.split()[3], entries["cost"].answer) == ("two", "Five.")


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
