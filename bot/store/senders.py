"""Senders' sessions and opt-outs. A version that changes with each write keeps turns in order."""

import secrets
from dataclasses import dataclass, replace

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, func, select

from bot.conversation.session import Handover, Session
from bot.store.crypto import Crypto
from bot.store.database import Database
from bot.store.schema import conversations, replies, senders, turns

_SESSION = TypeAdapter(Session)
_ERASED_SECONDS = 24 * 3600  # the longest period that a sender's limits count over
_NEWEST = select(func.max(conversations.c.id)).where(conversations.c.sender == bindparam("sender"))
_LOAD = (
    select(senders.c.version, senders.c.opted_out, senders.c.session, conversations)
    .select_from(senders)
    .outerjoin(conversations, conversations.c.id == _NEWEST.correlate(None).scalar_subquery())
    .where(senders.c.id == bindparam("sender"))
)
_UPDATE = senders.update().where(
    senders.c.id == bindparam("sender"), senders.c.version == bindparam("expected")
)


class StaleSession(Exception):
    """Another turn of this sender was stored first, so this one must be worked out again."""


@dataclass(frozen=True, slots=True)
class EncryptedSession:
    """A session as the database and Redis hold it."""

    version: int  # 0 for a sender who is not stored
    opted_out: bool = False
    encrypted: bytes | None = None
    handover: Handover | None = None  # never in Redis


def new_version() -> int:
    """Random, so that a cached copy cannot match by chance after an erasure or a restore."""
    return secrets.randbits(62) + 1


class Senders:
    def __init__(self, database: Database, crypto: Crypto) -> None:
        self._database, self._crypto = database, crypto
        self._insert = database.insert(senders).on_conflict_do_nothing().returning(senders.c.id)

    def load(self, connection: Connection, sender: str) -> EncryptedSession:
        row = connection.execute(_LOAD, {"sender": sender}).first()
        if row is None:
            return EncryptedSession(0)
        handover = row.reason and Handover(
            row.reason,
            is_open=row.closed_at is None,
            queued_at=row.queued_at,
            taken_at=row.taken_at,
            replied_at=row.replied_at,
            is_answered=row.waiting_since is None,
        )
        return EncryptedSession(row.version, row.opted_out, row.session, handover)

    def decrypt(self, stored: EncryptedSession) -> Session:
        plain = self._crypto.decrypt(stored.encrypted) if stored.encrypted else b"{}"
        session = _SESSION.validate_json(plain)
        return replace(session, opted_out=stored.opted_out, handover=stored.handover)

    def encrypt(self, session: Session) -> EncryptedSession:
        plain = _SESSION.dump_json(replace(session, handover=None), exclude_defaults=True)
        return EncryptedSession(new_version(), session.opted_out, self._crypto.encrypt(plain))

    def save(
        self,
        connection: Connection,
        sender: str,
        expected: int,
        new: EncryptedSession,
        **more: object,
    ) -> None:
        """Raises StaleSession unless the stored version is still the expected one."""
        values = {
            "version": new.version,
            "opted_out": new.opted_out,
            "session": new.encrypted,
            **more,
        }
        if expected:
            values |= {"sender": sender, "expected": expected}
            saved = connection.execute(_UPDATE, values).rowcount == 1
        else:
            saved = connection.scalar(self._insert, {"id": sender, **values}) is not None
        if not saved:
            raise StaleSession


def forget_erased(database: Database, now: float) -> None:
    """Delete the counts of replies that outlived their senders' erasure."""
    counts_only = senders.c.address.is_(None) & senders.c.session.is_not(None)
    erased = counts_only & (senders.c.seen_at < now - _ERASED_SECONDS)
    with database.write() as connection:
        connection.execute(senders.delete().where(erased, ~senders.c.opted_out))
        bare = {"session": None, "seen_at": 0, "version": new_version()}
        connection.execute(senders.update().where(erased).values(bare))


def opt_out(connection: Connection, sender: str) -> None:
    """Record an opt-out that a provider reported while we were sending."""
    stopped = senders.update().values(opted_out=True, version=new_version())
    connection.execute(stopped.where(senders.c.id == sender))
    cancel_waiting_replies(connection, sender)


def cancel_waiting_replies(connection: Connection, sender: str) -> None:
    waiting = replies.update().where(replies.c.sender == sender, replies.c.due_at.is_not(None))
    connection.execute(waiting.values(expires_at=0))  # one on the wire now is not tried again
    theirs = replies.c.turn_id.in_(select(turns.c.id).where(turns.c.sender == sender))
    inline = replies.update().where(theirs, replies.c.state == "handed_over")
    connection.execute(inline.values(expires_at=0))  # nor replayed, if its message comes again
    connection.execute(
        waiting.where(replies.c.state == "queued").values(
            state="failed", error="opted out", due_at=None, address=None
        )
    )
