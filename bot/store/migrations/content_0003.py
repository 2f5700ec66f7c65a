"""Format 0003's content: entries get a language, and documents become typed data.

The history and the drafts are converted too, so that each can still be rolled back or published.
"""

import json
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from bot.settings import Settings
from bot.store.migrations import released
from bot.store.migrations.documents_0003 import Bodies, Body, Documents, own_notes, review
from bot.store.schema import STARTER_PROPERTY, changes, drafts, items, properties, revisions
from core.faq.entry import EntryText
from core.row_languages import detect_languages
from core.starter import TRANSLATIONS

_SIDES = ("before", "after")


def convert_content(connection: sa.Connection, settings: Settings, stored_format: str) -> None:
    history = sa.select(changes, revisions).join_from(changes, revisions).order_by(revisions.c.id)
    past, shipped = connection.execute(history).all(), released.starter(stored_format)
    stored = _with_starter(connection, past, shipped)
    waiting = {
        row.id: (row.outline, json.loads(zlib.decompress(row.changes)))
        for row in connection.execute(sa.select(drafts))
    }
    live = {key: body for (kind, key), body in stored.items() if kind == "entry" and body}
    drafted = [one["after"] for _, some in waiting.values() for one in some]
    versions = (*drafted, *(row.before for row in past), *live.values())
    entries = _Entries(
        {one["id"]: one for one in versions if isinstance(one, dict)}, stored, settings
    )

    # The documents with no language in their names were in the FAQ's, whatever the setting.
    written = Counter(map(entries.language, live.values()))
    written.update(
        text["language"] for one in live.values() for text in one.get("translations", ())
    )
    default, has_starter = settings.languages[0], not live.keys().isdisjoint(shipped)
    is_written = default in written or (has_starter and default in TRANSLATIONS)
    spoken = default if is_written else written.most_common(1)[0][0]
    documents = Documents(default, spoken, has_starter=has_starter)

    _convert_history(connection, past, entries, documents)
    texts = {key: body or "" for (kind, key), body in stored.items() if kind == "document"}
    for key, (outline, edits) in waiting.items():
        converted = list(_converted(edits, texts, entries, documents))
        outline["editor"] = outline.get("editor", "").replace("/faq/translation", "/faq/entry")
        new = {"outline": outline | {"size": len(converted)}}
        new["changes"] = zlib.compress(json.dumps(converted).encode())
        connection.execute(drafts.update().where(drafts.c.id == key), new)
    _convert_items(connection, stored, entries, documents.converted(texts))
    for table in ("turns", "conversations"):
        unknown = sa.text(f"UPDATE {table} SET language = :language WHERE language = ''")
        connection.execute(unknown, {"language": spoken})


def _with_starter(connection: sa.Connection, past: Sequence[Any], shipped: Body) -> Bodies:
    """The stored items, with the starter's entries and their baselines where those were implied."""
    rows = connection.execute(sa.select(items).order_by(items.c.position))
    stored = {(row.kind, row.key): row.body for row in rows}
    if not connection.scalar(sa.select(properties).where(properties.c.name == STARTER_PROPERTY)):
        connection.execute(properties.insert().values(name=STARTER_PROPERTY, value="yes"))
        stored = {("entry", key): body for key, body in shipped.items()} | stored
    # Only an upgrade stored a baseline. Otherwise it is the entry before its first change.
    copied = {key: body for (kind, key), body in stored.items() if kind == "entry"}
    copied |= {row.key: row.before for row in reversed(past) if row.kind == "entry"}
    return stored | {
        ("starter", key): body
        for key, body in copied.items()
        if body and ("starter", key) not in stored
    }


