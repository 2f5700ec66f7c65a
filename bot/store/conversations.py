"""Conversations: one open for each sender, at the highest priority of its messages.

Each change first locks the sender's row and gives it a new version. So changes are made one at a
time, and a turn that was worked out before a change is worked out again.
"""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from sqlalchemy import Connection, func, select

from bot.conversation.session import Reason
from bot.store.clock import LEEWAY_SECONDS
from bot.store.daily_counts import DailyCounts
from bot.store.schema import SIMULATOR, conversations, events, senders, turns
from bot.store.senders import new_version
from bot.store.unread import mark_read, unread_in
from core.errors import InputError

REASONS: tuple[Reason, ...] = get_args(Reason)  # the highest priority first
OUTCOMES = ("answered", "referred", "no reply")
EventKind = Literal[
    "taken", "released", "requeued", "quiet", "unreached", "closed", "reopened", "note", "revealed"
]
DANGER_RANKS = {"": 0, "exposure": 1, "abuse": 2, "medical": 3, "self-harm": 4}
OWN_CATEGORY_RANK = 3
_MIN_VOTING_LENGTH = 12  # a shorter text says little about its writer's language
_VOTING_TURNS = 15

OPEN = conversations.c.closed_at.is_(None)
UNTAKEN = OPEN & conversations.c.taken_by.is_(None)
_FREE = {"taken_by": None, "taken_at": None, "alerted_at": None}


@dataclass(frozen=True, slots=True)
class Conversation:
    """A row of the table, where the fields are explained."""

    id: int
    sender: str
    turn_id: int
    first_turn_id: int
    reason_turn_id: int
    reason: Reason
    language: str
    opened_at: float
    queued_at: float
    waiting_since: float | None
    alerted_at: float | None
    requeued_at: float | None
    taken_by: str | None
    taken_at: float | None
    first_taken_at: float | None
    replied_at: float | None
    lost_reply_id: int | None
    closed_at: float | None
    outcome: str | None
    outcome_day: str | None
    danger: str
    counted_wait: list[str] | None
    call: Literal["offered", "agreed"] | None

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def holder(self) -> str | None:
        """The counsellor who has the sender now."""
        return self.taken_by if self.is_open else None

    @property
    def wrote_back(self) -> bool:
        """The sender has written since an operator's last reply."""
        return self.replied_at is not None and self.waiting_since is not None

    @property
    def agreement(self) -> Literal["agreed"] | None:
        """`call` without an open offer, for when a "yes" could now mean something else."""
        return "agreed" if self.call == "agreed" else None

    def seconds_left(self, now: float, patience: float) -> float | None:
        """Until its counsellor loses it, if the sender waits or their life may be at risk."""
        is_at_risk = self.reason == "urgent" and self.danger == "self-harm"
        if not (self.holder and (self.waiting_since or is_at_risk)):
            return None
        times = (self.taken_at, self.waiting_since or self.replied_at)
        # A time far ahead was stored before the clock was put back.
        since = max((at for at in times if at and at <= now + LEEWAY_SECONDS), default=0)
        is_untouched = is_at_risk and since == self.waiting_since  # by the counsellor, since then
        return since + (patience / 3 if is_untouched else patience) - now


def danger_rank(category: str) -> int:
    return DANGER_RANKS.get(category, OWN_CATEGORY_RANK)


def latest(connection: Connection, sender: str) -> Conversation | None:
    """The sender's open conversation, or else their last closed one."""
    theirs = select(conversations).where(conversations.c.sender == sender)
    row = connection.execute(theirs.order_by(conversations.c.id.desc()).limit(1)).first()
    return Conversation(**row._asdict()) if row else None


def all_taken(connection: Connection) -> list[Conversation]:
    taken = select(conversations).where(OPEN, conversations.c.taken_by.is_not(None))
    return [Conversation(**row._asdict()) for row in connection.execute(taken)]


def lock(connection: Connection, sender: str) -> Conversation | None:
    """Keep the sender's turns and other operators out until the transaction ends."""
    connection.execute(senders.update().where(senders.c.id == sender).values(version=new_version()))
    return latest(connection, sender)


