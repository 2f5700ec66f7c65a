"""`botsa faq`: import, export and the history of the stored FAQ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from core.errors import InputError

if TYPE_CHECKING:
    from bot.content.contents import Change, Contents
    from bot.content.imports import Options
    from bot.content.repository import ContentRepository
    from core.faq.files import FaqFile

AUTHOR = "command line"
_LISTED = 20

app = typer.Typer(help="Import, export and roll back the FAQ.", no_args_is_help=True)


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A table, a document, or another tool's export.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List every change, and make none.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove the entries that are not in the file.")
    ] = False,
    keep_starter: Annotated[
        bool, typer.Option("--keep-starter", help="Keep the starter entries, even with --replace.")
    ] = False,
    remove_starter: Annotated[
        bool,
        typer.Option("--remove-starter", help="Remove the starter entries that nobody edited."),
    ] = False,
    language: Annotated[str, typer.Option(help="Of the rows that name none, such as sw.")] = "",
    skip_faulty: Annotated[
        bool, typer.Option("--skip-faulty", help="Leave out faulty rows, and import the rest.")
    ] = False,
    accept_guess: Annotated[
        bool, typer.Option("--accept-guess", help="Read an unclear document by the first guess.")
    ] = False,
    keep: Annotated[
        Literal["file", "stored"] | None,
        typer.Option(help="Whose text stands where both changed a field since the export."),
    ] = None,
) -> None:
    """Add and update entries from a file, all or nothing."""
    from bot.content.imports import Options, plan_import
    from bot.content.publishing import list_conflicts, prepare, publish
    from bot.content.urgent import hiv_text

    if keep_starter and remove_starter:
        raise InputError("Choose either --keep-starter or --remove-starter.")
    starter = "keep" if keep_starter else "remove" if remove_starter else ""
    options, note = Options(replace, starter, skip_faulty, language), f"Imported {file.name}"
    with open_library() as repository:
        incoming, contents = _read(file, options, accept_guess), repository.read()
        plan = plan_import(repository, contents, incoming, options)
        ready, revision = prepare(contents, plan.changes), None
        if ready.conflicts and not keep:
            raise InputError(
                f"Both the file and a colleague have changed {list_conflicts(ready.conflicts)} "
                "since the export, so nothing was saved. Choose with --keep file or --keep stored."
            )
        ids = {conflict.id for conflict in ready.conflicts}
        if theirs := ids if keep == "stored" else set():
            ready = prepare(contents, plan.changes, theirs)
        if dry_run:
            ready.check()
        else:
            revision = publish(
                repository, plan.changes, AUTHOR, note, keep_mine=ids - theirs, keep_theirs=theirs
            )
    print_changes(contents, ready.changes, limit=None if dry_run else _LISTED)
    for remark in (*plan.notes, *ready.remarks):
        say(f"Note: {remark}")
    if plan.ends_starter and (text := hiv_text(contents)):
        say("Note: After a possible exposure to HIV, the bot still sends a safety text such as:")
        say(f"  {text}")
        say("  If this helpline is not about HIV, turn that off with: botsa content hiv-off")
    verbs = Counter(change.verb for change in ready.changes if change.kind == "entry")
    say(
        f"{verbs['added']:,} added, {verbs['updated']:,} updated, "
        f"{verbs['removed']:,} removed, {plan.unchanged:,} unchanged."
    )
    if dry_run:
        say("This was a dry run: nothing was saved.")
    print_revision(revision)


def _read(file: Path, options: "Options", accepts_guess: bool) -> "FaqFile":
    from bot.content.imports import read_file
    from bot.settings import load_settings
    from core.faq.files import FaultyRows
    from core.faq.formats.by_file_type import read_draft
    from core.faq.formats.outline import UnclearDocument, paired
    from core.tables.limits import read_bytes

    try:
        draft = read_draft(read_bytes(file), file.name)
    except UnclearDocument as unclear:
        if not accepts_guess:
            way = "To see Botsa's first guess, add --accept-guess and --dry-run."
            raise InputError(f"{unclear} {way}") from None
        draft = paired(unclear.document)
        guesses = (
            f"{line.quoted} as {line.mark}" for line in unclear.document.blocks if line.doubt
        )
        draft.notes += [f"Guessed: {guess}." for guess in guesses]
    try:
        return read_file(load_settings(), draft, file.name, options)
    except FaultyRows as error:
        raise InputError(f"{error}\nTo import the other rows, add --skip-faulty.") from None


@app.command()
def export(file: Annotated[Path, typer.Argument(help="A .csv, .tsv or .xlsx file.")]) -> None:
    """Write the FAQ to a file that can be edited and imported again."""
    from bot.content import imports

    with open_library(only_reads=True) as repository:
        contents = repository.read()
    write_file(file, imports.export(contents, file.name))
    say(f"Wrote {len(contents.entries):,} entries to {file}.")


@app.command()
def history(
    revision: Annotated[int | None, typer.Argument(help="List this revision's changes.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="How many revisions.")] = _LISTED,
) -> None:
    """List the revisions, newest first."""
    from datetime import datetime

    with open_library(only_reads=True) as repository:
        if revision is not None:
            _print_revision(repository, revision, limit=None)
            return
        revisions = repository.history(limit=limit)
    for row in revisions:
        when = datetime.fromtimestamp(row.at).astimezone()
        size = "1 change" if row.size == 1 else f"{row.size:,} changes"
        say(f"{row.id:>4}  {when:%Y-%m-%d %H:%M %Z}  {row.author}: {row.note} ({size})")
    if not revisions:
        say("Nothing has been changed yet.")


@app.command()
def rollback(revision: Annotated[int, typer.Argument(help="As `history` numbers it.")]) -> None:
    """Undo one revision, with a new one."""
    from bot.content.publishing import roll_back
    from bot.content.repository import EditConflict

    with open_library() as repository:
        try:
            undone = roll_back(repository, revision, AUTHOR)
        except EditConflict as error:
            raise InputError(f"{error} Roll back the later revisions first.") from error
        if undone:
            _print_revision(repository, undone, limit=_LISTED)
    print_revision(undone)
    if not undone:
        say("Nothing was left to undo.")


@contextmanager
def open_library(*, only_reads: bool = False) -> Iterator["ContentRepository"]:
    from bot.cli.progress import progress
    from bot.content.repository import ContentRepository
    from bot.settings import load_settings
    from bot.store.database import open_database
    from bot.store.migration import open_for_reading

    settings = load_settings()
    with (
        open_for_reading(settings, progress) if only_reads else open_database(settings) as database
    ):
        yield ContentRepository(database, settings.languages)


def write_file(path: Path, content: bytes) -> None:
    """Whole or not at all, so that a full disk does not spoil an earlier copy."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if partial.exists():
            partial.unlink()


