"""fakesmsc, the real bearerbox and smsbox under deploy/kannel.conf, and `botsa serve`."""

import csv
import itertools
from urllib.parse import quote_from_bytes

import pytest
from sqlalchemy import select

from adapters.kannel import Kannel
from bot.content.languages import texts_in_use
from bot.content.repository import ContentRepository
from bot.service.operator_replies import send_reply
from bot.service.redis_cache import RedisCache
from bot.service.turns import TurnProcessor
from bot.settings import Settings
from bot.store.crypto import open_crypto
from bot.store.database import open_database
from bot.store.schema import replies, turns
from tests.fakes.kannel import PASSWORD, SECRET, USERNAME
from tests.fakes.kannel_boxes import Boxes
from tests.programs import free_port, wait_until
from tests.servers import Botsa

HOURS = "When does the café open?"
RUSSIAN = "Когда открыта клиника?"
PAPERS = "Which papers do I bring when I register"
FAQ = {
    HOURS: "At 8. Tea costs £1 or €1 [cash], @ the door.",
    RUSSIAN: "Клиника открыта каждый день с восьми утра 🙂 Приходите без записи. Приём бесплатный.",
    f"{PAPERS} {'as a new patient at the clinic ' * 5}today?": "Bring your card. " * 12 + "Done.",
}
_phones = (f"+2677100{number:04}" for number in itertools.count())


class Line:
    def __init__(self, botsa, boxes, database, settings):
        self.botsa, self.boxes, self.database = botsa, boxes, database
        crypto = open_crypto(settings, database)
        self._helpline = TurnProcessor(settings, database, crypto, RedisCache(settings))

    def last_turn(self):
        with self.database.read() as connection:
            return connection.execute(select(turns).order_by(turns.c.id.desc())).first()

    def last_reply(self):
        with self.database.read() as connection:
            return connection.execute(select(replies).order_by(replies.c.id.desc())).first()

    def arrives(self, phone, charset="UTF-8"):
        """The newest reply's text, once the phone has it exactly and its report is back."""
        wait_until(lambda: self.boxes.received(phone))
        wait_until(lambda: self.last_reply().state == "delivered")
        text, billed = (self.last_reply().content[key] for key in ("text", "segments"))
        wait_until(lambda: b"".join(self.boxes.received(phone)[-1]) == text.encode(charset))
        assert len(self.boxes.received(phone)[-1]) == billed
        return text

    def reply_as_operator(self, words):
        texts, turn = texts_in_use(ContentRepository(self.database).read()), self.last_turn()
        with self.database.write() as connection:
            send_reply(self._helpline, connection, texts, turn.sender, words, "nurse")


@pytest.fixture(scope="module")
def line(tmp_path_factory, index):
    botsa = Botsa(tmp_path_factory.mktemp("botsa"), {"BOTSA_ENCODER": "off"}, index=index)
    changes = {"http-request-retry": 300, "sms-combine-concatenated-mo-timeout": 3}
    with Boxes(tmp_path_factory.mktemp("kannel"), botsa.port, changes) as boxes:
        with (botsa.folder / "faq.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("question", "answer"), *FAQ.items()])
        botsa.run("faq", "import", "faq.csv", "--replace")
        botsa.settings |= boxes.settings
        settings = Settings(data_dir=botsa.data_dir)
        with botsa, open_database(settings) as database:
            yield Line(botsa, boxes, database, settings)


@pytest.fixture
def phone(line):
    yield (phone := next(_phones))
    private = (SECRET, PASSWORD, phone[1:], "café", "клиника", PAPERS, "your card")
    assert not [word for word in private if word in line.botsa.output + line.boxes.logs]


@pytest.mark.parametrize(
    ("question", "charset"),
    list(zip(FAQ, ["UTF-8", "UTF-16BE", "UTF-8"], strict=True)),
    ids=["GSM letters", "Unicode", "long"],
)
def test_a_question_and_its_answer_cross_whole(line, phone, question, charset):
    line.boxes.text(phone, question)
    assert line.arrives(phone, charset).startswith(f"{question}\n{FAQ[question]}")
    assert line.last_turn().text == question
    assert len(line.boxes.received(phone)) == 1


@pytest.mark.parametrize(
    ("words", "charset"),
    [("Come at 9, it is €0.", "UTF-8"), ("Go. " * 374 + "Now.", "UTF-8"), ("ж" * 1500, "UTF-16BE")],
    ids=["short", "longest", "longest in Unicode"],
)
def test_an_operators_reply_leaves_through_the_outbox(line, phone, words, charset):
    line.boxes.text(phone, HOURS)
    line.arrives(phone)
    line.reply_as_operator(words)
    assert line.arrives(phone, charset) == words
    assert len(line.boxes.received(phone)) == 2


def test_a_text_with_a_lost_part_is_still_answered(line, phone):
    first_of_two = quote_from_bytes(bytes([5, 0, 3, 77, 2, 1]))
    line.boxes.raw(phone, f"udh-text {first_of_two} {HOURS}")
    assert FAQ[HOURS] in line.arrives(phone)


def test_after_stop_kannel_sends_nothing_of_its_own(line, phone):
    line.boxes.text(phone, "STOP")
    assert "no more messages" in line.arrives(phone)
    line.boxes.text(phone, HOURS)
    wait_until(lambda: line.last_turn().decision == "opted_out")
    line.boxes.text(phone, "START")
    wait_until(lambda: line.last_turn().decision == "start")
    line.arrives(phone)
    assert len(line.boxes.received(phone)) == 2


def test_a_text_sent_while_botsa_is_down_is_answered_once_it_is_back(line, phone):
    assert line.botsa.stop() == 0
    line.boxes.text(phone, HOURS)
    line.botsa.start()
    assert FAQ[HOURS] in line.arrives(phone)
    assert len(line.boxes.received(phone)) == 1


def test_the_fallback_goes_out_when_botsa_stays_down(tmp_path):
    with Boxes(tmp_path, free_port(), {"http-request-retry": 1}) as boxes:
        boxes.text(phone := next(_phones), HOURS)
        [[fallback]] = wait_until(lambda: boxes.received(phone))
    assert b"In an emergency" in fallback
    assert SECRET not in boxes.logs


@pytest.mark.parametrize(("password", "ok"), [(PASSWORD, True), ("wrong", False)])
async def test_check_tells_a_right_login_from_a_wrong_one(line, password, ok):
    url = line.boxes.settings["BOTSA_KANNEL_SEND_URL"]
    kannel = Kannel(secret=SECRET, send_url=url, username=USERNAME, password=password)
    await kannel.open()
    [finding] = await kannel.check()
    await kannel.close()
    assert finding.ok == ok
    assert ("BOTSA_KANNEL_PASSWORD" in finding.text) != ok
