"""`botsa chat`: the real conversation, in a terminal."""

import sys
from collections.abc import Iterator

_SILENCES = {
    "opted_out": "you have opted out. Send START to come back",
    "counsellor": "a counsellor has this conversation",
    "acknowledged": "your message is kept for a person",
}


def chat() -> None:
    """Talk to the bot as a phone would. Turns are stored like any others."""
    import secrets

    from adapters.message import Address, Message
    from bot.cli.progress import progress
    from bot.content.engines import open_engine
    from bot.content.repository import ContentRepository
    from bot.service.log import configure_log
    from bot.service.redis_cache import RedisCache
    from bot.service.reloader import snapshot_of
    from bot.service.turns import TurnProcessor
    from bot.settings import load_settings
    from bot.store.crypto import open_crypto
    from bot.store.database import open_database

    settings = load_settings()
    configure_log()
    with open_database(settings) as database:
        processor = TurnProcessor(
            settings, database, open_crypto(settings, database), RedisCache(settings)
        )
        contents = ContentRepository(database, settings.languages).read()
        snapshot = snapshot_of(
            settings, contents, open_engine(settings, contents.knowledge, progress=progress)
        )
        me = Address("terminal", "local", "terminal")
        for text in _typed_lines():
            handled = processor.process(
                Message(secrets.token_hex(8), me, text), snapshot, inline=True
            )
            silence = f"(No reply: {_SILENCES.get(handled.silence or '', 'none is needed')}.)"
            print(handled.reply.text if handled.reply else silence, end="\n\n", flush=True)


def _typed_lines() -> Iterator[str]:
    at_keyboard = sys.stdin.isatty()
    if at_keyboard:
        import readline  # noqa: F401  (gives input() line editing)

        print("Type a question, or MENU. Ctrl-D leaves.\n")
    while True:
        try:
            text = input("> " if at_keyboard else "")
        except (EOFError, KeyboardInterrupt):
            return
        if text.strip():
            yield text
