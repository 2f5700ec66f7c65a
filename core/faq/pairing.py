"""Decide which stored entry each entry of a file stands for.

A named id is believed. A number is not believed on its own: every tool counts from 1, people
renumber rows, and spreadsheets turn 007 into 7 and 3-4 into a date.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence

from core.faq.entry import Entry, EntryText
from core.faq.files import COLUMNS, FaqFile
from core.faq.rows import Row
from core.faq.rules import question_key

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_NUMBER_OR_DATE = re.compile(rf"[\d.,:/ e+-]*\d[.)]?|\d+-{_MONTH}(?:-\d+)?|{_MONTH}-\d+", re.I)


def only_translates(current: Sequence[Entry], file: FaqFile) -> bool:
    """Whether most of the file is stored entries, and none of it is in their first language."""
    stored = {id_: entry for entry in current for id_ in entry.former_ids}
    stored |= {entry.id: entry for entry in current}
    known = (file.rows.keys() - file.without_id) & stored.keys()
    return 2 * len(known) >= len(file.rows) and all(
        id_ not in file.without_language and row.language != stored[id_].language
        for id_ in known
        for row in file.rows[id_]
    )


def merged_away(current: Sequence[Entry], file: FaqFile) -> list[str]:
    """Ids in the file that now belong to another of its entries, as in an export from before."""
    # A file with that column says for itself what is merged.
    ids = {id_ for id_, rows in file.rows.items() if "former_ids" not in rows[0].columns}
    ids -= file.without_id
    live = {entry.id for entry in current}
    merged = []
    for entry in current:
        olds = [old for old in entry.former_ids if old in ids and old not in live]
        merged += olds if entry.id in ids else olds[1:]
    return merged


def pair_up(
    current: Sequence[Entry], file: FaqFile, unwanted: Collection[str], *, is_translation: bool
) -> dict[str, Entry]:
    """The stored entry for each id in the file that has one.

    Entries in `unwanted` pair by id alone, so that an operator's entry never takes the id and
    the alternates of a starter entry that happens to ask the same.
    """
    pairs: dict[str, Entry] = {}
    free = {entry.id: entry for entry in current}
    superseded = set(merged_away(current, file))
    rows = [some[0] for id_, some in file.rows.items() if id_ not in superseded]

    def pair(
        candidates: Sequence[Row], key: Callable[[str, EntryText], Hashable], *, by_id: bool = False
    ) -> int:
        waiting = [row for row in candidates if row.id not in pairs]
        stored: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in reversed(free.values()) if waiting else ():
            if by_id or entry.id not in unwanted:
                for its_key in {key(entry.id, text) for text in entry.texts.values()}:
                    stored[its_key].append(entry)
        before = len(pairs)
        for row in waiting if stored else ():
            matches = stored.get(key(row.id, row), [])
            while matches and row.id not in pairs:
                if (match := matches.pop()).id in free:
                    pairs[row.id] = free.pop(match.id)
        return len(pairs) - before

    given = [row for row in rows if row.id not in file.without_id]
    # A translation has nothing but its id in common with the stored entry.
    numbered = [row for row in given if _NUMBER_OR_DATE.fullmatch(row.id) and not is_translation]
    numbers = {row.id for row in numbered}
    named = [row for row in given if row.id not in numbers]
    unnamed = [row for row in rows if row.id in numbers or row.id in file.without_id]

    pair(named, lambda id_, _: id_, by_id=True)
    heirs = {old: entry.id for entry in current for old in entry.former_ids}
    for row in named:
        if row.id not in pairs and heirs.get(row.id, "") in free:
            pairs[row.id] = free.pop(heirs[row.id])
    agreed = pair(numbered, lambda id_, text: (id_, question_key(text.question)), by_id=True)
    agreed += pair(numbered, lambda id_, text: (_number(id_), question_key(text.question)))
    pair(named, lambda id_, _: id_.casefold())
    moved = pair(rows, lambda _, text: (question_key(text.question), text.answer))
    moved += pair(unnamed, lambda _, text: question_key(text.question))
    agreed += pair(numbered, lambda id_, text: (_number(id_), text.answer))

    # What is left has a stored number with a new question and a new answer.
    stored_numbers = set(map(_number, free)) if numbered else set()
    rewritten = [r for r in numbered if r.id not in pairs and _number(r.id) in stored_numbers]
    is_export = all(row.columns.issuperset(COLUMNS) for row in rewritten)
    if is_export or (not moved and agreed >= len(rewritten)):
        pair(rewritten, lambda id_, _: id_, by_id=True)
        pair(rewritten, lambda id_, _: _number(id_))
    return pairs


def _number(id_: str) -> str:
    """As a spreadsheet would save it."""
    number = id_.lstrip("0")
    return number.rstrip("0").rstrip(".") if "." in number else number
