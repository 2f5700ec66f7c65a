"""All that passed between one sender and the helpline, in time order."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from bot.store.conversations import Conversation, EventKind, latest
from bot.store.log import LoggedReply, LoggedTurn, turns_where
from bot.store.schema import erasures, events, senders, turns
from bot.store.unread import PAGE_TURNS, unread_in


@dataclass(frozen=True, slots=True)
class Event:
    id: int
    at: float
    kind: EventKind
    operator: str | None
    text: str  # a note, a closing's outcome, or whom a conversation was taken over from


@dataclass(frozen=True, slots=True)
class Thread:
    items: list[LoggedTurn | LoggedReply | Event]  # oldest first
    earlier: int | None  # the `before` of the page before this one
    conversation: Conversation | None  # the open one, or else the last closed one
    unread: dict[int, bool]  # as `unread_in` gives them, on this page or not
    erased_at: float  # when their earlier messages were erased; 0 if never
    last_wrote_at: float
    opted_out: bool
    has_address: bool


def thread_of(
    connection: Connection, sender: str, *, before: int | None = None, most: int = PAGE_TURNS
) -> Thread | None:
    """The newest turns with an id below `before`. None once the sender's turns are deleted."""
    theirs = turns.c.sender == sender
    newest = select(func.max(turns.c.id)).where(theirs).scalar_subquery()
    last = connection.execute(select(turns.c.id, turns.c.at).where(turns.c.id == newest)).first()
    if last is None:
        return None
    found = turns_where(connection, theirs, turns.c.id < (before or last.id + 1), limit=most + 1)
    shown = found[:most][::-1]
    columns = (events.c[name] for name in Event.__dataclass_fields__)
    happened = select(*columns).where(events.c.turn_id.in_([turn.id for turn in shown]))
    items: list[LoggedTurn | LoggedReply | Event] = [
        Event(*row) for row in connection.execute(happened.order_by(events.c.id))
    ]
    for turn in shown:
        items += [turn, *turn.replies]
    state = select(senders.c.opted_out, senders.c.address.is_not(None))
    reachable = connection.execute(state.where(senders.c.id == sender)).first()
    opted_out, has_address = reachable or (False, False)
    conversation = latest(connection, sender)
    return Thread(
        sorted(items, key=lambda item: item.at),
        shown[0].id if len(found) > most else None,
        conversation,
        unread_in(connection, [conversation.id])[conversation.id]
        if conversation and conversation.is_open
        else {},
        connection.scalar(select(erasures.c.at).filter_by(sender=sender)) or 0,
        last.at,
        opted_out,
        has_address,
    )
