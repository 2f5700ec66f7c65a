"""Bursts that no provider delivers again, and restarts while an index is being built."""

import asyncio
import itertools
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import aiohttp
from sqlalchemy import select

from benchmarks import traffic
from benchmarks.faults.audit import Audit
from benchmarks.faults.script import Said
from benchmarks.faults.waves import EMERGENCY, HOURS, Waves, audited_waves
from bot.content.contents import Change
from bot.content.publishing import publish
from bot.store.schema import turns
from tests.content import entry
from tests.programs import wait_until
from tests.servers import Botsa

_EMERGENCY_EVERY = 40
_CHANNELS = ("twilio", "africastalking") * 3 + ("telegram",)  # Telegram takes 30 sends a second


def surge_run(folder: Path, index: Path, *, embedded: bool, burst: int) -> Audit:
    """`burst` texts come at once, and a quarter as many again from one caller of the API."""
    with audited_waves(folder, index, embedded=embedded, senders=0) as run:
        _burst(run, burst)
        _killed_in_a_burst(run, burst // 6)
        _restarts_while_indexing(run)
    return run.result


def _new_senders(run: Waves, count: int) -> list[Said]:
    questions = traffic.distinct_texts(0)
    texts = (next(questions) if n % _EMERGENCY_EVERY else EMERGENCY for n in range(1, count + 1))
    return [run.new_sender(*pair)[0] for pair in zip(itertools.cycle(_CHANNELS), texts)]


async def _post_once(
    server: Botsa, messages: Sequence[Said], on_answer: Callable[[], None] = lambda: None
) -> dict[int, float]:
    """All at once. Gives the seconds until each was acknowledged."""
    requests, seconds = [said.request() for said in messages], {}

    async def post(said: Said, request: traffic.Inbound) -> None:
        with suppress(aiohttp.ClientError):
            status, body = await traffic.post(client, server.url, request)
            if status == 200:
                said.responses.append(body)
                seconds[said.id] = time.monotonic() - started
                on_answer()

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
        started = time.monotonic()
        await asyncio.gather(*map(post, messages, requests))
    return seconds


def _stored(run: Waves) -> dict[int, str]:
    """Each message's decision."""
    with run.site.database.read() as connection:
        rows = connection.execute(select(turns.c.message_id, turns.c.decision))
        return {int(message_id): decision for message_id, decision in rows}


def _settle(run: Waves, fault: str, messages: Sequence[Said]) -> None:
    """The audit then covers whatever was acknowledged or stored."""
    run.site.wait_for_outbox()
    stored = _stored(run)
    for said in messages:
        said.is_emergency |= stored.get(said.id) == "urgent"  # a slip can read as one
    run.said += [said for said in messages if said.responses or said.id in stored]
    run.settle(fault, len(messages))


def _burst(run: Waves, size: int) -> None:
    flood = run.new_sender("api", *[HOURS.question] * (size // 4))
    texts, last = _new_senders(run, size), run.new_sender("api", EMERGENCY)
    seconds = asyncio.run(_post_once(run.site.servers[0], [*flood, *texts, *last]))
    counts, alerts = run.result.counts, run.site.alerts
    refused = [said for said in (*texts, *last) if not said.responses]
    run.result.violations += [f"message {said.id} was refused in a burst" for said in refused]
    emergencies = [said for said in (*texts, *last) if said.is_emergency]
    stored = _stored(run)
    late = [said for said in emergencies if said.id not in stored]
    run.result.violations += [f"message {said.id}: an emergency was left to wait" for said in late]
    counts["emergencies in the burst"] = len(emergencies)
    counts["ms until the burst's last emergency was stored"] = round(
        1000 * max(seconds.get(said.id, 0) for said in emergencies)
    )
    counts["calls of the flooding API sender refused"] = sum(not said.responses for said in flood)
    _settle(run, "a burst", [*flood, *texts, *last])
    run.expect("no alert told of the overload", lambda: alerts.of_kind("overload"))
    if alerts.of_kind("channel"):
        run.result.violations.append("a provider was blamed for the overload")


def _killed_in_a_burst(run: Waves, size: int) -> None:
    server, texts, answers = run.site.servers[0], _new_senders(run, size), itertools.count(1)
    asyncio.run(_post_once(server, texts, lambda: next(answers) == size // 4 and server.kill()))
    server.start()
    _settle(run, "a burst with a kill", texts)


def _restarts_while_indexing(run: Waves) -> None:
    """First with the last good index on disk, and then with none, as after an upgrade."""
    server, other = run.site.servers
    other.kill()
    for has_last_good in (True, False):
        wait_until(lambda: not server.children(), 300)
        added = entry(f"desk-{time.time_ns()}", f"Where is desk {time.time_ns()}?", "Upstairs.")
        publish(run.repository, [Change(added.id, None, added)], "fault run", "")
        with server.indexing_paused():
            server.kill()
        if not has_last_good:
            (server.data_dir / "last-served-faq.json").unlink()
        started = time.monotonic()
        server.start(wait_for_index=False)
        name = "a restart with the last good index" if has_last_good else "a restart with no index"
        with server.indexing_paused():
            texts = (EMERGENCY, "STOP", HOURS.question)
            messages = [run.new_sender(channel, text)[0] for channel in _CHANNELS for text in texts]
            asyncio.run(_post_once(server, messages))
            run.result.counts[f"ms to answer after {name}"] = round(
                1000 * (time.monotonic() - started)
            )
            expected = dict(
                zip(texts, ("urgent", "stop", "answer" if has_last_good else None), strict=True)
            )
            stored = _stored(run)
            run.result.violations += [
                f"after {name}, message {said.id} got {stored.get(said.id)}"
                for said in messages
                if not said.responses or stored.get(said.id) != expected[said.text]
            ]
        server.wait_for_index()
        _settle(run, name, messages)
        if "none" in map(_stored(run).get, (said.id for said in messages)):
            run.result.violations.append(f"after {name}, a question was never answered")
