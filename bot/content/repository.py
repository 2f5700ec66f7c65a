"""Where the content is stored, with its history."""

import secrets
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from bot.content.contents import Change, Contents, Key
from bot.content.kinds import Baseline, Body, from_body, to_body
from bot.content.starter import as_served, stored_starter
from bot.store.database import Database
from bot.store.schema import STAMP_PROPERTY, STARTER_PROPERTY, changes, items, properties, revisions
from core.errors import InputError

_LOOKUP_BATCH = 500
IS_SHOWN = changes.c.kind != "starter"
Revision = Row[*tuple[Any, ...]]


class EditConflict(InputError):
    """Someone else changed the same thing first."""


class ContentRepository:
    def __init__(self, database: Database, languages: tuple[str, ...] = ("en",)) -> None:
        self.database, self.languages = database, languages

    def stamp(self) -> str:
        with self.database.read() as connection:
            return self.database.get_property(connection, STAMP_PROPERTY) or ""

    def read(self) -> Contents:
        live = select(items).where(items.c.body.is_not(None)).order_by(items.c.position)
        with self.database.snapshot() as connection:
            stamp = self.database.get_property(connection, STAMP_PROPERTY) or ""
            is_new = not self.database.get_property(connection, STARTER_PROPERTY)
            bodies = _starter() if is_new else {}
            bodies |= {(row.kind, row.key): row.body for row in connection.execute(live)}
            revision = connection.scalar(select(func.max(revisions.c.id))) or 0
        stored = {key: bodies.pop((kind, key)) for kind, key in list(bodies) if kind == "entry"}
        entries = {
            key: as_served(from_body("entry", body), self.languages, stored)
            for key, body in stored.items()
        }
        return Contents(entries, bodies, self.languages, stamp, revision)

    def save(
        self, before: Contents, after: Contents, keys: Sequence[Key], author: str, note: str
    ) -> int | None:
        """Store those parts of `after`, all or none, and return the revision's number if any."""

        def body(contents: Contents, kind: str, key: str) -> Body | None:
            entry = contents.by_id.get(key) if kind == "entry" else None
            return contents.to_body(kind, key, entry) if entry else contents.bodies.get((kind, key))

        bodies = {key: body(after, *key) for key in keys}
        rows = [
            {"kind": kind, "key": key, "before": old, "after": new}
            for (kind, key), new in bodies.items()
            if (old := body(before, kind, key)) != new
        ]
        if not rows:
            return None
        size = sum(row["kind"] != "starter" for row in rows)
        record = revisions.insert().values(at=time.time(), author=author, note=note, size=size)
        with self.database.write() as connection:
            # Written first: the row's lock makes publishers take turns.
            self.database.set_property(connection, STAMP_PROPERTY, secrets.token_hex(8))
            self.store_starter(connection)
            since = select(changes.c.kind, changes.c.key).where(
                changes.c.revision > before.revision
            )
            if not set(keys).isdisjoint(map(tuple, connection.execute(since))):
                raise EditConflict("Someone else changed that meanwhile, so nothing was saved.")
            self._write(connection, bodies)
            if not connection.scalar(select(items.c.key).where(_IS_ENTRY).limit(1)):
                raise InputError("That would leave the FAQ with no entries.")
            revision: int = connection.execute(record.returning(revisions.c.id)).scalar_one()
            connection.execute(changes.insert().values(revision=revision), rows)
        return revision

    def store_starter(self, connection: Connection) -> None:
        """Once for each installation, and as no revision."""
        claim = self.database.insert(properties).values(name=STARTER_PROPERTY, value="yes")
        if connection.scalar(claim.on_conflict_do_nothing().returning(properties.c.name)):
            self._write(connection, _starter())

    def _write(self, connection: Connection, bodies: Mapping[Key, Body | None]) -> None:
        last = connection.scalar(select(func.max(items.c.position))) or 0
        new = self.database.insert(items)
        connection.execute(
            new.on_conflict_do_update(
                index_elements=["kind", "key"], set_={"body": new.excluded.body}
            ),
            [
                {"kind": kind, "key": key, "position": position, "body": body}
                for position, ((kind, key), body) in enumerate(bodies.items(), last + 1)
            ],
        )

    def history(
        self, *where: ColumnElement[bool], before: int | None = None, limit: int = 50
    ) -> Sequence[Revision]:
        """Revisions, newest first: all, or those that have a change like that."""
        query = select(revisions).order_by(revisions.c.id.desc()).limit(limit)
        if where:
            query = query.where(revisions.c.id.in_(select(changes.c.revision).where(*where)))
        if before is not None:
            query = query.where(revisions.c.id < before)
        with self.database.read() as connection:
            return connection.execute(query).all()

    def changes_in(
        self,
        contents: Contents,
        revision: int,
        *where: ColumnElement[bool],
        skip: int = 0,
        limit: int | None = None,
    ) -> list[Change]:
        query = select(changes).where(changes.c.revision == revision, *where)
        query = query.order_by(changes.c.kind, changes.c.key).offset(skip).limit(limit)
        with self.database.read() as connection:
            return [change_from(contents, row) for row in connection.execute(query).mappings()]

    def past(self, contents: Contents, ids: Sequence[str]) -> Iterator[Change]:
        """What was done to those entries, oldest first."""
        query = select(changes).order_by(changes.c.revision)
        for start in range(0, len(ids), _LOOKUP_BATCH):
            some = query.where(changes_of(["entry"], ids[start : start + _LOOKUP_BATCH]))
            with self.database.read() as connection:
                rows = connection.execute(some).mappings().all()
            yield from (change_from(contents, row) for row in rows)

    def as_of(self, contents: Contents, revision: int, where: ColumnElement[bool]) -> Contents:
        """With those parts as they were at that revision."""
        later = select(changes).where(changes.c.revision > revision, where)
        with self.database.read() as connection:
            rows = connection.execute(later.order_by(changes.c.revision.desc())).mappings().all()
        undone = [change_from(contents, row).reversed() for row in rows]
        return replace(contents.after(undone), revision=revision) if undone else contents


_IS_ENTRY = (items.c.kind == "entry") & items.c.body.is_not(None)


def changes_of(kinds: Collection[str], keys: Collection[str] = ()) -> ColumnElement[bool]:
    """Picks the changes of those kinds, and of those keys if any are given."""
    of_kinds = changes.c.kind.in_(kinds)
    return of_kinds & changes.c.key.in_(keys) if keys else of_kinds


def not_by(author: str) -> ColumnElement[bool]:
    """Picks the changes that others made to anything but entries."""
    theirs = select(revisions.c.id).where(revisions.c.author != author)
    return changes.c.revision.in_(theirs) & changes.c.kind.not_in(("entry", "starter"))


def change_from(contents: Contents, row: Mapping[Any, Any]) -> Change:
    sides = (contents.from_body(row["kind"], row["key"], row[side]) for side in ("before", "after"))
    return Change(row["key"], *sides)


def _starter() -> dict[Key, Any]:
    entries = stored_starter().items()
    return {("entry", key): to_body(entry) for key, entry in entries} | {
        ("starter", key): to_body(Baseline(entry)) for key, entry in entries
    }
