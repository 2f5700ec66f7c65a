"""Each emergency alerts until a person has read that very message."""

import itertools
import time
from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.message import DeliveryReport
from bot.store import conversations, inbox
from bot.store.alerts import queue_due_alerts
from bot.store.erasure import erase_rows
from bot.store.log import LoggedTurn
from bot.store.schema import replies
from bot.store.unread import PAGE_TURNS
from core.errors import InputError
from tests.bot.phones import Counsellor

REPEAT = 300
EMERGENCIES = ("self-harm", "medical", "abuse", "exposure")
TEXTS = ("cost", "zzz", "thanks", "person", "maybe-abuse", "stop", "start", *EMERGENCIES)
NAMES = st.sampled_from("ab")
STEPS = st.one_of(
    st.tuples(st.just("text"), st.sampled_from(TEXTS)),
    st.tuples(st.just("text"), st.sampled_from(EMERGENCIES)),
    # A page is loaded, and some of its messages come into view. It may be used much later.
    st.tuples(st.just("look"), NAMES, st.sampled_from([slice(None), slice(1), slice(-1, None)])),
    st.tuples(st.sampled_from(["take", "take over", "reply", "close", "release", "keep"]), NAMES),
    st.tuples(st.just("wait"), st.sampled_from([1, 6, 16, 61, 25 * 60])),
    st.tuples(st.sampled_from(["fail", "undo", "close all"])),
)
_numbers = itertools.count()


def alerts(line):
    due = queue_due_alerts(line.database, ["on call"], time.time(), REPEAT)
    return [alert.kind for alert in due]


def urgent_rows(line):
    with line.database.read() as connection:
        return inbox.list_open(connection, "urgent", 0, 25)


def turn_ids(phone):
    return [item.id for item in phone.thread.items if isinstance(item, LoggedTurn)]


def act(phone, verb, name, seen):
    line, counsellor = phone.line, Counsellor(phone.line, name)
    if verb.startswith("take"):
        holder = phone.conversation and phone.conversation.holder
        counsellor.take(phone, seen, from_operator=holder if verb == "take over" else None)
    elif verb == "reply":
        counsellor.reply(phone, "Hello", seen)
    elif verb == "close":
        counsellor.close(phone, seen=seen)
    else:
        with line.database.write() as connection:
            getattr(conversations, verb)(connection, phone.pseudonym, name)


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(STEPS, min_size=10, max_size=30))
def test_no_sequence_leaves_an_unacknowledged_emergency_without_an_alert(new_line, steps):
    line, now = new_line(staffed=True), [time.time()]
    phone = line.phone(sender=f"+2677{next(_numbers):07}")
    on_screen, unacknowledged, alerted_at = {"a": [], "b": []}, set(), 0

    def clock():
        now[0] += 0.001
        return now[0]

    with patch("time.time", clock):
        phone.text("hi")
        for verb, *more in steps:
            if verb == "text":
                phone.text(*more)
                if more[0] in EMERGENCIES:
                    unacknowledged.add(turn_ids(phone)[-1])
                    alerted_at = 0
            elif verb == "look":
                on_screen[more[0]] = turn_ids(phone)[more[1]]
            elif verb == "wait":
                now[0] += more[0] * 60
            elif verb == "fail":
                failed = DeliveryReport("failed", line.rows(replies)[-1].reference)
                line.outbox.report("gateway", failed)
            elif verb == "undo":
                with line.database.write() as connection:
                    counts = line.processor.daily_counts
                    conversations.reopen(connection, counts, phone.pseudonym, "a")
            elif verb == "close all":
                inbox.close_all(line.database, "miss", 10**9)
            else:
                [name], holder = more, phone.conversation and phone.conversation.holder
                if verb == "take over" or (
                    holder in (None, name) and verb not in ("release", "keep")
                ):
                    unacknowledged -= set(on_screen[name])
                with suppress(InputError):
                    act(phone, verb, name, on_screen[name])
            line.run_jobs()
            line.send_queued()
            alerted_at = now[0] if "urgent" in alerts(line) else alerted_at
            if unacknowledged:
                assert now[0] - alerted_at <= REPEAT + 1
                [row] = urgent_rows(line)
                assert row.cause.id in unacknowledged or row.cause.text == "maybe-abuse"
                assert row.unread[row.cause.id]
                with line.database.read() as connection:
                    assert inbox.alarms(connection)[0] == 1
    with line.database.write() as connection:  # so that it raises no alert in the next sequence
        erase_rows(line.database, connection, [phone.pseudonym])


