"""The real server process and python-telegram-bot, against a fake Bot API."""

import time

import pytest

from tests.fakes import telegram, twilio
from tests.programs import wait_until
from tests.servers import Botsa

SIGNS = "hw d u know sgns of aids"


def sent(fake, count):
    wait_until(lambda: len(fake.sent) >= count)
    assert len(fake.sent) == count
    return fake.sent[-1]


@pytest.mark.parametrize("mode", ["polling", "webhook"])
def test_a_chat_with_buttons_and_oddities(serve, fake_telegram, mode):
    secret = {"TELEGRAM_WEBHOOK_SECRET": telegram.WEBHOOK_SECRET} if mode == "webhook" else {}
    botsa = serve(fake_telegram.settings | secret)

    def deliver(*updates):
        if mode == "polling":
            fake_telegram.push(*updates)
        else:
            assert {telegram.webhook(one).post(botsa.url).status for one in updates} == {200}

    question = telegram.text(SIGNS)
    deliver(telegram.text("/start"), question, question)
    assert sent(fake_telegram, 2).text.startswith("What are the signs of AIDS?")
    deliver(telegram.text("/menu"))
    label, action = next(iter(telegram.buttons(sent(fake_telegram, 3)).items()))
    deliver(telegram.press(action))
    assert sent(fake_telegram, 4).text.startswith(label.removeprefix("1. "))
    wait_until(lambda: fake_telegram.answered)

    edit = telegram.update(edited_message=question["message"])
    deliver(edit, telegram.update(novelty={}), telegram.text(None, sticker={}))
    assert "only read text" in sent(fake_telegram, 5).text
    deliver(telegram.text("@HelplineBot quokka", chat=-100))
    assert "private" in sent(fake_telegram, 6).text
    deliver(telegram.block())
    wait_until(lambda: botsa.turns()[-1]["decision"] == "stop")
    assert "quokka" not in botsa.run("logs", "--json").stdout
    forged = telegram.webhook(telegram.text(SIGNS), "wrong").post(botsa.url)
    assert forged.status == (403 if secret else 404)


def test_one_process_polls_and_another_takes_over(serve, fake_telegram, postgres):
    redis_cache = {"BOTSA_DATABASE_URL": postgres.new_database(), "BOTSA_SECRET_KEY": "k" * 32}
    first, second = (serve(fake_telegram.settings | redis_cache) for _ in range(2))
    fake_telegram.push(telegram.text(SIGNS))
    sent(fake_telegram, 1)
    wait_until(lambda: first.turns()[0]["delivery"] == "sent")
    assert (fake_telegram.conflicts, second.events("lease_taken")) == (0, [])
    first.kill()
    fake_telegram.push(telegram.text("thanks"))
    assert "welcome" in sent(fake_telegram, 2).text


def test_an_alert_says_nothing_private_and_is_repeated(serve, fake_telegram, fake_twilio):
    alerts = {"BOTSA_ALERT_TELEGRAM_CHAT": "-42", "BOTSA_ALERT_MINUTES": "0.03"}
    botsa = serve(fake_telegram.settings | fake_twilio.settings | alerts)
    reply = twilio.text(botsa.url, "i ws raped last nyt").post(botsa.url)
    assert "72 hours" in twilio.twiml(reply.body).text[:160]
    wait_until(lambda: len(fake_telegram.sent_to(-42)) >= 2)
    assert {alert.text for alert in fake_telegram.sent} == {
        "Botsa: Urgent messages waiting for a counsellor: 1."
    }


def test_start_up_stops_at_a_wrong_token_but_not_at_an_outage(
    serve, fake_telegram, tmp_path, index
):
    wrong = Botsa(tmp_path, fake_telegram.settings | {"TELEGRAM_BOT_TOKEN": "1:x"}, index=index)
    refusal = wrong.run("serve", "--port", 0, check=False)
    assert (refusal.returncode, "TELEGRAM_BOT_TOKEN" in refusal.stderr) == (1, True)
    fake_telegram.down = True
    serve(fake_telegram.settings)
    fake_telegram.push(telegram.text(SIGNS))
    time.sleep(1)
    fake_telegram.down = False
    sent(fake_telegram, 1)
