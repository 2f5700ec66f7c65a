"""Following the library's changes, with real builds in child processes."""

import asyncio
import gc
import weakref
from contextlib import asynccontextmanager

import pytest

from bot.content.contents import Change
from bot.content.encoder_files import encoder_folder
from bot.content.engines import open_engine
from bot.content.publishing import publish
from bot.content.repository import ContentRepository
from bot.service import reloader as reloader_module
from bot.service.reloader import Reloader, snapshot_of
from bot.settings import Settings
from bot.store.database import open_database
from core.starter import starter_entries
from tests.content import entry
from tests.programs import until

BUILD_SECONDS = 120
HOURS = entry("hours", "When does the library open?", "At nine.")
RENEWAL = entry("renewal", "How do I renew a book?", "At the desk.")


@pytest.fixture
def settings(tmp_path, index):
    settings = Settings(data_dir=tmp_path / "data")
    (settings.private_folder() / "index").symlink_to(index)
    return settings


@pytest.fixture
def repository(settings):
    with open_database(settings) as database:
        repository = ContentRepository(database)
        retired = [Change(entry.id, entry, None) for entry in starter_entries()]
        publish(repository, [*retired, Change(HOURS.id, None, HOURS)], "test", "")
        yield repository


def first_snapshot(settings, repository):
    contents = repository.read()
    return snapshot_of(settings, contents, open_engine(settings, contents.knowledge))


@asynccontextmanager
async def following(reloader):
    task = asyncio.create_task(reloader.follow())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def served(reloader):
    return reloader.current.engine.knowledge.entries


async def test_a_failed_build_leaves_the_last_good_faq_and_is_tried_again(
    settings, repository, tmp_path, monkeypatch
):
    monkeypatch.setattr(reloader_module, "_RETRY_SECONDS", 0.1)
    missing = tmp_path / "encoder"
    broken = settings.model_copy(update={"encoder_dir": missing})
    reloader = Reloader(broken, repository, first_snapshot(settings, repository))
    async with following(reloader):
        publish(repository, [Change(RENEWAL.id, None, RENEWAL)], "test", "")
        await until(lambda: reloader.problem, BUILD_SECONDS)
        assert "BOTSA_ENCODER_DIR" in reloader.problem
        assert served(reloader) == (HOURS,)
        missing.symlink_to(encoder_folder())
        await until(lambda: served(reloader) == (HOURS, RENEWAL), BUILD_SECONDS)
        assert reloader.problem == ""


async def test_replaced_engines_do_not_pile_up(settings, repository, request):
    reloader = Reloader(settings, repository, first_snapshot(settings, repository))
    first = weakref.ref(reloader.current.engine)
    gc.disable()  # a worker collects so seldom that it cannot be counted on
    request.addfinalizer(gc.enable)
    async with following(reloader):
        publish(repository, [Change(RENEWAL.id, None, RENEWAL)], "test", "")
        await until(lambda: served(reloader) == (HOURS, RENEWAL), BUILD_SECONDS)
        publish(repository, [Change(HOURS.id, HOURS, None)], "test", "")
        await until(lambda: served(reloader) == (RENEWAL,), BUILD_SECONDS)
    assert first() is None
