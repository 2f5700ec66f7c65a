"""Messages that no counsellor has had on their screen. An unread emergency keeps alerting."""

from collections.abc import Sequence

from sqlalchemy import Connection, exists, select

from bot.store.schema import conversations, turns

PAGE_TURNS = 100  # of a thread

_UNREAD = (
    (turns.c.sender == conversations.c.sender)
    & (turns.c.id >= conversations.c.first_turn_id)
    & turns.c.is_unread
)
HAS_UNREAD_EMERGENCY = exists().where(_UNREAD, turns.c.is_alarm)


def unread_in(
    connection: Connection, conversation_ids: Sequence[int]
) -> dict[int, dict[int, bool]]:
    """For each conversation its unread turns, oldest first, and whether each is an emergency.

    Before a thread's newest page only emergencies count, or a flood could never be closed.
    """
    found: dict[int, dict[int, bool]] = {one: {} for one in conversation_ids}
    theirs = turns.alias()
    page_start = select(theirs.c.id).where(theirs.c.sender == conversations.c.sender)
    page_start = page_start.order_by(theirs.c.id.desc()).offset(PAGE_TURNS).limit(1)
    starts = select(conversations.c.id, page_start.scalar_subquery())
    wanted = conversations.c.id.in_(conversation_ids)
    before_page = {row[0]: row[1] or 0 for row in connection.execute(starts.where(wanted))}
    query = select(conversations.c.id, turns.c.id, turns.c.is_alarm).where(wanted, _UNREAD)
    for conversation, turn, is_alarm in connection.execute(query.order_by(turns.c.id)):
        if is_alarm or turn > before_page[conversation]:
            found[conversation][turn] = is_alarm
    return found


def mark_read(connection: Connection, sender: str, turn_ids: Sequence[int]) -> None:
    theirs = turns.update().where(turns.c.sender == sender, turns.c.id.in_(turn_ids[:PAGE_TURNS]))
    connection.execute(theirs.values(is_unread=False))
