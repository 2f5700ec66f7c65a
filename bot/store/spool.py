"""Messages and delivery reports that were acknowledged, and wait on disk to be dealt with."""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, bindparam, func, select

from adapters.message import Event, Message
from bot.store.crypto import Crypto
from bot.store.database import Database
from bot.store.schema import spool

MAX_SPOOLED = 100_000
MAX_FROM_ONE_SENDER = 50  # and as many again that look urgent
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_OF_SENDER = (
    select(spool)
    .where(spool.c.sender == bindparam("sender"), spool.c.at <= bindparam("until"))
    .order_by(spool.c.at, spool.c.id)
)


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Arrival:
    event: Event
    at: float
    is_urgent: bool = False  # STOP, or an emergency by its wording


class Spool:
    def __init__(self, database: Database, crypto: Crypto) -> None:
        self._database, self._crypto = database, crypto

    def order_key(self, event: Event) -> str:
        """What is dealt with in order: one person's messages, or the reports on one reply."""
        if isinstance(event, Message):
            return self._crypto.pseudonym(event.address.medium, event.address.sender)
        return event.reference or event.provider_id

    def add(self, arrivals: Sequence[Arrival]) -> set[Arrival]:
        """In one commit. Returns those that there was room for."""
        rows = {arrival: self._row(arrival) for arrival in arrivals}
        whose = (spool.c.sender, spool.c.is_urgent)
        theirs = select(*whose).where(spool.c.sender.in_({row["sender"] for row in rows.values()}))
        with self._database.write() as connection:
            room = MAX_SPOOLED - spool_backlog(connection)[0]
            counts = Counter(map(tuple, connection.execute(theirs)))
            for arrival in arrivals:
                counts[owner := (rows[arrival]["sender"], arrival.is_urgent)] += 1
                if counts[owner] <= MAX_FROM_ONE_SENDER and (room > 0 or arrival.is_urgent):
                    room -= 1
                else:
                    del rows[arrival]
            if rows:
                new = self._database.insert(spool).on_conflict_do_nothing()
                connection.execute(new, list(rows.values()))
        return set(rows)

    def next_due(self, most: int, until: float) -> list[Arrival]:
        """The oldest urgent ones, or else the oldest of those that had arrived by `until`."""
        oldest = select(spool).order_by(spool.c.at).limit(most)
        with self._database.read() as connection:
            rows = connection.execute(oldest.where(spool.c.is_urgent)).all()
            rows = (
                rows
                or connection.execute(oldest.where(~spool.c.is_urgent, spool.c.at <= until)).all()
            )
        return [self._arrival(row) for row in rows]

    def up_to(self, arrival: Arrival) -> dict[str, Arrival]:
        """By key and in order: all from the same sender that came no later than this one."""
        wanted = {"sender": self.order_key(arrival.event), "until": arrival.at}
        with self._database.read() as connection:
            rows = connection.execute(_OF_SENDER, wanted).all()
        return {row.key: self._arrival(row) for row in rows}

    def remove(self, key: str) -> None:
        with self._database.write() as connection:
            connection.execute(spool.delete().where(spool.c.key == key))

    def _row(self, arrival: Arrival) -> dict[str, object]:
        event = arrival.event
        key = self._crypto.turn_key(event) if isinstance(event, Message) else secrets.token_hex(16)
        return {
            "key": key,
            "sender": self.order_key(event),
            "at": arrival.at,
            "is_urgent": arrival.is_urgent,
            "event": self._crypto.encrypt(_EVENT.dump_json(event)),
        }

    def _arrival(self, row: Row[*tuple[Any, ...]]) -> Arrival:
        return Arrival(_EVENT.validate_json(self._crypto.decrypt(row.event)), row.at, row.is_urgent)


def spool_backlog(connection: Connection) -> tuple[int, float | None]:
    """How many wait, and since when."""
    count, since = connection.execute(select(func.count(), func.min(spool.c.at))).one()
    return count, since
