"""What waits in the spool, and what becomes of it."""

import time
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock, patch

import pytest

from adapters.message import DeliveryReport
from bot.service.alerts import Alerter
from bot.service.fair_queue import Overloaded
from bot.service.intake import Intake
from bot.service.problems import current_problems
from bot.store import schema
from bot.store.backup import back_up, restore
from bot.store.erasure import erase_rows
from bot.store.spool import MAX_FROM_ONE_SENDER
from core.errors import NotIndexed
from tests.bot.phones import CATEGORIES, COST

GATEWAY = SimpleNamespace(name="gateway", replies_inline=lambda _: True)


class Service:
    def __init__(self, line):
        self.line, self.reloader = line, SimpleNamespace(current=line.snapshot)
        alerter = Alerter(line.settings, line.database, line.crypto, {})
        self.intake = Intake(line.processor, self.reloader, {"gateway": Mock()}, alerter)

    async def text(self, phone, words):
        """The response's reply."""
        handled = await self.intake.accept(GATEWAY, phone.message(words))
        return handled and handled.reply.text

    def overloaded(self):
        return patch("bot.service.fair_queue.MAX_WAITING", 0)

    @contextmanager
    def without_index(self):
        self.reloader.current = replace(self.line.snapshot, engine=None)
        yield
        self.reloader.current = self.line.snapshot

    def turns(self):
        return [(turn.text, turn.decision) for turn in self.line.rows(schema.turns)]


@pytest.fixture
async def service(line):
    service = Service(line)
    yield service
    await service.intake.close()


async def test_a_text_with_no_room_is_kept_unreadable_and_answered_once(service, line):
    message = line.phone().message("cost quokka")
    with service.overloaded():
        assert [await service.intake.accept(GATEWAY, message) for _ in range(2)] == [None, None]
    [kept] = line.rows(schema.spool)
    assert "quokka" not in repr(kept) and "71234567" not in repr(kept)
    await service.intake.drain_spool()
    [reply] = line.rows(schema.replies)
    assert (reply.state, COST.original.answer in reply.content["text"]) == ("queued", True)
    assert line.rows(schema.spool) == []


async def test_a_slow_spool_may_take_the_time_that_the_queue_did_not(service, line):
    with service.overloaded(), patch("bot.service.intake._SPOOL_SECONDS", 0):
        assert await service.text(line.phone(), "cost") is None
    assert len(line.rows(schema.spool)) == 1


async def test_a_later_text_does_not_overtake_its_senders_spooled_ones(service, line):
    phone = line.phone()
    with service.overloaded():
        await service.text(phone, "stop")
    await service.text(phone, "start")
    assert service.turns() == [("stop", "stop"), ("start", "start")]


async def test_a_report_with_no_room_is_kept_too(service, line):
    await service.text(line.phone(), "cost")
    report = DeliveryReport("failed", line.rows(schema.replies)[0].reference, error="30003")
    with service.overloaded():
        await service.intake.accept(GATEWAY, report)
    await service.intake.drain_spool()
    assert line.rows(schema.replies)[0].error == "30003"


async def test_only_what_cannot_be_answered_later_or_is_past_a_limit_is_refused(service, line):
    with service.overloaded(), patch("bot.store.spool.MAX_FROM_ONE_SENDER", 2):
        with pytest.raises(Overloaded):
            await service.text(line.phone("ussd"), "cost")
        for _ in range(2):
            await service.text(line.phone(), "cost")
        with pytest.raises(Overloaded):
            await service.text(line.phone(), "cost")
        with patch("bot.store.spool.MAX_SPOOLED", 2), pytest.raises(Overloaded):
            await service.text(line.phone(sender="+26770000001"), "cost")
    assert len(line.rows(schema.spool)) == 2


async def test_the_spool_gives_up_its_emergencies_first(service, line):
    with service.overloaded(), patch("bot.service.intake._LONG_QUEUE", 0):
        for number, text in enumerate(["cost"] * 10 + ["abuse"]):
            await service.text(line.phone(sender=f"+267700000{number:02}"), text)
    await service.intake.drain_spool()
    assert [decision for _, decision in service.turns()] == ["urgent"] + ["answer"] * 10


