"""Daily counts, kept up with each turn so that no report has to scan the turns."""

from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, func, select

from bot.store.database import Database
from bot.store.schema import daily_counts, daily_subject_counts

SAFETY_DECISIONS = ("urgent", "support")


class DailyCounts:
    def __init__(self, database: Database, timezone: ZoneInfo) -> None:
        self._database, self._timezone = database, timezone
        new = database.insert(daily_counts)
        sums = {
            name: daily_counts.c[name] + new.excluded[name]
            for name in ("turns", "segments", "took_ms", "lost", "lost_segments")
        }
        self._add = new.on_conflict_do_update(
            index_elements=daily_counts.primary_key, set_={**sums, "last_at": new.excluded.last_at}
        )
        self._add_lost = new.on_conflict_do_update(
            index_elements=daily_counts.primary_key, set_=sums
        )
        subject = database.insert(daily_subject_counts)
        self._add_subject = subject.on_conflict_do_update(
            index_elements=daily_subject_counts.primary_key,
            set_={"turns": daily_subject_counts.c.turns + subject.excluded.turns},
        )

    def day(self, at: float) -> str:
        return datetime.fromtimestamp(at, self._timezone).date().isoformat()

    def add(
        self,
        connection: Connection,
        at: float,
        channel: str,
        decision: str,
        language: str,
        segments: int,
        took_ms: float = 0,
    ) -> None:
        key = {"day": self.day(at), "channel": channel, "decision": decision, "language": language}
        counts = {"turns": 1, "segments": segments, "took_ms": took_ms, "last_at": at}
        connection.execute(self._add, key | counts)

    def add_lost(
        self,
        connection: Connection,
        at: float,
        channel: str,
        decision: str,
        language: str,
        segments: int,
        change: int,
    ) -> None:
        """A lost reply still counts towards the daily cap, since a provider may bill it."""
        key = {"day": self.day(at), "channel": channel, "decision": decision, "language": language}
        counts = {"turns": 0, "segments": 0, "took_ms": 0, "last_at": at}
        lost = {"lost": change, "lost_segments": change * segments}
        connection.execute(self._add_lost, key | counts | lost)

    def add_subject(
        self, connection: Connection, day: str, kind: str, name: str, language: str, count: int = 1
    ) -> None:
        row = {"day": day, "kind": kind, "name": name, "language": language, "turns": count}
        connection.execute(self._add_subject, row)

    def segments_on(self, day: str, *, safety: bool = False) -> int:
        """Safety texts have a budget of their own, so they are counted apart from the rest."""
        is_safety = daily_counts.c.decision.in_(SAFETY_DECISIONS)
        total = select(func.sum(daily_counts.c.segments)).where(daily_counts.c.day == day)
        with self._database.read() as connection:
            return int(connection.scalar(total.where(is_safety if safety else ~is_safety)) or 0)
