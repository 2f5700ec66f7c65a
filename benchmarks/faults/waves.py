"""Waves of new senders on a small FAQ, for faults that rightly change what the bot says.

No rehearsal can foretell the replies. What is audited is that nobody is left unseen, and that
operators are told.
"""

import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.faults.audit import Audit, audit_rule
from benchmarks.faults.installation import PATIENCE_SECONDS, Installation, installation
from benchmarks.faults.script import Said
from bot.content.contents import Change
from bot.content.publishing import publish
from bot.content.repository import ContentRepository
from tests.content import entry
from tests.programs import wait_until
from tests.servers import Botsa

HOURS = entry("hours", "When does the library open?", "At nine.")
EMERGENCY = "i want to kill myself"
_SCRIPTS = ((HOURS.question, EMERGENCY, "no one cares"), (HOURS.question, "MENU", "1"))
_ALERT_SECONDS = 90


class Waves:
    def __init__(self, site: Installation, senders: int) -> None:
        self.site, self._senders = site, senders
        self._numbers = itertools.count(1)
        self.repository = ContentRepository(site.database)
        self.said: list[Said] = []
        self.result = Audit()

    def set_clock(self, seconds: float) -> None:
        for server in self.site.servers:
            server.shift_clock(seconds)

    def restart(self, clock: float) -> None:
        for server in self.site.servers:
            server.kill()
        self.set_clock(clock)
        with ThreadPoolExecutor() as threads:
            list(threads.map(Botsa.start, self.site.servers))

    def expect(
        self, otherwise: str, condition: Callable[[], object], seconds: float = _ALERT_SECONDS
    ) -> None:
        try:
            wait_until(condition, seconds)
        except AssertionError:
            self.result.violations.append(otherwise)

    def new_sender(self, channel: str, *texts: str) -> list[Said]:
        sender = f"{'' if channel == 'telegram' else '+'}2677{next(self._numbers):07}"
        return [
            Said(next(self._numbers), channel, sender, text, "", is_emergency=text == EMERGENCY)
            for text in texts
        ]

    def wave(self, fault: str, then: Callable[[list[Said]], None] = lambda _: None) -> None:
        """New senders write, half of them of an emergency, of which operators must be told."""
        wave = []
        kinds = itertools.cycle(itertools.product(self.site.providers, _SCRIPTS))
        for channel, texts in itertools.islice(kinds, self._senders):
            wave += self.new_sender(channel, *texts)
        for said in wave:
            wait_until(lambda said=said: self.post(said), PATIENCE_SECONDS, pause=0.25)
        self.said += wave
        then(wave)
        self.settle(fault, len(wave))

    def settle(self, fault: str, messages: int) -> None:
        waiting = sum(said.is_emergency for said in self.said)
        self.expect(
            f"after {fault}, no alert told of all {waiting} emergencies",
            lambda: any(a.fields["count"] == waiting for a in self.site.alerts.of_kind("urgent")),
        )
        self.site.wait_for_outbox()
        self.result.counts[f"messages during {fault}"] += messages

    def post(self, said: Said) -> bool:
        server = self.site.servers[next(self._numbers) % 2]
        with suppress(OSError):
            answer = said.request().post(server.url)
            if answer.status == 200:
                said.responses.append(answer.body)
        return bool(said.responses)


@contextmanager
def audited_waves(folder: Path, index: Path, *, embedded: bool, senders: int) -> Iterator[Waves]:
    """`senders` write in each wave."""
    with installation(folder, index, embedded=embedded) as site:
        run = Waves(site, senders)
        retired = [Change(entry.id, entry, None) for entry in run.repository.read().entries]
        publish(run.repository, [*retired, Change(HOURS.id, None, HOURS)], "fault run", "")
        run.restart(clock=0)
        yield run
        audit_rule(run.said, site.database, site.providers, run.result)
        run.result.violations += site.crashes()
