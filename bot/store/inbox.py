"""The open conversations as operators list them, and closing many at once."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, exists, func, select

from bot.store.conversations import OPEN, UNTAKEN, Conversation
from bot.store.database import Database
from bot.store.log import LoggedTurn, turns_by_id
from bot.store.schema import conversations, gaps, senders, turns
from core.errors import InputError

UNTAKEN_URGENT = UNTAKEN & (conversations.c.reason == "urgent")
# Its counsellor left someone waiting who expects a person.
REQUEUED = UNTAKEN & (conversations.c.reason == "person") & conversations.c.requeued_at.is_not(None)
CLOSABLE_IN_BULK = ("miss", "undelivered")


@dataclass(frozen=True, slots=True)
class Listed:
    conversation: Conversation
    cause: LoggedTurn  # the turn that gave it its reason
    newest: LoggedTurn
    opted_out: bool
    has_address: bool


def count_open(connection: Connection, language: str = "") -> Counter[str]:
    """By reason."""
    counts = select(conversations.c.reason, func.count()).where(OPEN, *_in(language))
    rows = connection.execute(counts.group_by(conversations.c.reason))
    return Counter({row[0]: row[1] for row in rows})


def list_open(
    connection: Connection, reason: str, skip: int, limit: int, language: str = ""
) -> list[Listed]:
    """Requests for a person are a queue. Otherwise no backlog may hide a new message."""
    columns = conversations.c
    order: list[ColumnElement[Any]] = [columns.turn_id.desc()]
    if reason == "person":
        order = [columns.waiting_since.asc().nulls_last(), columns.id.asc()]
    if reason in ("urgent", "person"):
        order.insert(0, case((columns.taken_by.is_(None), 0), else_=1))
    query = select(conversations).where(OPEN, columns.reason == reason, *_in(language))
    rows = connection.execute(query.order_by(*order).offset(skip).limit(limit))
    return _with_turns(connection, [Conversation(**row._asdict()) for row in rows])


def taken_by(connection: Connection, operator: str, limit: int = 100) -> list[Listed]:
    """An operator's own, those who have waited longest for a reply first."""
    theirs = select(conversations).where(OPEN, conversations.c.taken_by == operator)
    order = (conversations.c.waiting_since.asc().nulls_last(), conversations.c.id)
    rows = connection.execute(theirs.order_by(*order).limit(limit))
    return _with_turns(connection, [Conversation(**row._asdict()) for row in rows])


def untaken_emergencies(connection: Connection) -> tuple[int, float]:
    """How many there are, and when the newest came into the queue (0 if there is none)."""
    waiting = select(func.count(), func.max(conversations.c.queued_at)).where(UNTAKEN_URGENT)
    count, newest = connection.execute(waiting).one()
    return count, newest or 0


def count_expiring(connection: Connection, before: float) -> int:
    """Open ones that may need a person, and whose cause or newest turn is from before then."""
    columns = conversations.c
    cause = turns.c.id.in_([columns.reason_turn_id, columns.turn_id])
    which = (OPEN, columns.reason.in_(("urgent", "person", "check")))
    is_old = exists().where(cause, turns.c.at + 0 < before)
    return connection.scalar(select(func.count()).where(*which, is_old)) or 0


def close_all(database: Database, reason: str, up_to: int) -> int:
    """Those that nobody has taken and whose newest turn is no later than `up_to`."""
    if reason not in CLOSABLE_IN_BULK:
        raise InputError("These conversations must be read and closed one at a time.")
    which = (UNTAKEN, conversations.c.reason == reason, conversations.c.turn_id <= up_to)
    batch = select(conversations.c.id).where(*which).limit(1000)
    closing = conversations.update().where(conversations.c.id.in_(batch), *which)
    total = 0
    while True:
        with database.write() as connection:
            count = connection.execute(closing.values(closed_at=time.time())).rowcount
        if not count:
            return total
        total += count
        time.sleep(0.01)  # let a waiting message through


def close_settled(connection: Connection, turn_ids: Sequence[int]) -> None:
    """Close these turns' conversations, if nothing in them is left for an operator to do."""
    columns = conversations.c
    theirs = columns.sender.in_(select(turns.c.sender).where(turns.c.id.in_(turn_ids)))
    has_gap = exists().where(
        turns.c.sender == columns.sender,
        turns.c.id >= columns.first_turn_id,
        gaps.c.turn_id == turns.c.id,
        gaps.c.settled_at.is_(None),
    )
    done = (UNTAKEN, columns.reason == "miss", columns.lost_reply_id.is_(None), theirs, ~has_gap)
    connection.execute(conversations.update().where(*done).values(closed_at=time.time()))


def _in(language: str) -> list[ColumnElement[bool]]:
    return [conversations.c.language == language] if language else []


def _with_turns(connection: Connection, found: Sequence[Conversation]) -> list[Listed]:
    logged = turns_by_id(connection, [i for c in found for i in (c.turn_id, c.reason_turn_id)])
    state = select(senders.c.id, senders.c.opted_out, senders.c.address.is_not(None))
    theirs = state.where(senders.c.id.in_([one.sender for one in found]))
    reachable = {row[0]: row[1:] for row in connection.execute(theirs)}
    return [
        Listed(
            one,
            logged.get(one.reason_turn_id, logged[one.turn_id]),
            logged[one.turn_id],
            *reachable.get(one.sender, (False, False)),
        )
        for one in found
        if one.turn_id in logged  # not erased since the first query
    ]
