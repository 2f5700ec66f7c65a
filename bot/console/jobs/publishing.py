"""Importing, exporting, rolling back and publishing, any of which can touch every entry."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar

from bot.console.jobs.runner import JobRunner
from bot.content.contents import Change
from bot.content.drafts import DraftSummary, draft_changes, save_draft
from bot.content.imports import Options, export, plan_import, read_file
from bot.content.publishing import Conflict, prepare, publish, undoing
from bot.content.repository import ContentRepository
from bot.content.urgent import without_hiv
from bot.settings import Settings
from bot.store.database import Database
from core.errors import InputError
from core.faq.files import FaultyRows
from core.faq.formats.draft import Draft

_P = ParamSpec("_P")
_T = TypeVar("_T")
FEW = 200  # so many changes or entries are quicker done than handed to another process
PAGE = 40
_ASKED = 100  # conflicts that are asked about one by one


@dataclass(frozen=True, slots=True)
class ReviewPage:
    """One page of a draft, as it applies now if its author's side wins each conflict."""

    changes: list[Change]
    has_more: bool
    verbs: Counter[str]
    conflicts: list[Conflict]
    further_conflicts: int
    further_id: str  # stands for all of those
    remarks: list[str]
    refusal: str
    is_merged: bool


@dataclass(frozen=True, slots=True)
class Decisions:
    author: str
    note: str
    sides: Mapping[str, str]  # "mine" or "theirs", by a conflict's id
    without_hiv: bool = False


def run(
    runner: JobRunner,
    database: Database,
    size: int,
    job: Callable[Concatenate[Settings, Database, _P], _T],
    *args: _P.args,
    **named: _P.kwargs,
) -> _T:
    """In another process, unless the job is small."""
    if size > FEW:
        return runner.run(job, *args, **named)
    return job(runner.settings, database, *args, **named)


def draft_import(
    settings: Settings,
    database: Database,
    data: bytes | Draft,
    name: str,
    options: Options,
) -> str:
    try:
        file = read_file(settings, data, name, options)
    except FaultyRows as error:
        rest = 'To import the other rows, tick "Skip rows that have a fault".'
        raise InputError(f"{error}\n{rest}") from None
    repository, note = ContentRepository(database, settings.languages), f"Imported {name}"
    contents = repository.read()
    plan = plan_import(repository, contents, file, options)
    if not plan.changes:
        raise InputError(" ".join([f"The FAQ already has everything in {name}.", *plan.notes]))
    same = [f"Entries of the file that are already stored just so: {plan.unchanged:,}."]
    remarks = (*plan.notes, *(same if plan.unchanged else ()))
    summary = DraftSummary(note, remarks, ends_starter=plan.ends_starter)
    return save_draft(database, contents, summary, plan.changes)


def draft_roll_back(settings: Settings, database: Database, revision: int) -> str:
    repository = ContentRepository(database, settings.languages)
    contents, summary = repository.read(), DraftSummary(f"Rolled back revision {revision}")
    return save_draft(database, contents, summary, undoing(repository, contents, revision))


def review_draft(
    settings: Settings, database: Database, draft_id: str, verb: str, skip: int
) -> ReviewPage:
    contents = ContentRepository(database, settings.languages).read()
    with database.read() as connection:
        drafted = draft_changes(connection, contents, draft_id)
    ready, refusal = prepare(contents, drafted), ""
    try:
        ready.check()
    except InputError as error:
        refusal = str(error)
    shown = [change for change in ready.changes if change.kind != "starter"]
    order = {"updated": 0, "added": 1, "removed": 2}
    listed = sorted((c for c in shown if verb in ("", c.verb)), key=lambda c: order[c.verb])
    return ReviewPage(
        listed[skip : skip + PAGE],
        skip + PAGE < len(listed),
        Counter(change.verb for change in shown),
        ready.conflicts[:_ASKED],
        len(ready.conflicts[_ASKED:]),
        _further_id(ready.conflicts),
        ready.remarks,
        refusal,
        is_merged=any(one.before != contents.find(one.kind, one.key) for one in drafted[:PAGE]),
    )


def publish_draft(
    settings: Settings, database: Database, draft_id: str, decisions: Decisions
) -> int | None:
    repository = ContentRepository(database, settings.languages)
    contents, sides = repository.read(), dict(decisions.sides)
    with database.read() as connection:
        changes = draft_changes(connection, contents, draft_id)
    if sides:
        conflicts = prepare(contents, changes).conflicts
        further = sides.get(_further_id(conflicts), "")
        sides |= {conflict.id: further for conflict in conflicts[_ASKED:]}
    return publish(
        repository,
        [*changes, *(without_hiv(contents) if decisions.without_hiv else ())],
        decisions.author,
        decisions.note,
        keep_mine={key for key, side in sides.items() if side == "mine"},
        keep_theirs={key for key, side in sides.items() if side == "theirs"},
    )


def _further_id(conflicts: Sequence[Conflict]) -> str:
    return hashlib.sha256("".join(one.id for one in conflicts[_ASKED:]).encode()).hexdigest()[:16]


def export_faq(settings: Settings, database: Database, name: str) -> bytes:
    return export(ContentRepository(database, settings.languages).read(), name)
