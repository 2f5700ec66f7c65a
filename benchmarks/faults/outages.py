"""Provider outages, clock jumps and killed children, each with senders writing through it."""

import os
import signal
import time
from pathlib import Path

from benchmarks.faults.audit import Audit
from benchmarks.faults.installation import PATIENCE_SECONDS
from benchmarks.faults.script import Said
from benchmarks.faults.waves import Waves, audited_waves
from benchmarks.traffic import ORIGIN
from bot.content.contents import Change
from bot.content.publishing import publish
from tests.content import entry
from tests.fakes import twilio
from tests.fakes.server import Fault
from tests.programs import wait_until


def outage_run(folder: Path, index: Path, *, embedded: bool, senders: int) -> Audit:
    """`senders` write during each of the six faults."""
    with audited_waves(folder, index, embedded=embedded, senders=senders) as run:
        _provider_outage(run)
        run.restart(clock=-2 * 3600)
        run.wave("a start two hours behind")
        run.set_clock(0)
        run.wave("a clock that jumps two hours on")
        run.restart(clock=365 * 24 * 3600)
        run.wave("a start a year ahead")
        run.expect(
            "a year ahead, no alert named the clock", lambda: run.site.alerts.of_kind("clock")
        )
        run.set_clock(0)
        run.wave("a clock that jumps a year back")
        _killed_children(run)
    return run.result


def _provider_outage(run: Waves) -> None:
    """Every send fails, alerts too, and Twilio reports each reply as failed."""
    site = run.site
    fakes = (*site.providers.values(), site.alerts)
    for fake in fakes:
        fake.fault_for = lambda _: Fault.ERROR_BEFORE

    def report_and_recover(wave: list[Said]) -> None:
        for said in wave:
            if said.channel == "twilio" and (reply := twilio.twiml(said.responses[0])):
                report = twilio.report(ORIGIN, reply.callback, "failed", ErrorCode="21408")
                report.post(site.servers[0].url)
        for name in site.providers:
            run.expect(
                f"no alert was tried for the outage of {name}",
                lambda name=name: any(name in alert.text for _, alert in site.alerts.faulted),
            )
        for fake in fakes:
            fake.fault_for = lambda _: None

    run.wave("a provider outage", report_and_recover)
    run.expect(
        "the outage's alerts were lost",
        lambda: len({alert.text for alert in site.alerts.of_kind("channel")}) == 3,
    )


def _killed_children(run: Waves) -> None:
    """One server loses each process that builds its index, and the other a worker."""
    single, several = run.site.servers
    several.kill()
    several.workers = 2
    several.start()
    wait_until(lambda: not single.children(), PATIENCE_SECONDS)
    added = entry("renewal", "How do I renew a book?", f"At desk {time.time_ns()}.")
    publish(run.repository, [Change(added.id, None, added)], "fault run", "")
    killed: set[int] = set()
    for server in (single, single, several):
        [child, *_] = wait_until(lambda server=server: set(server.children()) - killed)
        os.kill(child, signal.SIGKILL)
        killed.add(child)
    run.result.counts["kills of a child process"] += len(killed)
    run.wave("killed children")
    for server in run.site.servers:
        run.expect(
            "a change to the FAQ was never served",
            lambda server=server: server.events("published"),
            PATIENCE_SECONDS,
        )
