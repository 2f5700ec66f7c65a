"""Opening the engine as the settings describe it."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from bot.content.encoder_files import (
    SECOND_IS_MISSING,
    encoder_folder,
    needs_download,
    second_encoder_folder,
)
from bot.settings import Settings
from core.encoders import AdaptableEncoder, Encoder
from core.engine import Engine
from core.errors import NotIndexed, SetupError
from core.knowledge import Knowledge
from core.matching.indexes import Build
from core.verdict import Method


@cache
def _encoder(named: Path | None, threads: int, with_second: bool, adapts: bool) -> Encoder:
    folder, second = encoder_folder(named), None
    try:
        if with_second:
            second = AdaptableEncoder(second_encoder_folder(named), threads, adapts=adapts)
    except SetupError as error:  # a helpline that answers less well is better than none
        print(error, SECOND_IS_MISSING, file=sys.stderr)
    return Encoder(folder, threads, second)


def open_encoder(settings: Settings, threads: int = 1) -> Encoder | None:
    if not settings.encoder:
        return None
    return _encoder(settings.encoder_dir, threads, settings.second_encoder, settings.adapt)


def open_engine(
    settings: Settings,
    knowledge: Knowledge,
    *,
    method: Method = "hybrid",
    build: Build = "full",
    threads: int = 1,
    progress: Callable[[str], None] | None = None,
) -> Engine:
    if build == "nothing" and needs_download(settings):
        raise NotIndexed
    return Engine.open(
        knowledge,
        cache_dir=settings.private_folder("index"),
        encoder=open_encoder(settings, threads),
        method=method,
        build=build,
        progress=progress,
    )
