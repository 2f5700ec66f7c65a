"""What operators edit: the FAQ, word lists, texts and urgent categories, with their history."""

import json
import secrets
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, func, select

from bot.content.contents import Change, Contents, Value
from bot.content.documents import check_document
from bot.content.starter import as_stored, served_entries, shipped_entries, stored_starter
from bot.store.database import Database
from bot.store.schema import STAMP_PROPERTY, changes, items, properties, revisions
from core.errors import InputError
from core.faq.entry import Entry
from core.faq.rules import MAX_ENTRIES

STARTER_PROPERTY = "starter copied"
BASELINE = "starter"  # the kind of item that holds a starter entry as a release had it
_KINDS = ("entry", "document")
_LOOKUP_BATCH = 500
_ENTRY = TypeAdapter(Entry)


class EditConflict(InputError):
    """Someone else changed the same thing first."""


class ContentRepository:
    def __init__(self, database: Database, languages: tuple[str, ...] = ("en",)) -> None:
        self.database, self.languages = database, languages

    def stamp(self) -> str:
        with self.database.read() as connection:
            return self.database.get_property(connection, STAMP_PROPERTY) or ""

    def read(self) -> Contents:
        live = items.c.kind.in_(_KINDS) & items.c.body.is_not(None)
        with self.database.snapshot() as connection:
            stamp = self.database.get_property(connection, STAMP_PROPERTY) or ""
            rows = connection.execute(select(items).where(live).order_by(items.c.position)).all()
            revision = connection.scalar(select(func.max(revisions.c.id))) or 0
        stored = [entry_from(row.body) for row in rows if row.kind == "entry"]
        entries = served_entries(stored or shipped_entries().values(), self.languages)
        documents = {row.key: row.body for row in rows if row.kind == "document"}
        return Contents(stamp, entries, documents, self.languages, revision)

    def publish(self, wanted: Iterable[Change], author: str, note: str) -> int | None:
        """Apply all the changes or none, and return the revision's number if there was any."""
        batch = _checked(wanted)
        if not batch:
            return None
        with self.database.write() as connection:
            return self._apply(connection, batch, author, note)

    def publish_starter(
        self,
        wanted: Iterable[Change],
        baselines: Mapping[str, Entry | None],
        author: str,
        note: str,
    ) -> int | None:
        """Publish, and store which of the release's texts those entries have now been given."""
        batch = _checked(wanted)
        with self.database.write() as connection:
            revision = self._apply(connection, batch, author, note)
            self._write(connection, [(BASELINE, *pair) for pair in baselines.items()])
            return revision

    def store_starter(
        self, connection: Connection, entries: Callable[[], dict[str, Entry]]
    ) -> None:
        """Once for each installation, and as no revision."""
        claim = self.database.insert(properties).values(name=STARTER_PROPERTY, value="yes")
        if connection.scalar(claim.on_conflict_do_nothing().returning(properties.c.name)):
            self._write(connection, [("entry", *pair) for pair in entries().items()])

    def _apply(
        self, connection: Connection, batch: Sequence[Change], author: str, note: str
    ) -> int | None:
        # Written first: the row's lock makes publishers take turns.
        self.database.set_property(connection, STAMP_PROPERTY, secrets.token_hex(8))
        edits_faq = any(change.kind == "entry" for change in batch)
        if edits_faq:
            self.store_starter(connection, stored_starter)
        _refuse_if_changed(connection, batch)
        self._write(connection, [(change.kind, change.key, change.after) for change in batch])
        if edits_faq:
            _refuse_bad_size(connection)
        return _record(connection, batch, author, note) if batch else None

    def _write(self, connection: Connection, rows: Sequence[tuple[str, str, Value]]) -> None:
        if not rows:
            return
        last = connection.scalar(select(func.max(items.c.position))) or 0
        new = self.database.insert(items)
        connection.execute(
            new.on_conflict_do_update(
                index_elements=["kind", "key"], set_={"body": new.excluded.body}
            ),
            [
                {"kind": kind, "key": key, "position": position, "body": _body(value)}
                for position, (kind, key, value) in enumerate(rows, last + 1)
            ],
        )

    def history(
        self, *, keys: Collection[str] = (), before: int | None = None, limit: int = 50
    ) -> Sequence[Row[*tuple[Any, ...]]]:
        """Revisions, newest first: all, or those that touched certain entries or documents."""
        query = select(revisions).order_by(revisions.c.id.desc()).limit(limit)
        if keys:
            touched = changes.c.kind.in_(_KINDS) & changes.c.key.in_(keys)
            query = query.where(revisions.c.id.in_(select(changes.c.revision).where(touched)))
        if before is not None:
            query = query.where(revisions.c.id < before)
        with self.database.read() as connection:
            return connection.execute(query).all()

    def changes_in(
        self, revision: int, *, keys: Collection[str] = (), skip: int = 0, limit: int | None = None
    ) -> list[Change]:
        query = select(changes).where(changes.c.revision == revision)
        query = query.order_by(changes.c.kind, changes.c.key).offset(skip).limit(limit)
        with self.database.read() as connection:
            rows = connection.execute(query.where(changes.c.key.in_(keys)) if keys else query).all()
        return [Change(row.key, _value(row.before), _value(row.after)) for row in rows]

    def past(self, kind: str, keys: Sequence[str], since: int = 0) -> Iterator[tuple[Any, Change]]:
        """What was done to those entries or documents, each with its revision, oldest first."""
        query = select(changes, revisions).join_from(changes, revisions).order_by(revisions.c.id)
        query = query.where(changes.c.kind == kind, changes.c.revision > since)
        for start in range(0, len(keys), _LOOKUP_BATCH):
            some = query.where(changes.c.key.in_(keys[start : start + _LOOKUP_BATCH]))
            with self.database.read() as connection:
                rows = connection.execute(some).all()
            yield from ((r, Change(r.key, _value(r.before), _value(r.after))) for r in rows)