async def test_erasure_takes_what_is_spooled_but_not_what_the_sender_wrote_after(service, line):
    first, second = line.phone(), line.phone(sender="+26770000001")
    with service.overloaded():
        for text in ("cost", "erase", "confirm", "abuse"):
            await service.text(first, text)
        await service.text(second, "hours")
    with line.database.write() as connection:
        assert erase_rows(line.database, connection, [second.pseudonym]) == 1
    await service.intake.drain_spool()
    assert service.turns() == [("", "erased"), ("abuse", "urgent")]


async def test_with_no_index_a_question_waits_and_its_senders_later_texts_keep_their_order(
    service, line
):
    asking, erasing = line.phone(), line.phone(sender="+26770000001")
    with service.without_index():
        assert "Pick a topic" in await service.text(asking, "menu")
        for phone, text in ((asking, "cost"), (erasing, "hours"), (erasing, "erase")):
            assert await service.text(phone, text) is None
        with pytest.raises(NotIndexed):
            await service.intake.answer_now(line.phone("api").message("cost"))
        await service.intake.drain_spool()
        assert len(line.rows(schema.spool)) == 3
    await service.intake.drain_spool()
    assert COST.original.answer in asking.thread.items[-1].outgoing.text
    assert "are deleted" in await service.text(erasing, "confirm")


@pytest.mark.parametrize("is_overloaded", [False, True])
@pytest.mark.parametrize(
    ("text", "decision", "reason"),
    [
        ("abuse", "urgent", "urgent"),
        ("maybe-abuse", "none", "check"),
        ("stop", "stop", "check"),
    ],
)
async def test_with_no_index_nothing_urgent_waits(
    service, line, is_overloaded, text, decision, reason
):
    phone = line.phone()
    with service.without_index():
        await service.text(phone, "cost")
        with service.overloaded() if is_overloaded else nullcontext():
            await service.text(phone, text)
        await service.intake.drain_spool()
    assert service.turns() == [("cost", "none"), (text, decision)]
    assert phone.conversation.reason == reason


async def test_with_no_index_an_opt_out_in_other_words_waits_for_the_full_check(service, line):
    with service.without_index():
        assert await service.text(line.phone(), "stop texting me") is None
    await service.intake.drain_spool()
    assert service.turns() == [("stop texting me", "stop")]


async def test_with_no_index_a_sender_of_many_texts_is_never_refused(service, line):
    with service.without_index():
        for _ in range(MAX_FROM_ONE_SENDER + 1):
            await service.text(line.phone(), "cost")
    assert len(service.turns()) + len(line.rows(schema.spool)) == MAX_FROM_ONE_SENDER + 1
    assert not service.intake.queue.overloaded_at


async def test_a_spooled_text_that_cannot_be_read_blocks_no_later_one(service, line):
    with service.overloaded():
        await service.text(line.phone(), "cost")
    with line.database.write() as connection:
        connection.execute(schema.spool.update().values(event=b"damaged on the disk"))
    assert CATEGORIES["abuse"].action in await service.text(line.phone(), "abuse")


async def test_a_restore_answers_nothing_a_second_time(service, line, tmp_path):
    phone, told = line.phone(), []
    with service.overloaded():
        await service.text(phone, "start")
    back_up(line.database, tmp_path / "backup.db", told.append)
    await service.text(phone, "stop")
    restore(line.database, tmp_path / "backup.db", line.crypto, line.settings, print, replace=True)
    await service.intake.drain_spool()
    assert service.turns() == [] and line.rows(schema.senders)[0].opted_out
    assert told == ["Messages that wait in the spool are left out: 1."]


async def test_a_question_goes_to_a_person_if_the_index_never_comes(service, line, wait):
    phone = line.phone()
    with service.without_index():
        await service.text(phone, "cost")
        wait(6)
        [problem] = current_problems(line.settings, line.database, line.crypto, [], time.time())
        assert (problem.alert.kind, "6 minutes ago" in problem.text) == ("spool", True)
        wait(5)
        await service.intake.drain_spool()
    assert phone.conversation.reason == "check"
    assert [reply.state for reply in line.rows(schema.replies)] == ["queued"]


async def test_a_reply_that_is_late_for_the_spools_sake_is_not_sent(service, line, wait):
    phone = line.phone()
    with service.overloaded():
        await service.text(phone, "cost")
    wait(20)
    await service.intake.drain_spool()
    assert (line.rows(schema.replies)[0].state, phone.conversation.reason) == (
        "expired",
        "undelivered",
    )
