from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.store.daily_counts import DailyCounts
from bot.store.schema import daily_counts, daily_subject_counts, replies, senders, turns
from tests.bot.phones import COST, STEPS, Line


def test_a_redelivery_is_one_turn_with_the_same_reply(line):
    phone = line.phone()
    phone.text("long")
    more = phone.message("more")
    first = phone.deliver(more)
    third = phone.text("more")
    assert phone.deliver(more) == first != third
    assert phone.last.redelivered
    assert len(line.rows(turns)) == len(line.rows(replies)) == 3


def test_a_redelivery_is_not_queued_twice(line):
    phone = line.phone(inline=False)
    message = phone.message("cost")
    assert [phone.deliver(message), phone.deliver(message)] == [None, None]
    assert [reply.state for reply in line.rows(replies)] == ["queued"]


def test_a_redelivery_long_afterwards_gets_no_reply(line, wait):
    phone = line.phone()
    message = phone.message("cost")
    phone.deliver(message)
    wait(16)
    assert phone.deliver(message) is None


def test_two_senders_may_have_messages_with_one_id(line):
    assert COST.original.answer in line.phone(sender="+26770000001").text("cost", id="7")
    assert COST.original.answer not in line.phone(sender="+26770000002").text("place", id="7")


def test_copies_and_messages_that_race_across_workers_each_advance_once(settings, database):
    phones = [Line(settings, database, sms_segments=1).phone() for _ in range(2)]
    pages = [phones[0].text("long")]
    messages = [phones[0].message("more") for _ in range(4)]
    with ThreadPoolExecutor(8) as pool:
        sent = [pool.submit(take(phone), message) for message in messages for phone in phones]
    texts = [future.result().reply.text for future in sent]
    assert texts[0::2] == texts[1::2]
    pages += [reply.content["text"] for reply in phones[0].line.rows(replies)[1:]]
    steps = [step for page in pages for step in STEPS if step in page]
    assert len(pages) == 5
    assert steps == STEPS[: len(steps)]


def take(phone):
    return lambda message: phone.line.processor.process(message, phone.line.snapshot, inline=True)


def test_a_turn_that_fails_halfway_leaves_nothing(line, monkeypatch):
    monkeypatch.setattr(DailyCounts, "add", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        line.phone().text("cost")
    assert line.rows(turns) == line.rows(replies) == line.rows(senders) == []


def test_a_session_and_an_opt_out_survive_a_restart(settings, database, line):
    line.phone().text("hours cost")
    line.phone(sender="+26770000001").text("stop")
    restarted = Line(settings, database)
    assert COST.original.answer in restarted.phone().text("2")
    assert restarted.phone(sender="26770000001").text("cost") is None


def test_personal_details_are_masked_and_odd_characters_are_stored(line):
    line.phone().text("call 71 234 567 or ann@example.org, my cd4 is 150 \0 \ud800")
    [turn] = line.rows(turns)
    assert "cd4 is 150" in turn.text
    assert not any(part in turn.text + turn.normalized for part in ("234", "ann", "example"))


def test_turns_are_counted_by_day(line):
    for text in ("cost", "cost", "abuse"):
        line.phone().text(text)
    assert {row.decision: row.turns for row in line.rows(daily_counts)} == {
        "answer": 2,
        "urgent": 1,
    }
    assert {row.name: row.turns for row in line.rows(daily_subject_counts)} == {
        "cost": 2,
        "abuse": 1,
    }
