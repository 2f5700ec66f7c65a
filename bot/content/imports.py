"""What importing an FAQ file would do to the stored FAQ, starter entries included."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bot.content.contents import Change, Contents
from bot.content.repository import ContentRepository
from bot.content.starter import as_stored, is_copy_of
from bot.settings import Settings
from core.errors import InputError
from core.faq.entry import Entry
from core.faq.files import FaqFile, parse_faq, write_faq
from core.faq.formats.draft import Draft
from core.faq.language_codes import language_code
from core.faq.pairing import merged_away, only_translates, pair_up
from core.faq.rows import FIELDS, Row, applied, new_entry, version_of
from core.faq.rules import new_id, question_key
from core.languages import UNKNOWN
from core.row_languages import detect_languages
from core.tables.limits import listing

_NOTES = {
    "removed": "Removed here since the export; only replacing the FAQ brings back",
    "unknown": "Nothing retired, as no entry has the id or question of",
    "renamed": "Added under new ids, as other entries have these numbers",
    "merged": "Skipped, as they were merged into other entries of the file",
    "heirs": "Read under the id of the entry that they were merged into",
    "alone": "Added as entries of their own, as no stored entry has their id",
    "rivals": "Starter entries removed, as the file asks the same",
    "edited": "Starter entries that stay, as they were edited here",
    "absent": "Not in the file, and they stay in the FAQ",
    "newer": "Changed here since the export. Those changes stay",
    "foreign": "Exported by another installation or release, so check that they undo no correction",
    "reviews": "Not marked as reviewed, as that review was of other words. Give a new name or date",
}


@dataclass(frozen=True, slots=True)
class Options:
    replace: bool = False  # remove what is not in the file, and take the file as it is
    starter: str = ""  # "keep" even when replacing, or "remove" those that nobody has changed
    skip_faulty: bool = False
    language: str = ""  # of the rows that name none


@dataclass(slots=True)
class Import:
    changes: list[Change] = field(default_factory=list)  # from each entry as it was exported
    notes: list[str] = field(default_factory=list)
    unchanged: int = 0
    ends_starter: bool = False  # so the helpline may now be about another subject than HIV


def export(contents: Contents, name: str) -> bytes:
    """Each entry's version lets a later import tell the file's edits from colleagues'."""
    versions = {entry.id: version_of(as_stored(entry)) for entry in contents.entries}
    return write_faq(contents.entries, name, contents.default_language, versions)


def read_file(settings: Settings, data: bytes | Draft, name: str, options: Options) -> FaqFile:
    stated, default = language_code(options.language), settings.languages[0]
    if options.language and not stated:
        raise InputError(f'"{options.language[:40]}" is not a language. Use a code such as sw.')
    detect = (
        None if stated else partial(detect_languages, default, settings.private_folder("index"))
    )
    return parse_faq(data, name, stated or default, detect, skip_faulty=options.skip_faulty)


def plan_import(
    repository: ContentRepository,
    contents: Contents,
    file: FaqFile,
    options: Options,
    author: str,
    note: str,
) -> Import:
    """`author` and `note` are those of the revision that it will become."""
    plan = Import()
    named: dict[str, list[str]] = {name: [] for name in _NOTES}
    translates = only_translates(contents.entries, file)
    if translates:
        options = replace(options, replace=False, starter="keep")
    starters = {e.id for e in contents.entries if _is_starter(contents, e)}
    untouched = {key for key in starters if contents.is_untouched(contents.by_id[key])}
    unwanted = starters if options.replace else untouched if options.starter else set()
    unwanted = set() if options.starter == "keep" else unwanted
    pairs = pair_up(contents.entries, file, unwanted, translates=translates)
    bases, by_others = _as_exported(repository, contents, file, author, note)
    dropping = {row.language for rows in file.rows.values() for row in rows if options.replace}
    # A starter's id is never handed out, or its translations and corrections would follow it.
    used = {*contents.baselines, *(k for e in contents.entries for k in (e.id, *e.former_ids))}
    taken, named["merged"] = used | file.rows.keys(), merged_away(contents.entries, file)

    for key in filter(lambda key: key not in named["merged"], file.rows):
        rows, old, base = file.rows[key], pairs.get(key), bases.get(key)
        if old is None:
            if rows[0].retire:
                named["unknown"] += [] if base else [key]
            elif base and not options.replace and applied(base, rows) == base:
                named["removed"].append(key)
            else:
                entry = new_entry(rows)
                if key in contents.by_id or (key in used and key in file.without_id):
                    named["renamed"] += [] if key in file.without_id else [key]
                    entry = replace(entry, id=new_id(entry.question, taken))
                    taken.add(entry.id)
                named["alone"] += [entry.id] if translates else []
                plan.changes.append(Change(entry.id, None, entry))
            continue
        start = base if base and base.id == old.id else old
        if key in file.unnamed:
            start, rows = _in_stored_language(start, rows[0], options.language, contents)
        if old.id in unwanted and _rewrites(rows, contents.baselines[old.id]):
            rows = [replace(row, columns=row.columns.union(FIELDS)) for row in rows]
        is_retired = any(row.retire and row.language == start.language for row in rows)
        new = None if is_retired else applied(start, rows, dropping)
        # An entry that only this same file has changed needs no merge.
        is_merged = key in by_others and not options.replace
        if new == old or (is_merged and new == base):
            plan.unchanged += 1
        else:
            plan.changes.append(Change(old.id, start if is_merged else old, new))
            named["foreign"] += [key] if key in bases and not base else []
        named["newer"] += [key] if is_merged else []
        named["heirs"] += [f"{key} as {old.id}"] if key in old.former_ids else []
        texts = new.texts if new else {}
        if any(r.reviewer and r.language in texts and not texts[r.language].reviewed for r in rows):
            named["reviews"].append(key)

    asked = {question_key(c.after.question) for c in plan.changes if c.verb == "added"}
    gone = staying = 0
    for entry in _absent(contents, pairs.values(), file.skipped):
        is_rival = entry.id in untouched and question_key(entry.question) in asked
        if entry.id in unwanted or is_rival or (options.replace and entry.id not in starters):
            plan.changes.append(Change(entry.id, entry, None))
            gone += entry.id in unwanted
            named["rivals"] += [entry.id] if is_rival and entry.id not in unwanted else []
        elif entry.id not in starters:
            named["absent"] += [] if translates else [entry.question]
        elif options.starter == "remove":
            named["edited"].append(entry.id)
        else:
            staying += not options.starter
    plan.ends_starter = bool(gone)
    plan.notes += [*file.notes, *(one for k, v in named.items() for one in listing(_NOTES[k], v))]
    plan.notes += _general_notes(translates, gone, staying)
    return plan


