"""An entry as the rows of a file, one for each language, and those rows applied to an entry."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.content.fields import described
from core.content.texts import Review
from core.faq.entry import Entry, EntryText
from core.faq.rules import question_key, tidied

FIELDS = tuple(described(EntryText))
_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?: 0?0:00(?::00)?)?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Row(EntryText):
    """As it was read, so any of this may be empty."""

    id: str = ""
    language: str = ""
    reviewer: str = ""  # the cell of `reviewed`
    outdated: bool = False
    former_ids: tuple[str, ...] = ()
    retire: bool = False
    version: str = ""  # of the stored entry that it was exported from
    columns: frozenset[str] = frozenset()  # those where an empty cell means "clear it"


def cells_of(entry: Entry) -> list[dict[str, Any]]:
    """For each language, the value of each column."""
    return [
        {"id": entry.id, "language": language}
        | {name: getattr(entry.texts[language], name) for name in FIELDS}
        | {
            "reviewed": entry.texts[language].reviewed,
            "outdated": not entry.is_current(language),
            "former_ids": entry.former_ids if language == entry.language else (),
        }
        for language in entry.languages
    ]


def version_of(entry: Entry) -> str:
    """Names what an export holds of it. It starts with a letter, so spreadsheets leave it alone."""
    first, *others = ({k: v for k, v in cells.items() if v} for cells in cells_of(entry))
    del first["language"]
    content = json.dumps(first | ({"translations": others} if others else {}), sort_keys=True)
    return f"v{hashlib.sha256(content.encode()).hexdigest()[:12]}"


def new_entry(rows: Sequence[Row]) -> Entry:
    """The first row is the original."""
    return applied(Entry(id=rows[0].id, language=rows[0].language, texts={}), rows)


def applied(entry: Entry, rows: Sequence[Row], replaced: Collection[str] = ()) -> Entry:
    """What the file lacks is kept, apart from translations into the `replaced` languages."""
    old = entry
    for language in set(entry.languages[1:]).intersection(replaced) - {r.language for r in rows}:
        entry = entry.with_text(language, None)
    for row in sorted(rows, key=lambda row: row.language != old.language):
        language, before = row.language, old.texts.get(row.language)
        if row.version and old.texts and not before and _is_same_review(row, old.original):
            row = replace(row, reviewer="")  # the original's row was copied, to be translated
        entry = entry.with_text(language, None if row.retire else _completed(row, before))
        if row.retire:
            continue
        if language != entry.language:
            text, was_outdated = entry.texts[language], old.state(language) == "outdated"
            is_cleared = was_outdated and "outdated" in row.columns and not row.outdated
            if row.outdated and not was_outdated:
                entry = replace(
                    entry, texts={**entry.texts, language: replace(text, translates="")}
                )
            elif is_cleared or (before and text.review not in (None, before.review)):
                entry = entry.confirmed(language)
    clears = any(row.language == old.language and "former_ids" in row.columns for row in rows)
    given = (*(() if clears else old.former_ids), *(one for row in rows for one in row.former_ids))
    former_ids = tuple(one for one in dict.fromkeys(given) if one != old.id)
    return entry if former_ids == old.former_ids else replace(entry, former_ids=former_ids)


def _completed(row: Row, old: EntryText | None) -> EntryText:
    """The row, with the stored value of each column that the file lacks."""
    values = {name: getattr(row, name) for name in FIELDS}
    if old is None:
        return EntryText(
            **values, review=Review(row.reviewer, row.digest) if row.reviewer else None
        )
    for name in set(FIELDS) - row.columns - {"answer"}:
        stored = getattr(old, name)
        # Other tools' phrasings add to those that operators have taught the bot here.
        values[name] = (
            stored + values[name] if isinstance(stored, tuple) else values[name] or stored
        )
    if "question" not in row.columns:
        values["question"] = old.question
    for name, given in (("not_for", row.phrasings), ("alternates", row.not_for)):
        if name not in row.columns and values[name]:
            overruled = set(map(question_key, given))
            values[name] = tuple(one for one in values[name] if question_key(one) not in overruled)
    text = tidied(replace(old, **values))
    # A cell that was left as it was says nothing of a wording that was changed beside it.
    is_silent = not row.reviewer and not ("reviewed" in row.columns and old.reviewed)
    return text if is_silent or _is_same_review(row, old) else text.reviewed_by(row.reviewer)


def _is_same_review(row: Row, old: EntryText) -> bool:
    return old.review is not None and _review(row.reviewer) == _review(old.review.by)


def _review(reviewed: str) -> object:
    """The same after a spreadsheet has respelled it: 2026-03-01 as 1/3/26, true as TRUE."""
    if date := _DATE.fullmatch(reviewed):
        return sorted(int(part) % 100 for part in date.groups())
    return reviewed.casefold()
