"""A sender who got nothing is seen."""

import asyncio
import time

import pytest

from adapters.base import OutcomeUnknown
from adapters.message import DeliveryReport
from bot.service.dispatcher import Dispatcher
from bot.service.problems import current_problems
from bot.store import audits, gaps, inbox
from bot.store.schema import replies, senders
from bot.store.senders import forget_erased
from tests.bot.phones import CATEGORIES, COST, Counsellor

ABUSE = CATEGORIES["abuse"]


def report(line, state):
    newest = line.rows(replies)[-1]
    line.outbox.report("gateway", DeliveryReport(state, newest.reference))
    line.run_jobs()


def open_counts(line):
    with line.database.read() as connection:
        return inbox.count_open(connection)


def test_an_outage_is_listed_apart_from_emergencies_and_closed_at_once(line, wait):
    for number, text in enumerate(["cost", "cost", "abuse", "stop"]):
        line.phone(sender=f"+2677000000{number}", inline=False).text(text)
    wait(16)
    line.run_jobs()
    assert open_counts(line) == {"undelivered": 2, "urgent": 1}
    assert inbox.close_all(line.database, "undelivered", up_to=4) == 2
    line.run_jobs()
    assert open_counts(line) == {"urgent": 1}


def test_a_counsellors_failed_reply_reopens_the_conversation_at_its_priority(line):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("medical")
    nurse.reply(phone, "Go now.")
    nurse.close(phone)
    report(line, "failed")
    found = phone.conversation
    assert (found.is_open, found.reason, found.holder) == (True, "urgent", None)
    assert found.lost_reply_id == line.rows(replies)[-1].id


def test_a_reply_that_arrived_after_all_leaves_the_inbox(line):
    line.phone(inline=False).text("cost")
    outbox = line.outbox
    outbox.finish(outbox.claim("gateway", 1, time.time())[0], "unknown", error="timeout")
    line.run_jobs()
    assert open_counts(line) == {"undelivered": 1}
    report(line, "delivered")
    assert not open_counts(line)


class TimingOut:
    name, sends_per_second = "gateway", None

    async def send(self, *_):
        raise OutcomeUnknown("timeout")


def test_only_a_safety_text_is_tried_again_after_an_unknown_outcome(line):
    line.phone(inline=False).text("abuse")
    line.phone(sender="+26770000001", inline=False).text("cost")
    cache = line.processor.redis_cache
    dispatcher = Dispatcher(TimingOut(), line.outbox, line.crypto, cache)
    dispatcher.drain()
    asyncio.run(dispatcher.run())
    assert [reply.state for reply in line.rows(replies)] == ["queued", "unknown"]


def test_a_safety_text_is_sent_again_after_a_crash_and_holds_up_no_counsellor(line, wait):
    phone, outbox = line.phone(inline=False), line.outbox
    phone.text("abuse")
    outbox.claim("gateway", 1, time.time())
    wait(1)
    line.run_jobs()
    [again] = outbox.claim("gateway", 1, time.time())
    outbox.postpone(again, time.time() + 1800, "timeout")
    Counsellor(line).reply(phone, "I am here.")
    assert ABUSE.action in outbox.claim("gateway", 1, time.time())[0].outgoing.text


def test_safety_texts_that_did_not_arrive_spend_no_allowance(line):
    phone = line.phone()
    for _ in range(5):
        assert ABUSE.action in phone.text("abuse")
        report(line, "failed")


def test_a_response_that_never_left_goes_to_the_outbox_unless_a_redelivery_took_it(line):
    lost, retried, screen = line.phone(), line.phone(sender="+26770000001"), line.phone("ussd")
    message = retried.message("cost")
    for phone, sent in ((lost, lost.message("cost")), (retried, message), (retried, message)):
        phone.deliver(sent)
    screen.text("cost")
    for phone in (lost, retried, screen):
        line.processor.redeliveries.take_back(phone.last.key)
    assert [reply.state for reply in line.rows(replies)] == ["queued", "handed_over", "failed"]
    line.processor.redeliveries.take_back(retried.last.key)
    assert line.rows(replies)[1].state == "queued"


