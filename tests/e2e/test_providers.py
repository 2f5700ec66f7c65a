"""Each provider's own ways, from its webhook through to what the phone gets."""

import itertools

import pytest

from tests.fakes import africastalking, kannel, telegram, twilio
from tests.programs import wait_until
from tests.servers import Botsa

_phones = (f"+2677200{number:04}" for number in itertools.count())


@pytest.fixture(scope="module")
def line(tmp_path_factory, index):
    with (
        twilio.FakeTwilio() as sms,
        telegram.FakeTelegram() as chats,
        africastalking.FakeAfricasTalking() as shared,
        kannel.FakeKannel() as gateway,
    ):
        settings = sms.settings | chats.settings | shared.settings | gateway.settings
        settings |= {"BOTSA_AFRICASTALKING_KEYWORD": "TSHEPO", "BOTSA_ENCODER": "off"}
        settings |= {"BOTSA_CALL_ME_SENDERS": "CallBack, 140", "BOTSA_CALLING_CODE": "+267"}
        botsa = Botsa(tmp_path_factory.mktemp("botsa"), settings, index=index)
        (botsa.folder / "faq.csv").write_text("question,answer\nWhen do you open?,At nine.\n")
        botsa.run("faq", "import", "faq.csv", "--replace")
        with botsa:
            yield botsa, chats, shared, gateway


@pytest.mark.parametrize(
    ("prefix", "texts", "answered"),
    [
        ("", ["STOP", "MENU", "START", "MENU"], [False, False, False, True]),
        ("", ["STOP", "yes", "MENU"], [False, False, True]),
        ("", ["opt out", "MENU", "i want to kill myself"], [True, False, True]),
        ("", ["ERASE", "CANCEL", "MENU"], [True, False, False]),
        ("whatsapp:", ["ERASE", "CANCEL", "MENU"], [True, True, True]),
        ("whatsapp:", ["STOP", "MENU", "START"], [True, False, True]),
    ],
)
def test_botsa_confirms_exactly_what_twilio_does_not(line, prefix, texts, answered):
    botsa, sender = line[0], prefix + next(_phones)
    responses = [twilio.text(botsa.url, text, sender).post(botsa.url) for text in texts]
    assert [bool(twilio.twiml(response.body)) for response in responses] == answered


def test_an_album_gets_one_reply(line):
    chats = line[1]
    photos = [telegram.text(None, photo=[{}], media_group_id="7") for _ in range(3)]
    chats.push(*photos, telegram.text("when do you open"))
    wait_until(lambda: chats.sent and "At nine." in chats.sent[-1].text)
    assert len(chats.sent) == 2


def test_a_shared_short_codes_keyword_hides_no_command(line):
    botsa, _, shared, _ = line
    for count, text in enumerate(["Tshepo when do you open", "TSHEPO STOP"], 1):
        africastalking.text(text).post(botsa.url)
        wait_until(lambda count=count: len(shared.sent) == count)
    assert [turn["decision"] for turn in botsa.turns()[-2:]] == ["answer", "stop"]


def test_the_networks_notices_get_no_reply_but_its_please_call_me_does(line):
    botsa, *_, gateway = line
    assert kannel.text("When do you open? Win airtime!", "MyNet").post(botsa.url).body == b""
    relayed = kannel.text("72009999 asks you to call", "callback").post(botsa.url)
    assert relayed.body == b""
    assert [sent.to for sent in wait_until(lambda: gateway.sent)] == ["+26772009999"]
    assert [turn["inbox"] for turn in botsa.turns()[-2:]] == [None, "person"]
