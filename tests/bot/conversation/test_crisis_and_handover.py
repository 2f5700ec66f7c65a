"""Who speaks: the bot, nobody while a person is awaited, or a counsellor."""

from datetime import date

import pytest

from adapters.message import DeliveryReport
from bot.store import inbox
from bot.store.schema import replies, turns
from bot.store.statistics import period_statistics
from core.errors import InputError
from tests.bot.phones import CATEGORIES, COST, HOURS, Counsellor, Line


@pytest.fixture
def staffed(new_line):
    return new_line(staffed=True, crisis_number="555")


def sent(line):
    return [reply.content["text"] for reply in line.rows(replies) if reply.state == "queued"]


@pytest.mark.parametrize(
    "text",
    [
        "zzz",
        "bye",
        "thank you",
        "hours cost",
        "menu",
        "please help",
        "2",
        "hi",
        "",
        "cost",
        "why cost?",
        "👍",
    ],
)
def test_in_a_crisis_each_text_gets_a_kind_reply_and_joins_the_emergency(staffed, text):
    phone = staffed.phone()
    phone.text("self-harm")
    reply = phone.text(text)
    assert (phone.last.decision, phone.last.handler) == ("support", "crisis")
    assert "someone you trust" in reply and "Crisis line: 555" in reply
    assert [turn.inbox for turn in staffed.rows(turns)] == ["urgent"] * 2


def test_in_a_crisis_a_practical_question_is_answered_with_help_in_view(staffed):
    phone = staffed.phone()
    phone.text("abuse")
    reply = phone.text("what are the hours")
    assert HOURS.original.answer in reply and "safe place" in reply and "Related" not in reply
    phone.text("nothing is left. i have tried so long. they all went away. what is the cost")
    assert phone.last.decision == "support"


def test_a_crisis_lasts_a_day_reopens_its_conversation_and_varies_its_words(staffed, wait):
    phone = staffed.phone()
    phone.text("self-harm")
    Counsellor(staffed).close(phone)
    wait(23 * 60)
    assert len({phone.text("zzz") for _ in range(3)}) == 3
    assert (phone.conversation.id, phone.conversation.is_open) == (1, True)
    Counsellor(staffed).close(phone)
    wait(61)
    assert "do not know" in phone.text("zzz")


def test_an_unstaffed_line_promises_no_one(new_line):
    line = new_line()
    in_crisis, asking = line.phone(), line.phone(sender="+26770000001")
    said = [in_crisis.text(text) for text in ("self-harm", "zzz", "person")]
    said += [asking.text(text) for text in ("person", "zzz", "wrong answer", "in-de zzz")]
    assert not any("will read" in text for text in said)
    asking.text("hours cost")
    assert asking.last.decision == "menu"


def test_a_loop_in_a_crisis_ends_but_every_text_is_seen(new_line):
    phone = new_line(sender_limit=2).phone()
    phone.text("self-harm")
    assert [phone.text("zzz") for _ in range(5)][-2:] == [None, None]
    assert {turn.inbox for turn in phone.line.rows(turns)} == {"urgent"}


def test_someone_waiting_is_acknowledged_now_and_then_and_still_gets_sure_answers(staffed, wait):
    phone = staffed.phone()
    phone.text("person")
    assert "will read this too" in phone.text("i live far away")
    assert [phone.text("hours cost"), phone.last.silence] == [None, "acknowledged"]
    assert phone.text("my worry is the cost") is None
    assert COST.original.answer in phone.text("cost")
    wait(16)
    assert "will read this too" in phone.text("hello")
    assert {turn.inbox for turn in staffed.rows(turns)} == {"person"}


def test_a_conversation_keeps_its_highest_priority(line):
    phone = line.phone()
    for text in ("zzz", "person", "medical", "zzz"):
        phone.text(text)
    assert [turn.inbox for turn in line.rows(turns)] == ["miss", "person", "urgent", "urgent"]
    with line.database.read() as connection:
        assert inbox.count_open(connection) == {"urgent": 1}
        [listed] = inbox.list_open(connection, "urgent", 0, 10)
    assert (listed.cause.text, listed.newest.text) == ("medical", "zzz")


def test_with_a_counsellor_the_bot_keeps_to_safety_and_rights(line):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("hours cost")
    nurse.reply(phone, "Are you safe?")
    for text in ("no", "1", "cost", "menu", "thanks", "go away"):
        assert (phone.text(text), phone.last.handler) == (None, "counsellor")
    assert phone.conversation.wrote_back
    assert CATEGORIES["medical"].action in phone.text("medical cost")
    assert not phone.last.options
    assert "ERASE" in phone.text("help")
    assert "CONFIRM" in phone.text("erase")
    nurse.close(phone)
    assert COST.original.answer in phone.text("cost")
    assert phone.last.handler == "bot"


def test_a_sender_left_waiting_goes_back_to_the_queue_and_is_told_once(line, wait):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("zzz")
    nurse.reply(phone, "Tell me more.")
    line.send_queued()
    wait(30)
    line.run_jobs()
    phone.text("it itches")
    nurse.reply(phone, "Since when?")
    line.send_queued()
    phone.text("monday")
    wait(14)
    line.run_jobs()
    assert phone.conversation.holder == "nurse"
    wait(2)
    line.run_jobs()
    line.run_jobs()
    found = phone.conversation
    assert (found.holder, found.reason, found.alerted_at) == (None, "person", None)
    assert found.requeued_at
    assert ["A person will read this too" in text for text in sent(line)] == [True]