def test_a_reply_whose_process_died_before_the_response_does_not_count_as_sent(line, wait):
    answered, lost, in_danger, retried = (line.phone(sender=f"+2677000000{n}") for n in range(4))
    message, redeliveries = retried.message("cost"), line.processor.redeliveries
    for phone, text in ((answered, "cost"), (lost, "cost"), (in_danger, "abuse")):
        phone.text(text)
    retried.deliver(message)
    redeliveries.confirm([answered.last.key])
    redeliveries.sweep(time.time())
    assert {reply.state for reply in line.rows(replies)} == {"handed_over"}
    wait(1)
    redeliveries.sweep(time.time())
    line.run_jobs()
    states = [reply.state for reply in line.rows(replies)]
    assert states == ["handed_over", "unknown", "queued", "unknown"]
    assert (answered.conversation, lost.conversation.reason) == (None, "undelivered")
    assert COST.original.answer in retried.deliver(message)
    assert not retried.conversation.is_open


def test_replies_that_botsa_was_too_slow_for_are_not_blamed_on_the_provider(line):
    for number in range(5):
        screen = line.phone("ussd", f"+2677000000{number}")
        screen.text("cost")
        line.processor.redeliveries.take_back(screen.last.key)
    assert {reply.state for reply in line.rows(replies)} == {"failed"}
    assert (
        current_problems(line.settings, line.database, line.crypto, ["gateway"], time.time()) == []
    )


def test_a_safety_text_and_its_senders_earlier_replies_leave_before_a_backlog(line):
    phones = [line.phone(sender=f"+2677000000{number}", inline=False) for number in range(3)]
    for phone in phones:
        phone.text("cost")
    phones[-1].text("abuse")
    outbox = line.outbox
    for expected in (COST.original.answer, ABUSE.action):
        [first] = outbox.claim("gateway", 1, time.time())
        assert (first.sender, expected in first.outgoing.text) == (phones[-1].pseudonym, True)
        outbox.finish(first, "sent")


def test_a_program_that_asks_again_gets_the_reply_that_never_left(line):
    phone = line.phone("api", "user 1")
    message = phone.message("cost")
    phone.deliver(message)
    line.processor.redeliveries.take_back(phone.last.key)
    line.run_jobs()
    assert COST.original.answer in phone.deliver(message)
    assert not open_counts(line)


def test_emergencies_have_a_budget_of_their_own_past_which_the_action_goes_alone(new_line):
    line = new_line(daily_segments=2, daily_safety_segments=1)
    first, second = (line.phone(sender=f"+2677000000{n}").text("abuse") for n in range(2))
    assert ABUSE.advice in first
    assert ABUSE.action in second and ABUSE.advice not in second
    assert COST.original.answer in line.phone().text("cost")


@pytest.mark.parametrize("medium", ["sms", "whatsapp"])
def test_at_the_cap_a_question_goes_to_the_inbox_and_rights_still_work(new_line, medium):
    phone = new_line(daily_segments=1).phone(medium)
    phone.text("cost")
    assert (phone.text("cost"), phone.last.silence) == (None, "cap")
    assert phone.conversation.reason == "undelivered"
    assert all(phone.text(word) for word in ("help", "person", "erase", "confirm", "stop"))


def test_past_the_limit_a_request_for_a_person_still_reaches_one(new_line):
    phone = new_line(sender_limit=1).phone()
    for text in ("cost", "cost", "ring me please"):
        phone.text(text)
    assert (phone.last.silence, phone.conversation.reason) == ("limit", "person")


def test_erasing_lifts_no_limit_and_its_counts_go_after_a_day(new_line, wait):
    phone = new_line(sender_limit=4).phone()
    said = [phone.text(word) for word in ["erase", "confirm"] * 10]
    assert sum(map(bool, said)) == 5
    assert [row.address for row in phone.line.rows(senders)] == [None]
    wait(24 * 60 + 1)
    forget_erased(phone.line.database, time.time())
    assert phone.line.rows(senders) == []


def test_an_audit_that_is_changed_to_right_leaves_the_inbox_and_the_gaps(line):
    line.phone().text("cost")
    for expected, count in (("hours", 1), ("cost", 0)):
        with line.database.write() as connection:
            audits.record_verdict(line.database, connection, 1, expected)
            assert gaps.count_unsorted(connection, 60) == count
        assert open_counts(line).total() == count
