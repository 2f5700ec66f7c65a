"""The real server process, with Twilio and Africa's Talking played by fakes."""

import json
import re
from dataclasses import replace

import pytest

from tests.fakes import africastalking, twilio
from tests.fakes.inbound import PHONE, Inbound
from tests.fakes.server import Fault
from tests.programs import wait_until

PUBLIC = "https://helpline.example.org"
SIGNS = "hw d u know sgns of aids"


def replied(botsa, text, **more):
    response = twilio.text(botsa.url, text, **more).post(botsa.url)
    assert response.status == 200
    reply = twilio.twiml(response.body)
    return reply and reply.text


@pytest.mark.parametrize("with_redis", [False, True])
def test_a_conversation_survives_kill_9(request, serve, fake_twilio, with_redis):
    cache = {"BOTSA_REDIS_URL": request.getfixturevalue("redis").url} if with_redis else {}
    botsa = serve(fake_twilio.settings | cache)
    answer = replied(botsa, SIGNS, id="SM1")
    assert answer.startswith("What are the signs of AIDS?\n")
    second_topic = re.search(r"^2\. (.+)", replied(botsa, "MENU"), re.MULTILINE)[1]
    assert replied(botsa, "STOP", sender="+26770000001") is None
    botsa.kill()
    botsa.start()
    assert replied(botsa, SIGNS, id="SM1") == answer
    assert replied(botsa, "two").startswith(second_topic)
    assert replied(botsa, SIGNS, sender="+26770000001") is None
    assert replied(botsa, SIGNS, sender=f"whatsapp:{PHONE}").startswith("What are the signs")
    decisions = ["answer", "browse", "stop", "browse", "opted_out", "answer"]
    assert [turn["decision"] for turn in botsa.turns()] == decisions
    assert [line["decision"] for line in botsa.events("turn")] == decisions


def test_requests_that_are_not_twilios_are_refused_and_not_stored(serve, fake_twilio):
    botsa = serve(fake_twilio.settings | {"BOTSA_PUBLIC_URL": PUBLIC})
    genuine = twilio.text(PUBLIC, SIGNS)
    requests = [
        (403, twilio.text(botsa.url, SIGNS)),
        (403, replace(genuine, body=genuine.body.replace(b"aids", b"tb"))),
        (403, replace(genuine, headers={})),
        (403, replace(genuine, body=b"")),
        (403, replace(genuine, body=b"\xff\xfe%%%")),
        (400, twilio.signed(PUBLIC, {"Body": SIGNS})),
        (405, replace(genuine, method="GET")),
        (413, replace(genuine, headers={"Content-Length": "999999999"}, body=b"")),
        (404, replace(genuine, path="/webhooks/telegram")),
        (404, replace(genuine, path="/webhooks/kannel/x")),
    ]
    assert [request.post(botsa.url).status for _, request in requests] == [s for s, _ in requests]
    assert botsa.turns() == []


def test_a_report_settles_a_reply_and_logs_follow_shows_turns_live(serve, fake_twilio):
    botsa = serve(fake_twilio.settings | {"BOTSA_PUBLIC_URL": PUBLIC})
    with botsa.spawn("logs", "--follow", "--json") as follower:
        try:
            response = twilio.text(PUBLIC, SIGNS, id="SM1").post(botsa.url)
            live = json.loads(follower.stdout.readline())
        finally:
            follower.kill()
    assert (live["message_id"], live["delivery"]) == ("SM1", "handed_over")
    for status in ("delivered", "sent"):
        report = twilio.report(PUBLIC, twilio.twiml(response.body).callback, status)
        assert report.post(botsa.url).status == 200
    assert botsa.turns()[0]["delivery"] == "delivered"


def test_the_outbox_meets_each_kind_of_failure(serve, fake_africastalking):
    provider, botsa = fake_africastalking, serve(fake_africastalking.settings)
    faults = {
        "+26770000001": [Fault.THROTTLE, Fault.UNAVAILABLE],
        "+26770000002": [Fault.REJECT],
        "+26770000003": [Fault.ERROR_AFTER],
        "+26770000004": [Fault.OPT_OUT],
        "+26770000005": [Fault.TIMEOUT_BEFORE],
        "+26770000006": [],
    }
    provider.retry_after = 2
    provider.fault_for = lambda attempt: faults[attempt.to].pop(0) if faults[attempt.to] else None
    for sender in faults:
        assert africastalking.text(SIGNS, sender).post(botsa.url).status == 200
    [unhindered] = wait_until(lambda: provider.sent_to("+26770000006"), 8)
    africastalking.report(unhindered.id, "Success").post(botsa.url)
    states = ["sent", "failed", "unknown", "failed", "unknown", "delivered"]
    wait_until(lambda: [turn["delivery"] for turn in botsa.turns()] == states, pause=2)
    assert [len(provider.sent_to(sender)) for sender in faults] == [1, 0, 1, 0, 0, 1]
    throttled, again = (sent.at for _, sent in provider.faulted if sent.to == "+26770000001")
    assert again - throttled >= 2
    africastalking.text(SIGNS, "+26770000004").post(botsa.url)
    assert botsa.turns()[-1]["decision"] == "opted_out"


def test_ussd_goes_one_screen_at_a_time(serve, fake_africastalking):
    botsa, inputs, screens = serve(fake_africastalking.settings), [], []
    for typed in (None, "1", "1", SIGNS, "98", "stop"):
        inputs += [typed] if typed else []
        screens.append(africastalking.ussd(*inputs).post(botsa.url).body.decode())
    assert [screen[:4] for screen in screens] == ["CON "] * 5 + ["END "]
    assert max(map(len, screens)) <= 4 + 160
    assert screens[3].startswith("CON What are the signs of AIDS?")
    decisions = ["start", "browse", "picked", "answer", "more", "thanks"]
    assert [turn["decision"] for turn in botsa.turns()] == decisions
    assert Inbound.form("/webhooks/ussd/wrong", {}).post(botsa.url).status == 403
