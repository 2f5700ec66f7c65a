"""The copy of SQLite's file from before a migration. It keeps nothing that was deleted since."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from core.errors import SetupError

KEPT_DAYS = 7
_TRIM = (
    "DELETE FROM turns WHERE id NOT IN (SELECT id FROM live.turns)",
    "DELETE FROM drafts WHERE id NOT IN (SELECT id FROM live.drafts)",
    "DELETE FROM senders WHERE NOT opted_out AND id NOT IN (SELECT id FROM live.senders)",
    "UPDATE senders SET address = NULL, session = NULL WHERE address IS NOT NULL"
    " AND id NOT IN (SELECT id FROM live.senders WHERE address IS NOT NULL)",
)


def keep_copy(file: Path, stored_format: str) -> Path:
    copy = file.with_name(f"before-migration-{stored_format}-{time.time():010.0f}.db")
    partial = file.with_suffix(".part")
    try:
        partial.unlink(missing_ok=True)
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("VACUUM INTO ?", [str(partial)])
        return partial.replace(copy)
    except (sqlite3.Error, OSError) as error:
        partial.unlink(missing_ok=True)
        raise SetupError(
            f"{copy} cannot be written ({error}), so the database was not migrated. The copy "
            f"needs {file.stat().st_size // 2**20 + 1:,} MB."
        ) from None


def trim_copies(file: Path) -> None:
    for copy in _copies(file):
        try:
            with closing(sqlite3.connect(copy, isolation_level=None, timeout=60)) as connection:
                connection.execute("PRAGMA foreign_keys=ON")
                connection.execute("PRAGMA secure_delete=ON")
                connection.execute("ATTACH ? AS live", [str(file)])
                if sum([connection.execute(statement).rowcount for statement in _TRIM]):
                    connection.execute("VACUUM")
        except sqlite3.Error:  # an erasure counts for more than the copy
            copy.unlink(missing_ok=True)


def delete_old_copies(file: Path, now: float) -> None:
    for copy in _copies(file):
        if now - int(copy.stem.rpartition("-")[2]) > KEPT_DAYS * 24 * 3600:
            copy.unlink(missing_ok=True)


def _copies(file: Path) -> list[Path]:
    return list(file.parent.glob(f"before-migration-????-{'[0-9]' * 10}.db"))
