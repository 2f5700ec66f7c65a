"""Replies and their delivery states.

handed_over ---------------------> sent -> delivered | failed
queued <-> sending -> sent | unknown | failed        (a report can still settle an unknown)
queued -> expired
held -> read | expired
handed_over -> queued | failed | unknown             (the response never left, or may not have)
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, FromClause, bindparam, exists, func, select

from adapters.message import DeliveryReport
from adapters.reply import Outgoing
from bot.store.daily_counts import DailyCounts
from bot.store.database import Database
from bot.store.log import OUTGOING
from bot.store.schema import replies
from bot.store.senders import opt_out
from bot.store.undelivered import list_lost_replies, unlist

SEND_LEASE_SECONDS = 45  # longer than any adapter's time limit for one send
_HEAD_START = 3600  # seconds, so that a safety text leaves before a backlog of other replies
_LEFT_OUTBOX = {"due_at": None, "address": None}
_UNSETTLED = ("handed_over", "queued", "sending", "unknown")
_REPORT_FOLLOWS: Mapping[str, tuple[str, ...]] = {
    "sent": _UNSETTLED,
    "delivered": (*_UNSETTLED, "sent"),
    "failed": (*_UNSETTLED, "sent"),
}

_earlier = replies.alias("earlier")
_NEXT_DUE = (
    select(replies.c.id)
    .where(
        replies.c.channel == bindparam("on_channel"),
        replies.c.due_at <= bindparam("now"),
        replies.c.state == "queued",
        replies.c.expires_at > bindparam("now"),
        # One at a time for each sender, so that their replies arrive in order.
        ~exists().where(
            _earlier.c.sender == replies.c.sender,
            _earlier.c.id < replies.c.id,
            _earlier.c.due_at.is_not(None),
        ),
    )
    .order_by(replies.c.due_at)
    .limit(bindparam("most"))
)
_CLAIM = (
    replies.update()
    .where(replies.c.id.in_(bindparam("ids", expanding=True)), replies.c.state == "queued")
    .where(replies.c.due_at <= bindparam("now"))
    .values(state="sending", due_at=bindparam("lease_ends"), attempts=replies.c.attempts + 1)
    .returning(replies)
)
# Matching the attempt makes it harmless to record one result twice.
_RECORD = replies.update().where(
    replies.c.id == bindparam("reply"),
    replies.c.attempts == bindparam("attempt"),
    (replies.c.state == "sending") | (replies.c.state == "unknown"),
)


@dataclass(frozen=True, slots=True)
class NewReply:
    reference: str
    channel: str
    outgoing: Outgoing
    state: Literal["handed_over", "queued", "held", "expired"]
    expires_at: float
    language: str
    author: str | None = None
    is_safety: bool = False  # better sent twice than never
    needs_confirming: bool = False  # it leaves in a response, which may never be written


@dataclass(frozen=True, slots=True)
class Claimed:
    id: int
    reference: str
    sender: str | None
    address: bytes
    outgoing: Outgoing
    attempt: int
    is_safety: bool = False


def outgoing_from(content: dict[str, Any]) -> Outgoing:
    return OUTGOING.validate_python(content)


def add_reply(
    connection: Connection,
    reply: NewReply,
    turn_id: int,
    sender: object,
    address: bytes | None,
    now: float,
) -> None:
    queued = reply.state == "queued"
    row = {
        "reference": reply.reference,
        "turn_id": turn_id,
        "at": now,
        "channel": reply.channel,
        "sender": sender,
        "author": reply.author,
        "language": reply.language,
        "content": OUTGOING.dump_python(reply.outgoing, mode="json"),
        "state": reply.state,
        "error": "arrived too late to answer" if reply.state == "expired" else None,
        "expires_at": reply.expires_at,
        "attempts": 0,
        "is_safety": reply.is_safety,
        "address": address if queued else None,
        "due_at": now if queued else None,
        # Not `now`, which is from before any wait for the database.
        "responding_since": time.time()
        if reply.needs_confirming and reply.state == "handed_over"
        else None,
    }
    connection.execute(replies.insert(), row)


def hurry_safety_texts(connection: Connection, sender: str, now: float) -> None:
    """If one is queued, all of the sender's replies go first, since they leave in order."""

    def queued(table: FromClause) -> ColumnElement[bool]:
        return (
            (table.c.sender == sender) & table.c.due_at.is_not(None) & (table.c.state == "queued")
        )

    has_safety_text = exists().where(queued(_earlier), _earlier.c.is_safety)
    hurried = replies.update().where(queued(replies), has_safety_text)
    connection.execute(hurried.values(due_at=now - _HEAD_START))


