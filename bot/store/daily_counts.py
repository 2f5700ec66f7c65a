"""Daily counts, kept up with each turn so that no report has to scan the turns."""

from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, case, func, select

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
        is_turn = new.excluded.turns > 0
        last_at = case((is_turn, new.excluded.last_at), else_=daily_counts.c.last_at)
        self._add = new.on_conflict_do_update(
            index_elements=daily_counts.primary_key, set_={**sums, "last_at": last_at}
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
        lost: int = 0,
    ) -> None:
        """With `lost` at 1 or -1, a reply that was counted is lost, or has arrived after all.

        Its segments still count towards the daily cap, since a provider may bill them.
        """
        key = {"day": self.day(at), "channel": channel, "decision": decision, "language": language}
        new = 0 if lost else 1
        counts = {"turns": new, "segments": new * segments, "took_ms": took_ms, "last_at": at}
        losses = {"lost": lost, "lost_segments": lost * segments}
        connection.execute(self._add, key | counts | losses)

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
