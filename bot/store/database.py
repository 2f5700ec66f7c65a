"""Connections and transactions. Here alone do SQLite and PostgreSQL differ."""

import fcntl
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import (
    URL,
    Connection,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from bot.settings import Settings
from bot.store.schema import properties
from core.errors import BotsaError, SetupError

# The number of the newest migration.
FORMAT = max(file.name[:4] for file in Path(__file__).parent.glob("migrations/versions/0*.py"))
_MIGRATION_LOCK = 0xB075A
_LEAST_FREE_BYTES = 16 * 1024 * 1024
_BRIEF_VACUUM_BYTES = 50 * 1024 * 1024
_SQLITE_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",  # an acknowledged message survives a power cut
    "secure_delete=ON",
    "foreign_keys=ON",
    "journal_size_limit=16777216",
)
_POSTGRESQL_TIMEOUTS = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 10}


class StoreUnavailable(BotsaError):
    """The database is down or its disk is full. Nothing may be acknowledged."""

    @property
    def public(self) -> str:
        """The cause without the driver's words, which name hosts and users."""
        words = str(self).lower()
        if "disk is full" in words or "no space left" in words:
            return "The database's disk is full."
        if "connection" in words:
            return "The database cannot be reached."
        return "The database cannot be written. The service's log has the cause."


class _OtherFormat(StoreUnavailable):
    @property
    def public(self) -> str:
        return str(self)


class Database:
    def __init__(self, url: URL) -> None:
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self._engine = create_engine(
            url,
            hide_parameters=True,  # errors would otherwise quote messages
            pool_size=8,
            max_overflow=8,
            pool_timeout=5,
            connect_args=(
                {"isolation_level": None, "timeout": 10} if self.file else _POSTGRESQL_TIMEOUTS
            ),
        )
        self._writer = threading.Lock()
        if self.file:
            self._lock_file = self.file.with_name(self.file.name + "-lock").open("a")
            event.listen(self._engine, "connect", _set_pragmas)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()
        if self.file:
            self._lock_file.close()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (DataError, IntegrityError, ProgrammingError):
            raise  # the statement's fault, which no waiting mends
        except (DBAPIError, PoolTimeout) as error:
            cause = str(getattr(error, "orig", "all connections are busy")).partition("\n")[0]
            raise StoreUnavailable(f"The database cannot be used: {cause}") from None

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Several reads that all see the same moment."""
        with self.read() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, on disk when the block ends."""
        with self.read() as connection, self._one_writer(), connection.begin():
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _one_writer(self) -> Iterator[None]:
        """Queue SQLite's writers in the kernel: its own waiting sleeps for up to 100 ms a time."""
        if not self.file:
            yield
            return
        with self._writer:
            fcntl.flock(self._lock_file, fcntl.LOCK_EX)
            try:
                yield
            finally:
                fcntl.flock(self._lock_file, fcntl.LOCK_UN)

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can say what to do on a conflict."""
        return sqlite.insert(table) if self.file else postgresql.insert(table)

    def get_property(self, connection: Connection, name: str) -> str | None:
        value: str | None = connection.scalar(
            select(properties.c.value).where(properties.c.name == name)
        )
        return value

    def set_property(self, connection: Connection, name: str, value: str) -> None:
        new = self.insert(properties).values(name=name, value=value)
        connection.execute(
            new.on_conflict_do_update(index_elements=["name"], set_={"value": value})
        )

    def probe(self) -> None:
        """Raises StoreUnavailable unless a message could be stored now."""
        if self.file and shutil.disk_usage(self.file.parent).free < _LEAST_FREE_BYTES:
            raise StoreUnavailable("The database's disk is full.")
        with self.write() as connection:
            if _format(connection) != FORMAT:
                raise _OtherFormat("A newer Botsa has changed the stored format. Upgrade this one.")
            self.set_property(connection, "last probe", str(time.time()))

    def lock_tables(self, connection: Connection, tables: Iterable[Table]) -> None:
        """Keep other writers out until the transaction ends, as SQLite always does."""
        if not self.file:
            names = ", ".join(f'"{table.name}"' for table in tables)
            connection.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")

    def resume_numbering(self, connection: Connection, tables: Iterable[Table]) -> None:
        """After rows were inserted with their ids, which PostgreSQL's sequences do not notice."""
        for table in () if self.file else tables:
            if (column := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, column.name)
                highest = func.greatest(func.max(column), func.nextval(sequence))
                connection.execute(select(func.setval(sequence, highest)))

    def vacuum(self, *, may_pause: bool) -> bool:
        """Clear out what deleted rows left. False if there is no room, or no time, for that now.

        SQLite's secure_delete misses the stale copies that a row leaves when it is moved between
        pages. Only rewriting the file removes those, and nothing can be stored meanwhile.
        """
        if self.file and self.file.stat().st_size > _BRIEF_VACUUM_BYTES and not may_pause:
            return False
        if self.bytes_lacking_for_vacuum():
            return False
        with self.read() as connection, self._one_writer():
            if not self.file:
                connection.execution_options(isolation_level="AUTOCOMMIT")
            tables = "" if self.file else "turns, replies, senders, drafts"
            connection.exec_driver_sql(f"VACUUM {tables}")
        return True

    def bytes_lacking_for_vacuum(self) -> int:
        """SQLite writes one copy beside the file and another in its journal."""
        if not self.file:
            return 0
        needed = 2 * self.file.stat().st_size + _LEAST_FREE_BYTES
        return max(0, needed - shutil.disk_usage(self.file.parent).free)

    def empty_journal(self) -> bool:
        """SQLite's journal keeps old versions of pages. False if a long read is in the way."""
        if not self.file:
            return True
        with self.read() as connection, self._one_writer():
            connection.exec_driver_sql("PRAGMA busy_timeout=100")  # messages wait meanwhile
            busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            connection.exec_driver_sql("PRAGMA busy_timeout=10000")
            return not busy

    def stored_format(self) -> str | None:
        """None for an empty database. Raises SetupError for a newer format."""
        with self._one_writer(), self.read() as connection:  # turning on WAL takes a lock too
            found = _format(connection)
        if found and found > FORMAT:
            raise SetupError(
                f"The database has format {found}, and this Botsa reads up to {FORMAT}. "
                "Install the newer release."
            )
        return found

    def migrate(self, settings: Settings | None = None, to: str = FORMAT) -> None:
        """Stored content needs the settings, which name its default language."""
        if self.stored_format() == to:
            return
        from alembic import command, config

        alembic = config.Config()
        alembic.set_main_option("script_location", "bot.store:migrations")
        with self.write() as connection:
            if not self.file:
                connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            alembic.attributes.update(
                connection=connection, found=_format(connection), settings=settings
            )
            command.upgrade(alembic, to)


