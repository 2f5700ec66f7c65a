"""Changes that wait for their author to look them over and publish them."""

import json
import secrets
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from bot.content.contents import Change, Contents
from bot.content.repository import change_from
from bot.store.database import Database
from bot.store.schema import drafts
from core.errors import InputError

_LIFE_SECONDS = 24 * 3600
_SIDES = ("before", "after")
_GONE = "This change has been published already, or it was discarded. A change waits for one day."


@dataclass(frozen=True, slots=True)
class DraftSummary:
    note: str  # for the history
    remarks: tuple[str, ...] = ()
    settles: tuple[int, ...] = ()  # the misses that it deals with
    editor: str = ""  # the address of the editor that it came from, and that can open it again
    back: str = ""  # where its author goes afterwards
    base: int = 0  # the revision that its author started from
    ends_starter: bool = False
    size: int = 0


_SUMMARY = TypeAdapter(DraftSummary)


def save_draft(
    database: Database, contents: Contents, summary: DraftSummary, changes: Sequence[Change]
) -> str:
    real = [change for change in changes if change.before != change.after]
    if not real:
        raise InputError("Nothing would change, so there is nothing to publish.")
    bodies = [
        {"kind": one.kind, "key": one.key}
        | {side: contents.to_body(one.kind, one.key, getattr(one, side)) for side in _SIDES}
        for one in real
    ]
    row = {
        "id": secrets.token_hex(12),
        "at": time.time(),
        "outline": _SUMMARY.dump_python(replace(summary, size=len(real)), mode="json"),
        "changes": zlib.compress(json.dumps(bodies).encode(), 1),
    }
    with database.write() as connection:
        connection.execute(drafts.insert(), row)
    return str(row["id"])


def draft_summary(connection: Connection, draft_id: str) -> DraftSummary:
    if summary := connection.scalar(select(drafts.c.outline).where(drafts.c.id == draft_id)):
        return _SUMMARY.validate_python(summary)
    raise InputError(_GONE)


def draft_changes(connection: Connection, contents: Contents, draft_id: str) -> list[Change]:
    if packed := connection.scalar(select(drafts.c.changes).where(drafts.c.id == draft_id)):
        return [change_from(contents, row) for row in json.loads(zlib.decompress(packed))]
    raise InputError(_GONE)


def discard_draft(connection: Connection, draft_id: str) -> None:
    connection.execute(drafts.delete().where(drafts.c.id == draft_id))


def discard_old_drafts(database: Database, now: float) -> None:
    with database.write() as connection:
        connection.execute(drafts.delete().where(drafts.c.at < now - _LIFE_SECONDS))
