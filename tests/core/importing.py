"""Importing a file into entries that have no history."""

from types import SimpleNamespace

from bot.content.imports import Options, plan_import
from tests.content import contents_of

NO_HISTORY = SimpleNamespace(past=lambda contents, keys: ())


def imported(stored, file, default="en", **options):
    """The entries that there would be, by id."""
    contents = contents_of(stored, [default])
    plan = plan_import(NO_HISTORY, contents, file, Options(**options))
    return contents.after(plan.changes).by_id