def test_writing_to_a_counsellor_who_left_long_ago_is_not_met_with_silence(staffed, wait):
    phone = staffed.phone()
    phone.text("person")
    Counsellor(staffed).reply(phone, "Hello")
    wait(600)
    assert "will read" in phone.text("zzz")
    assert phone.conversation.holder is None


@pytest.mark.parametrize(("minutes", "reopens"), [(30, True), (240, False)])
def test_writing_back_soon_after_a_closing_reply_reopens(staffed, wait, minutes, reopens):
    phone, nurse = staffed.phone(), Counsellor(staffed)
    phone.text("zzz")
    nurse.reply(phone, "Go on Monday.")
    nurse.close(phone)
    wait(minutes)
    phone.text("which door")
    assert (phone.conversation.id == 1, phone.conversation.wrote_back) == (reopens, reopens)


def test_two_counsellors_never_both_have_a_sender(line):
    phone, ann, ben = line.phone(), Counsellor(line, "ann"), Counsellor(line, "ben")
    phone.text("person")
    ann.take(phone)
    for attempt in (ben.take, ben.release, ben.close, lambda phone: ben.reply(phone, "Hi")):
        with pytest.raises(InputError, match="ann has taken"):
            attempt(phone)
    ben.take(phone, from_operator="ann")
    assert phone.conversation.holder == "ben"


def test_a_form_that_is_sent_twice_replies_once(line):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("cost")
    assert [nurse.reply(phone, "Hi", token="t") for _ in range(2)] == ["queued", "repeated"]
    assert (sent(line), phone.conversation.reason) == (["Hi"], "contacted")


def test_the_thread_is_in_time_order_and_goes_with_its_sender(line):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("person")
    nurse.reply(phone, "Hi")
    phone.text("zzz")
    nurse.note(phone, "Has 71 234 567")
    kinds = [getattr(item, "kind", type(item).__name__) for item in phone.thread.items]
    assert kinds == ["LoggedTurn", "LoggedReply", "taken", "LoggedReply", "LoggedTurn", "note"]
    assert "234" not in phone.thread.items[-1].text
    phone.text("erase")
    phone.text("confirm")
    assert phone.thread is None
    assert COST.original.answer in phone.text("cost")
    assert phone.conversation is None


def test_waits_and_outcomes_are_counted_once_for_a_conversation(line, wait):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("person")
    wait(10)
    for outcome in ("answered", "referred"):
        nurse.reply(phone, "Hi")
        nurse.close(phone, outcome)
        phone.text("zzz")
    with line.database.read() as connection:
        counts = period_statistics(connection, date.min, date.max)
    assert (counts.outcomes, counts.waits) == ({"referred": 1}, {"person": {600: 1}})


def test_a_cached_session_does_not_hide_that_a_counsellor_took_over(tmp_path, redis, new_line):
    plain = new_line()
    settings = type(plain.settings)(data_dir=plain.settings.data_dir, redis_url=redis.url)
    line = Line(settings, plain.database)
    phone = line.phone()
    phone.text("cost")
    Counsellor(line).take(phone)
    assert [phone.text("cost"), phone.text("cost")] == [None, None]


@pytest.fixture
def held(new_line, wait):
    phone = new_line().phone()
    phone.text("zzz")
    wait(61)
    assert Counsellor(phone.line).reply(phone, "Come on Monday.") == "held"
    Counsellor(phone.line).close(phone)
    return phone


def test_a_held_reply_is_announced_when_the_sender_next_writes_and_no_list_takes_its_1(held, wait):
    wait(3 * 24 * 60)
    assert "Send READ" in held.text("hours cost")
    assert held.text("1") == "Come on Monday."
    held.text("what time")
    assert held.conversation.is_open and held.conversation.wrote_back
    assert "Send READ" not in held.text("cost")


def test_a_held_reply_outlasts_a_1_that_came_too_late(held):
    assert held.text("1", sent_at=held.thread.items[-1].at - 20 * 60) is None
    assert held.text("1") == "Come on Monday."


def test_a_held_reply_is_held_again_if_its_delivery_fails(held):
    held.text("1")
    held.line.outbox.report("gateway", DeliveryReport("failed", held.last.key))
    assert "Send READ" in held.text("cost")
    assert held.text("read") == "Come on Monday."
    assert "Send READ" not in held.text("cost")


def test_without_a_callback_a_program_gets_the_reply_with_its_next_message(new_line):
    phone = new_line().phone("api", "user 1")
    phone.text("person")
    assert Counsellor(phone.line).reply(phone, "I am here.") == "held"
    assert [phone.text("zzz"), phone.text("zzz")] == ["I am here.", None]


def test_a_plea_for_help_to_a_counsellor_in_a_crisis_gets_no_list_of_keywords(staffed):
    phone = staffed.phone()
    phone.text("self-harm")
    Counsellor(staffed).take(phone)
    reply = phone.text("please help")
    assert "Crisis line: 555" in reply and "automatic. Send PERSON" not in reply
    assert phone.conversation.holder == "nurse"
