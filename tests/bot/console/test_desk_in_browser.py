"""Counsellors at work, in Chromium at a phone's size."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.bot.console.clinic import MISS, OTHER_MISS, URGENT
from tests.browser import chromium
from tests.fakes.inbound import PHONE
from tests.fakes.server import Fault
from tests.programs import wait_until

pytestmark = pytest.mark.parametrize("served_clinic", ["sqlite"], indirect=True)
OVERDOSE = "i just drank a whole bottle of tablets to die"
_PATIENCE_MS = 30_000
_RECORD_ALARMS = """
window.alarms = [];
window.Notification = class {
  static permission = "granted";
  constructor(title, options) { alarms.push(options.body); }
};
"""


class Counsellor:
    def __init__(self, page, url, folder):
        self.page, self.url, self.folder = page, url, folder
        self.reply, self.note = page.get_by_label("Your reply"), page.get_by_label("Private note")
        self.banner = page.locator("[data-alarm]")

    def open(self, path):
        assert self.page.goto(f"{self.url}/console{path}").ok

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).first

    def press(self, name):
        with self.page.expect_navigation():
            self.button(name).click()

    def take_first(self):
        self.open("/inbox")
        self.press("Take")

    def bubble(self, words):
        return self.page.locator(".bubble", has_text=words)

    def poll(self):
        self.page.evaluate("poll()")

    def sees(self, words):
        expect(self.page.locator("main")).to_contain_text(words, timeout=_PATIENCE_MS)

    def shot(self, name):
        """Left in the test's folder, to be looked at."""
        size = self.page.viewport_size["width"]
        assert self.page.evaluate("document.documentElement.scrollWidth") <= size
        self.page.screenshot(path=self.folder / f"{name}-{size}.png")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def desk(browser, answering, tmp_path):
    faults, pages = [], []

    def sit_down(name="bo", size=(320, 568), has_touch=True):
        screen = dict(zip(("width", "height"), size, strict=True))
        page = browser.new_page(viewport=screen, has_touch=has_touch, is_mobile=has_touch)
        pages.append(page)
        url, token = answering.botsa.url, answering.client(name).cookies["botsa_session"]
        page.context.add_cookies([{"name": "botsa_session", "value": token, "url": url}])
        page.set_default_timeout(_PATIENCE_MS)
        page.add_init_script(_RECORD_ALARMS)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda box: box.accept())
        return Counsellor(page, url, tmp_path)

    yield sit_down
    for page in pages:
        page.close()
    assert faults == []


phones = pytest.mark.parametrize("size", [(320, 568), (390, 844)], ids=["320", "390"])


def urgent_alerts(clinic):
    return sum(event["kind"] == "urgent" for event in clinic.botsa.events("alert"))


@phones
def test_an_emergency_in_a_trivial_conversation_alerts_until_it_is_read(clinic, desk, size):
    bo, ada = desk("bo", size), desk("ada", size)
    clinic.text(MISS)
    bo.take_first()
    bo.reply.fill("We do not follow sport.")
    before = urgent_alerts(clinic)
    clinic.text(OVERDOSE)
    bo.poll()
    expect(bo.bubble(OVERDOSE)).to_be_in_viewport(ratio=1)
    assert bo.page.evaluate("alarms") == ["1 urgent message is waiting"]
    wait_until(lambda: urgent_alerts(clinic) > before)
    bo.shot("emergency")

    bo.press("Send")
    expect(bo.banner).to_be_visible()
    ada.open("")
    ada.sees("1 Urgent")
    ada.shot("overview")
    ada.open("/inbox")
    ada.sees("Unread emergency")
    bo.press("I have read this")
    ada.poll()
    for one in (ada, bo):
        expect(one.banner).to_have_count(0)


