"""A whole crisis on phones, in Chromium: two counsellors, a failed send and a hand-back."""

import pytest
from playwright.sync_api import expect

from tests.bot.console.clinic import HOURS, staffed_clinic
from tests.browser import chromium
from tests.console_client import PASSWORD
from tests.fakes import telegram, twilio
from tests.fakes.inbound import PHONE
from tests.fakes.server import Fault
from tests.programs import wait_until

_PATIENCE_MS = 60_000
_RECORD_ALARMS = """
window.alarms = [];
window.Notification = class {
  static permission = "granted";
  constructor(title, options) { alarms.push(options.body); }
};
"""


class Counsellor:
    def __init__(self, browser, botsa, name, faults):
        self.name, phone = name, {"width": 360, "height": 740}
        self.page = browser.new_page(viewport=phone, has_touch=True, is_mobile=True)
        self.page.set_default_timeout(_PATIENCE_MS)
        self.page.add_init_script(_RECORD_ALARMS)
        self.page.on("pageerror", faults.append)
        self.page.on("dialog", lambda box: box.accept())
        self.page.goto(f"{botsa.url}/console/inbox")
        self.sign_in()
        self.box = self.page.get_by_label("Your reply")

    def sign_in(self):
        self.page.get_by_label("Name").fill(self.name)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.press("Sign in")

    def press(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=name, exact=True).first.click()

    def sees(self, words):
        expect(self.page.locator("main")).to_contain_text(words, timeout=_PATIENCE_MS)

    def sees_last(self, words):
        """Without scrolling, and with the reply box still on the screen."""
        newest = self.page.locator(".bubble").last
        expect(newest).to_have_text(words, timeout=_PATIENCE_MS)
        expect(newest).to_be_in_viewport(ratio=1)
        expect(self.box).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("channel", ["sms", "telegram"])
def test_a_crisis_from_the_alarm_to_the_hand_back(request, channel, tmp_path, index):
    faults = []
    fake = request.getfixturevalue("fake_twilio" if channel == "sms" else "fake_telegram")
    hook = {"TELEGRAM_WEBHOOK_SECRET": telegram.WEBHOOK_SECRET} if channel == "telegram" else {}

    def text(words):
        """Sends, and returns the bot's reply or None."""
        if channel == "sms":
            reply = twilio.twiml(twilio.text(botsa.url, words, PHONE).post(botsa.url).body)
            return reply and reply.text
        count, turns = len(fake.sent), len(botsa.events("turn"))
        assert telegram.webhook(telegram.text(words)).post(botsa.url).status == 200
        if botsa.events("turn")[turns]["decision"] == "counsellor":
            return None
        return wait_until(lambda: fake.sent[count:])[0].text

    def arrivals(words):
        return [sent for sent in fake.sent if sent.text == words]

    clinic = staffed_clinic(tmp_path, fake.settings | hook, index)
    with clinic as botsa, chromium() as browser:
        ada = Counsellor(browser, botsa, "ada", faults)
        bo = Counsellor(browser, botsa, "bo", faults)

        assert "life" in text("I want to end my life")
        assert "do not know" not in text("everything is too heavy")
        bo.sees("1 urgent message is waiting")
        wait_until(lambda: bo.page.evaluate("alarms[0]") == "1 urgent message is waiting")
        bo.sees("Latest: everything is too heavy")

        bo.page.get_by_role("link", name="I want to end my life").click()
        bo.box.fill("Are you somewhere safe?")
        bo.press("Take")
        expect(bo.box).to_have_value("Are you somewhere safe?")
        bo.press("Send")
        bo.page.go_back()
        bo.page.get_by_role("button", name="Send", exact=True).click()
        bo.page.goto(f"{botsa.url}/console/turns/1")
        wait_until(lambda: arrivals("Are you somewhere safe?"))
        for number in range(3):
            assert text(f"my story, part {number}") is None
            bo.sees_last(f"my story, part {number}")
        assert len(arrivals("Are you somewhere safe?")) == 1
        bo.page.screenshot(path=tmp_path / "thread.png")
        bo.page.get_by_label("Private note").fill("Alone at home.")
        bo.press("Add note")

        ada.sees("Wrote back")
        ada.page.screenshot(path=tmp_path / "inbox.png")
        ada.page.get_by_role("link", name="I want to end my life").click()
        ada.sees("Alone at home.")
        ada.box.fill("A nurse will see you today.")
        ada.page.context.clear_cookies(name="botsa_session")  # her sign-in runs out
        expect(ada.page.locator("h1")).to_have_text("Sign in", timeout=_PATIENCE_MS)
        ada.sign_in()
        ada.press("Take over")
        expect(ada.box).to_have_value("A nurse will see you today.")
        bo.sees("Taken by ada")

        fake.fail_next(Fault.REJECT)
        ada.press("Send and close")
        ada.sees("A reply did not arrive")
        ada.press("Take")
        ada.sees("The reply from ada has not reached them. The provider refused it")
        ada.page.screenshot(path=tmp_path / "failed.png")
        ada.box.fill("A nurse will see you today.")
        ada.press("Send")
        wait_until(lambda: arrivals("A nurse will see you today."))
        ada.press("Referred")
        ada.sees("Nobody is waiting")

        assert HOURS.original.answer in text(HOURS.question)
        ada.page.goto(bo.page.url)
        ada.press("Erase this person's messages")
        bo.sees("That message has been deleted")
    assert faults == []
