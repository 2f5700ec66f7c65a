"""Who goes first, and who loses their place."""

import asyncio
import threading
import time

import pytest

from bot.service import fair_queue
from bot.service.fair_queue import FairQueue, Overloaded


class Held:
    """A queue whose one thread is busy until `finish`."""

    def __init__(self):
        self.queue, self.done, self.tasks, self._gate = FairQueue(), [], {}, threading.Event()
        self.first = asyncio.create_task(self.queue.run(("other", "first"), self._gate.wait))

    def add(self, channel, sender, *names, seconds=0.0, **options):
        def work(name):
            time.sleep(seconds)
            self.done.append(name)

        for name in names:
            run = self.queue.run((channel, sender), lambda name=name: work(name), **options)
            self.tasks[name] = asyncio.create_task(run)

    async def finish(self):
        """Returns those that were refused."""
        await asyncio.sleep(0.01)
        self._gate.set()
        await asyncio.wait([self.first, *self.tasks.values()])
        self.queue.close()
        return [name for name, task in self.tasks.items() if task.exception()]


@pytest.fixture
async def held(monkeypatch):
    monkeypatch.setattr(fair_queue, "_THREADS", 1)
    monkeypatch.setattr(fair_queue, "MAX_WAITING", 6)
    return Held()


async def test_senders_take_turns_and_each_keeps_their_order(held):
    held.add("sms", "a", "a1", "a2", "a3")
    held.add("sms", "b", "b1", "b2")
    assert await held.finish() == []
    assert held.done == ["a1", "b1", "a2", "b2", "a3"]
    assert not held.queue.overloaded_at


async def test_channels_share_the_time_and_not_the_count(held):
    for name in ("slow1", "slow2"):
        held.add("api", name, name, seconds=0.3)
    held.add("sms", "a", "a1", "a2", "a3")
    await held.finish()
    assert held.done == ["slow1", "a1", "a2", "a3", "slow2"]


async def test_whoever_holds_most_of_a_full_queue_loses_their_newest(held):
    held.add("api", "flood", *"123456")
    held.add("api", "quiet", "quiet")
    held.add("sms", "a", "a")
    held.add("api", "flood", "7")
    assert await held.finish() == ["5", "6", "7"]
    assert held.queue.overloaded_at


async def test_an_emergency_has_room_and_goes_first_after_its_senders_earlier_texts(held):
    for name in "12345":
        held.add("sms", name, name)
    held.add("sms", "a", "hello")
    held.add("sms", "a", "emergency", is_urgent=True)
    assert await held.finish() == []
    assert held.done[:2] == ["hello", "emergency"]


async def test_past_the_deadline_waiting_work_is_dropped_and_running_work_handed_on(monkeypatch):
    monkeypatch.setattr(fair_queue, "DEADLINE_SECONDS", 0.1)
    queue, gate, late, ran = FairQueue(), threading.Event(), [], []
    jobs = (gate.wait, lambda: ran.append("second"))
    runs = [queue.run(("sms", "a"), job, too_late=late.append) for job in jobs]
    errors = await asyncio.gather(*runs, return_exceptions=True)
    assert [type(error) for error in errors] == [Overloaded, Overloaded]
    gate.set()
    assert (await asyncio.gather(*late), ran, len(queue)) == ([True], [], 0)
    assert not queue.overloaded_at  # nothing was getting done, as when the database hangs
