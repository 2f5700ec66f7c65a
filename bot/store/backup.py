"""A backup is a SQLite file, whichever database it came from, so it also moves an installation."""

import secrets
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import JSON, Connection, MetaData, Table, func, select

from bot.settings import Settings
from bot.store.clock import CLOCK_PROPERTY
from bot.store.conversations import OPEN, release_all
from bot.store.crypto import KEY_PROPERTY, Crypto
from bot.store.database import FORMAT, Database, StoreUnavailable, sqlite_url
from bot.store.erasure import ask_for_scrub, erase_again, erasure_times
from bot.store.schema import (
    STAMP_PROPERTY,
    Body,
    alert_queue,
    alert_sends,
    alert_targets,
    auth_tokens,
    conversations,
    erased_turns,
    leases,
    metadata,
    operators,
    replies,
    revisions,
    sender_aliases,
    senders,
    sign_in_tries,
    spool,
    turns,
)
from bot.store.senders import new_version
from bot.store.spool import spool_backlog
from core.errors import InputError

Progress = Callable[[str], None]
# These belong to the running service. A restored session or link could be one that was revoked.
# A restored spool would be answered a second time.
_LIVE = (
    *(leases, alert_queue, alert_sends, alert_targets),
    *(auth_tokens, sign_in_tries, erased_turns, spool),
)
_TABLES = [table for table in metadata.sorted_tables if table not in _LIVE]
_BATCH = 2000
_ROWS_PER_PROGRESS = 20_000


def back_up(database: Database, file: Path, progress: Progress) -> None:
    """One moment's data, in the format that it has. The file appears only once it is whole."""
    if not (found := database.stored_format()):
        raise InputError("The database is empty. Check BOTSA_DATA_DIR and BOTSA_DATABASE_URL.")
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".botsa-") as folder:
        partial = Path(folder, "backup.db")
        with Database(sqlite_url(partial)) as copy:
            copy.migrate(to=found)
            with database.snapshot() as source, copy.write() as target:
                _copy(source, target, stored_tables(target), progress)
                if found == FORMAT and (unread := spool_backlog(source)[0]):
                    progress(f"Messages that wait in the spool are left out: {unread:,}.")
        partial.replace(file)


def stored_tables(connection: Connection) -> list[Table]:
    """Those that a backup holds, as this database's format has them."""
    found, left_out = MetaData(), {"alembic_version", *(table.name for table in _LIVE)}
    found.reflect(connection, only=lambda name, _: name not in left_out)
    for table in found.sorted_tables:
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = Body
    return found.sorted_tables


def restore(
    database: Database,
    file: Path,
    crypto: Crypto,
    settings: Settings,
    progress: Progress,
    replace: bool,
) -> None:
    """All or nothing. An older format is brought up to date in a copy, never in the file."""
    with tempfile.TemporaryDirectory(dir=settings.private_folder()) as folder:
        working = Path(shutil.copyfile(file, Path(folder, "backup.db")))
        with Database(sqlite_url(working)) as backup:
            _check_backup(backup, file.name, crypto, settings)
            with backup.snapshot() as source, database.write() as target:
                database.lock_tables(target, _TABLES)
                same_key = database.get_property(target, KEY_PROPERTY) == crypto.fingerprint
                _check_target(target, same_key, replace)
                _replace_data(database, source, target, same_key, progress)


def _replace_data(
    database: Database, source: Connection, target: Connection, same_key: bool, progress: Progress
) -> None:
    stopped = select(senders.c.id).where(senders.c.opted_out)
    opt_outs = list(target.scalars(stopped)) if same_key else []
    theirs = select(sender_aliases).where(sender_aliases.c.sender.in_(stopped))
    aliases = [dict(row) for row in target.execute(theirs).mappings()] if same_key else []
    erased = erasure_times(target) if same_key else {}
    clock = database.get_property(target, CLOCK_PROPERTY)
    # Accounts stay as they are now: a backup must not let in someone who was removed since.
    accounts = set(target.scalars(select(operators.c.name))) if same_key else set()
    tables = [table for table in _TABLES if not (accounts and table is operators)]
    if not same_key:
        target.execute(spool.delete())
    if not accounts:
        target.execute(auth_tokens.delete())
    for table in reversed(tables):
        target.execute(table.delete())
    _copy(source, target, tables, progress)
    database.resume_numbering(target, tables)
    erase_again(database, target, erased)
    _keep_opt_outs(database, target, opt_outs, aliases)
    _give_up_waiting_replies(target)
    _review_accounts(source, target, accounts, progress)
    if clock:
        database.set_property(target, CLOCK_PROPERTY, clock)
    database.set_property(target, STAMP_PROPERTY, secrets.token_hex(8))
    ask_for_scrub(database, target)