def test_an_emergency_in_a_taken_conversation_alerts_until_it_is_read(line, wait):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("zzz")
    nurse.take(phone)
    phone.text("medical")
    assert alerts(line) == ["urgent"]
    nurse.reply(phone, "It opens at nine.", seen=[1])
    Counsellor(line, "passer-by").read(phone)
    wait(6)
    assert alerts(line) == ["urgent"]
    assert phone.conversation.waiting_since
    nurse.read(phone)
    wait(6)
    assert (alerts(line), phone.conversation.holder) == ([], "nurse")


@pytest.mark.parametrize(("category", "is_raised"), [("self-harm", True), ("exposure", False)])
def test_a_suicide_conversation_that_goes_quiet_is_raised_again(line, wait, category, is_raised):
    phone = line.phone()
    phone.text(category)
    Counsellor(line).reply(phone, "Where are you?")
    line.send_queued()
    wait(16)
    line.run_jobs()
    assert (alerts(line) == ["urgent"], phone.conversation.holder is None) == (is_raised,) * 2
    assert line.rows(replies)[-1].content["text"] == "Where are you?"


def test_a_text_in_a_suicide_conversation_waits_a_third_as_long(line, wait):
    phone = line.phone()
    phone.text("self-harm")
    Counsellor(line).reply(phone, "Where are you?")
    line.send_queued()
    wait(1)
    phone.text("it is too late")
    for minutes, expected in ((4, []), (2, ["urgent"])):
        wait(minutes)
        line.run_jobs()
        assert alerts(line) == expected


@pytest.mark.parametrize("is_taken", [True, False])
def test_a_possible_emergency_alerts_once_a_person_is_expected(line, is_taken):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("person")
    if is_taken:
        nurse.take(phone)
    phone.text("maybe-abuse")
    assert (alerts(line), phone.thread.unread[2]) == (["urgent"], True)
    assert (phone.conversation.reason, phone.conversation.danger) == ("urgent", "abuse")


def test_emergencies_are_listed_by_danger_and_then_by_wait(line, wait):
    asked_long_ago = line.phone(sender="+26770000009")
    asked_long_ago.text("zzz")
    texts = ["exposure", "self-harm first", "abuse", "medical", "self-harm second"]
    for number, text in enumerate(texts):
        wait(1)
        line.phone(sender=f"+2677000000{number}").text(text)
    wait(1)
    asked_long_ago.text("self-harm third")
    line.phone(sender="+26770000001").text("exposure again")
    assert [row.cause.text for row in urgent_rows(line)] == [
        *("self-harm first", "self-harm second", "self-harm third"),
        *("medical", "abuse", "exposure"),
    ]


def test_each_message_must_have_been_seen_before_a_closing(line):
    phone, nurse = line.phone(), Counsellor(line)
    for text in ("person", "one more thing", "and another"):
        phone.text(text)
    with pytest.raises(InputError, match="Read their new message"):
        nurse.close(phone, seen=[1, 3])
    nurse.close(phone, seen=[2])
    assert not phone.conversation.is_open


def test_a_flood_can_be_closed_but_not_over_an_emergency_that_it_buried(new_line):
    phone = new_line().phone()
    for text in ("person", "medical", *["zzz"] * PAGE_TURNS):
        phone.text(text)
    with pytest.raises(InputError):
        Counsellor(phone.line).close(phone, seen=turn_ids(phone))
    assert phone.thread.unread == {2: True}
    Counsellor(phone.line).close(phone)
