"""Where a command gets its FAQ and its engine."""

import os
from pathlib import Path

from bot.cli.progress import progress
from bot.content.engines import open_engine
from bot.settings import Settings
from core.engine import Engine
from core.faq.files import read_faq
from core.knowledge import Knowledge
from core.languages import ENGLISH
from core.starter import default_lexicon, starter_entries
from core.verdict import Method


def knowledge_for(settings: Settings, faq: Path | None) -> Knowledge:
    """The file's FAQ, or else the stored one, or else the starter. Creates no database."""
    if faq is None and (settings.database_url or settings.sqlite_file.exists()):
        from bot.content.repository import ContentRepository
        from bot.store.migration import open_for_reading

        with open_for_reading(settings, progress) as database:
            return ContentRepository(database, settings.languages).read().knowledge
    default, *others = settings.languages
    entries = tuple(read_faq(faq, default)) if faq else starter_entries()
    return Knowledge(
        entries,
        lexicon=default_lexicon(entries, default),
        languages=settings.languages,
        lexicons={code: default_lexicon(entries, code) for code in (ENGLISH, *others)},
    )


def engine_for(settings: Settings, faq: Path | None, method: Method = "hybrid") -> Engine:
    """For one text at a time, which can then have two cores."""
    knowledge, threads = knowledge_for(settings, faq), min(2, os.cpu_count() or 1)
    return open_engine(settings, knowledge, method=method, threads=threads, progress=progress)
