"""The one way in for every channel's events: now if there is room, or else through the spool."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf

from aiohttp import web

from adapters.base import Adapter
from adapters.message import DeliveryReport, Event, Message
from adapters.sms import as_call_me
from bot.conversation.interpretation import is_stop_keyword
from bot.service import metrics
from bot.service.alerts import Alerter
from bot.service.dispatcher import Dispatcher
from bot.service.fair_queue import DEADLINE_SECONDS, FairQueue, Lane, Overloaded
from bot.service.group_commit import GroupCommit
from bot.service.log import described, log
from bot.service.reloader import Reloader
from bot.service.turns import TurnProcessor, TurnResult
from bot.store.database import StoreUnavailable
from bot.store.schema import SIMULATOR
from bot.store.spool import MAX_FROM_ONE_SENDER, Arrival, Spool
from core.errors import NotIndexed
from core.text.tokens import parse

_LONG_QUEUE = 50  # behind fewer, the wait is about half a second, and screening only adds work
_SCREENED_END = 300  # characters from each end of a long text, as the event loop waits for this
_INDEX_WAIT_SECONDS = 10 * 60  # then a question goes to a person, while a reply may still be sent
_SPOOL_SECONDS = 2  # besides what is left of the queue's deadline
_DRAINED_AT_ONCE = 8
_STORE_TRIES = 600  # a second apart


class Intake:
    def __init__(
        self,
        processor: TurnProcessor,
        reloader: Reloader,
        dispatchers: Mapping[str, Dispatcher],
        alerter: Alerter,
    ) -> None:
        self._processor, self._reloader = processor, reloader
        self._dispatchers, self._alerter = dispatchers, alerter
        self._spool = Spool(processor.database, processor.crypto)
        self.queue = FairQueue()  # threads of its own, so that the console never holds up a turn
        self._spooling = GroupCommit(self._spool.add, wait_seconds=0.01)
        self._confirming = GroupCommit(processor.redeliveries.confirm, wait_seconds=0.05)
        relays = (processor.settings.call_me_senders or "").casefold().split(",")
        self._call_me_relays = {name.strip() for name in relays}
        self._follow_ups: set[asyncio.Task[None]] = set()

    async def accept(self, adapter: Adapter, event: Event) -> TurnResult | None:
        """Returns once the event is on disk. Raises Overloaded, NotIndexed or StoreUnavailable."""
        if isinstance(event, DeliveryReport):
            event = replace(event, channel=adapter.name)
            return await self._handle_or_spool(Arrival(event, time.time()), inline=False)
        if code := self._processor.settings.calling_code:
            event = as_call_me(event, self._call_me_relays, code.removeprefix("+"))
        # The response to a relayed please-call-me would go back to the relay.
        inline = adapter.replies_inline(event) and event.kind != "call_me"
        handled = await self._handle_or_spool(self._arrival(event), inline=inline)
        if handled and handled.queued:
            self._dispatchers[adapter.name].wake()
        if event.receipt:
            self._follow_up(adapter.settle(event))
        return handled

    async def answer_now(self, message: Message) -> TurnResult:
        """For a caller that needs the reply now, and can ask again."""
        handled = await self._handle(self._arrival(message), inline=True)
        assert handled
        return handled

    def jumps_queue(self, text: str) -> bool:
        return len(self.queue) >= _LONG_QUEUE and self.looks_urgent(text)

    def looks_urgent(self, text: str) -> bool:
        """By the wording alone, which is several times quicker than a turn."""
        if len(text) > 2 * _SCREENED_END:
            text = f"{text[:_SCREENED_END]}. {text[-_SCREENED_END:]}"
        snapshot = self._reloader.current
        found = snapshot.quick_detector.assess(parse(text), snapshot.texts.language)
        return bool(found.urgent or found.possible)

    async def respond(
        self, request: web.Request, response: web.Response, handled: TurnResult | None
    ) -> web.Response:
        """Send a response that may carry a turn's reply, and record whether it left."""
        if handled and handled.reply:
            try:
                await response.prepare(request)
                await response.write_eof()
            except ConnectionError:  # the caller has stopped waiting
                self._follow_up(self._take_back(handled))
            else:
                self._follow_up(_until_stored(partial(self._confirming.add, handled.key)))
        return response

    async def drain_spool(self) -> None:
        """A few at a time, so that what is arriving now keeps most of the queue."""

        async def drain(arrival: Arrival) -> None:
            work = partial(self._catch_up, arrival)
            try:
                await self.queue.run(self._lane(arrival), work, is_urgent=arrival.is_urgent)
            except (Overloaded, NotIndexed):
                await asyncio.sleep(0.1)

        while True:
            until = inf if self._reloader.current.engine else time.time() - _INDEX_WAIT_SECONDS
            due = await asyncio.to_thread(self._spool.next_due, _DRAINED_AT_ONCE, until)
            if not due:
                return
            await asyncio.gather(*map(drain, due))

    async def close(self) -> None:
        await asyncio.gather(*self._follow_ups)
        self.queue.close()

    def _arrival(self, message: Message) -> Arrival:
        snapshot = self._reloader.current
        if snapshot.engine and len(self.queue) < _LONG_QUEUE:
            return Arrival(message, time.time())
        is_urgent = is_stop_keyword(message, snapshot.texts) or self.looks_urgent(message.text)
        return Arrival(message, time.time(), is_urgent)

    def _lane(self, arrival: Arrival) -> Lane:
        event = arrival.event
        channel = event.address.channel if isinstance(event, Message) else "reports"
        return channel, self._spool.order_key(event)

    async def _handle_or_spool(self, arrival: Arrival, *, inline: bool) -> TurnResult | None:
        """Most providers do not deliver again by default, so a refusal is the last resort."""
        event, deadline = arrival.event, time.monotonic() + DEADLINE_SECONDS
        try:
            return await self._handle(arrival, inline=inline)
        except (Overloaded, NotIndexed):
            if isinstance(event, Message) and not self._processor.can_send(event.address.medium):
                raise
        seconds = _SPOOL_SECONDS + max(0, deadline - time.monotonic())
        with suppress(TimeoutError):
            if arrival in await asyncio.wait_for(self._spooling.add(arrival), seconds):
                return None
        raise Overloaded

    async def _handle(self, arrival: Arrival, *, inline: bool) -> TurnResult | None:
        def work() -> TurnResult | None:
            try:
                if isinstance(arrival.event, Message):
                    self._catch_up(arrival)
            except (NotIndexed, StoreUnavailable):
                raise
            except Exception as error:  # one bad message must not block its sender's later ones
                log.error("spool_crashed", **described(error))
            return self._record(arrival, inline=inline, may_wait=not arrival.is_urgent)

        def too_late(job: Awaitable[TurnResult | None]) -> None:
            self._follow_up(self._take_back_when_done(job))

        lane, is_urgent = self._lane(arrival), arrival.is_urgent
        return await self.queue.run(lane, work, is_urgent=is_urgent, too_late=too_late)

    def _catch_up(self, arrival: Arrival) -> None:
        """Blocking. What the same sender has in the spool from before comes first.

        With no index, an earlier question holds up this text too, unless this one is urgent or
        there is no room for it. Then the question goes to a person.
        """
        waiting = self._spool.up_to(arrival)
        may_wait = not arrival.is_urgent and len(waiting) < MAX_FROM_ONE_SENDER
        for key, earlier in waiting.items():
            self._record(earlier, inline=False, may_wait=may_wait and not earlier.is_urgent)
            self._spool.remove(key)

    def _record(self, arrival: Arrival, *, inline: bool, may_wait: bool) -> TurnResult | None:
        """Blocking."""
        event = arrival.event
        if isinstance(event, DeliveryReport):
            if event.state == "failed":
                log.warning("undelivered", channel=event.channel, code=event.error)
            if not self._alerter.take_report(event):
                self._processor.outbox.report(event.channel, event)
            metrics.REPORTS.labels(event.channel, event.state).inc()
            return None
        channel, snapshot = event.address.channel, self._reloader.current
        may_wait = may_wait and time.time() - arrival.at < _INDEX_WAIT_SECONDS
        handled = self._processor.process(
            event, snapshot, inline=inline, arrived_at=arrival.at, may_wait=may_wait
        )
        seconds = time.time() - arrival.at
        if handled.redelivered:
            metrics.REDELIVERIES.labels(channel).inc()
            log.info("redelivery", channel=channel, turn=handled.key[:12])
            return handled
        if channel != SIMULATOR:
            metrics.TURNS.labels(channel, handled.decision).inc()
            metrics.SEGMENTS.labels(channel).inc(handled.segments)
            metrics.TURN_SECONDS.observe(seconds)
        took = {"segments": handled.segments, "ms": round(seconds * 1000, 1)}
        log.info("turn", channel=channel, turn=handled.key[:12], decision=handled.decision, **took)
        return handled

    async def _take_back_when_done(self, job: Awaitable[TurnResult | None]) -> None:
        with suppress(StoreUnavailable, NotIndexed, Overloaded):  # then nothing was stored
            if (handled := await job) and handled.reply:
                await self._take_back(handled)

    async def _take_back(self, handled: TurnResult) -> None:
        take_back = self._processor.redeliveries.take_back
        await _until_stored(partial(asyncio.to_thread, take_back, handled.key))

    def _follow_up(self, work: Coroutine[None, None, None]) -> None:
        """Work that no response waits for, but that is finished before the worker closes."""
        task = asyncio.create_task(work)
        self._follow_ups.add(task)
        task.add_done_callback(self._follow_ups.discard)


async def _until_stored(write: Callable[[], Awaitable[None]]) -> None:
    for _ in range(_STORE_TRIES):
        with suppress(StoreUnavailable):
            await write()
            return
        await asyncio.sleep(1)
