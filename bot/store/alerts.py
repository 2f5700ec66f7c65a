"""What operators have yet to be told, in a queue for each target, so that none waits on another."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, exists, func, select

from bot.store.clock import LEEWAY_SECONDS
from bot.store.database import Database
from bot.store.inbox import ALARMING, REQUEUED
from bot.store.schema import alert_queue, alert_sends, alert_targets, alerts, conversations

_WAITING = {"urgent": ALARMING, "requeued": REQUEUED}  # repeated for as long as they hold
_KEPT_SECONDS = 24 * 3600


@dataclass(frozen=True, slots=True)
class Alert:
    kind: str
    subject: str = ""  # the channel or target that it is about
    count: int = 1


@dataclass(frozen=True, slots=True)
class TargetFailure:
    error: str
    since: float


def raise_alert(database: Database, alert: Alert, period: str, now: float) -> None:
    """Operators are told once in each `period`, however often it is raised."""
    kind = f"{alert.kind}:{alert.subject}" if alert.subject else alert.kind
    row = {"kind": kind, "period": period, "at": now, "sent": False}
    with database.write() as connection:
        connection.execute(database.insert(alerts).on_conflict_do_nothing(), row)


def queue_due_alerts(
    database: Database,
    targets: Sequence[str],
    now: float,
    repeat_seconds: float,
    *,
    is_desk_closed: bool = False,
) -> list[Alert]:
    """Put what is due in each target's queue, in place of any older alert of the same kind.

    While the desk is closed, whoever is on call is not woken for a sender who is in no danger.
    """
    waiting = {"urgent": ALARMING} if is_desk_closed else _WAITING
    told = conversations.c.alerted_at
    is_due = told.is_(None) | ~told.between(now - repeat_seconds, now + LEEWAY_SECONDS)
    anything = [exists().where(which, is_due) for which in waiting.values()]
    with database.read() as connection:
        if not any(connection.execute(select(exists().where(~alerts.c.sent), *anything)).one()):
            return []
    with database.write() as connection:
        due = []
        for kind, which in waiting.items():
            marked = conversations.update().where(which).values(alerted_at=now)
            if connection.scalar(select(exists().where(which, is_due))):
                due.append(Alert(kind, count=connection.execute(marked).rowcount))
        raised = alerts.update().where(~alerts.c.sent).values(sent=True).returning(alerts.c.kind)
        due += [Alert(*kind.partition(":")[::2]) for kind in set(connection.scalars(raised))]
        for alert in due:
            news = {"count": alert.count, "at": now}
            new = database.insert(alert_queue).values(
                kind=alert.kind, subject=alert.subject, **news
            )
            upsert = new.on_conflict_do_update(index_elements=alert_queue.primary_key, set_=news)
            for target in targets:
                connection.execute(upsert, {"target": target})
    return due


def waiting_alerts(database: Database, target: str, now: float) -> list[tuple[Alert, float]]:
    """Each with the time it was queued, emergencies first. What is no longer true is left out."""
    queue = select(alert_queue).where(
        alert_queue.c.target == target, alert_queue.c.at > now - _KEPT_SECONDS
    )
    with database.read() as connection:
        rows = connection.execute(queue.order_by(alert_queue.c.kind != "urgent", "at")).all()
        counts = [_count(connection, _WAITING[r.kind]) if r.kind in _WAITING else 1 for r in rows]
    return [(Alert(r.kind, r.subject, n), r.at) for r, n in zip(rows, counts, strict=True) if n]


def remove_alert(database: Database, target: str, alert: Alert, queued_at: float) -> None:
    """Unless it was queued again meanwhile."""
    sent = alert_queue.delete().filter_by(target=target, kind=alert.kind, subject=alert.subject)
    with database.write() as connection:
        connection.execute(sent.filter_by(at=queued_at))


def target_failures(database: Database) -> dict[str, TargetFailure]:
    with database.read() as connection:
        rows = connection.execute(select(alert_targets))
        return {row.id: TargetFailure(row.error, row.failing_since) for row in rows}


def record_attempt(
    database: Database, target: str, error: str | None, now: float, *, is_reported: bool = False
) -> None:
    """A target has a row only while it is failing.

    A provider takes an SMS for a dead phone too, so a failure that a delivery report told of is
    ended only by another report.
    """
    news = {"error": error, "is_reported": is_reported}
    new = database.insert(alert_targets).values(id=target, failing_since=now, **news)
    failed = new.on_conflict_do_update(index_elements=["id"], set_=news)
    working = alert_targets.delete().filter_by(id=target)
    working = working if is_reported else working.filter_by(is_reported=False)
    with database.write() as connection:
        connection.execute(failed if error else working)


def remember_send(database: Database, target: str, provider_id: str) -> None:
    row = {"provider_id": provider_id, "target": target, "at": time.time()}
    with database.write() as connection:
        connection.execute(database.insert(alert_sends).on_conflict_do_nothing(), row)


def target_of_send(database: Database, provider_id: str) -> str | None:
    with database.read() as connection:
        sent = connection.execute(select(alert_sends).filter_by(provider_id=provider_id)).first()
    return sent.target if sent else None


def last_raised(connection: Connection, kind: str) -> float:
    """0 if it never was."""
    return connection.scalar(select(func.max(alerts.c.at)).filter_by(kind=kind)) or 0


def _count(connection: Connection, which: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).where(which)) or 0