def _copy(source: Connection, target: Connection, tables: list[Table], progress: Progress) -> None:
    for table in tables:
        rows = source.execute(select(table).execution_options(yield_per=_BATCH))
        for number, batch in enumerate(rows.mappings().partitions(), 1):
            target.execute(table.insert(), [dict(row) for row in batch])
            if number * _BATCH % _ROWS_PER_PROGRESS == 0:
                progress(f"Copied {number * _BATCH:,} {table.name}")


def _check_backup(backup: Database, name: str, crypto: Crypto, settings: Settings) -> None:
    try:
        backup.migrate(settings)
        with backup.read() as connection:
            whole = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok"
            fingerprint = backup.get_property(connection, KEY_PROPERTY)
    except StoreUnavailable:
        whole, fingerprint = False, None
    if not whole or not fingerprint:
        raise InputError(f"{name} is not a Botsa backup, or it is damaged. Nothing was changed.")
    if fingerprint != crypto.fingerprint:
        raise InputError(
            f"{name} was made with another secret key. Put that installation's secret.key in the "
            "data folder, or its content in BOTSA_SECRET_KEY. Nothing was changed."
        )


def _check_target(target: Connection, same_key: bool, replace: bool) -> None:
    held = [target.scalar(select(func.count()).select_from(table)) for table in (turns, revisions)]
    if any(held) and not replace:
        raise InputError(
            f"This installation has {held[0]:,} turns and {held[1]:,} FAQ revisions, which a "
            "restore deletes. Add --replace to go ahead."
        )
    serving = target.scalar(select(leases.c.name).where(leases.c.until > time.time()))
    if serving and not same_key:
        raise InputError("The service is running with another secret key. Stop it, then restore.")


def _keep_opt_outs(
    database: Database, target: Connection, pseudonyms: list[str], aliases: list[dict[str, str]]
) -> None:
    """Whoever said STOP after the backup was made still means it."""
    if pseudonyms:
        stopped = {"opted_out": True, "version": new_version()}
        new = database.insert(senders).values(seen_at=0, **stopped)
        upsert = new.on_conflict_do_update(index_elements=["id"], set_=stopped)
        target.execute(upsert, [{"id": pseudonym} for pseudonym in pseudonyms])
    for link in aliases:
        either = sender_aliases.c.alias.in_(list(link.values()))
        target.execute(sender_aliases.delete().where(either))
        target.execute(sender_aliases.insert(), link)


def _review_accounts(
    source: Connection, target: Connection, kept: set[str], progress: Progress
) -> None:
    backed_up = set(source.scalars(select(operators.c.name)))
    if kept:
        gone = ", ".join(sorted(backed_up - kept)) or "none"
        progress(f"Console accounts stay as they are now. In the backup only: {gone}.")
        holders = set(target.scalars(select(conversations.c.taken_by).where(OPEN)))
        for holder in filter(None, holders - kept):
            release_all(target, holder)
    elif backed_up:
        names = ", ".join(sorted(backed_up))
        progress(f"Accounts restored, with their old passwords: {names}. Remove any who have left.")


def _give_up_waiting_replies(target: Connection) -> None:
    """They may have gone out since the backup was made."""
    unknown = {"state": "unknown", "error": "restored from a backup"}
    waiting = replies.update().where(replies.c.due_at.is_not(None))
    target.execute(waiting.values(due_at=None, address=None, **unknown))
