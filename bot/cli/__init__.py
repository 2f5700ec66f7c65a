"""The `botsa` command. Commands import what they need when they run, so that --help is quick."""

import atexit
import gc
import io
import os
import sys

import typer

from bot.cli import (
    ask,
    backup,
    chat,
    content,
    doctor,
    duplicates,
    erase,
    evaluate,
    faq,
    logs,
    migrate,
    operators,
    report,
    serve,
    telegram,
)
from bot.service.memory import tune_memory
from core.errors import BotsaError

app = typer.Typer(
    help="A self-hosted SMS and Telegram FAQ bot for health helplines.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, which hold secrets
)
app.command()(serve.serve)
app.command()(chat.chat)
app.command()(ask.ask)
app.command()(logs.logs)
app.command("eval")(evaluate.evaluate)
app.add_typer(duplicates.app, name="duplicates")
app.add_typer(content.app, name="content")
app.command()(erase.erase)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(migrate.migrate)
app.command()(doctor.doctor)
app.add_typer(telegram.app, name="telegram")
app.add_typer(faq.app, name="faq")
app.add_typer(operators.app, name="operators")
app.command()(report.report)


def main() -> None:
    os.umask(0o077)  # the database, backups and exports are for their owner alone
    # A text's matrices are tiny, and idle threads spin. Training asks for more when it needs them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    tune_memory()
    atexit.register(gc.freeze)  # walking the libraries' objects at exit is a fifth of a command
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except BotsaError as error:
        sys.exit(f"botsa: {error}")
