from dataclasses import replace

import pytest

from bot.content import starter
from bot.content.repository import ContentRepository


@pytest.fixture
def repository(database):
    return ContentRepository(database)


@pytest.fixture
def release(monkeypatch):
    """Installs a release whose starter FAQ has these entries."""

    def forget():
        starter.shipped_entries.cache_clear()
        starter.stored_starter.cache_clear()

    def install(*entries):
        def starter_entries(*languages):
            return [
                replace(one, texts={c: t for c, t in one.texts.items() if c in ("en", *languages)})
                for one in entries
            ]

        monkeypatch.setattr(starter, "starter_entries", starter_entries)
        forget()

    yield install
    forget()
