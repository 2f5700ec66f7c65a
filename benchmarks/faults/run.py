"""Driving the load, and breaking things while it is under way."""

import asyncio
import random
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import aiohttp
from sqlalchemy import select

from benchmarks import traffic
from benchmarks.faults.audit import Audit, audit, audit_rule
from benchmarks.faults.installation import PATIENCE_SECONDS, RESPONDING, installation, settled
from benchmarks.faults.script import Said, conversations, rehearse
from bot.settings import Settings
from bot.store.database import Database
from bot.store.schema import replies
from tests.fakes.inbound import Inbound
from tests.fakes.server import Fault
from tests.servers import Botsa, Server

_FAULTS = [fault for fault in Fault if fault != Fault.OPT_OUT]  # that would change the script
_FAULT_RATE = 0.04
_PHONES_AT_ONCE = 32


def fault_run(folder: Path, index: Path, *, embedded: bool, senders: int, kills: int) -> Audit:
    chance = random.Random(0)
    script = conversations(senders, chance)
    calm = Botsa(folder / "calm", index=index)
    calm_settings = Settings(data_dir=calm.data_dir, sms_segments=1, daily_segments=10**9)
    messages = [said for conversation in script for said in conversation]
    rehearse(messages, calm_settings)

    with installation(folder, index, embedded=embedded) as site:
        for provider in site.providers.values():
            provider.hang_seconds = 12
            provider.fault_for = lambda _: (
                chance.choice(_FAULTS) if chance.random() < _FAULT_RATE else None
            )
        for server in site.servers:
            server.start()
        victims = [chance.choice(site.servers) for _ in range(kills)]
        victims += site.stores * max(1, kills // 10)
        chance.shuffle(victims)
        load = _Load(script, [server.url for server in site.servers], chance)
        on_the_wire = asyncio.run(load.under_fire(victims, site.database))
        site.wait_for_outbox()

        result = audit(script, site.database, site.providers, on_the_wire)
        audit_rule(messages, site.database, site.providers, result)
        result.counts.update(f"kills of {type(victim).__name__}" for victim in victims)
        result.counts["deliveries not acknowledged, and repeated"] = load.repeats
        result.violations += site.crashes()
        return result


class _Load:
    def __init__(self, script: Sequence[Sequence[Said]], urls: list[str], chance: random.Random):
        self._waiting, self._urls, self._chance = list(script), urls, chance
        self._total = sum(map(len, script))
        self._started = self._allowed = self.repeats = 0

    async def under_fire(self, victims: Sequence[Server], database: Database) -> set[int]:
        timeout = aiohttp.ClientTimeout(15)
        async with aiohttp.ClientSession(timeout=timeout) as self._client:
            phones = [self._phone() for _ in range(_PHONES_AT_ONCE)]
            on_the_wire, *_ = await asyncio.gather(self._fire(victims, database), *phones)
        return on_the_wire

    async def _fire(self, victims: Sequence[Server], database: Database) -> set[int]:
        """The load is let out in steps, so that every blow lands while messages are under way."""

        def sending() -> list[int]:
            with database.read() as connection:
                query = select(replies.c.id).where((replies.c.state == "sending") | RESPONDING)
                return list(connection.scalars(query))

        on_the_wire, step = set(), self._total / (len(victims) + 1)
        for number, victim in enumerate(victims, 1):
            self._allowed = (number + 0.5) * step
            while self._started < number * step:  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            await asyncio.to_thread(victim.kill)
            await asyncio.sleep(0.2 if isinstance(victim, Botsa) else 2)
            if not isinstance(victim, Botsa):
                await asyncio.to_thread(victim.start)
            on_the_wire.update(await asyncio.to_thread(settled, sending))
            if isinstance(victim, Botsa):
                await asyncio.to_thread(victim.start)
        self._allowed = self._total
        return on_the_wire

    async def _phone(self) -> None:
        while self._waiting:
            late = []
            for said in self._waiting.pop():
                while self._started >= self._allowed:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                self._started += 1
                request, urls = said.request(), self._chance.sample(self._urls, 2)
                copies = [self._deliver(said, request, urls)]
                if said.copy == "at once":
                    copies.append(self._deliver(said, request, urls[::-1]))
                await asyncio.gather(*copies, *late)
                late = [self._deliver(said, request, urls)] if said.copy == "late" else []
            await asyncio.gather(*late)

    async def _deliver(self, said: Said, request: Inbound, urls: list[str]) -> None:
        """Like a provider: again and again, until one of the servers acknowledges it."""
        for attempt in range(PATIENCE_SECONDS * 4):
            with suppress(aiohttp.ClientError, TimeoutError):
                status, body = await traffic.post(self._client, urls[attempt % 2], request)
                if status == 200:
                    said.responses.append(body)
                    return
                if status != 503:
                    raise RuntimeError(f"message {said.id} got {status}: {body!r}")
            self.repeats += 1
            await asyncio.sleep(0.25 if attempt else 0)
        raise RuntimeError(f"message {said.id} was never acknowledged")
