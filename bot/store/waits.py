"""Whether a conversation has had an operator's reply, and how long its sender waited for one."""

from sqlalchemy import Connection, func, select

from bot.store.conversations import Conversation, update
from bot.store.daily_counts import DailyCounts
from bot.store.log import LOST
from bot.store.schema import replies, turns
from bot.store.unread import unread_in


def recount_replies(
    connection: Connection, counts: DailyCounts, found: Conversation
) -> Conversation:
    """After an operator's reply is made, is lost, or turns out to have arrived."""
    theirs = (turns.c.sender == found.sender, turns.c.id >= found.first_turn_id)
    last = select(func.max(replies.c.at), func.max(turns.c.id)).join_from(replies, turns)
    last = last.where(*theirs, replies.c.author.is_not(None), ~LOST)
    replied_at, answered = connection.execute(last.where(replies.c.at >= found.opened_at)).one()
    # A reply from an older page is no answer to what came meanwhile.
    unread = list(unread_in(connection, [found.id])[found.id])[:1]
    is_unanswered = (turns.c.id > (answered or 0)) | turns.c.id.in_(unread)
    first = select(func.min(turns.c.at)).where(*theirs, turns.c.inbox == found.reason)
    waiting_since = connection.scalar(first.where(is_unanswered))

    counted = found.counted_wait
    if replied_at and found.replied_at is None and found.waiting_since:
        seconds = round(float(f"{max(replied_at - found.waiting_since, 0):.2g}"))  # so few rows
        counted = [counts.day(replied_at), f"wait {found.reason}", str(seconds), found.language]
        _count(connection, counts, counted, 1)
    elif counted and not replied_at:
        _count(connection, counts, counted, -1)
        counted = None
    return update(
        connection, found, replied_at=replied_at, waiting_since=waiting_since, counted_wait=counted
    )


def _count(connection: Connection, counts: DailyCounts, wait: list[str], change: int) -> None:
    day, kind, seconds, language = wait
    counts.add_subject(connection, day, kind, seconds, language, change)
