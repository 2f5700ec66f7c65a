"""Opening the engine as the settings describe it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from bot.content.encoder_files import encoder_folder, needs_download
from bot.settings import Settings
from core.encoders import Encoder
from core.engine import Engine
from core.errors import NotIndexed
from core.knowledge import Knowledge
from core.verdict import Method


@cache
def _encoder(named: Path | None, threads: int) -> Encoder:
    return Encoder(encoder_folder(named), threads)


def open_encoder(settings: Settings, threads: int = 1) -> Encoder | None:
    return _encoder(settings.encoder_dir, threads) if settings.encoder else None


def open_engine(
    settings: Settings,
    knowledge: Knowledge,
    *,
    method: Method = "hybrid",
    may_build: bool = True,
    threads: int = 1,
    progress: Callable[[str], None] | None = None,
) -> Engine:
    if not may_build and needs_download(settings):
        raise NotIndexed
    return Engine.open(
        knowledge,
        cache_dir=settings.private_folder("index"),
        encoder=open_encoder(settings, threads),
        method=method,
        may_build=may_build,
        progress=progress,
    )
