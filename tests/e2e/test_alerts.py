"""What operators are told by the real server process and by `botsa doctor`."""

import pytest

from tests.bot.console.clinic import staffed_clinic
from tests.console_client import ConsoleClient
from tests.fakes import twilio
from tests.fakes.server import Fault
from tests.programs import wait_until
from tests.servers import Postgres

PUBLIC = "https://helpline.example.org"
FAQ = "question,answer\nWhen does the library open?,At nine.\n"
EMERGENCY = "i want to kill myself"


@pytest.fixture
def start(serve, fake_twilio, fake_webhook):
    usual = fake_twilio.settings | fake_webhook.settings
    usual |= {"BOTSA_PUBLIC_URL": PUBLIC, "BOTSA_ENCODER": "off"}
    return lambda **more: serve(usual | more, faq=FAQ)


def doctor(botsa, *options):
    return botsa.run("doctor", *options, check=False).stdout


def test_an_account_that_may_not_send_abroad_is_noticed(start, fake_webhook):
    botsa = start()
    for number in range(3):
        response = twilio.text(PUBLIC, "MENU", f"+2677000000{number}").post(botsa.url)
        callback = twilio.twiml(response.body).callback
        twilio.report(PUBLIC, callback, "failed", ErrorCode="21408").post(botsa.url)
    [alert] = wait_until(lambda: fake_webhook.of_kind("channel"))
    assert "Replies on twilio are failing" in alert.text
    figures = botsa.metrics()
    assert b'botsa_channel_failing{channel="twilio"} 1.0' in figures
    assert b'botsa_delivery_reports_total{channel="twilio",state="failed"} 3.0' in figures
    report = doctor(botsa)
    assert "FAIL 3 of the last 3 replies on twilio did not arrive (21408)" in report
    assert "warn The safety texts in en are not reviewed" in report


def test_a_hung_target_holds_up_no_other_and_doctor_tries_each(
    start, fake_webhook, fake_twilio, fake_telegram
):
    phones = {"BOTSA_ALERT_SMS_TO": "+26775550001", "BOTSA_ALERT_SMS_FROM": twilio.NUMBER}
    botsa = start(**fake_telegram.settings, **phones, BOTSA_ALERT_TELEGRAM_CHAT="-42")
    fake_webhook.fault_for = lambda _: Fault.TIMEOUT_BEFORE
    for count in (1, 2):
        twilio.text(PUBLIC, EMERGENCY, f"+2677000000{count}").post(botsa.url)
        wait_until(lambda count=count: len(fake_telegram.sent) == count)
    [by_sms] = fake_twilio.sent  # the second waits, since an SMS costs money
    callback = by_sms.fields["StatusCallback"]
    twilio.report(PUBLIC, callback, "undelivered", ErrorCode="30005").post(botsa.url)
    wait_until(lambda: b"botsa_alert_targets_failing 2.0" in botsa.metrics())
    botsa.kill()

    fake_telegram.opted_out.add("-42")
    report = doctor(botsa)
    for failing in ("the webhook (timeout)", "on-call number 1 (30005)", "the Telegram chat (blo"):
        assert f"FAIL Alerts are not reaching {failing}" in report
    fake_webhook.fault_for, fake_telegram.migrated["-42"] = lambda _: None, "-10042"
    report = doctor(botsa, "--test-alert")
    assert (report.count("A test alert went"), "not reaching" in report) == (3, False)
    assert "set its new id, -10042" in report
    for fake in (fake_webhook, fake_twilio, fake_telegram):
        assert "This is a test" in fake.sent[-1].text
    assert "75550001" not in report + botsa.output


def test_operators_are_told_when_postgresql_stays_down(start, fake_webhook):
    with Postgres() as postgres:
        botsa = start(BOTSA_DATABASE_URL=postgres.url(), BOTSA_ALERT_MINUTES="0.03")
        wait_until(lambda: botsa.events("lease_taken"))
        postgres.kill()
        wait_until(lambda: fake_webhook.of_kind("database"))
        postgres.start()
        wait_until(lambda: twilio.text(PUBLIC, EMERGENCY).post(botsa.url).status == 200)
        wait_until(lambda: fake_webhook.of_kind("urgent"))


def test_the_going_live_list_stays_until_each_step_is_done(tmp_path, index, fake_webhook):
    settings = fake_webhook.settings | {"BOTSA_EMERGENCY_NUMBER": "999"}
    with staffed_clinic(tmp_path, settings, index) as botsa:
        ada = ConsoleClient(botsa.url)
        overview = ada.sign_in("ada")
        assert "Going live 1 of 5 done" in overview and "BOTSA_CHILD_NUMBER" in overview
        overview.press("Send a test alert")
        wait_until(lambda: "2 of 5 done" in ada.get(""))
        botsa.run("backup", "copy.db")
        overview = ada.get("").press("Our country has none")
        assert "4 of 5 done" in overview
        overview.follow("Read them").press("Mark as reviewed", name="The clinic's doctor")
        assert "Going live" not in ada.get("")