@phones
def test_a_message_that_was_never_in_view_is_not_closed_over(clinic, desk, size):
    bo = desk(size=size)
    clinic.text(URGENT)
    bo.take_first()
    expect(bo.bubble(URGENT)).to_be_in_viewport(ratio=1)
    bo.shot("opened")
    bo.reply.fill("Take care.")
    for number in range(12):  # more than a phone's screen holds
        clinic.text(f"what time does the clinic open on day {number}")
    clinic.text("my name is on the list")
    bo.poll()
    expect(bo.bubble("on the list")).not_to_be_in_viewport()
    time.sleep(1.6)  # past the time that a new message needs to count as read
    bo.press("Send and close")
    bo.sees("Read their new message first")
    expect(bo.reply).to_have_value("Take care.")
    expect(bo.bubble("Take care.")).to_have_count(0)
    bo.shot("refused")
    more = bo.page.locator("#unseen")
    while more.is_visible():
        more.click()
        bo.page.wait_for_timeout(100)
    expect(bo.bubble("on the list")).to_be_in_viewport(ratio=1)
    bo.press("Send and close")
    bo.sees("Nobody is waiting")


@phones
def test_the_suicide_text_that_waited_longest_is_on_the_first_screen(clinic, desk, size):
    clinic.text("the condom burst last night and he has hiv", "+26770000010")
    clinic.text(URGENT, "+26770000011")
    clinic.change("conversations", waiting_since=time.time() - 1500)
    for number in range(6):
        clinic.text(OVERDOSE if number % 2 else "i was raped today", f"+2677000000{number}")
    bo = desk(size=size)
    bo.open("/inbox")
    first = bo.page.locator(".rows li").first
    expect(first).to_contain_text(re.compile(rf"{URGENT}\s+Self-harm\s+Waiting 25 minutes"))
    expect(first).to_be_in_viewport(ratio=1)
    bo.shot("inbox")


def test_a_row_that_has_just_moved_takes_no_press_and_a_closing_can_be_undone(clinic, desk):
    clinic.text(MISS, "+26770000001")
    bo = desk()
    bo.open("/inbox")
    clinic.text(OTHER_MISS, "+26770000002")
    bo.page.clock.install()
    bo.page.clock.pause_at(time.time() + 1)
    bo.poll()
    place = bo.button("Close").bounding_box()
    bo.page.touchscreen.tap(place["x"] + 10, place["y"] + 10)
    bo.page.wait_for_timeout(500)
    assert not any(one.closed_at for one in clinic.rows("conversations"))
    bo.page.clock.resume()
    bo.press("Close")
    bo.sees(f"Closed: {OTHER_MISS}")
    bo.shot("undo")
    assert [bool(one.closed_at) for one in clinic.rows("conversations")] == [False, True]
    bo.press("Undo")
    bo.sees("Not answered 2")


def test_the_list_stays_fresh_under_a_resting_mouse(clinic, desk):
    clinic.text(MISS, "+26770000001")
    bo = desk(size=(1200, 800), has_touch=False)
    bo.open("/inbox")
    bo.button("Close").hover()
    clinic.text(URGENT)
    bo.sees(URGENT)
    bo.shot("wide")


def test_two_counsellors_lose_no_typed_word_and_keep_none_after_an_erasure(clinic, desk):
    ada, bo = desk("ada"), desk("bo")
    clinic.text("counsellor")
    for one in (ada, bo):
        one.open("/inbox")
        one.page.get_by_role("link", name="counsellor", exact=True).click()
    ada.reply.fill("Half a thought")
    bo.reply.fill("Come at")
    bo.press("Take")
    bo.page.reload()
    expect(bo.reply).to_have_value("Come at")
    ada.press("Send")
    ada.sees("bo has taken this conversation")
    expect(ada.reply).to_have_value("Half a thought")
    bo.note.fill("Ward 4 is on 020 272 6300.")
    bo.press("Send")
    expect(bo.reply).to_have_value("")
    bo.reply.fill("Goodbye.")
    bo.press("Send and close")
    ada.sees("Ward 4 is on 020 272 6300.")

    bo.page.goto(ada.page.url)
    expect(bo.note).to_have_value("")
    bo.reply.fill("About her test result")
    bo.open("/faq")
    ada.press("Erase this person's messages")
    clinic.text("counsellor")
    bo.take_first()
    ada.page.goto(bo.page.url)
    for one in (bo, ada):
        expect(one.reply).to_have_value("")
        one.page.wait_for_function("() => sessionStorage.length === 0")


