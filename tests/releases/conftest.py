import gzip
import shutil
import time
from pathlib import Path

import pytest
from sqlalchemy import make_url, select

from bot.settings import Settings
from bot.store.backup import restore, stored_tables
from bot.store.crypto import open_crypto
from bot.store.database import Database, open_database, sqlite_url
from bot.store.migration import migrate

FOLDER = Path(__file__).parent
A_MINUTE_LATER = {"0001": 1_798_891_275.0, "0002": 1_798_912_505.0}  # than its last message


def unpack(release, name, folder):
    (folder / name).write_bytes(gzip.decompress((FOLDER / release / f"{name}.gz").read_bytes()))
    return folder / name


def copy_to_postgresql(file, url):
    """What the release would have stored there, in its own format."""
    url = make_url(url).set(drivername="postgresql+psycopg")
    with Database(url) as database, Database(sqlite_url(file)) as stored:
        database.migrate(to=stored.stored_format())
        with stored.read() as source, database.write() as target:
            tables = stored_tables(source)
            for table in tables:
                if rows := source.execute(select(table)).mappings().all():
                    target.execute(table.insert(), [dict(row) for row in rows])
            database.resume_numbering(target, tables)


def install(release, settings):
    """The release's installation, as it left it."""
    folder = settings.private_folder()
    shutil.copy(FOLDER / release / "secret.key", folder)
    file = unpack(release, "botsa.db", folder)
    if settings.database_url:
        copy_to_postgresql(file, settings.database_url.get_secret_value())
        file.unlink()


@pytest.fixture(params=["sqlite", "postgresql", "backup to sqlite", "backup to postgresql"])
def way(request):
    return request.param


@pytest.fixture
def release(request):
    return request.module.RELEASE


@pytest.fixture
def settings(request, release, way, tmp_path, monkeypatch):
    """The release's installation as today's code finds it, by each way that it can arrive."""
    real, started = time.time, time.time()
    monkeypatch.setattr(time, "time", lambda: A_MINUTE_LATER[release] + real() - started)
    monkeypatch.setattr(
        "bot.store.migration._has_live_server", lambda _: False
    )  # which takes seconds
    url = request.getfixturevalue("postgres").new_database() if "postgresql" in way else None
    languages = ("en",) if release == "0001" else ("en", "sw")
    settings = Settings(
        data_dir=tmp_path / "data", database_url=url, staffed=True, languages=languages
    )
    if way.startswith("backup"):
        shutil.copy(FOLDER / release / "secret.key", settings.private_folder())
        backup = unpack(release, "backup.db", tmp_path)
        with open_database(settings) as database:
            crypto = open_crypto(settings, database)
            restore(database, backup, crypto, settings, print, replace=False)
    else:
        install(release, settings)
        migrate(settings, print)
    return settings
