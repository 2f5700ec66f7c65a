"""Misses that the FAQ has yet to learn from, in groups on one subject."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select

from bot.store.database import Database
from bot.store.inbox import IS_UNPICKED_MENU, close_settled
from bot.store.log import QUESTIONS
from bot.store.schema import gaps, turns
from core.faq.rules import question_key

_UNSETTLED = gaps.c.settled_at.is_(None)
_SORTED = _UNSETTLED & gaps.c.gap.is_not(None)
_UNSORTED = _UNSETTLED & gaps.c.gap.is_(None)
_TEXTS = select(turns.c.id, turns.c.text).select_from(gaps.join(turns))
_NEWEST_FIRST = gaps.c.turn_id.desc()
_MOST_MEMBERS = 10_000
_BATCH = 500


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    turn_ids: list[int]  # oldest first


@dataclass(frozen=True, slots=True)
class Gap:
    id: int
    size: int
    newest: int  # a turn's id


@dataclass(frozen=True, slots=True)
class Miss:
    turn_id: int
    text: str
    was_urgent: bool
    entry_sent: str | None
    entries_offered: list[str]  # in a menu


@dataclass(frozen=True, slots=True)
class Member:
    turn_id: int
    text: str
    language: str
    gap: int | None
    pinned: bool  # an operator put it there


def wordings(rows: Sequence[Sequence[object]]) -> list[Wording]:
    """From (turn id, text) pairs: each distinct text once, the commonest first."""
    distinct: dict[str, Wording] = {}
    for turn_id, text in sorted((int(str(row[0])), " ".join(str(row[1]).split())) for row in rows):
        distinct.setdefault(question_key(text), Wording(text, [])).turn_ids.append(turn_id)
    return sorted(distinct.values(), key=lambda wording: -len(wording.turn_ids))


def add_gap(database: Database, connection: Connection, turn_id: int) -> None:
    connection.execute(database.insert(gaps).values(turn_id=turn_id).on_conflict_do_nothing())


def drop_picked_menu(connection: Connection, turn_id: int) -> None:
    """Before the pick's vote is stored. A menu that the sender complained of stays a gap."""
    is_unpicked = exists().where(turns.c.id == turn_id, IS_UNPICKED_MENU)
    connection.execute(gaps.delete().where(gaps.c.turn_id == turn_id, is_unpicked))


def _to_sort(session_minutes: float) -> ColumnElement[bool]:
    """A menu waits until it expires or its sender asks something else, as a pick may still come."""
    later = turns.alias()
    has_moved_on = exists().where(
        later.c.sender == turns.c.sender, later.c.id > turns.c.id, later.c.decision.in_(QUESTIONS)
    )
    is_open = (turns.c.at > time.time() - session_minutes * 60) & IS_UNPICKED_MENU & ~has_moved_on
    return _UNSORTED & ~exists().where(turns.c.id == gaps.c.turn_id, is_open).correlate(gaps)


def _sorted_in(language: str) -> ColumnElement[bool]:
    asked_in = exists().where(turns.c.id == gaps.c.turn_id, turns.c.language == language)
    return _SORTED & asked_in if language else _SORTED


def largest_gaps(connection: Connection, skip: int, limit: int, language: str = "") -> list[Gap]:
    size, newest = func.count(), func.max(gaps.c.turn_id)
    groups = select(gaps.c.gap, size, newest).where(_sorted_in(language)).group_by(gaps.c.gap)
    ordered = groups.order_by(size.desc(), newest.desc()).offset(skip).limit(limit)
    return [Gap(*row) for row in connection.execute(ordered)]


def count_gaps(connection: Connection, language: str = "") -> int:
    count = select(func.count(gaps.c.gap.distinct()))
    return connection.scalar(count.where(_sorted_in(language))) or 0


def count_unsorted(connection: Connection, session_minutes: float) -> int:
    return connection.scalar(select(func.count()).where(_to_sort(session_minutes))) or 0


def wordings_in(connection: Connection, gap: int, most: int = _MOST_MEMBERS) -> list[Wording]:
    query = _TEXTS.where(_UNSETTLED, gaps.c.gap == gap).order_by(_NEWEST_FIRST).limit(most)
    return wordings(connection.execute(query).all())


def wordings_beside(connection: Connection, turn_id: int) -> list[Wording]:
    """Those of the turn's gap. A turn that is in none stands alone."""
    gap = connection.scalar(select(gaps.c.gap).where(_SORTED, gaps.c.turn_id == turn_id))
    if gap is not None:
        return wordings_in(connection, gap)
    alone = select(turns.c.id, turns.c.text).where(turns.c.id == turn_id)
    return wordings(connection.execute(alone).all())


