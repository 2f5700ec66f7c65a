"""Choosing one process, among all workers and machines, for work that must be done once."""

import secrets
import time
from time import monotonic

from sqlalchemy import select

from bot.store.database import Database
from bot.store.schema import leases

LEASE_SECONDS, RENEW_SECONDS = 8, 2  # of the lease that one server holds for all


def take_lease(
    database: Database,
    name: str,
    holder: str,
    now: float,
    seconds: float,
    abandoned_until: float | None = None,
) -> bool:
    """Take a free lease, or one that still ends at `abandoned_until`, or renew one's own."""
    mine = {"holder": holder, "until": now + seconds}
    is_free = (leases.c.until < now) | (leases.c.until == abandoned_until)
    claim = database.insert(leases).values(name=name, **mine)
    taken = claim.on_conflict_do_update(
        index_elements=["name"], set_=mine, where=is_free | (leases.c.holder == holder)
    )
    with database.write() as connection:
        return connection.scalar(taken.returning(leases.c.holder)) is not None


def release_lease(database: Database, name: str, holder: str) -> None:
    with database.write() as connection:
        connection.execute(leases.delete().where(leases.c.name == name, leases.c.holder == holder))


class RenewedLease:
    """It is also taken once nobody has renewed it for its length, whatever the clocks say."""

    def __init__(self, database: Database, name: str, seconds: float) -> None:
        self._database, self._name, self._seconds = database, name, seconds
        self._holder = secrets.token_hex(8)
        self._seen_until: float | None = None
        self._seen_at = 0.0

    def hold(self) -> bool:
        is_stale = monotonic() - self._seen_at > self._seconds
        stale = self._seen_until if is_stale else None
        if take_lease(self._database, self._name, self._holder, time.time(), self._seconds, stale):
            return True
        with self._database.read() as connection:
            until = connection.scalar(select(leases.c.until).where(leases.c.name == self._name))
        if until != self._seen_until:
            self._seen_until, self._seen_at = until, monotonic()
        return False

    def release(self) -> None:
        release_lease(self._database, self._name, self._holder)
