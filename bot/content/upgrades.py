"""Bringing a release's corrections of the starter FAQ to a helpline that has stored it.

Each stored starter entry has a baseline: the release's text that it last got, or declined. An
entry that still equals its baseline follows the release. For any other, the operator decides.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from sqlalchemy import exists, select

from bot.content.consistency import consistent
from bot.content.contents import Change, Contents
from bot.content.repository import (
    BASELINE,
    STARTER_PROPERTY,
    ContentRepository,
    entry_from,
)
from bot.content.starter import (
    as_stored,
    earlier_starter,
    is_copy_of,
    shipped_entries,
    stored_starter,
)
from bot.settings import Settings
from bot.store.backup import Progress
from bot.store.database import FORMER_FORMAT_PROPERTY, open_database
from bot.store.migration import migrate
from bot.store.schema import changes, items, revisions
from core.errors import InputError
from core.faq.editing import edited
from core.faq.entry import Entry
from core.faq.merge import merge
from core.faq.rules import question_key, tidied

AUTHOR = "Botsa upgrade"  # no operator's name has a capital
NOTE = "Updated the starter FAQ to this release"
_FOLLOWED_PROPERTY = "starters followed"
_IN_USE_SHARE = 0.5
_TRIES = 5


@dataclass(frozen=True, slots=True)
class Correction:
    """What the release would do to one entry."""

    change: Change
    is_automatic: bool  # the operator has neither edited, reviewed nor retired it
    successor: str = ""  # the id of the entry that it was merged into
    overwrites: tuple[str, ...] = ()  # fields that the operator changed too


@dataclass(frozen=True, slots=True)
class Baselines:
    current: dict[str, Entry]
    earlier: frozenset[Entry]  # what upgrades replaced, which a roll-back brings back

    def is_untouched(self, entry: Entry) -> bool:
        stored = as_stored(entry)
        return stored == self.current.get(entry.id) or stored in self.earlier


def upgrade(settings: Settings, progress: Progress) -> None:
    """Bring the installation's format, and then its content, up to this release."""
    migrate(settings, progress)
    with open_database(settings) as database:
        follow_release(ContentRepository(database, settings.languages))


def follow_release(repository: ContentRepository) -> None:
    """Once for each release, so that a roll-back holds and an older worker undoes nothing.

    Workers may start at once: the first to publish wins, and the others find nothing left to do.
    What cannot be published does not stop the start: the console offers it, with the rest.
    """
    database, release = repository.database, _release()
    # An unedited starter that was not stored would change with no trace in the history.
    with database.write() as connection:
        former = database.get_property(connection, FORMER_FORMAT_PROPERTY)
        repository.store_starter(
            connection, partial(earlier_starter, former) if former else stored_starter
        )
    for _ in range(_TRIES):
        with database.read() as connection:
            followed = database.get_property(connection, _FOLLOWED_PROPERTY) or ""
            if release in followed:
                return
        try:
            _publish_automatic(repository)
        except InputError:
            continue
        with database.write() as connection:
            database.set_property(connection, _FOLLOWED_PROPERTY, f"{followed} {release}")
        return


def _release() -> str:
    return hashlib.sha256(repr(stored_starter()).encode()).hexdigest()[:16]


def _publish_automatic(repository: ContentRepository) -> None:
    contents, baselines = repository.read(), read_baselines(repository)
    found, shipped = corrections(contents, baselines), stored_starter()
    waiting = {one.change.key for one in found if not one.is_automatic}
    automatic = [one.change for one in found if one.is_automatic]
    # A retired entry keeps its baseline, so that it is corrected if it is ever brought back.
    live = {*contents.by_id, *(change.key for change in automatic)}
    settled = {
        key: entry
        for key, entry in shipped.items()
        if key in live and key not in waiting and baselines.current.get(key) != entry
    }
    if automatic or settled:
        repository.publish_starter(automatic, settled, AUTHOR, NOTE)


