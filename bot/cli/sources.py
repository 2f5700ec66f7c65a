"""Where a command gets its FAQ and its engine."""

import os
from functools import partial
from pathlib import Path

from bot.cli.progress import progress
from bot.content.engines import open_engine
from bot.settings import Settings
from core.engine import Engine
from core.faq.files import read_faq
from core.knowledge import Knowledge
from core.row_languages import detect_languages
from core.starter import starter_entries, word_lists
from core.verdict import Method


def knowledge_for(settings: Settings, faq: Path | None) -> Knowledge:
    """The file's FAQ, or else the stored one, or else the starter. Creates no database."""
    if faq is None and (settings.database_url or settings.sqlite_file.exists()):
        from bot.content.repository import ContentRepository
        from bot.store.migration import open_for_reading

        with open_for_reading(settings, progress) as database:
            return ContentRepository(database, settings.languages).read().knowledge
    default = settings.languages[0]
    detect = partial(detect_languages, default, settings.private_folder("index"))
    entries = tuple(read_faq(faq, default, detect)) if faq else starter_entries(*settings.languages)
    return Knowledge(entries, word_lists(entries), languages=settings.languages)


def engine_for(settings: Settings, faq: Path | None, method: Method = "hybrid") -> Engine:
    """For one text at a time, which can then have two cores."""
    knowledge, threads = knowledge_for(settings, faq), min(2, os.cpu_count() or 1)
    return open_engine(settings, knowledge, method=method, threads=threads, progress=progress)
