import time
from functools import partial

import pytest

from bot.store.database import open_database
from tests.bot.phones import Line


@pytest.fixture
def line(settings, database):
    """On each kind of database."""
    return Line(settings, database)


@pytest.fixture
def new_line(new_sqlite_settings, tmp_path):
    """On SQLite, for what no database changes. Takes the settings that differ."""
    settings = new_sqlite_settings(tmp_path / "data")
    with open_database(settings) as database:
        yield partial(Line, settings, database)


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on by some minutes."""

    def move_on(minutes):
        monkeypatch.setattr(time, "time", lambda before=time.time: before() + minutes * 60)

    return move_on
