"""From the changes that an operator made to those that are published."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.content.checks import check
from bot.content.contents import Change, Contents
from bot.content.differences import shown
from bot.content.kinds import OutOfScope
from bot.content.repository import ContentRepository, EditConflict
from bot.content.titles import field_title, language_name, title
from core.content.fields import FieldPath
from core.content.merge import merge
from core.content.texts import Translated
from core.errors import InputError
from core.faq.rules import question_key
from core.faq_languages import served_languages
from core.starter import has_starter_entry
from core.tables.limits import listing

_TRIES = 5


@dataclass(frozen=True, slots=True)
class Conflict:
    """One value that both changed. An empty text means that it was removed."""

    key: str
    title: str
    field: str  # its title; empty for the whole
    mine: str
    theirs: str

    @property
    def id(self) -> str:
        """New whenever either text is, so that a choice is never applied to one not seen."""
        return hashlib.sha256(repr(self).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Prepared:
    """Changes as they apply now, with those that must go with them."""

    before: Contents
    after: Contents
    changes: list[Change]
    conflicts: list[Conflict]
    remarks: list[str]

    def check(self) -> None:
        check(self.before, self.after, self.changes)


def prepare(
    contents: Contents, wanted: Sequence[Change], keep_theirs: Collection[str] = ()
) -> Prepared:
    """Merged with what was published meanwhile. A conflict goes my way unless it is named."""
    conflicts: list[Conflict] = []

    def choose(change: Change, path: FieldPath, mine: Any, theirs: Any) -> Any:
        if change.kind == "starter":
            return theirs
        value = change.before or change.after
        names = title(contents, change.key, value, change.kind), field_title(contents, value, path)
        conflicts.append(Conflict(change.key, *names, shown(mine), shown(theirs)))
        return theirs if conflicts[-1].id in keep_theirs else mine

    merged, behind = [], []
    for one in wanted:
        now = contents.find(one.kind, one.key)
        new = merge(one.before, one.after, now, partial(choose, one))
        if isinstance(new, Translated) and new.language not in new.texts:
            raise EditConflict(f"The language of {one.key} has changed, so nothing was saved.")
        if _translates_old_original(one, new):
            behind.append(one.key)
        if new != now:
            merged.append(Change(one.key, now, new))
    after = contents.after(merged)
    if freed := _freed_from_out_of_scope(after, merged):
        left = tuple(line for line in after.get(OutOfScope).questions if line not in freed)
        merged.append(after.change_to("", OutOfScope(left)))
        after = after.after(merged[-1:])
    remarks = listing("No longer out of scope, as an entry now answers it", freed)
    remarks += listing("The original has changed again, so a translation stays out of date", behind)
    real = contents.changes_to(after, merged)
    return Prepared(contents, after, real, conflicts, remarks + _side_effects(contents, after))


def _translates_old_original(change: Change, merged: Any) -> bool:
    """Whether a translation was written or confirmed for an original that has changed since."""
    if not all(isinstance(one, Translated) for one in (change.before, change.after, merged)):
        return False
    return any(
        change.after.is_current(language) and merged.state(language) == "outdated"
        for language, text in change.after.texts.items()
        if text != change.before.texts.get(language)
    )


def _freed_from_out_of_scope(after: Contents, changes: Sequence[Change]) -> list[str]:
    """The lines that would block a new wording."""
    lines, freed = {question_key(line): line for line in after.get(OutOfScope).questions}, set()
    for one in changes if lines else ():
        if one.kind == "entry" and one.after:
            old = map(question_key, one.before.phrasings if one.before else ())
            freed |= set(map(question_key, one.after.phrasings)).difference(old) & lines.keys()
    return sorted(lines[key] for key in freed)


def _side_effects(before: Contents, after: Contents) -> list[str]:
    old, new = (set(served_languages(one.entries)) for one in (before, after))
    was, now = before.rulebook, after.rulebook
    lost = (c for c in after.languages if {*now.without_first_aid(c)} - {*was.without_first_aid(c)})
    remarks = [
        remark.format(language_name(after, code))
        for remark, codes in (
            ("The bot will start to answer in {}.", new - old),
            ("The bot will no longer answer in {}.", old - new),
            ("A person will have to read each message in {} again.", was.screened - now.screened),
            ("In {}, the usual advice will replace the first aid for some situations.", lost),
        )
        for code in sorted(codes)
    ]
    if has_starter_entry(before.entries) != (in_use := has_starter_entry(after.entries)):
        what = "come back" if in_use else "go too"
        remarks.append(f"The HIV word lists {what}. Words that were added here stay.")
    return remarks


def publish(
    repository: ContentRepository,
    changes: Sequence[Change],
    author: str,
    note: str,
    *,
    keep_mine: Collection[str] = (),
    keep_theirs: Collection[str] = (),
) -> int | None:
    """Raises EditConflict for a value that both changed, unless one of the lists has its id."""
    decided = {*keep_mine, *keep_theirs}
    for _ in range(_TRIES):
        ready = prepare(repository.read(), changes, keep_theirs)
        if undecided := [conflict for conflict in ready.conflicts if conflict.id not in decided]:
            raise EditConflict(
                f"Someone else has changed {list_conflicts(undecided)} too, so nothing was saved."
            )
        ready.check()
        keys = [(one.kind, one.key) for one in ready.changes]
        try:
            return repository.save(ready.before, ready.after, keys, author, note)
        except EditConflict:
            continue  # a colleague published between the reading and the writing
    raise EditConflict("Others keep changing the same things, so nothing was saved. Try again.")


def undoing(repository: ContentRepository, contents: Contents, revision: int) -> list[Change]:
    """The changes that roll a revision back. Merged, they leave later edits standing."""
    if not (0 < revision < 2**31 and (made := repository.changes_in(contents, revision))):
        raise InputError(f"There is no revision {revision}, or it changed nothing.")
    return [change.reversed() for change in made]


def roll_back(repository: ContentRepository, revision: int, author: str) -> int | None:
    undo = undoing(repository, repository.read(), revision)
    return publish(repository, undo, author, f"Rolled back revision {revision}")


def list_conflicts(conflicts: Sequence[Conflict]) -> str:
    names = [f"{one.key or one.title} ({one.field or 'all of it'})" for one in conflicts[:10]]
    return ", ".join(names) + (f" and {len(conflicts) - 10:,} more" if conflicts[10:] else "")