def _format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _set_pragmas(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _keep_temporary_files_in(folder: Path) -> None:
    """They hold messages, and the system's folder may be small or unencrypted.

    The setting is the whole process's. SQLITE_TMPDIR would be read too early, on import.
    """
    quoted = str(folder.resolve()).replace("'", "''")
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"PRAGMA temp_store_directory = '{quoted}'")


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def connect(settings: Settings) -> tuple[Database, str | None]:
    """The installation's database as it is, and its format."""
    if settings.database_url:
        url = make_url(settings.database_url.get_secret_value())
        database = Database(url.set(drivername="postgresql+psycopg"))
    else:
        settings.private_folder()
        database = Database(sqlite_url(settings.sqlite_file))
        _keep_temporary_files_in(settings.data_dir)
    try:
        return database, database.stored_format()
    except StoreUnavailable as error:
        setting = "BOTSA_DATABASE_URL" if settings.database_url else "BOTSA_DATA_DIR"
        raise SetupError(f"{error}. Check {setting}.") from None


def open_database(settings: Settings) -> Database:
    """Made if need be, but never migrated: an older server may be using it."""
    database, found = connect(settings)
    if found is None:
        database.migrate()
    elif found != FORMAT:
        database.close()
        raise SetupError(
            f"The database has format {found}, and this Botsa needs {FORMAT}. Nothing was changed. "
            "Stop every older server, then run `botsa serve` or `botsa migrate`."
        )
    return database