def _print_revision(repository: "ContentRepository", revision: int, limit: int | None) -> None:
    contents = repository.read()
    if not 0 < revision <= contents.revision:
        raise InputError(f"There is no revision {revision}. `botsa faq history` lists them.")
    print_changes(contents, repository.changes_in(contents, revision), limit)


def print_changes(contents: "Contents", changes: Sequence["Change"], limit: int | None) -> None:
    for verb in ("removed", "updated", "added"):
        group = [one for one in changes if one.verb == verb and one.kind != "starter"]
        for change in group[:limit]:
            say(f"{verb:8} {_detail(contents, change)}")
        if limit and len(group) > limit:
            say(f"{verb:8} and {len(group) - limit:,} more")


def _detail(contents: "Contents", change: "Change") -> str:
    from bot.content.differences import differences
    from bot.content.titles import change_title

    name = change_title(contents, change)
    if change.verb != "updated":
        return f"{change.key}  {name[:70]}"
    fields = "; ".join(one.title for one in differences(contents, change))
    return f"{change.key if change.kind == 'entry' else name}  ({fields or change.key})"


def print_revision(revision: int | None) -> None:
    if revision:
        say(f"Saved as revision {revision}. To undo it: botsa faq rollback {revision}")


def say(line: str) -> None:
    """A file's words must not steer the terminal."""
    print(line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line))
