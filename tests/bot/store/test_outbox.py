import time
from zoneinfo import ZoneInfo

import pytest

from adapters.message import DeliveryReport
from bot.store.daily_counts import DailyCounts
from bot.store.outbox import Outbox
from bot.store.schema import replies
from core.errors import InputError
from tests.bot.phones import Counsellor


@pytest.fixture
def outbox(database):
    return Outbox(database, DailyCounts(database, ZoneInfo("UTC")))


def claim(outbox):
    return outbox.claim("gateway", 10, time.time())


def states(line):
    return [reply.state for reply in line.rows(replies)]


def test_one_senders_replies_go_in_order_and_hold_up_nobody_else(line, outbox):
    slow, other = line.phone(inline=False), line.phone(sender="+26770000001", inline=False)
    slow.text("cost")
    slow.text("place")
    [first] = claim(outbox)
    outbox.postpone(first, time.time() + 60, "429")
    other.text("cost")
    assert [reply.sender for reply in claim(outbox)] == [other.pseudonym]
    [again] = outbox.claim("gateway", 10, time.time() + 61)
    assert (again.id, again.attempt) == (first.id, 2)
    outbox.finish(again, "sent")
    assert ["market" in reply.outgoing.text for reply in claim(outbox)] == [True]


def test_a_send_cut_off_by_a_crash_is_unknown_and_not_repeated(line, outbox, wait):
    line.phone(inline=False).text("cost")
    claim(outbox)
    wait(1)
    outbox.sweep(time.time())
    assert (states(line), claim(outbox)) == (["unknown"], [])
    assert line.rows(replies)[0].address is None


def test_a_stale_reply_expires_but_a_safety_text_waits(line, outbox, wait):
    line.phone(inline=False).text("cost")
    line.phone(inline=False).text("abuse")
    wait(16)
    outbox.sweep(time.time())
    assert states(line) == ["expired", "queued"]
    assert len(claim(outbox)) == 1


def test_stop_cancels_what_is_waiting(line, outbox):
    phone = line.phone(inline=False)
    phone.text("cost")
    phone.text("stop")
    assert ["no more messages" in reply.outgoing.text for reply in claim(outbox)] == [True]
    assert states(line)[0] == "failed"


@pytest.mark.parametrize(
    ("reports", "state"),
    [
        (["sent"], "sent"),
        (["delivered", "sent"], "delivered"),
        (["sent", "failed", "sent"], "failed"),
        (["delivered", "failed"], "delivered"),
    ],
)
def test_reports_only_move_a_state_forward(line, outbox, reports, state):
    phone = line.phone()
    phone.text("cost")
    outbox.report("another", DeliveryReport("failed", phone.last.key))
    for reported in reports:
        outbox.report("gateway", DeliveryReport(reported, phone.last.key))
    assert states(line) == [state]


def test_a_report_that_overtakes_the_sends_own_result_stands(line, outbox):
    line.phone(inline=False).text("cost")
    [reply] = claim(outbox)
    outbox.report("gateway", DeliveryReport("delivered", reply.reference))
    outbox.finish(reply, "unknown", error="timeout")
    assert states(line) == ["delivered"]


def test_an_opt_out_that_the_provider_reports_is_honoured(line, outbox):
    line.phone(inline=False).text("cost")
    outbox.finish(claim(outbox)[0], "sent", provider_id="p1")
    outbox.report(
        "gateway", DeliveryReport("failed", provider_id="p1", error="21610", opted_out=True)
    )
    assert line.phone().text("cost") is None


def operator_says(line, text):
    return Counsellor(line).reply(line.phone(), text)


def test_an_operators_prompt_reply_goes_straight_out(line, outbox):
    line.phone().text("zzz")
    operator_says(line, "Come in today.")
    [reply] = claim(outbox)
    assert reply.outgoing.text == "Come in today."
    assert line.crypto.decrypt_address(reply.address).sender == "+26771234567"


def test_an_operators_late_reply_waits_to_be_asked_for(line, outbox, wait):
    phone = line.phone()
    phone.text("zzz")
    phone.text("hours cost")
    wait(61)
    operator_says(line, "Come in today.")
    assert [reply.outgoing.text for reply in claim(outbox)] == [
        "You have a message. Reply 1 to read it."
    ]
    assert phone.text("1") == "Come in today."
    assert "read" in states(line)


def test_an_operator_cannot_write_to_someone_who_opted_out(line):
    line.phone().text("stop")
    with pytest.raises(InputError, match="opted out"):
        operator_says(line, "Hello")
