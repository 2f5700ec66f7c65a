import os
import shutil

import pytest
from hypothesis import settings as property_settings

from bot.service.memory import tune_memory
from bot.settings import Settings
from bot.store.database import open_database
from core.text import tokens
from tests.servers import SETTING_PREFIXES, Postgres, Redis

property_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
property_settings.load_profile("seeded")

# As `botsa` does. Idle threads spin, and would take the other workers' time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
tune_memory()
_SLOW_FOLDERS = {"e2e", "cli", "console", "api", "releases", "matching"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server run in one worker, and the longest start first."""
    for item in items:
        needs_postgresql = "postgresql" in item.name
        is_in_slow_folder = item.path.parent.name in _SLOW_FOLDERS
        if is_in_slow_folder or needs_postgresql or "index" in item.fixturenames:
            item.add_marker("slow")
        if "served_clinic" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(f"console-{needs_postgresql}"))
        elif not getattr(item.module, "SHARES_NOTHING", False):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    items.sort(key=lambda item: item.path.parent.name != "e2e")


@pytest.fixture(scope="session", autouse=True)
def away_from_real_installations():
    """Neither the developer's environment nor a .env file may point a test at real data."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(SETTING_PREFIXES)]:
            patch.delenv(name)
        patch.setitem(Settings.model_config, "env_file", None)
        yield


@pytest.fixture(scope="session")
def encoder():
    from bot.content.engines import open_encoder

    return open_encoder(Settings())


@pytest.fixture(scope="session")
def index(request):
    """An index folder for installations and runs to share, so that each index is built once."""
    return request.config.cache.mkdir("index")


@pytest.fixture
def parsed_texts(monkeypatch):
    """Each text that is cut into tokens from now on, as often as that happens."""
    texts, parse = [], tokens.ParsedText.__init__

    def watched(parsed, text):
        texts.append(text)
        parse(parsed, text)

    tokens.parse.cache_clear()
    monkeypatch.setattr(tokens.ParsedText, "__init__", watched)
    return texts


@pytest.fixture(scope="session")
def postgres():
    with Postgres("-c", "fsync=off") as server:  # no test kills this one
        yield server


@pytest.fixture(scope="session")
def new_sqlite_settings(tmp_path_factory):
    """Copying an empty database is much quicker than running the migrations for each test."""
    template = Settings(data_dir=tmp_path_factory.mktemp("template"))
    open_database(template).close()

    def make(folder):
        settings = Settings(data_dir=folder)
        shutil.copy(template.sqlite_file, settings.private_folder())
        return settings

    return make


@pytest.fixture(scope="session")
def postgres_template(postgres, tmp_path_factory):
    url = postgres.new_database()
    open_database(Settings(data_dir=tmp_path_factory.mktemp("unused"), database_url=url)).close()
    return url.rpartition("/")[2]


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    """A new installation's settings, once for each kind of database."""
    if request.param == "sqlite":
        return request.getfixturevalue("new_sqlite_settings")(tmp_path / "data")
    template = request.getfixturevalue("postgres_template")
    url = request.getfixturevalue("postgres").new_database(template)
    return Settings(data_dir=tmp_path / "data", database_url=url)


@pytest.fixture
def database(settings):
    with open_database(settings) as opened:
        yield opened
