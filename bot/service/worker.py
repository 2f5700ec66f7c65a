"""One serving process's parts."""

import asyncio
import gc
import time

from bot.content.repository import ContentRepository
from bot.service import metrics
from bot.service.alerts import Alerter
from bot.service.channels import configured_adapters
from bot.service.dispatcher import Dispatcher
from bot.service.intake import Intake
from bot.service.problems import Problem, current_problems
from bot.service.redis_cache import RedisCache
from bot.service.reloader import Reloader, first_snapshot
from bot.service.turns import TurnProcessor
from bot.settings import Settings
from bot.store.crypto import open_crypto
from bot.store.database import open_database


class Worker:
    def __init__(self, settings: Settings) -> None:
        gc.freeze()  # the libraries stay loaded, and walking them would pause a turn
        self.settings = settings
        self.database = open_database(settings)
        self.crypto = open_crypto(settings, self.database)
        self.redis_cache = RedisCache(settings)
        self.processor = TurnProcessor(settings, self.database, self.crypto, self.redis_cache)
        self.repository = ContentRepository(self.database, settings.languages)
        self.outbox = self.processor.outbox
        first = first_snapshot(settings, self.repository.read())
        self.reloader = Reloader(settings, self.repository, first)
        self.adapters = configured_adapters(settings)
        self.dispatchers = {
            name: Dispatcher(adapter, self.outbox, self.crypto, self.redis_cache)
            for name, adapter in self.adapters.items()
        }
        self.alerter = Alerter(settings, self.database, self.crypto, self.adapters)
        self.intake = Intake(self.processor, self.reloader, self.dispatchers, self.alerter)
        metrics.start_at_zero(self.adapters)

    def problems(self) -> list[Problem]:
        """Blocking."""
        return current_problems(
            self.settings, self.database, self.crypto, self.adapters, time.time()
        )

    async def close(self) -> None:
        await self.intake.close()
        await asyncio.gather(*(adapter.close() for adapter in self.adapters.values()))
        self.redis_cache.close()
        self.database.close()
