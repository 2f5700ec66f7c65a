"""Deleting what people wrote: on request, and when it is old. Counts and opt-outs stay."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from math import inf

from sqlalchemy import ColumnElement, Connection, exists, select

from bot.store.crypto import HALF_KEY
from bot.store.database import Database, StoreUnavailable
from bot.store.identities import with_aliases
from bot.store.migration_copy import trim_copies
from bot.store.schema import (
    alert_queue,
    alert_sends,
    alerts,
    drafts,
    erased_turns,
    erasures,
    properties,
    replies,
    sender_aliases,
    senders,
    spool,
    turns,
)
from bot.store.senders import new_version

_VACUUM_PROPERTY, _JOURNAL_PROPERTY = "vacuum due", "journal due"
_BATCH = 500  # small transactions, so that messages are stored in between
# An opt-out keeps its sender's row, and so holds under each of their ids.
_UNUSED_ALIASES = sender_aliases.delete().where(
    ~exists().where(senders.c.id == sender_aliases.c.sender)
)


def erase_rows(
    database: Database,
    connection: Connection,
    pseudonyms: Sequence[str],
    asked_at: float = inf,
    asked_in: str = "",
) -> int:
    """Within the caller's transaction. Returns the number of turns deleted.

    What came after `asked_at` and still waits in the spool is a new message, and stays.
    `asked_in` is the id of the sender's message that asked for this.
    """
    pseudonyms = with_aliases(connection, pseudonyms)
    _remember(database, connection, dict.fromkeys(pseudonyms, time.time()))
    return _erase(database, connection, pseudonyms, asked_at, asked_in)


def erasure_times(connection: Connection) -> dict[str, float]:
    return {row.sender: row.at for row in connection.execute(select(erasures))}


def erase_again(database: Database, connection: Connection, times: Mapping[str, float]) -> None:
    """In restored data, erase those who were erased after its backup was made."""
    known = erasure_times(connection)
    later = {sender: at for sender, at in times.items() if at > known.get(sender, 0)}
    for sender, at in later.items():
        # A backup that has none of these is newer than the erasure, and has outlived its record.
        if connection.scalar(select(exists().where(turns.c.sender == sender, turns.c.at <= at))):
            _erase(database, connection, with_aliases(connection, [sender]), inf, "")
    _remember(database, connection, later)


def _remember(database: Database, connection: Connection, times: Mapping[str, float]) -> None:
    new = database.insert(erasures)
    upsert = new.on_conflict_do_update(index_elements=["sender"], set_={"at": new.excluded.at})
    for sender, at in times.items():
        connection.execute(upsert, {"sender": sender, "at": at})


def _erase(
    database: Database,
    connection: Connection,
    pseudonyms: Sequence[str],
    asked_at: float,
    asked_in: str,
) -> int:
    _forget_senders(connection, senders.c.id.in_(pseudonyms))
    connection.execute(_UNUSED_ALIASES.where(sender_aliases.c.sender.in_(pseudonyms)))
    _discard_drafts_quoting(connection, pseudonyms)
    theirs = turns.delete().where(turns.c.sender.in_(pseudonyms))
    rows = sorted(connection.execute(theirs.returning(turns.c.id, turns.c.message_id, turns.c.key)))
    waiting = spool.delete().where(spool.c.sender.in_(pseudonyms), spool.c.at < asked_at)
    unread = connection.scalars(waiting.returning(spool.c.key)).all()
    # Where an id was used again, only its newest text can come as a redelivery.
    newest = {row.message_id: row.key for row in rows if row.message_id != asked_in}
    if keys := [*newest.values(), *unread]:
        remember = database.insert(erased_turns).values(at=time.time()).on_conflict_do_nothing()
        connection.execute(remember, [{"key": key[:HALF_KEY]} for key in keys])
    ask_for_scrub(database, connection)
    return len(rows) + len(unread)


def delete_older_than(database: Database, cutoff: float) -> int:
    """Returns the number of turns deleted. A conversation goes with its last one, open or not."""
    old_turns = select(turns.c.id).where(turns.c.at < cutoff).limit(_BATCH)
    deleted = 0
    while True:
        with database.write() as connection:
            count = connection.execute(turns.delete().where(turns.c.id.in_(old_turns))).rowcount
            if count:
                ask_for_scrub(database, connection)
        deleted += count
        if count < _BATCH:
            break
        time.sleep(0.01)  # Python's locks are not fair: let a waiting message through

    quiet = (senders.c.seen_at < cutoff) & senders.c.session.is_not(None)
    with database.read() as connection:
        pseudonyms = connection.scalars(select(senders.c.id).where(quiet)).all()
    for start in range(0, len(pseudonyms), _BATCH):
        with database.write() as connection:
            _forget_senders(
                connection, quiet & senders.c.id.in_(pseudonyms[start : start + _BATCH])
            )
            ask_for_scrub(database, connection)
    with database.write() as connection:
        connection.execute(_UNUSED_ALIASES)
        if connection.execute(erasures.delete().where(erasures.c.at < cutoff)).rowcount:
            ask_for_scrub(database, connection)
        for table in (alerts, alert_queue, alert_sends, erased_turns, spool):
            connection.execute(table.delete().where(table.c.at < cutoff))
    return deleted


def expire_held_replies(database: Database, now: float) -> None:
    unread = replies.c.author.is_not(None) & (replies.c.state == "held")
    expired = replies.update().values(state="expired", error="never asked for")
    with database.write() as connection:
        connection.execute(expired.where(unread, replies.c.expires_at <= now))


def scrub_if_due(database: Database, *, may_pause: bool = False) -> bool:
    """Clear deleted rows out of the database's files. False if some of that is left for later."""

    def done(name: str, work: Callable[[], bool]) -> bool:
        with database.read() as connection:
            due = database.get_property(connection, name)
        if not due:
            return True
        if not work():
            return False
        with database.write() as connection:
            connection.execute(
                properties.delete().where(properties.c.name == name, properties.c.value == due)
            )
            if name == _VACUUM_PROPERTY:
                database.set_property(connection, _JOURNAL_PROPERTY, due)
        return True

    def clear_side_files() -> bool:
        if database.file:
            trim_copies(database.file)
        return database.empty_journal()

    try:
        vacuumed = done(_VACUUM_PROPERTY, lambda: database.vacuum(may_pause=may_pause))
    except StoreUnavailable:
        clear_side_files()  # the journal holds the deleted text, and now half a copy of the file
        raise
    return done(_JOURNAL_PROPERTY, clear_side_files) and vacuumed


