"""What senders picked from menus or said of answers. None of it counts until it is accepted."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from bot.store.gaps import Wording, wordings
from bot.store.schema import turns, votes

_NEWEST = 3000


@dataclass(frozen=True, slots=True)
class Suggestion:
    entry_id: str
    helped: bool
    wording: Wording

    @property
    def id(self) -> int:
        return self.wording.turn_ids[-1]


def open_suggestions(connection: Connection) -> list[Suggestion]:
    """From the newest votes; those with the most votes come first."""
    query = select(turns.c.id, turns.c.text, votes.c.entry_id, votes.c.kind).join_from(votes, turns)
    is_open = votes.c.closed_at.is_(None) & (votes.c.kind != "declined")
    newest = query.where(is_open).order_by(votes.c.turn_id.desc())
    cast: dict[tuple[str, bool], list[tuple[int, str]]] = {}
    for turn_id, text, entry_id, kind in connection.execute(newest.limit(_NEWEST)):
        cast.setdefault((entry_id, kind != "unhelpful"), []).append((turn_id, text))
    found = [Suggestion(*key, wording) for key, rows in cast.items() for wording in wordings(rows)]
    return sorted(found, key=lambda one: (-len(one.wording.turn_ids), -one.id))


def close_votes(connection: Connection, turn_ids: Sequence[int]) -> None:
    these = votes.update().where(votes.c.turn_id.in_(turn_ids))
    connection.execute(these.values(closed_at=time.time()))
