"""Putting replies that failed, expired or ended unknown in the inbox, and out of the counts."""

from typing import Any

from sqlalchemy import Connection, Row, exists, select

from bot.store import conversations as store
from bot.store.daily_counts import DailyCounts
from bot.store.database import Database
from bot.store.log import LOST
from bot.store.schema import SIMULATOR, conversations, replies, senders, turns
from bot.store.waits import recount_replies

_BATCH = 200
_WITH_TURN = select(replies, turns.c.key, turns.c.decision, turns.c.entry_id).join_from(
    replies, turns
)
_UNLISTED = (
    _WITH_TURN.where(LOST, replies.c.listed_at.is_(None)).order_by(replies.c.id).limit(_BATCH)
)
_Reply = Row[*tuple[Any, ...]]


def list_lost_replies(database: Database, counts: DailyCounts, now: float) -> None:
    """It goes by the replies' states, so it finds a loss however and wherever that was recorded."""
    while True:
        with database.read() as connection:
            lost = connection.execute(_UNLISTED).all()
        if not lost:
            return
        for reply in lost:  # each alone, or its locks could deadlock with a turn's
            with database.write() as connection:
                _list(connection, counts, reply, now)


def _list(connection: Connection, counts: DailyCounts, reply: _Reply, now: float) -> None:
    sender = reply.sender
    found = store.lock(connection, sender) if sender else None
    this = replies.update().where(replies.c.id == reply.id, LOST, replies.c.listed_at.is_(None))
    if not connection.execute(this.values(listed_at=now)).rowcount or reply.channel == SIMULATOR:
        return
    _count_lost(connection, counts, reply, 1)
    from_operator = reply.author is not None or reply.decision == "read"
    opted_out = connection.scalar(select(senders.c.opted_out).where(senders.c.id == sender))
    if not sender or (opted_out and not from_operator):
        return
    # A loss from an earlier conversation is shown in the latest, and changes nothing else in it.
    columns = conversations.c
    earlier = (columns.sender == sender, columns.id < (found.id if found else 0))
    is_earlier = connection.scalar(
        select(exists().where(*earlier, columns.turn_id >= reply.turn_id))
    )
    if not (found and found.is_open and is_earlier):
        reopen = (from_operator or reply.is_safety) and not is_earlier
        # The wait is the sender's, so a reply of ours does not start it.
        found = store.join(
            connection, sender, reply.turn_id, "undelivered", now, reopen=reopen, awaits_reply=False
        )
    found = store.update(connection, found, lost_reply_id=reply.id, call=found.agreement)
    if reply.author and not is_earlier:
        found = recount_replies(connection, counts, found)
        store.forget_outcome(connection, counts, found)
        if found.holder == reply.author and (found.replied_at or 0) < reply.at:
            store.release(connection, sender, reply.author, "unreached")


def _count_lost(connection: Connection, counts: DailyCounts, reply: _Reply, change: int) -> None:
    decision, language = reply.decision, reply.language
    if language is None:
        return
    if reply.reference != reply.key:
        decision = "operator" if reply.author else "notice"
    elif reply.entry_id:
        day = counts.day(reply.at)
        counts.add_subject(connection, day, "entry", reply.entry_id, language, -change)
    segments = reply.content.get("segments", 0)
    counts.add(connection, reply.at, reply.channel, decision, language, segments, lost=change)


def unlist(connection: Connection, counts: DailyCounts, reply_id: int, now: float) -> None:
    """A reply that was thought lost has arrived after all."""
    reply = connection.execute(_WITH_TURN.where(replies.c.id == reply_id)).one()
    if not (reply.listed_at and (sender := reply.sender)):
        return
    found = store.lock(connection, sender)
    connection.execute(replies.update().where(replies.c.id == reply_id).values(listed_at=None))
    _count_lost(connection, counts, reply, -1)
    if found and reply.author:
        recount_replies(connection, counts, found)
    columns = conversations.c
    theirs = conversations.update().where(columns.sender == sender, store.OPEN)
    theirs = theirs.where(columns.lost_reply_id == reply_id)
    others = exists().where(
        turns.c.sender == sender,
        turns.c.id >= columns.first_turn_id,
        replies.c.turn_id == turns.c.id,
        LOST,
    )
    only_cause = (store.UNTAKEN, columns.reason == "undelivered", ~others)
    connection.execute(theirs.where(*only_cause).values(closed_at=now, lost_reply_id=None))
    connection.execute(theirs.values(lost_reply_id=None))
