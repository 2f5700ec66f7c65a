"""`botsa serve`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8080,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Processes; one for each core.")] = 1,
) -> None:
    """Run the service: webhooks, Telegram, the outbox and the console."""
    from bot.cli.progress import progress
    from bot.content.upgrades import upgrade
    from bot.server import supervisor
    from bot.service.channels import configured_adapters
    from bot.settings import load_settings
    from bot.store.auth_tokens import setup_token
    from bot.store.crypto import open_crypto
    from bot.store.database import open_database

    settings = load_settings()
    listeners = supervisor.reserve_port(host, port, workers)
    upgrade(settings, progress)
    with open_database(settings) as database:
        open_crypto(settings, database)
        token = setup_token(database)

    shown_host = f"[{host}]" if ":" in host else host
    address = f"http://{shown_host}:{listeners[0].getsockname()[1]}"
    console = f"{settings.public_url or address}/console"
    channels = ", ".join(configured_adapters(settings)) or "none yet (see docs/channels.md)"
    command = os.path.relpath(Path(sys.executable).with_name("botsa"))
    first_steps = [
        f"To send a first text, run `{command} chat` in another terminal,",
        "or open this one-time link, which makes the first console account:",
        f"  {console}/welcome?token={token}",
    ]
    lines = [
        f"Botsa is listening on {address}",
        f"  Channels: {channels}",
        f"  Data: {settings.data_dir}",
        f"  Console: {console}",
        *(first_steps if token else []),
    ]
    supervisor.serve(settings, listeners, lambda: print("\n".join(lines), flush=True))