def _unchecked(stamp: str) -> ColumnElement[bool]:
    return ~gaps.c.dismissed & gaps.c.checked.is_distinct_from(stamp)


def needs_check(connection: Connection, stamp: str) -> bool:
    return bool(connection.scalar(select(exists().where(_unchecked(stamp), ~_UNSORTED))))


def unchecked(connection: Connection, stamp: str, most: int) -> list[Miss]:
    """The newest that have not been asked again since the content got this stamp."""
    query = _TEXTS.add_columns(turns.c.urgent, turns.c.entry_id, turns.c.decision, turns.c.matches)
    rows = connection.execute(query.where(_unchecked(stamp)).order_by(_NEWEST_FIRST).limit(most))
    return [
        Miss(
            row.id,
            row.text,
            bool(row.urgent),
            row.entry_id,
            [entry_id for entry_id, _ in row.matches[:3]] if row.decision == "menu" else [],
        )
        for row in rows
    ]


def record_check(database: Database, is_settled: Mapping[int, bool], stamp: str) -> None:
    for wanted, settled_at in ((True, time.time()), (False, None)):
        for batch in _batches([turn for turn, settled in is_settled.items() if settled == wanted]):
            these = gaps.update().where(gaps.c.turn_id.in_(batch), ~gaps.c.dismissed)
            with database.write() as connection:
                connection.execute(these.values(checked=stamp, settled_at=settled_at))


def members(connection: Connection, most: int, session_minutes: float) -> list[Member]:
    """Those in no group yet, and the newest others for them to join."""
    query = _TEXTS.add_columns(turns.c.language, gaps.c.gap, gaps.c.pinned).order_by(_NEWEST_FIRST)
    rows = [*connection.execute(query.where(_to_sort(session_minutes)).limit(most * 2 // 3))]
    rows += connection.execute(query.where(_SORTED).limit(most - len(rows)))
    return [Member(*row) for row in rows]


def unused_id(connection: Connection) -> int:
    return max(connection.scalar(select(func.max(gaps.c.gap))) or 0, 0) + 1


def assign(database: Database, gap_by_turn: Mapping[int, int]) -> None:
    """What an operator merged or split stays where they put it."""
    update = gaps.update().where(gaps.c.turn_id == bindparam("turn"), ~gaps.c.pinned)
    for batch in _batches(list(gap_by_turn)):
        with database.write() as connection:
            connection.execute(update, [{"turn": t, "gap": gap_by_turn[t]} for t in batch])


def turns_beside(connection: Connection, turn_ids: Sequence[int], newest: int) -> list[int]:
    """All in these turns' gaps, up to the newest turn that the operator was shown."""
    theirs = select(gaps.c.gap).where(gaps.c.turn_id.in_(turn_ids))
    query = select(gaps.c.turn_id).where(_SORTED, gaps.c.gap.in_(theirs), gaps.c.turn_id <= newest)
    return list(connection.scalars(query))


def pin_together(database: Database, turn_ids: Sequence[int]) -> None:
    """Make these a gap of their own. Its id is negative, so clustering never hands it out."""
    with database.read() as connection:
        lowest = min(connection.scalar(select(func.min(gaps.c.gap))) or 0, 0)
    _update(database, turn_ids, gap=lowest - 1, pinned=True)


def dismiss(database: Database, turn_ids: Sequence[int]) -> None:
    _update(database, turn_ids, settled_at=time.time(), dismissed=True)


def settle(database: Database, turn_ids: Sequence[int], *, close: bool) -> None:
    """Off the list at once. They return if the bot turns out not to answer them.

    With `close`, a conversation that nobody has taken leaves the inbox with its last gap.
    """
    _update(database, turn_ids, settled_at=time.time(), checked=None)
    for batch in _batches(turn_ids if close else ()):
        with database.write() as connection:
            close_settled(connection, batch)


def _update(database: Database, turn_ids: Sequence[int], **values: object) -> None:
    for batch in _batches(turn_ids):
        with database.write() as connection:
            connection.execute(gaps.update().where(gaps.c.turn_id.in_(batch)).values(values))


def _batches(turn_ids: Sequence[int]) -> Iterator[Sequence[int]]:
    for start in range(0, len(turn_ids), _BATCH):
        if start:
            time.sleep(0.01)  # let a waiting message through
        yield turn_ids[start : start + _BATCH]
