"""Blocking work on a few threads, shared fairly between channels and between their senders."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeVar

_T = TypeVar("_T")
Lane = tuple[str, str]  # a channel and a sender

MAX_WAITING = 256  # and as many again that are urgent
DEADLINE_SECONDS = 8  # providers stop waiting after 10 to 15
_THREADS = 2  # one works while the other waits for the database; more only slow each other


class Overloaded(Exception):
    """There was no room for the work, or it did not end in time."""


@dataclass(frozen=True, slots=True, eq=False)
class _Job:
    lane: Lane
    work: Callable[[], Any]
    is_urgent: bool
    result: asyncio.Future[Any]


class FairQueue:
    """A lane's jobs run in order, one at a time.

    A lane with an urgent job goes first. Otherwise the channel that has had the least time does,
    and its senders take turns. When the queue is full, whoever holds most of it loses a place.
    """

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="turn")
        self._waiting: dict[Lane, list[_Job]] = {}  # in the order of their turns
        self._running: set[Lane] = set()
        self._seconds: dict[str, float] = defaultdict(float)  # that each channel has had
        self._last_served = 0.0  # the seconds of the channel that started a job last
        self._finished_at = 0.0
        self.overloaded_at = 0.0  # for the alert

    def __len__(self) -> int:
        return sum(map(len, self._waiting.values()))

    async def run(
        self,
        lane: Lane,
        work: Callable[[], _T],
        *,
        is_urgent: bool = False,
        too_late: Callable[[asyncio.Future[_T]], None] = lambda _: None,
    ) -> _T:
        """Work that has begun cannot be stopped. If nobody waits any more, `too_late` gets it."""
        job = _Job(lane, work, is_urgent, asyncio.get_running_loop().create_future())
        self._add(job)
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                result: _T = await asyncio.shield(job.result)
                return result
        except (TimeoutError, asyncio.CancelledError) as error:
            if job in self._waiting.get(lane, ()):
                self._remove(job)
            else:
                too_late(job.result)
            if not isinstance(error, TimeoutError):
                raise
            if time.monotonic() - self._finished_at < 1:  # or else the database is to blame
                self.overloaded_at = time.time()
            raise Overloaded from None

    def close(self) -> None:
        self._threads.shutdown()

    def _add(self, job: _Job) -> None:
        channel = job.lane[0]
        # A channel saves up no time while it is idle.
        self._seconds[channel] = max(self._seconds[channel], self._last_served)
        self._waiting.setdefault(job.lane, []).append(job)
        alike = [one for one in chain(*self._waiting.values()) if one.is_urgent == job.is_urgent]
        if len(alike) > MAX_WAITING:
            loser = _newest_of_largest(alike)
            self._remove(loser)
            loser.result.set_exception(Overloaded())
            self.overloaded_at = time.time()
        self._start_next()

    def _remove(self, job: _Job) -> None:
        self._waiting[job.lane].remove(job)
        if not self._waiting[job.lane]:
            del self._waiting[job.lane]

    def _start_next(self) -> None:
        while len(self._running) < _THREADS:
            ready = [lane for lane in self._waiting if lane not in self._running]
            if not ready:
                return
            urgent = {job.lane for job in chain(*self._waiting.values()) if job.is_urgent}
            lane = min(ready, key=lambda lane: (lane not in urgent, self._seconds[lane[0]]))
            job = self._waiting[lane][0]
            self._remove(job)
            self._running.add(lane)
            self._last_served = self._seconds[lane[0]]
            done = asyncio.wrap_future(self._threads.submit(job.work))
            done.add_done_callback(partial(self._finish, job, time.monotonic()))

    def _finish(self, job: _Job, started: float, done: asyncio.Future[Any]) -> None:
        self._running.remove(job.lane)
        self._finished_at = time.monotonic()
        self._seconds[job.lane[0]] += self._finished_at - started
        if job.lane in self._waiting:  # to the back of the line
            self._waiting[job.lane] = self._waiting.pop(job.lane)
        if error := done.exception():
            job.result.set_exception(error)
        else:
            job.result.set_result(done.result())
        self._start_next()


def _newest_of_largest(jobs: list[_Job]) -> _Job:
    channels, lanes = Counter(job.lane[0] for job in jobs), Counter(job.lane for job in jobs)
    return max(reversed(jobs), key=lambda job: (channels[job.lane[0]], lanes[job.lane]))