def read_baselines(repository: ContentRepository) -> Baselines:
    """Where none is stored, it is the entry as it was copied: no revision added it."""
    entries, older = changes.c.kind == "entry", changes.alias()
    never_changed = ~exists().where(entries, changes.c.key == items.c.key)
    is_first = ~exists().where(
        older.c.kind == "entry", older.c.key == changes.c.key, older.c.revision < changes.c.revision
    )
    replaced = select(changes.c.key, changes.c.before).where(entries, changes.c.before.is_not(None))
    stored = select(items.c.key, items.c.body)
    queries = (
        stored.where(items.c.kind == "entry", never_changed),
        replaced.where(is_first),
        stored.where(items.c.kind == BASELINE),
    )
    upgrades = select(revisions.c.id).where(revisions.c.author == AUTHOR)
    with repository.database.snapshot() as connection:
        if not repository.database.get_property(connection, STARTER_PROPERTY):
            return Baselines(stored_starter(), frozenset())
        bodies = {row[0]: row[1] for query in queries for row in connection.execute(query)}
        earlier = connection.execute(replaced.where(changes.c.revision.in_(upgrades))).all()
    return Baselines(
        {key: entry_from(body) for key, body in bodies.items() if body},
        frozenset(entry_from(row.before) for row in earlier),
    )


def corrections(contents: Contents, baselines: Baselines) -> list[Correction]:
    """What the release has that the helpline has neither got nor declined."""
    shipped, known = stored_starter(), baselines.current
    successors = {old: new.id for new in shipped_entries().values() for old in new.former_ids}
    wanted = [key for key in known if key in shipped]
    in_use = sum(key in contents.by_id for key in wanted) >= _IN_USE_SHARE * max(len(wanted), 1)

    @cache
    def taken() -> set[str]:
        own = (e.question for e in contents.entries if not baselines.is_untouched(e))
        return set(map(question_key, (*own, *contents.knowledge.out_of_scope)))

    found: dict[str, Correction] = {}
    for key, new in shipped.items():
        base, mine = known.get(key), contents.by_id.get(key)
        if base == new or (as_stored(mine) == new if mine else not in_use):
            continue
        is_free = question_key(new.question) not in taken()
        if mine is None:
            if base is None or base.answer != new.answer:
                found[key] = Correction(Change(key, None, new), base is None and is_free)
        elif baselines.is_untouched(mine):
            found[key] = Correction(Change(key, mine, new), is_free)
        elif base and is_copy_of(mine, base):
            found |= _for_edited(base, as_stored(mine), new)

    for key, base in known.items():
        mine, successor = contents.by_id.get(key), successors.get(key, "")
        if key in shipped or mine is None or not is_copy_of(mine, base):
            continue
        # A merged entry goes only once the entry that takes its place is ready.
        heir = found.get(successor)
        is_ready = heir.is_automatic if heir else not successor or successor in contents.by_id
        is_automatic = is_ready and baselines.is_untouched(mine)
        found[key] = Correction(Change(key, mine, None), is_automatic, successor)
    return list(found.values())


def _for_edited(base: Entry, mine: Entry, new: Entry) -> dict[str, Correction]:
    """The operator's wordings stay. So does their review, if the answer does."""
    overwrites = tuple(merge(base, new, mine).conflicts)
    merged = edited(mine, merge(base, new, mine, keep_mine=overwrites).entry)
    change = Change(mine.id, mine, merged)
    return {mine.id: Correction(change, False, overwrites=overwrites)} if merged != mine else {}


def accept(
    repository: ContentRepository, contents: Contents, chosen: Sequence[Correction], author: str
) -> int | None:
    """What was taught to a merged entry moves to its successor."""
    wanted, baselines = {one.change.key: one.change for one in chosen}, read_baselines(repository)
    for one in chosen:
        old, stored = one.change.before, contents.by_id.get(one.successor)
        heir = wanted[one.successor].after if one.successor in wanted else stored
        if isinstance(old, Entry) and isinstance(heir, Entry):
            base = baselines.current[old.id]
            taught = (text for text in old.phrasings if text not in base.phrasings)
            barred = (text for text in old.not_for if text not in base.not_for)
            heir = replace(
                heir, alternates=(*heir.alternates, *taught), not_for=(*heir.not_for, *barred)
            )
            wanted[heir.id] = Change(heir.id, stored, tidied(heir))
    whole, _ = consistent(contents, list(wanted.values()))
    about = chosen[0].change.key if len(chosen) == 1 else f"{len(chosen):,} entries"
    note = f"Accepted the release's text for {about}"
    return repository.publish_starter(whole, _decided(chosen), author, note)


def decline(repository: ContentRepository, chosen: Sequence[Correction]) -> None:
    repository.publish_starter((), _decided(chosen), AUTHOR, NOTE)


def _decided(chosen: Sequence[Correction]) -> dict[str, Entry | None]:
    """The baselines after these are accepted or declined, so that they are not offered again."""
    shipped = stored_starter()
    return {one.change.key: shipped.get(one.change.key) for one in chosen}
