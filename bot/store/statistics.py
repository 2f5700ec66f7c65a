"""A period's counts, from the daily counts. They hold no text and name no sender."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time, tzinfo
from statistics import median

from sqlalchemy import ColumnElement, Connection, Table, func, select

from bot.store.log import LOST, QUESTIONS
from bot.store.schema import (
    SIMULATOR,
    conversations,
    daily_counts,
    daily_subject_counts,
    replies,
    turns,
)

QUESTION_OUTCOMES = (*QUESTIONS, "lost")
_UNASKED = ("operator", "notice")  # replies that are counted without a turn


@dataclass(slots=True)
class Statistics:
    first: date
    last: date
    by_day: dict[str, Counter[str]] = field(default_factory=dict)  # decisions, by ISO day
    decisions: Counter[str] = field(default_factory=Counter)
    channels: Counter[str] = field(default_factory=Counter)
    entries: Counter[str] = field(default_factory=Counter)
    urgent: Counter[str] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)  # messages
    outcomes: Counter[str] = field(default_factory=Counter)  # of closed conversations
    waits: dict[str, Counter[int]] = field(default_factory=dict)  # seconds, by reason
    segments: int = 0
    operator_messages: int = 0
    lost: int = 0  # replies that did not arrive, which no other count holds as sent
    lost_segments: int = 0
    took_ms: float = 0

    @property
    def messages(self) -> int:
        return self.decisions.total()

    @property
    def questions(self) -> int:
        return sum(self.decisions[name] for name in QUESTION_OUTCOMES)

    @property
    def mean_ms(self) -> float | None:
        return self.took_ms / self.messages if self.messages else None

    def wait(self, reason: str, share: float = 0.5) -> int | None:
        """The seconds within which that share of conversations got an operator's first reply."""
        waits = sorted(self.waits.get(reason, Counter()).elements())
        return waits[math.ceil(share * len(waits)) - 1] if waits else None


def period_statistics(
    connection: Connection, first: date, last: date, language: str = ""
) -> Statistics:
    """Both days are included."""
    found, days = Statistics(first, last), (first.isoformat(), last.isoformat())

    def wanted(table: Table) -> ColumnElement[bool]:
        in_period = table.c.day.between(*days)
        return in_period & (table.c.language == language) if language else in_period

    for row in connection.execute(select(daily_counts).where(wanted(daily_counts))):
        found.segments += row.segments - row.lost_segments
        found.lost += row.lost
        found.lost_segments += row.lost_segments
        if row.decision in _UNASKED:
            found.operator_messages += row.turns - row.lost if row.decision == "operator" else 0
            continue
        lost = row.lost if row.decision == "answer" else 0
        decisions = +Counter({row.decision: row.turns - lost, "lost": lost})
        found.by_day.setdefault(row.day, Counter()).update(decisions)
        found.decisions.update(decisions)
        found.channels[row.channel] += row.turns
        found.languages[row.language] += row.turns
        found.took_ms += row.took_ms
    subject = daily_subject_counts.c
    sums = select(subject.kind, subject.name, func.sum(subject.turns))
    for kind, name, count in connection.execute(
        sums.where(wanted(daily_subject_counts)).group_by(subject.kind, subject.name)
    ):
        if count <= 0:
            continue
        if kind.startswith("wait "):
            found.waits.setdefault(kind.removeprefix("wait "), Counter())[int(name)] = int(count)
        else:
            counters = {"entry": found.entries, "urgent": found.urgent, "outcome": found.outcomes}
            counters[kind][name] = int(count)
    return found


def distinct_senders(
    connection: Connection, first: date, last: date, timezone: tzinfo, language: str = ""
) -> int:
    """Among the messages that are still kept. It reads them all, so it is slower than the rest."""
    start = datetime.combine(first, time.min, timezone).timestamp()
    end = datetime.combine(last, time.max, timezone).timestamp()
    count = select(func.count(turns.c.sender.distinct()))
    count = count.where(turns.c.at.between(start, end), turns.c.channel != SIMULATOR)
    return connection.scalar(count.where(turns.c.language == language) if language else count) or 0


def last_heard(connection: Connection) -> dict[str, float]:
    """When each channel's newest message came."""
    latest = select(daily_counts.c.channel, func.max(daily_counts.c.last_at)).group_by(
        daily_counts.c.channel
    )
    rows = connection.execute(latest.where(daily_counts.c.decision.not_in(_UNASKED)))
    return {row[0]: row[1] for row in rows}


def languages_heard(connection: Connection) -> list[str]:
    return sorted(filter(None, connection.scalars(select(daily_counts.c.language).distinct())))


def undelivered(connection: Connection, since: float) -> Counter[str]:
    """By channel."""
    lost = LOST & (replies.c.at >= since)
    counts = select(replies.c.channel, func.count()).where(lost).group_by(replies.c.channel)
    return Counter({row[0]: row[1] for row in connection.execute(counts)})


def usual_urgent_wait(connection: Connection, since: float) -> float | None:
    """The median seconds until an operator took an urgent conversation, over the newest 200."""
    columns = conversations.c
    query = select(turns.c.at, columns.first_taken_at).where(
        turns.c.id == columns.reason_turn_id,
        columns.reason == "urgent",
        columns.first_taken_at >= turns.c.at,
    )
    rows = connection.execute(query.order_by(columns.id.desc()).limit(200))
    waits = [row.first_taken_at - row.at for row in rows if row.at >= since]
    return median(waits) if waits else None
