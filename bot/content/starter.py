"""What the release adds to stored starter entries: its translations, and the ids merged into them.

Neither is stored. So they follow each release and BOTSA_LANGUAGES, and a translation that is in
the database is always the operator's own.
"""

from collections.abc import Container
from dataclasses import replace
from functools import cache

from core.faq.entry import Entry
from core.faq.rules import question_key
from core.starter import TRANSLATIONS, starter_entries


@cache
def shipped_entries(*languages: str) -> dict[str, Entry]:
    return {entry.id: entry for entry in starter_entries(*languages)}


@cache
def stored_starter() -> dict[str, Entry]:
    """The release's entries, as they are stored."""
    return {key: replace(entry, former_ids=()) for key, entry in shipped_entries().items()}


def as_served(entry: Entry, languages: tuple[str, ...], live_ids: Container[str]) -> Entry:
    if not (shipped := _shipped_version(entry, languages)):
        return entry
    merged = (one for one in shipped.former_ids if one not in live_ids)
    former_ids = tuple(dict.fromkeys((*entry.former_ids, *merged)))
    return replace(entry, texts={**shipped.texts, **entry.texts}, former_ids=former_ids)


def as_stored(entry: Entry) -> Entry:
    if not (shipped := _shipped_version(entry, TRANSLATIONS if len(entry.texts) > 1 else ())):
        return entry
    texts = {
        language: text
        for language, text in entry.texts.items()
        if language == entry.language or text != shipped.texts.get(language)
    }
    former_ids = tuple(one for one in entry.former_ids if one not in shipped.former_ids)
    return replace(entry, texts=texts, former_ids=former_ids)


def is_copy_of(entry: Entry, shipped: Entry) -> bool:
    """An operator's own entry may have a starter entry's id, and nothing else in common."""
    mine, theirs = entry.original, shipped.original
    return entry.language == shipped.language and (
        mine.answer == theirs.answer
        or not {*map(question_key, mine.phrasings)}.isdisjoint(map(question_key, theirs.phrasings))
    )


def _shipped_version(entry: Entry, languages: tuple[str, ...]) -> Entry | None:
    shipped = shipped_entries().get(entry.id)
    return shipped_entries(*languages)[entry.id] if shipped and is_copy_of(entry, shipped) else None
