"""Two servers with their stores, and the fake providers that they call."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import sleep
from typing import TypeVar

from sqlalchemy import select

from benchmarks import traffic
from bot.settings import Settings
from bot.store.database import Database, StoreUnavailable, open_database
from bot.store.log import LOST
from bot.store.schema import replies
from bot.store.spool import spool_backlog
from tests.fakes import africastalking, telegram, twilio
from tests.fakes.server import FakeProvider
from tests.fakes.webhook import FakeWebhook
from tests.programs import wait_until
from tests.servers import Botsa, Postgres, Redis, Server

PATIENCE_SECONDS = 300
RESPONDING, WAITING = replies.c.responding_since.is_not(None), replies.c.due_at.is_not(None)
_T = TypeVar("_T")


@dataclass
class Installation:
    servers: list[Botsa]  # not yet started
    stores: list[Server]
    providers: dict[str, FakeProvider]
    alerts: FakeWebhook
    database: Database

    def wait_for_outbox(self) -> None:
        """Until each message is read, each reply has left or is lost, and the lost are listed."""

        def is_done() -> bool:
            with self.database.read() as connection:
                unlisted = LOST & replies.c.listed_at.is_(None)
                unsettled = select(replies.c.id).where(unlisted | RESPONDING | WAITING)
                return not (spool_backlog(connection)[0] or connection.scalar(unsettled))

        wait_until(lambda: settled(is_done), PATIENCE_SECONDS, pause=0.2)

    def crashes(self) -> list[str]:
        lines = [line for server in self.servers for line in server.output.splitlines()]
        signs = ('_crashed"', '"job_failed"', "Traceback")
        return [f"a server crashed: {line}" for line in lines if any(s in line for s in signs)]


@contextmanager
def installation(folder: Path, index: Path, *, embedded: bool) -> Iterator[Installation]:
    with ExitStack() as stack:
        providers = {
            "twilio": stack.enter_context(twilio.FakeTwilio()),
            "africastalking": stack.enter_context(africastalking.FakeAfricasTalking()),
            "telegram": stack.enter_context(telegram.FakeTelegram()),
        }
        alerts = stack.enter_context(FakeWebhook())
        settings = {"BOTSA_SMS_SEGMENTS": "1", "BOTSA_SECRET_KEY": "k" * 32, **traffic.UNCAPPED}
        settings |= traffic.API
        settings["TELEGRAM_WEBHOOK_SECRET"] = telegram.WEBHOOK_SECRET
        for fake in (*providers.values(), alerts):
            settings |= fake.settings
        stores: list[Server] = []
        if not embedded:
            stores = [postgres := stack.enter_context(Postgres()), stack.enter_context(Redis())]
            settings |= {"BOTSA_DATABASE_URL": postgres.url(), "BOTSA_REDIS_URL": stores[1].url}
        homes = ["one", "one"] if embedded else ["one", "two"]
        servers = [Botsa(folder / home, settings, index=index) for home in homes]
        for server in servers:
            stack.callback(server.kill)
        url = settings.get("BOTSA_DATABASE_URL")
        with open_database(Settings(data_dir=servers[0].data_dir, database_url=url)) as database:
            yield Installation(servers, stores, providers, alerts, database)


def settled(read: Callable[[], _T]) -> _T:
    """The result of a read, once the pool's connections from before a restart are used up."""
    for _ in range(100):
        with suppress(StoreUnavailable):
            return read()
        sleep(0.1)
    return read()