def update(connection: Connection, conversation: Conversation, **values: object) -> Conversation:
    changed = conversations.update().where(conversations.c.id == conversation.id).values(values)
    return Conversation(**connection.execute(changed.returning(conversations)).one()._asdict())


def join(
    connection: Connection,
    sender: str,
    turn_id: int,
    reason: Reason,
    now: float,
    *,
    reopen: bool = False,
    is_cause: bool = True,
    awaits_reply: bool = True,
    danger: str = "",
    is_doubt: bool = False,
) -> Conversation:
    """Put a turn in its sender's open conversation, or open one. The sender must be locked.

    With `reopen`, the last closed one is used. Without `is_cause`, the turn only follows on from
    earlier ones, and does not alert again. A doubt does not replace a cause of the same danger.
    """
    found = latest(connection, sender)
    if found is None or not (found.is_open or reopen):
        ids = dict.fromkeys(("turn_id", "first_turn_id", "reason_turn_id"), turn_id)
        times = dict.fromkeys(("opened_at", "queued_at", "waiting_since"), now)
        new = conversations.insert().values(sender=sender, reason=reason, danger=danger)
        new = new.values(ids | times).values(language=_language(connection, sender, turn_id))
        return Conversation(**connection.execute(new.returning(conversations)).one()._asdict())
    waits_from = now if awaits_reply else None
    values: dict[str, object] = {
        "turn_id": max(turn_id, found.turn_id),
        "first_turn_id": min(turn_id, found.first_turn_id),
        "waiting_since": found.waiting_since or waits_from,
        "closed_at": None,  # also if it was closed in bulk just now, which takes no lock
    }
    if not found.outcome:  # An outcome is counted under the language, which must then stay.
        values["language"] = _language(connection, sender, found.first_turn_id, found.language)
    rise = REASONS.index(found.reason) - REASONS.index(reason)
    if rise > 0 or (rise == 0 and is_cause):
        values |= {"queued_at": now, "alerted_at": None}
        worse_by = danger_rank(danger) - danger_rank(found.danger)
        if rise or worse_by > 0 or (worse_by == 0 and not is_doubt):
            values |= {"reason": reason, "reason_turn_id": turn_id, "danger": danger}
    if rise > 0 and reason == "urgent":  # an old question must not put it ahead of others
        values["waiting_since"] = now
    if not found.is_open:
        values |= _FREE | {"queued_at": now, "waiting_since": waits_from}
        add_event(connection, sender, "reopened", now)
    return update(connection, found, **values)


def _language(connection: Connection, sender: str, first_turn_id: int, present: str = "") -> str:
    """That of most of its latest texts. So one text in another language does not change it."""
    theirs = select(turns.c.language, func.length(turns.c.text)).where(
        turns.c.sender == sender, turns.c.id >= first_turn_id
    )
    rows = connection.execute(theirs.order_by(turns.c.id.desc()).limit(_VOTING_TURNS)).all()
    votes = Counter(code for code, length in rows if code and length >= _MIN_VOTING_LENGTH)
    return max([present or rows[0].language, *votes], key=lambda code: votes[code])


def take(
    connection: Connection, sender: str, operator: str, *, from_operator: str | None = None
) -> Conversation:
    """Give the sender to an operator, in a new conversation if none is open.

    Refused if someone else has them, unless `from_operator` names that person: a take-over.
    """
    now, found = time.time(), lock(connection, sender)
    if found and found.holder == operator:
        return update(connection, found, taken_at=now)
    if found and found.holder not in (None, from_operator):
        raise InputError(f"{found.holder} has taken this conversation, so nothing was done.")
    if found is None or not found.is_open:
        found = join(connection, sender, newest_turn(connection, sender), "contacted", now)
        found = update(connection, found, waiting_since=None)
    add_event(connection, sender, "taken", now, operator, found.holder or "")
    times = {"taken_at": now, "first_taken_at": found.first_taken_at or now, "requeued_at": None}
    return update(connection, found, taken_by=operator, closed_at=None, **times)


def keep(connection: Connection, sender: str, operator: str) -> None:
    """Its counsellor is still at work on it, so their time to reply starts again."""
    if (found := lock(connection, sender)) and found.holder == operator:
        update(connection, found, taken_at=time.time())


