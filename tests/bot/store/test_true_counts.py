"""The desk and the report say only what happened."""

import time
from dataclasses import replace
from datetime import date

import pytest

from adapters.message import DeliveryReport
from bot.store import conversations
from bot.store.schema import replies
from bot.store.statistics import period_statistics
from tests.bot.phones import COST, Counsellor


def counts(line, language=""):
    with line.database.read() as connection:
        return period_statistics(connection, date.min, date.max, language)


def end_send(line, state):
    [reply] = line.outbox.claim("gateway", 1, time.time())
    line.outbox.finish(reply, state, error=None if state == "sent" else "21408")
    line.run_jobs()
    return reply


def test_a_refused_reply_is_not_sent_costed_or_an_answer(line, wait):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("person")
    before, asked_at = counts(line), phone.conversation.waiting_since
    wait(10)
    nurse.reply(phone, "Come at nine.")
    nurse.close(phone)
    end_send(line, "failed")
    after, found = counts(line), phone.conversation
    assert (after.segments, after.operator_messages) == (before.segments, 0)
    assert (after.outcomes, after.waits, after.lost, after.lost_segments) == ({}, {}, 1, 1)
    assert (found.is_open, found.wrote_back, found.waiting_since) == (True, False, asked_at)
    wait(10)
    nurse.reply(phone, "Come at nine.")
    end_send(line, "sent")
    assert (counts(line).operator_messages, counts(line).waits) == (1, {"person": {1200: 1}})


def test_the_bot_speaks_again_when_the_counsellor_was_not_heard(line):
    phone = line.phone()
    phone.text("zzz")
    Counsellor(line).reply(phone, "Tell me more.")
    end_send(line, "failed")
    assert COST.original.answer in phone.text("cost")


def test_a_lost_reply_after_one_that_arrived_is_no_word_from_the_sender(line):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("person")
    for state in ("sent", "failed"):
        nurse.reply(phone, "Hello")
        end_send(line, state)
    assert phone.conversation.lost_reply_id and not phone.conversation.wrote_back
    assert (counts(line).operator_messages, counts(line).waits) == (1, {"person": {0: 1}})


def test_a_reply_that_arrived_after_all_is_counted_again(line):
    phone = line.phone()
    phone.text("person")
    Counsellor(line).reply(phone, "Hello")
    sent = counts(line)
    reply = end_send(line, "unknown")
    assert counts(line).operator_messages == 0
    line.outbox.report("gateway", DeliveryReport("delivered", reply.reference))
    assert counts(line) == sent
    assert phone.conversation.waiting_since is None


def test_a_late_loss_leaves_a_newer_conversation_with_its_counsellor(line, wait):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("person")
    nurse.reply(phone, "Hello")
    [reply] = line.outbox.claim("gateway", 1, time.time())
    nurse.close(phone)
    wait(240)
    phone.text("abuse")
    nurse.take(phone)
    before = phone.conversation
    line.outbox.finish(reply, "failed", error="30003")
    line.run_jobs()
    assert phone.conversation == replace(before, lost_reply_id=reply.id)


def test_a_loss_is_counted_in_the_language_that_the_reply_was(new_line):
    line = new_line(languages=("en", "sw"))
    phone = line.phone()
    phone.text("person")
    Counsellor(line).reply(phone, "Hello")
    phone.text("in-sw nina swali moja")
    end_send(line, "failed")
    assert [counts(line, code).operator_messages for code in ("en", "sw")] == [0, 0]


def test_the_bots_lost_answer_is_a_question_but_not_an_answer(line):
    line.phone(inline=False).text("cost")
    end_send(line, "failed")
    found = counts(line)
    assert (found.questions, found.decisions, found.entries) == (1, {"lost": 1}, {})
    today = line.processor.daily_counts.day(time.time())
    assert found.segments == 0 < line.processor.daily_counts.segments_on(today)


def test_an_undone_closing_keeps_its_wait_and_has_no_outcome(line, wait):
    phone = line.phone()
    phone.text("zzz")
    asked_at = phone.conversation.waiting_since
    wait(5)
    Counsellor(line).close(phone, "no reply")
    with line.database.write() as connection:
        conversations.reopen(connection, line.processor.daily_counts, phone.pseudonym, "nurse")
    found = phone.conversation
    assert (found.is_open, found.holder, found.waiting_since) == (True, None, asked_at)
    assert counts(line).outcomes == {}


@pytest.mark.parametrize(
    ("texts", "told"),
    [
        (["thank you"], None),
        (["ok"], None),
        (["many thanks and bless you"], "A person will read this too"),
        (["and which door", "thanks"], "A person will read this too"),
    ],
)
def test_someone_who_was_answered_is_never_told_that_nobody_replied(new_line, wait, texts, told):
    phone = new_line(staffed=True).phone()
    phone.text("person")
    Counsellor(phone.line).reply(phone, "Come at nine.")
    phone.line.send_queued()
    for text in texts:
        phone.text(text)
    wait(16)
    phone.line.run_jobs()
    assert (told or "Come at nine.") in phone.line.rows(replies)[-1].content["text"]
    assert phone.conversation.holder == (None if told else "nurse")


def test_someone_who_was_taken_and_never_answered_is_told_so(new_line, wait):
    phone = new_line(staffed=True).phone()
    phone.text("person")
    Counsellor(phone.line).take(phone)
    wait(16)
    phone.line.run_jobs()
    assert "no one has been able" in phone.line.rows(replies)[-1].content["text"]


def test_a_conversation_keeps_the_language_of_most_of_its_texts(new_line):
    line = new_line(languages=("en", "sw"))
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("person")
    phone.text("in-sw nina swali moja")
    for text in ("in-en thank you so much sister", "thanks", "ok"):
        phone.text(text)
        assert phone.conversation.language == "sw"
    nurse.reply(phone, "Karibu")
    nurse.close(phone)
    assert (counts(line, "sw").outcomes, counts(line, "sw").operator_messages) == (
        {"answered": 1},
        1,
    )


@pytest.mark.parametrize(("was_closed", "first_turn_id"), [(False, 1), (True, 2)])
def test_a_late_loss_joins_the_conversation_unless_it_was_part_of_an_earlier_one(
    line, was_closed, first_turn_id
):
    phone = line.phone()
    phone.text("zzz" if was_closed else "cost")
    if was_closed:
        Counsellor(line).close(phone)
    phone.text("person")
    lost = line.rows(replies)[0]
    line.outbox.report("gateway", DeliveryReport("failed", lost.reference))
    line.run_jobs()
    found = phone.conversation
    assert (found.first_turn_id, found.lost_reply_id) == (first_turn_id, lost.id)
