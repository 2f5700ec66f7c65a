"""`botsa backup` and `botsa restore`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from core.errors import InputError, SetupError


def backup(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Write over an older file.")] = False,
) -> None:
    """Copy all data but the secret key into one file. It works while Botsa is serving."""
    from bot.cli.progress import progress
    from bot.settings import load_settings
    from bot.store.backup import back_up
    from bot.store.crypto import key_file
    from bot.store.database import FORMAT, StoreUnavailable, connect
    from bot.store.setup_steps import mark_done

    settings = load_settings()
    if file.resolve() in (settings.sqlite_file.resolve(), key_file(settings).resolve()):
        raise InputError(f"{file} is part of the installation. Name another file.")
    if file.exists() and not replace:
        raise InputError(f"{file} exists. Name another file, or add --replace.")
    if not (settings.database_url or settings.sqlite_file.exists()):
        raise InputError(f"There is no database in {settings.data_dir}. Check BOTSA_DATA_DIR.")
    with connect(settings)[0] as database:
        try:
            back_up(database, file, progress)
        except OSError as error:
            raise InputError(f"{file} cannot be written: {error.strerror}.") from None
        if database.stored_format() == FORMAT:
            with suppress(StoreUnavailable):  # the backup is good, even of a read-only replica
                mark_done(database, "backup")
    key = "BOTSA_SECRET_KEY" if settings.secret_key else key_file(settings)
    print(f"Wrote {file}. A restore also needs the secret key ({key}): keep a copy elsewhere.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    replace: Annotated[bool, typer.Option("--replace", help="Delete the present data.")] = False,
) -> None:
    """Load a backup into this installation's database, SQLite or PostgreSQL."""
    from bot.cli.progress import progress
    from bot.content.repository import ContentRepository
    from bot.content.upgrades import follow_release
    from bot.settings import load_settings
    from bot.store import backup
    from bot.store.crypto import Crypto, existing_key, key_file
    from bot.store.database import open_database

    settings = load_settings()
    key = existing_key(settings)
    if not key:
        raise SetupError(
            f"The backup's secret key is needed. Put its secret.key at {key_file(settings)}, "
            "or its content in BOTSA_SECRET_KEY."
        )
    with open_database(settings) as database:
        backup.restore(database, file, Crypto(key), settings, progress, replace)
        follow_release(ContentRepository(database, settings.languages), progress)
    print(f"Restored {file}.")