def _checked(wanted: Iterable[Change]) -> list[Change]:
    """As they are stored, less those that change nothing."""
    batch = (Change(one.key, _as_stored(one.before), _as_stored(one.after)) for one in wanted)
    real = [change for change in batch if change.before != change.after]
    for change in real:
        if isinstance(change.after, str):
            check_document(change.key, change.after)
    return real


def _refuse_if_changed(connection: Connection, batch: Sequence[Change]) -> None:
    for start in range(0, len(batch), _LOOKUP_BATCH):
        some = batch[start : start + _LOOKUP_BATCH]
        wanted = items.c.kind.in_({c.kind for c in some}) & items.c.key.in_([c.key for c in some])
        stored = {(r.kind, r.key): r.body for r in connection.execute(select(items).where(wanted))}
        for change in some:
            if _as_stored(_value(stored.get((change.kind, change.key)))) != change.before:
                raise EditConflict(
                    f"{json.dumps(change.key, ensure_ascii=False)} was changed by someone else "
                    "in the meantime, so nothing was saved."
                )


def _refuse_bad_size(connection: Connection) -> None:
    live = (items.c.kind == "entry") & items.c.body.is_not(None)
    count = connection.scalar(select(func.count()).where(live)) or 0
    if not 1 <= count <= MAX_ENTRIES:
        raise InputError(f"That would leave {count:,} entries. An FAQ has 1 to {MAX_ENTRIES:,}.")


def _record(connection: Connection, batch: Sequence[Change], author: str, note: str) -> int:
    new = revisions.insert().values(at=time.time(), author=author, note=note, size=len(batch))
    revision: int = connection.execute(new.returning(revisions.c.id)).scalar_one()
    connection.execute(
        changes.insert().values(revision=revision),
        [
            {"kind": c.kind, "key": c.key, "before": _body(c.before), "after": _body(c.after)}
            for c in batch
        ],
    )
    return revision


def _as_stored(value: Value) -> Value:
    return as_stored(value) if isinstance(value, Entry) else value


def _body(value: Value) -> object:
    if isinstance(value, Entry):
        return _ENTRY.dump_python(value, mode="json", exclude_defaults=True)
    return value


def entry_from(body: dict[str, Any]) -> Entry:
    return _ENTRY.validate_python(body)


def _value(body: dict[str, Any] | str | None) -> Value:
    return entry_from(body) if isinstance(body, dict) else body