def _convert_history(
    connection: sa.Connection, past: Sequence[Any], entries: "_Entries", documents: Documents
) -> None:
    connection.execute(changes.delete())
    texts: dict[str, str] = {}  # the documents as each revision found them
    for number, group in groupby(past, lambda row: row.revision):
        first, *_ = made = list(group)
        day = datetime.fromtimestamp(first.at, UTC).date()
        documents.reviewer = f"{first.note.partition(' reviewed by ')[2] or first.author}, {day}"
        if converted := list(_converted([row._mapping for row in made], texts, entries, documents)):
            connection.execute(changes.insert().values(revision=number), converted)
        edited = [row for row in made if row.kind == "document"]
        texts |= {row.key: row.after or "" for row in edited}
        notes = [line for row in edited for line in own_notes(row.key, row.before, row.after)]
        new = {"size": len(converted), "note": " ".join([first.note, *notes])}
        connection.execute(revisions.update().where(revisions.c.id == number), new)


def _convert_items(
    connection: sa.Connection, stored: Bodies, entries: "_Entries", others: Bodies
) -> None:
    bodies: Bodies = {}
    for (kind, key), body in stored.items():
        if kind == "entry":
            bodies[kind, key] = entries.converted(body)
        elif kind == "starter" and body:
            bodies[kind, key] = {"entry": entries.converted(body, "en")}
    rows = [
        {"kind": kind, "key": key, "position": position, "body": body}
        for position, ((kind, key), body) in enumerate((bodies | others).items())
    ]
    connection.execute(items.delete())
    connection.execute(items.insert(), rows)


def _converted(
    edits: list[Any], texts: dict[str, str], entries: "_Entries", documents: Documents
) -> Iterator[Body]:
    edited = []
    for one in edits:
        if isinstance(one["before"] or one["after"], dict):
            sides = {side: entries.converted(one[side]) for side in _SIDES}
            yield {"kind": "entry", "key": one["key"], **sides}
        else:
            edited.append(one)
    old, new = (
        documents.converted(texts | {one["key"]: one[side] or "" for one in edited})
        if edited
        else {}
        for side in _SIDES
    )
    for kind, key in old | new:
        if (before := old.get((kind, key))) != (after := new.get((kind, key))):
            yield {"kind": kind, "key": key, "before": before, "after": after}


class _Entries:
    def __init__(self, newest: dict[str, Body], stored: Bodies, settings: Settings) -> None:
        def words(body: Body | None) -> set[str]:
            return (
                {body["question"], body["answer"], *body.get("alternates", ())} if body else set()
            )

        own = {
            key: EntryText(one["question"], one["answer"], tuple(one.get("alternates", ())))
            for key, one in newest.items()
            if not one.get("language")
            and words(one).isdisjoint(words(stored.get(("starter", key))))
        }
        folder = settings.private_folder("index")
        found = detect_languages(settings.languages[0], folder, [*own.values()]) if own else []
        self._found = dict(zip(own, found, strict=True))
        self._translated: dict[
            tuple[str, str], str
        ] = {}  # what each translation was last right for

    def language(self, old: Body) -> str:
        return old.get("language") or self._found.get(old["id"], "en")

    def converted(self, old: Body | None, language: str = "") -> Body | None:
        if not old:
            return None
        language = language or self.language(old)
        texts = {language: self._text(old)}
        for one in old.get("translations", ()):
            key = old["id"], one["answer"]
            if not one.get("outdated"):
                self._translated[key] = old["answer"]
            earlier = self._translated.get(key, "")
            translates = "" if one.get("outdated") and earlier == old["answer"] else earlier
            if one["language"] == language:  # the main text was not in the language that it seemed
                language, texts = "und", {"und": texts[language]} | texts
            texts[one["language"]] = self._text(one) | {"translates": translates}
        return {"id": old["id"], "language": language, "texts": texts} | _filled(old, "former_ids")

    def _text(self, old: Body) -> Body:
        text = _filled(old, "question", "answer", "alternates", "topic", "source", "not_for")
        by = old.get("reviewed")
        return text | (review(by, f"{old['question']}\n{old['answer']}") if by else {})


def _filled(body: Body, *names: str) -> Body:
    return {name: body[name] for name in names if body.get(name)}