class Outbox:
    def __init__(self, database: Database, counts: DailyCounts) -> None:
        self._database, self._counts = database, counts

    def claim(self, channel: str, most: int, now: float) -> list[Claimed]:
        """Mark due replies as being sent, on disk, so that a crash cannot lead to a second send."""
        with self._database.read() as connection:
            ids = connection.scalars(_NEXT_DUE, {"on_channel": channel, "now": now, "most": most})
            values = {"ids": ids.all(), "now": now, "lease_ends": now + SEND_LEASE_SECONDS}
        if not values["ids"]:
            return []
        with self._database.write() as connection:
            rows = connection.execute(_CLAIM, values).all()
        return [
            Claimed(
                r.id,
                r.reference,
                r.sender,
                r.address,
                outgoing_from(r.content),
                r.attempts,
                r.is_safety,
            )
            for r in rows
        ]

    def postpone(self, reply: Claimed, until: float, error: str) -> None:
        which = {"reply": reply.id, "attempt": reply.attempt}
        again = {"state": "queued", "due_at": until, "error": error, "address": reply.address}
        with self._database.write() as connection:
            connection.execute(_RECORD, which | again)

    def finish(
        self,
        reply: Claimed,
        state: Literal["sent", "failed", "unknown"],
        *,
        provider_id: str | None = None,
        error: str | None = None,
        opted_out: bool = False,
    ) -> None:
        which = {"reply": reply.id, "attempt": reply.attempt}
        result = {"state": state, "provider_id": provider_id or None, "error": error}
        with self._database.write() as connection:
            connection.execute(_RECORD, which | result | _LEFT_OUTBOX)
            if opted_out and reply.sender:
                opt_out(connection, reply.sender)

    def report(self, channel: str, report: DeliveryReport) -> None:
        """States only move forward, since reports arrive in any order."""
        if report.reference:
            this = replies.c.reference == report.reference
        else:
            this = replies.c.provider_id == report.provider_id
        error = (report.error or "undelivered") if report.state == "failed" else None
        moved = (
            replies.update()
            .where(this, replies.c.channel == channel)
            .where(replies.c.state.in_(_REPORT_FOLLOWS[report.state]))
            .values(state=report.state, error=error, **_LEFT_OUTBOX)
            .values(provider_id=func.coalesce(replies.c.provider_id, report.provider_id or None))
        )
        with self._database.write() as connection:
            reply = connection.execute(moved.returning(replies)).first()
            if reply and reply.sender and report.opted_out:
                opt_out(connection, reply.sender)
            if reply and reply.listed_at and not error:
                unlist(connection, self._counts, reply.id, time.time())

    def sweep(self, now: float) -> None:
        """Expire what waited too long, settle sends whose process died, and list what is lost."""
        leaving = replies.update().where(replies.c.due_at.is_not(None)).values(_LEFT_OUTBOX)
        stale = leaving.where(replies.c.state == "queued", replies.c.expires_at <= now)
        orphaned = leaving.where(replies.c.state == "sending", replies.c.due_at <= now)
        last_error = func.coalesce(replies.c.error, "not sent in time")
        interrupted = replies.update().where(replies.c.state == "sending", replies.c.due_at <= now)
        with self._database.write() as connection:
            connection.execute(interrupted.where(replies.c.is_safety).values(state="queued"))
            connection.execute(stale.values(state="expired", error=last_error))
            connection.execute(orphaned.values(state="unknown", error="interrupted while sending"))
        list_lost_replies(self._database, self._counts, now)


def outbox_backlog(connection: Connection) -> dict[str, tuple[int, float]]:
    """By channel: how many replies wait, and when the oldest was made."""
    waiting = select(replies.c.channel, func.count(), func.min(replies.c.at))
    waiting = waiting.where(replies.c.due_at.is_not(None)).group_by(replies.c.channel)
    return {channel: (count, since) for channel, count, since in connection.execute(waiting)}
