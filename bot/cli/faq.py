"""`botsa faq`: import, export and the history of the stored FAQ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from core.errors import InputError
from core.faq.entry import Entry

if TYPE_CHECKING:
    from bot.content.contents import Change
    from bot.content.repository import ContentRepository

AUTHOR = "command line"
_LISTED = 20

app = typer.Typer(help="Import, export and roll back the FAQ.", no_args_is_help=True)


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="CSV, TSV, xlsx, or another tool's export.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List every change, and make none.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Remove the entries that are not in the file.")
    ] = False,
    keep_starter: Annotated[
        bool, typer.Option("--keep-starter", help="Keep the starter entries beside your own.")
    ] = False,
    skip_faulty: Annotated[
        bool, typer.Option("--skip-faulty", help="Leave out faulty rows, and import the rest.")
    ] = False,
    keep: Annotated[
        Literal["file", "stored"] | None,
        typer.Option(help="Whose text stands where both changed a field since the export."),
    ] = None,
) -> None:
    """Add and update entries from a file, all or nothing."""
    from bot.content.imports import plan_file
    from bot.content.merging import rebase
    from bot.content.publishing import described, prepare, publish_merged
    from core.faq.files import FaultyRows, load_faq

    with open_library() as repository:
        try:
            incoming = load_faq(file, repository.languages[0], skip_faulty=skip_faulty)
        except FaultyRows as error:
            raise InputError(f"{error}\nTo import the other rows, add --skip-faulty.") from None
        note = f"Imported {file.name}"
        plan = plan_file(
            repository, incoming, AUTHOR, note, replace=replace, keep_starter=keep_starter
        )
        contents = repository.read()
        _, conflicts = rebase(contents, plan.changes)
        if conflicts and not keep:
            raise InputError(
                f"Both the file and a colleague have changed {described(conflicts)} since the "
                "export, so nothing was saved. Choose with --keep file or --keep stored."
            )
        ids = {conflict.id for conflict in conflicts}
        mine, revision = ids if keep == "file" else set(), None
        ready = prepare(contents, plan.changes, mine)
        if ready.refusal:
            raise InputError(ready.refusal)
        if not dry_run:
            revision = publish_merged(
                repository, plan.changes, AUTHOR, note, keep_mine=mine, keep_theirs=ids - mine
            )
    print_changes(ready.changes, limit=None if dry_run else _LISTED)
    for remark in (*plan.notes, *ready.remarks):
        say(f"Note: {remark}")
    if plan.ends_starter:
        _print_hiv_texts(contents.document("urgent"))
    verbs = Counter(change.verb for change in ready.changes if change.kind == "entry")
    say(
        f"{verbs['added']:,} added, {verbs['updated']:,} updated, "
        f"{verbs['removed']:,} removed, {plan.unchanged:,} unchanged."
    )
    if dry_run:
        say("This was a dry run: nothing was saved.")
    print_revision(revision)


def _print_hiv_texts(document: str) -> None:
    from core.urgent.editing import hiv_texts

    if texts := hiv_texts(document):
        say("Note: After a possible exposure to HIV, the bot still sends a safety text such as:")
        say(f"  {texts[0].action} {texts[0].advice}")
        say("  If this helpline is not about HIV, turn that off with: botsa content hiv-off")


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
            print_changes(_changes_in(repository, revision), limit=None)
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
        _changes_in(repository, revision)
        try:
            undone = roll_back(repository, revision, AUTHOR)
        except EditConflict as error:
            raise InputError(f"{error} Roll back the later revisions first.") from error
        print_changes(repository.changes_in(undone) if undone else [], limit=_LISTED)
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


def _changes_in(repository: "ContentRepository", revision: int) -> list["Change"]:
    if 0 < revision < 2**31 and (changes := repository.changes_in(revision)):
        return changes
    raise InputError(f"There is no revision {revision}. `botsa faq history` lists them.")


def print_changes(changes: Sequence["Change"], limit: int | None) -> None:
    groups: dict[str, list[Change]] = {"removed": [], "updated": [], "added": []}
    for change in changes:
        groups[change.verb].append(change)
    for verb, group in groups.items():
        for change in group[:limit]:
            say(f"{verb:8} {change.key}{_detail(change)}")
        if limit and len(group) > limit:
            say(f"{verb:8} and {len(group) - limit:,} more")


def _detail(change: "Change") -> str:
    old, new = change.before, change.after
    if isinstance(old, Entry) and isinstance(new, Entry):
        names = [n for n in Entry.__dataclass_fields__ if getattr(old, n) != getattr(new, n)]
        return f"  ({', '.join(names)})"
    entry = new or old
    return f"  {entry.question[:70]}" if isinstance(entry, Entry) else ""


def print_revision(revision: int | None) -> None:
    if revision:
        say(f"Saved as revision {revision}. To undo it: botsa faq rollback {revision}")


def say(line: str) -> None:
    """A file's words must not steer the terminal."""
    print(line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line))
