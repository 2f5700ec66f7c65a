"""Blocking work on a few threads, shared fairly between channels and between their senders."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

_T = TypeVar("_T")
Flow = tuple[str, str]  # a channel and a sender

MAX_WAITING = 256  # and as many again that are urgent
DEADLINE_SECONDS = 8  # providers stop waiting after 10 to 15
_THREADS = 2  # one works while the other waits for the database; more only slow each other


class Overloaded(Exception):
    """There was no room for the work, or it did not end in time."""


@dataclass(frozen=True, slots=True, eq=False)
class _Job:
    flow: Flow
    work: Callable[[], Any]
    is_urgent: bool
    result: asyncio.Future[Any]


class FairQueue:
    """A flow's jobs run in order, one at a time.

    A flow with an urgent job goes first. Otherwise the channel that has had the least time does,
    and its senders take turns. When the queue is full, whoever holds most of it loses a place.
    """

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="turn")
        self._waiting: dict[Flow, list[_Job]] = {}  # in the order of their turns
        self._running: set[Flow] = set()
        self._counts: Counter[bool] = Counter()  # of the waiting jobs, by urgency
        self._urgent: Counter[Flow] = Counter()
        self._seconds: dict[str, float] = defaultdict(float)  # that each channel has had
        self._last_served = 0.0  # the seconds of the channel that started a job last
        self.overloaded_at = 0.0

    def __len__(self) -> int:
        return self._counts.total()

    async def run(
        self,
        flow: Flow,
        work: Callable[[], _T],
        *,
        is_urgent: bool = False,
        too_late: Callable[[asyncio.Future[_T]], None] = lambda _: None,
    ) -> _T:
        """Work that has begun cannot be stopped. If nobody waits any more, `too_late` gets it."""
        job = _Job(flow, work, is_urgent, asyncio.get_running_loop().create_future())
        self._add(job)
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                result: _T = await asyncio.shield(job.result)
                return result
        except (TimeoutError, asyncio.CancelledError) as error:
            if job in self._waiting.get(flow, ()):
                self._remove(job)
            else:
                too_late(job.result)
            raise self.overloaded() if isinstance(error, TimeoutError) else error from None

    def overloaded(self) -> Overloaded:
        """Notes the time, so that operators are told."""
        self.overloaded_at = time.time()
        return Overloaded()

    def close(self) -> None:
        self._threads.shutdown()

    def _add(self, job: _Job) -> None:
        channel = job.flow[0]
        # A channel saves up no time while it is idle.
        self._seconds[channel] = max(self._seconds[channel], self._last_served)
        self._waiting.setdefault(job.flow, []).append(job)
        self._counts[job.is_urgent] += 1
        if job.is_urgent:
            self._urgent[job.flow] += 1
        if self._counts[job.is_urgent] > MAX_WAITING:
            loser = self._newest_of_largest(job.is_urgent)
            self._remove(loser)
            loser.result.set_exception(self.overloaded())
        self._start_next()

    def _remove(self, job: _Job) -> None:
        self._waiting[job.flow].remove(job)
        self._counts[job.is_urgent] -= 1
        if job.is_urgent:
            self._urgent -= Counter([job.flow])
        if not self._waiting[job.flow]:
            del self._waiting[job.flow]

    def _newest_of_largest(self, is_urgent: bool) -> _Job:
        jobs = [j for flow in self._waiting.values() for j in flow if j.is_urgent == is_urgent]
        channels, flows = Counter(j.flow[0] for j in jobs), Counter(j.flow for j in jobs)
        return max(reversed(jobs), key=lambda job: (channels[job.flow[0]], flows[job.flow]))

    def _start_next(self) -> None:
        while len(self._running) < _THREADS:
            ready = [flow for flow in self._waiting if flow not in self._running]
            if not ready:
                return
            flow = min(ready, key=lambda flow: (flow not in self._urgent, self._seconds[flow[0]]))
            job = self._waiting[flow][0]
            self._remove(job)
            self._running.add(flow)
            self._last_served = self._seconds[flow[0]]
            done = asyncio.wrap_future(self._threads.submit(job.work))
            done.add_done_callback(partial(self._finish, job, time.monotonic()))

    def _finish(self, job: _Job, started: float, done: asyncio.Future[Any]) -> None:
        self._running.remove(job.flow)
        self._seconds[job.flow[0]] += time.monotonic() - started
        if job.flow in self._waiting:  # to the back of the line
            self._waiting[job.flow] = self._waiting.pop(job.flow)
        if error := done.exception():
            job.result.set_exception(error)
        else:
            job.result.set_result(done.result())
        self._start_next()