def acknowledge(connection: Connection, sender: str, operator: str, seen: Sequence[int]) -> None:
    """These turns were on the operator's screen. That counts unless a colleague has the sender."""
    if (found := lock(connection, sender)) and found.holder in (None, operator):
        mark_read(connection, sender, seen)


def release(
    connection: Connection, sender: str, operator: str, why: EventKind = "released"
) -> None:
    """Back to the queue. An urgent conversation's alerts start again."""
    found, now = _open_to(connection, sender, operator), time.time()
    update(connection, found, queued_at=now, **_FREE)
    add_event(connection, sender, why, now, operator)


def release_all(connection: Connection, operator: str) -> None:
    theirs = select(conversations.c.sender).where(OPEN, conversations.c.taken_by == operator)
    for sender in connection.scalars(theirs).all():
        release(connection, sender, operator)


def requeue(connection: Connection, found: Conversation, now: float) -> Conversation:
    """Back to the queue, with an alert, because its counsellor has left it for too long."""
    kind: EventKind = "requeued" if found.waiting_since else "quiet"
    add_event(connection, found.sender, kind, now, found.taken_by)
    reason = (
        "urgent" if found.reason == "urgent" else "person" if found.replied_at else found.reason
    )
    return update(connection, found, reason=reason, queued_at=now, requeued_at=now, **_FREE)


def close(
    connection: Connection, counts: DailyCounts, sender: str, operator: str, outcome: str
) -> None:
    """Hand the sender back to the bot."""
    if outcome not in OUTCOMES:
        raise InputError(f"Choose how it ended: {', '.join(OUTCOMES)}.")
    found, now = _open_to(connection, sender, operator), time.time()
    if unread_in(connection, [found.id])[found.id]:
        raise InputError("Nothing was sent or closed. Read their new message first.")
    forget_outcome(connection, counts, found)  # if it was reopened, it counts once
    day = counts.day(now)
    counts.add_subject(connection, day, "outcome", outcome, found.language)
    ended = {"outcome": outcome, "outcome_day": day, "lost_reply_id": None, "requeued_at": None}
    update(connection, found, closed_at=now, taken_by=operator, **ended)
    add_event(connection, sender, "closed", now, operator, outcome)


def reopen(connection: Connection, counts: DailyCounts, sender: str, operator: str) -> None:
    """Undo a closing. The sender is back in the queue, with the wait that they had."""
    found, now = lock(connection, sender), time.time()
    if found and not found.is_open:
        forget_outcome(connection, counts, found)
        update(connection, found, closed_at=None, queued_at=now, **_FREE)
        add_event(connection, sender, "reopened", now, operator)


def forget_outcome(connection: Connection, counts: DailyCounts, found: Conversation) -> None:
    if found.outcome and found.outcome_day:
        day = found.outcome_day
        counts.add_subject(connection, day, "outcome", found.outcome, found.language, -1)
        update(connection, found, outcome=None, outcome_day=None)


def add_event(
    connection: Connection,
    sender: str,
    kind: EventKind,
    now: float,
    operator: str | None = None,
    text: str = "",
) -> None:
    row = {"at": now, "kind": kind, "operator": operator, "text": text}
    connection.execute(events.insert(), row | {"turn_id": newest_turn(connection, sender)})


def newest_turn(connection: Connection, sender: str) -> int:
    newest = select(func.max(turns.c.id)).where(turns.c.sender == sender).scalar_subquery()
    turn = connection.execute(select(turns.c.id, turns.c.channel).where(turns.c.id == newest))
    row = turn.first()
    if row is None:
        raise InputError("This person's messages have been deleted.")
    if row.channel == SIMULATOR:
        raise InputError("This message came from Try it, so nobody is waiting for a reply.")
    return int(row.id)


def _open_to(connection: Connection, sender: str, operator: str) -> Conversation:
    found = lock(connection, sender)
    if found is None or not found.is_open:
        raise InputError("This conversation is closed already, so nothing was done.")
    if found.holder not in (None, operator):
        raise InputError(f"{found.holder} has taken this conversation, so nothing was done.")
    return found
