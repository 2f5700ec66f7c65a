"""Random sequences of texts, takes, replies, closings, failures and waits."""

import itertools
import time
from contextlib import suppress
from unittest.mock import patch

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.message import DeliveryReport
from bot.store import inbox
from bot.store.log import LoggedTurn
from bot.store.schema import replies
from core.errors import InputError
from tests.bot.phones import Counsellor

TEXTS = (
    *("cost", "hours cost", "zzz", "1", "no", "thanks", "more", "menu", "help", "wrong answer"),
    *("person", "call me", "self-harm", "medical", "maybe-abuse", "in-de zzz", "stop", "start"),
)
STEPS = st.one_of(
    st.tuples(st.just("text"), st.sampled_from(TEXTS)),
    st.tuples(st.just("text"), st.sampled_from(TEXTS)),
    st.tuples(st.sampled_from(["take", "reply", "release", "close"]), st.sampled_from("ab")),
    st.tuples(st.just("wait"), st.sampled_from([1, 16, 61, 25 * 60])),
    st.tuples(st.just("fail"), st.none()),
)
_numbers = itertools.count()


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(STEPS, min_size=8, max_size=25), is_staffed=st.booleans())
def test_no_message_is_hidden_from_counsellors_or_left_in_silence(new_line, steps, is_staffed):
    line, now = new_line(staffed=is_staffed, sender_limit=6), [time.time()]
    phone = line.phone(sender=f"+2677{next(_numbers):07}")

    def clock():
        now[0] += 0.001
        return now[0]

    with patch("time.time", clock):
        phone.text("hi")
        for verb, what in steps:
            if verb == "text":
                check_text(phone, what)
            elif verb == "wait":
                now[0] += what * 60
            elif verb == "fail":
                check_failure(phone)
            else:
                with suppress(InputError):
                    words = ["Hello"] if verb == "reply" else []
                    getattr(Counsellor(line, what), verb)(phone, *words)
            line.run_jobs()
            found = phone.conversation
            if found and found.holder and found.waiting_since:
                assert time.time() - max(found.waiting_since, found.taken_at) < 15 * 60 + 1


def listed(phone):
    found = phone.conversation
    with phone.line.database.read() as connection:
        shown = inbox.list_open(connection, found.reason, 0, 1000) if found else []
    return next((one for one in shown if one.conversation.sender == phone.pseudonym), None)


def check_text(phone, text):
    before = listed(phone)
    awaited = before and (
        before.conversation.holder or before.conversation.reason in ("urgent", "person")
    )
    reply = phone.text(text)
    turn = [item for item in phone.thread.items if isinstance(item, LoggedTurn)][-1]
    assert turn.text == text
    assert (reply is None) == (turn.silence is not None)
    if awaited or phone.last.decision in ("urgent", "person", "support"):
        assert listed(phone).newest.id == turn.id
    if turn.silence == "counsellor":
        assert phone.conversation.holder and turn.id in phone.thread.unread
        assert phone.conversation.waiting_since or text == "thanks"
    if phone.last.handler == "crisis":
        assert phone.last.decision not in ("none", "menu", "browse", "thanks", "greeting")


def check_failure(phone):
    theirs = [row for row in phone.line.rows(replies) if row.sender == phone.pseudonym]
    if theirs[-1].state in ("handed_over", "queued"):
        report = DeliveryReport("failed", theirs[-1].reference, error="30003")
        phone.line.outbox.report("gateway", report)
        phone.line.run_jobs()
        assert phone.thread.opted_out or listed(phone).conversation.lost_reply_id == theirs[-1].id