def bytes_lacking_for_scrub(database: Database) -> int:
    """0 unless a scrub is due and waits for disk space."""
    with database.read() as connection:
        due = database.get_property(connection, _VACUUM_PROPERTY)
    return database.bytes_lacking_for_vacuum() if due else 0


def ask_for_scrub(database: Database, connection: Connection) -> None:
    for name in (_VACUUM_PROPERTY, _JOURNAL_PROPERTY):
        database.set_property(connection, name, secrets.token_hex(8))


def _discard_drafts_quoting(connection: Connection, pseudonyms: Sequence[str]) -> None:
    """Until it is published, wording that was taken from a message is still its sender's."""
    theirs = set(connection.scalars(select(turns.c.id).where(turns.c.sender.in_(pseudonyms))))
    sources = connection.execute(select(drafts.c.id, drafts.c.outline["settles"]))
    quoting = [draft for draft, turn_ids in sources if not theirs.isdisjoint(turn_ids)]
    connection.execute(drafts.delete().where(drafts.c.id.in_(quoting)))


def _forget_senders(connection: Connection, which: ColumnElement[bool]) -> None:
    connection.execute(senders.delete().where(which, ~senders.c.opted_out))
    bare = {"address": None, "session": None, "seen_at": 0, "version": new_version()}
    connection.execute(senders.update().where(which).values(bare))
