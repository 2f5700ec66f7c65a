"""An operator's week, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from core.faq.files import read_faq, write_faq
from tests.bot.console.clinic import ENTRIES, HOURS, MISS, NETS, URGENT
from tests.browser import chromium
from tests.console_client import PASSWORD
from tests.content import entry
from tests.fakes import twilio
from tests.fakes.inbound import PHONE
from tests.programs import wait_until

HOSTILE = "</textarea></title>\"'><script>alert(1)</script><img id=planted src=x onerror=alert(2)>"
STRANGER = "+26770000001"
_PATIENCE_MS = 180_000


class Office:
    def __init__(self, page, botsa):
        self.page, self.botsa = page, botsa

    def open(self, path):
        assert self.page.goto(f"{self.botsa.url}/console{path}").ok

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()

    def sees(self, words):
        expect(self.page.locator("main")).to_contain_text(words, timeout=_PATIENCE_MS)

    def text(self, words, sender=PHONE):
        request = twilio.text(self.botsa.url, words, sender)
        return twilio.twiml(request.post(self.botsa.url).body).text

    def publish(self):
        self.click("Publish")
        self.sees("Published as revision")
        self.in_service()

    def in_service(self):
        expect(self.page.locator(".toast")).to_have_count(0, timeout=_PATIENCE_MS)

    def import_faq(self, entries, name="clinic.csv"):
        self.open("/faq/files")
        file = {"name": name, "mimeType": "text/csv", "buffer": write_faq(entries, name)}
        self.page.locator("[type=file]").set_input_files(file)
        self.page.get_by_label("Retire them").check()
        self.click("See what would change")
        self.sees("Review and publish")


@pytest.fixture
def office(serve, fake_twilio):
    """Signed in by the set-up link. Any script error, alert or blocked resource fails the test."""
    botsa, faults = serve(fake_twilio.settings), []
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(_PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("dialog", lambda box: (faults.append(box.message), box.accept()))
        page.goto(botsa.url)
        expect(page.locator("h1")).to_have_text("Not set up yet")
        page.goto(re.search(r"http\S+/welcome\S+", botsa.output)[0])
        for typed, key in (("ada", "Tab"), (PASSWORD, "Tab"), (PASSWORD, "Enter")):
            expect(page.locator("input:focus")).to_be_empty()
            page.keyboard.insert_text(typed)
            page.keyboard.press(key)
        expect(page.locator("h1")).to_have_text("Try it", timeout=_PATIENCE_MS)
        yield Office(page, botsa)
    assert faults == []


def test_an_operators_week(office, fake_twilio, tmp_path):
    page = office.page
    office.sees("model-written")
    page.get_by_label("Your message").fill("what is hiv")
    page.keyboard.press("Enter")
    office.sees("virus")
    office.click("Sign out")
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Password").fill(PASSWORD)
    office.click("Sign in")
    office.sees("0 questions")

    office.import_faq(ENTRIES)
    office.sees("4 to add")
    office.publish()
    office.sees("4 entries")
    expect(page.locator("main")).not_to_contain_text("model-written")

    office.click("Live log", "link")
    office.sees("Messages appear here")
    assert HOURS.original.answer in office.text("wat time do u close")
    office.sees("wat time do u close")

    office.text(URGENT)
    expect(page).to_have_title(re.compile(r"^\(1\) Live log"), timeout=_PATIENCE_MS)
    office.click("1 urgent message is waiting", "link")
    office.click("Take")
    office.sees("Yours")
    page.get_by_label("Your reply").fill("Please come in today.")
    page.get_by_text("Use an answer from the FAQ").click()
    page.get_by_label("Search the FAQ").fill("opening")
    page.locator("#found").get_by_role("radio").first.check()
    office.sees("1 segment as an SMS")
    office.click("Send and close")
    office.sees("Nobody is waiting")
    (sent,) = wait_until(lambda: fake_twilio.sent_to(PHONE))
    assert sent.text == f"Please come in today.\n{HOURS.original.answer}"

    assert "do not know" in office.text(MISS, STRANGER)
    office.click("Gaps", "link")
    office.click(MISS, "link")
    page.get_by_label("Search the FAQ").fill("mosquito")
    page.locator("#found").get_by_role("radio").first.check()
    office.click("Add the wording to this entry")
    office.sees("No gaps")
    office.in_service()
    assert NETS.original.answer in office.text(MISS, STRANGER)

    office.open("/faq/history")
    office.click("Taught 1 wording", "link")
    office.click("Roll back")
    office.sees("Breaks a case")
    office.publish()
    assert NETS.original.answer not in office.text(MISS, STRANGER)

    office.click("Import and export", "link")
    with page.expect_download() as download:
        office.click("Download for Excel", "link")
    download.value.save_as(tmp_path / "faq.xlsx")
    assert tuple(read_faq(tmp_path / "faq.xlsx")) == ENTRIES


def test_html_shows_as_text_everywhere_and_every_page_fits_a_phone(office):
    page = office.page
    page.set_viewport_size({"width": 360, "height": 740})

    def is_text_here():
        office.sees(HOSTILE[:40])
        assert page.locator("#planted, body script").count() == 0, page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url

    planted = entry(
        f"id{HOSTILE}",
        f"Q {HOSTILE}",
        HOSTILE,
        (f"A {HOSTILE}",),
        HOSTILE,
        HOSTILE,
        reviewed=HOSTILE,
    )
    office.import_faq([*ENTRIES, planted])
    is_text_here()
    page.get_by_label("Note for the history").fill(HOSTILE)
    office.publish()
    is_text_here()
    office.click("Q </textarea>", "link")
    is_text_here()
    expect(page.locator("[name=answer]")).to_have_value(HOSTILE)
    page.locator("[name=answer]").fill(f"{HOSTILE} ✓")
    office.sees("check mark")
    is_text_here()
    assert planted.question in office.text(planted.question)
    office.click("Review the change")
    office.sees("with its new answer")
    is_text_here()

    office.open("/log")
    office.text(f"{URGENT} {HOSTILE}")
    office.sees(URGENT)
    is_text_here()
    office.open("/inbox")
    is_text_here()
    office.click("Take")
    office.sees("Yours")
    page.get_by_label("Your reply").fill(HOSTILE)
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator(".bubble.human")).to_have_text(HOSTILE)
    is_text_here()

    office.open("/audit")
    is_text_here()
    page.get_by_text("Wrong", exact=True).click()
    page.get_by_label("Nothing in the FAQ").check()
    office.click("Mark as wrong")
    office.sees("0% right")
    office.open("/gaps")
    is_text_here()
    office.click("Q </textarea>", "link")
    is_text_here()
    page.get_by_label("Wording 1", exact=True).fill(f"Another wording {HOSTILE}")
    office.click("Mark as out of scope")
    office.sees("No gaps")

    office.open("/try")
    page.get_by_label("Your message").fill(HOSTILE)
    office.click("Send")
    expect(page.locator(".bubble.human")).to_have_text(HOSTILE, timeout=_PATIENCE_MS)
    is_text_here()
    for path in ("", "/gaps/cases", "/faq/history", "/faq/history/1", "/faq/out-of-scope"):
        office.open(path)
        is_text_here()
