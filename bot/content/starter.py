"""What the release adds to stored starter entries: its translations, and the ids merged into them.

Neither is stored. So they follow each release and BOTSA_LANGUAGES, and a translation that is in
the database is always the operator's own.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from core import starter
from core.faq.changes import share_a_phrasing
from core.faq.entry import Entry
from core.faq.files import read_faq
from core.languages import ENGLISH


@cache
def shipped_entries() -> dict[str, Entry]:
    return {entry.id: entry for entry in starter.starter_entries()}


def stored_starter() -> dict[str, Entry]:
    """The release's entries, as they are stored."""
    return {key: as_stored(entry) for key, entry in shipped_entries().items()}


@cache
def earlier_starter(stored_format: str) -> dict[str, Entry]:
    """The entries of the release that had that format, as it would have stored them."""
    file = Path(starter.__file__).with_name("earlier") / f"faq-{int(stored_format)}.csv"
    return {entry.id: replace(entry, language="", former_ids=()) for entry in read_faq(file)}


def served_entries(entries: Iterable[Entry], languages: Sequence[str]) -> tuple[Entry, ...]:
    by_id = {entry.id: entry for entry in entries}
    return tuple(as_served(entry, languages, by_id) for entry in by_id.values())


def as_served(entry: Entry, languages: Sequence[str], live_ids: Container[str]) -> Entry:
    shipped = _namesake(entry)
    if shipped is None:
        return entry
    entry = _less_shipped(entry, shipped)
    translations = [
        replace(one, outdated=one.outdated or entry.answer != shipped.answer)
        for one in shipped.translations
        if one.language in languages and not entry.translation(one.language)
    ]
    return replace(
        entry,
        language=entry.language or ENGLISH,
        former_ids=(*entry.former_ids, *(one for one in shipped.former_ids if one not in live_ids)),
        translations=_in_order([*entry.translations, *translations]),
    )


def as_stored(entry: Entry) -> Entry:
    shipped = _namesake(entry)
    return _less_shipped(entry, shipped) if shipped else entry


def _less_shipped(entry: Entry, shipped: Entry) -> Entry:
    def is_own(one: Entry) -> bool:
        original = shipped.translation(one.language)
        is_vouched_for = entry.answer != shipped.answer and not one.outdated
        return (
            not original or is_vouched_for or replace(one, outdated=original.outdated) != original
        )

    return replace(
        entry,
        language="" if entry.language == ENGLISH else entry.language,
        former_ids=tuple(one for one in entry.former_ids if one not in shipped.former_ids),
        translations=_in_order(filter(is_own, entry.translations)),
    )


def is_copy_of(entry: Entry, shipped: Entry) -> bool:
    """An operator's own entry may have a starter entry's id, and nothing else in common."""
    return entry.answer == shipped.answer or share_a_phrasing(entry, shipped)


def _namesake(entry: Entry) -> Entry | None:
    shipped = shipped_entries().get(entry.id)
    return shipped if shipped and is_copy_of(entry, shipped) else None


def _in_order(translations: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple(sorted(translations, key=lambda one: one.language))
