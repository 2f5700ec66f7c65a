"""Moving a database to this release's format, which only `botsa serve` and `botsa migrate` do."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from sqlalchemy import select

from bot.settings import Settings
from bot.store.backup import Progress, back_up
from bot.store.database import FORMAT, Database, connect, sqlite_url
from bot.store.leases import LEASE_SECONDS, RENEW_SECONDS
from bot.store.migration_copy import KEPT_DAYS, keep_copy
from bot.store.schema import leases
from core.errors import SetupError


def migrate(settings: Settings, progress: Progress) -> None:
    database, found = connect(settings)
    with database, FileLock(settings.private_folder() / "migration.lock"):
        if found in (None, FORMAT):
            database.migrate()
            return
        progress(f"The database has format {found}. Checking that no older server is running")
        is_in_use = _has_live_server(database)
        if database.stored_format() == FORMAT:  # by a server that started at the same time
            return
        if is_in_use:
            raise SetupError(
                f"An older Botsa is serving from this database, and could not use format {FORMAT}. "
                "Stop every older server, then try again. Nothing was changed."
            )
        if database.file:
            copy = keep_copy(database.file, found)
            progress(f"A copy in format {found} is kept for {KEPT_DAYS} days: {copy}")
        database.migrate(settings)
        progress(f"The database now has format {FORMAT}")


@contextmanager
def open_for_reading(settings: Settings, progress: Progress) -> Iterator[Database]:
    """An older format is read from a temporary copy, so that the database stays as it is."""
    database, found = connect(settings)
    with database:
        if found in (None, FORMAT):
            database.migrate()  # makes an empty one's tables
            yield database
            return
        progress(f"Reading from a copy, as the database still has format {found}")
        with TemporaryDirectory(dir=settings.private_folder()) as folder:
            back_up(database, file := Path(folder, "copy.db"), progress)
            with Database(sqlite_url(file)) as copy:
                copy.migrate(settings)
                yield copy


def _has_live_server(database: Database) -> bool:
    """A live server renews the lease or takes it over. Watching for that needs no right clock."""

    def ends() -> set[float]:
        with database.read() as connection:
            return set(connection.scalars(select(leases.c.until)))

    first = ends()
    deadline = time.monotonic() + (LEASE_SECONDS if first else 0) + 1.5 * RENEW_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.1)
        if ends() - first:
            return True
    return False