def test_a_refused_reply_is_shown_as_one(clinic, desk):
    bo = desk()
    clinic.text("counsellor")
    bo.take_first()
    clinic.fake.fail_next(Fault.REJECT)
    bo.reply.fill("Come at nine.")
    bo.press("Send")
    bo.sees("The reply from bo has not reached them")
    expect(bo.page.locator("#state")).to_be_in_viewport(ratio=1)
    expect(bo.page.locator("main .notice:visible")).to_have_count(1)
    bo.shot("lost")
    bo.open("/inbox")
    expect(bo.page.locator(".rows li")).to_contain_text(re.compile("Waiting.*did not arrive", re.S))
    expect(bo.page.locator(".rows li")).not_to_contain_text("Wrote back")
    assert b"Messages sent by operators,0" in clinic.client("bo").get("/report.csv").body


def test_a_counsellor_is_warned_before_losing_a_conversation_and_typing_keeps_it(clinic, desk):
    bo = desk()
    clinic.text("counsellor")
    bo.take_first()
    long_ago = time.time() - 13 * 60
    clinic.change("conversations", taken_at=long_ago, waiting_since=long_ago)
    bo.sees("This goes back to the inbox in 1 minute")
    bo.shot("warned")
    bo.reply.press_sequentially("I am")
    expect(bo.button("Keep it")).to_have_count(0, timeout=_PATIENCE_MS)
    assert clinic.rows("conversations")[0].taken_by == "bo"


def test_a_reply_is_not_sent_after_a_colleagues_answer_that_was_not_seen(clinic, desk):
    bo, ada = desk("bo"), desk("ada")
    clinic.text(MISS, PHONE)
    ada.take_first()
    bo.page.goto(ada.page.url)
    bo.reply.fill("We have no scores.")
    ada.reply.fill("We do not follow sport.")
    ada.press("Send and close")
    bo.press("Send")
    bo.sees("A colleague has closed this")
    expect(bo.reply).to_have_value("We have no scores.")
    expect(bo.bubble("We have no scores.")).to_have_count(0)
    bo.press("Send")
    expect(bo.bubble("We have no scores.")).to_have_count(1)


def test_ringing_someone_who_agreed_to_it(clinic, desk, ada):
    bo = desk()
    clinic.text(URGENT, PHONE)
    bo.take_first()
    expect(bo.button("Show the number")).to_have_count(0)
    bo.press("Offer a call")
    assert "reply CALL" in wait_until(lambda: clinic.fake.sent_to(PHONE))[0].text
    clinic.text("call 0722 334 455", PHONE)
    bo.reply.fill("I will ring now.")
    bo.press("Show the number")
    expect(bo.page.get_by_role("link", name="0722 334 455")).to_be_in_viewport()
    expect(bo.reply).to_have_value("I will ring now.")
    bo.shot("number")
    bo.page.reload()
    expect(bo.page.locator("main")).not_to_contain_text("334 455")
    bo.press("Show the number")
    clinic.text("or 0733 000 111", PHONE)
    bo.poll()
    expect(bo.page.locator("main")).not_to_contain_text("334 455")
    bo.press("Show the number")
    expect(bo.page.locator("#numbers")).to_contain_text("or 0733 000 111")
    expect(bo.page.locator("[href^='tel:']")).to_have_count(0)
    bo.shot("numbers")
    bo.press("They said no")
    expect(bo.button("Show the number")).to_have_count(0)
    expect(bo.page.locator("main")).not_to_contain_text("334 455")
    assert "bo · Revealed the number" in ada.get("/team")
