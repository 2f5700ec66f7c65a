"""`botsa report`: a period's counts for a funder."""

from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.faq import write_file
from core.errors import InputError

_DAY = ["%Y-%m-%d"]
_PRINTED = 15  # lines of each section; a file has them all


def report(
    file: Annotated[
        Path | None, typer.Argument(help="A .csv, .tsv or .xlsx file. Without it, print.")
    ] = None,
    start: Annotated[
        datetime | None,
        typer.Option("--from", formats=_DAY, help="The first day. Default: 30 days in all."),
    ] = None,
    end: Annotated[
        datetime | None, typer.Option("--to", formats=_DAY, help="The last day. Default: today.")
    ] = None,
    language: Annotated[str, typer.Option(help="Count one language only, such as sw.")] = "",
) -> None:
    """Count a period's messages, with no message text."""
    from datetime import date

    from bot.cli.progress import progress
    from bot.console.report import report_file, report_lines
    from bot.content.repository import ContentRepository
    from bot.settings import load_settings
    from bot.store.migration import open_for_reading
    from bot.store.statistics import period_statistics

    settings = load_settings()
    last = (end or datetime.now(settings.timezone)).date()
    first = start.date() if start else date.fromordinal(max(1, last.toordinal() - 29))
    if first > last:
        raise InputError(f"The first day ({first}) is after the last ({last}).")
    with open_for_reading(settings, progress) as database, database.read() as connection:
        counts = period_statistics(connection, first, last, language)
        stored = ContentRepository(database, settings.languages).read().entries
        entries = {name: entry for entry in stored for name in (*entry.former_ids, entry.id)}
        report = report_lines(connection, counts, entries, settings, language)
    if file:
        write_file(file, report_file(report, file.name))
        print(f"Wrote the counts from {first} to {last} to {file}.")
        return
    for section, lines in groupby(report, lambda line: line[0]):
        print(section)
        rows = list(lines)
        shown = rows[:_PRINTED] if section.startswith("Answers") else rows
        for _, name, value in shown:
            print(f"{value if isinstance(value, str) else f'{value:,}':>12}  {name}")
        if len(rows) > len(shown):
            print(f"{'':12}  and {len(rows) - len(shown):,} more; name a file to get them all")
