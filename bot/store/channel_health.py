"""How many of a channel's latest replies were lost, whichever way they left and whoever said so."""

from dataclasses import dataclass
from statistics import mode

from sqlalchemy import Connection, select

from bot.store.log import INTERRUPTED, NEVER_LEFT
from bot.store.schema import replies, turns

_LATEST = 20
_WINDOW_SECONDS = 24 * 3600
_REPORT_SECONDS = 60  # until then, a reply's failure may not have been reported yet
_LEAST_FAILURES, _FAILING_SHARE = 3, 0.25  # phones that are off fail a few on any channel
_GOOD_RUN = 5
_LOST = ("failed", "expired", "unknown")
_NOT_THE_PROVIDERS = ("opted out", NEVER_LEFT, INTERRUPTED)


@dataclass(frozen=True, slots=True)
class ChannelHealth:
    replies: int = 0
    lost: int = 0
    is_failing: bool = False
    error: str = ""  # the most common code
    last_lost_at: float = 0


def channel_health(connection: Connection, channel: str, now: float) -> ChannelHealth:
    is_settled = replies.c.state.in_((*_LOST, "delivered")) | (replies.c.at < now - _REPORT_SECONDS)
    was_tried = (replies.c.attempts > 0) | replies.c.state.not_in(("held", "read", "expired"))
    query = (
        select(replies.c.at, replies.c.error)
        .join_from(turns, replies)
        .where(turns.c.channel == channel, is_settled, was_tried)
        .where(replies.c.error.is_(None) | replies.c.error.not_in(_NOT_THE_PROVIDERS))
        .order_by(turns.c.id.desc())
    )
    # The age is tested here, or a quiet channel's whole history would be searched.
    latest = connection.execute(query.limit(_LATEST))
    rows = [row for row in latest if row.at > now - _WINDOW_SECONDS]
    lost = [row for row in rows if row.error]  # or still being tried after a minute
    if not lost:
        return ChannelHealth(len(rows))
    is_many = len(lost) >= max(_LEAST_FAILURES, _FAILING_SHARE * len(rows))
    has_recovered = not any(row.error for row in rows[:_GOOD_RUN])
    error = mode(row.error for row in lost)
    return ChannelHealth(len(rows), len(lost), is_many and not has_recovered, error, lost[0].at)