def _general_notes(translates: bool, gone: int, staying: int) -> Iterator[str]:
    if translates:
        yield "This file holds translations of stored entries, so it removes nothing."
    if staying:
        yield f"Starter entries that stay, since you did not ask to remove them: {staying:,}."
    if gone:
        yield (
            f"Starter entries removed: {gone:,}. The bot's own texts and safety texts stay as they "
            "are. They speak of clinics: reword them in the console, or with `botsa content`."
        )


def _is_starter(contents: Contents, entry: Entry) -> bool:
    return entry.id in contents.baselines and is_copy_of(entry, contents.baselines[entry.id])


def _rewrites(rows: Sequence[Row], starter: Entry) -> bool:
    """If so, the starter's source, topic and wordings are not this answer's."""
    return all(row.answer != starter.original.answer for row in rows)


def _in_stored_language(
    entry: Entry, row: Row, stated: str, contents: Contents
) -> tuple[Entry, list[Row]]:
    """For a row that names no language. One that the operator stated corrects the stored one."""
    for words in (lambda text: text.answer, lambda text: question_key(text.question)):
        for language in (
            code for code in entry.languages if words(entry.texts[code]) == words(row)
        ):
            if stated and language == entry.language and row.language not in entry.texts:
                return entry.in_language(row.language), [row]
            return entry, [replace(row, language=language)]
    is_found = stated or row.language not in (contents.default_language, UNKNOWN)
    is_own = is_found or row.language in entry.texts or "language" in row.columns
    return entry, [row if is_own else replace(row, language=entry.language)]


def _absent(contents: Contents, paired: Collection[Entry], skipped: Sequence[Row]) -> list[Entry]:
    """A row that was skipped for a fault is still in the file."""
    ids = {*(entry.id for entry in paired), *(row.id for row in skipped)}
    asked = {question_key(row.question) for row in skipped}
    return [
        e for e in contents.entries if e.id not in ids and question_key(e.question) not in asked
    ]


def _as_exported(
    repository: ContentRepository, contents: Contents, file: FaqFile, author: str, note: str
) -> tuple[Mapping[str, Entry | None], set[str]]:
    """The entries that have changed since the export, as they were. None where that is unknown.

    With them, the ids of those that anything but an import of this same file has changed.
    """

    def is_exported(key: str, entry: Entry | None) -> bool:
        return entry is not None and version_of(as_stored(entry)) == versions[key]

    given = ((key, row.version) for key, rows in file.rows.items() for row in reversed(rows))
    versions = {key: version for key, version in given if version and key not in file.without_id}
    bases = dict[str, Entry | None].fromkeys(
        key for key in versions if not is_exported(key, contents.by_id.get(key))
    )
    by_others: set[str] = set()
    for revision, change in repository.past(contents, list(bases)):
        if is_exported(change.key, change.before):
            bases[change.key] = change.before
            by_others.discard(change.key)
        is_own = revision.author == author and f"{revision.note}:".startswith(f"{note}:")
        if bases[change.key] and not is_own:
            by_others.add(change.key)
    return bases, by_others
