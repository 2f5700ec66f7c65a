"""What importing an FAQ file would do to the stored FAQ, starter entries included."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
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
from core.languages import ENGLISH, UNKNOWN
from core.row_languages import detect_languages
from core.tables.limits import listing

_NOTES = {
    "removed": "Removed here since the export; only replacing the FAQ brings back",
    "unknown": "Nothing retired, as no entry has the id or question of",
    "shipped": "Translations not retired, as they come with Botsa and follow BOTSA_LANGUAGES",
    "renamed": "Added under new ids, as other entries have these numbers",
    "merged": "Skipped, as they were merged into other entries of the file",
    "heirs": "Read as the entry that they were merged into",
    "alone": "Added as entries of their own, as no stored entry has their id",
    "rivals": "Starter entries removed, as the file asks the same",
    "edited": "Starter entries that stay, as they were edited here",
    "absent": "Not in the file, and they stay in the FAQ",
    "newer": "Changed here since the export. Those changes stay, unless you choose otherwise",
    "foreign": "Exported by another installation or release, so check that they undo no correction",
    "reviews": "Not marked as reviewed, as that review was of other words. Give a new name or date",
}


@dataclass(frozen=True, slots=True)
class Options:
    replace: bool = False  # remove what is not in the file, and take the file as it is
    starter: str = ""  # "keep" even when replacing, or "remove" those that nobody has changed
    skip_faulty: bool = False
    language: str = ""  # of the rows that name none


@dataclass(frozen=True, slots=True)
class Import:
    changes: list[Change]  # each starts from the entry as it was exported, if that is known
    notes: list[str]
    unchanged: int
    ends_starter: bool  # so the helpline may now be about another subject than HIV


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
    file = parse_faq(data, name, stated or default, detect, skip_faulty=options.skip_faulty)
    return replace(file, without_language=frozenset()) if stated else file


def plan_import(
    repository: ContentRepository, contents: Contents, file: FaqFile, options: Options
) -> Import:
    planner = _Planner(contents, file, options, _as_exported(repository, contents, file))
    return planner.plan()


class _Planner:
    def __init__(
        self, contents: Contents, file: FaqFile, options: Options, bases: Mapping[str, Entry | None]
    ) -> None:
        self.is_translation = only_translates(contents.entries, file)
        if self.is_translation:
            options = replace(options, replace=False, starter="keep")
        self.contents, self.file, self.options, self.bases = contents, file, options, bases
        self.named = defaultdict[str, list[str]](list)  # by their note's key in _NOTES
        known = contents.baselines
        self.starters = {
            e.id for e in contents.entries if e.id in known and is_copy_of(e, known[e.id])
        }
        self.unwanted = set(filter(self._is_unwanted, self.starters))
        # A starter's id is never handed out, or its translations and corrections would follow it.
        self.used = {*known, *(key for e in contents.entries for key in (e.id, *e.former_ids))}
        self.taken = self.used | file.rows.keys()
        self.replaced = {r.language for rows in file.rows.values() for r in rows if options.replace}

    def _is_unwanted(self, key: str) -> bool:
        if self.options.replace:
            return self.options.starter != "keep"
        return self.options.starter == "remove" and self._is_untouched(key)

    def _is_untouched(self, key: str) -> bool:
        return self.contents.is_untouched(self.contents.by_id[key])

    def plan(self) -> Import:
        entries, file = self.contents.entries, self.file
        pairs = pair_up(entries, file, self.unwanted, is_translation=self.is_translation)
        self.named["merged"] = merged_away(entries, file)
        merged = set(self.named["merged"])
        wanted = (
            self._updated(key, pairs[key]) if key in pairs else self._added(key)
            for key in file.rows
            if key not in merged
        )
        changes = [one for one in wanted if one]
        unchanged = len(pairs) - sum(one.before is not None for one in changes)
        asked = {question_key(one.after.question) for one in changes if one.before is None}
        absent = _absent(self.contents, pairs.values(), file.skipped)
        gone = {entry.id: entry for entry in absent if self._goes(entry, asked)}
        changes += [Change(key, entry, None) for key, entry in gone.items()]
        removed = len(gone.keys() & self.unwanted)
        staying = sum(entry.id in self.starters and entry.id not in gone for entry in absent)
        return Import(changes, list(self._notes(removed, staying)), unchanged, bool(removed))

    def _added(self, key: str) -> Change | None:
        rows, base = self.file.rows[key], self.bases.get(key)
        if rows[0].retire:
            if not base:
                self.named["unknown"].append(key)
            return None
        if base and not self.options.replace and applied(base, rows) == base:
            self.named["removed"].append(key)
            return None
        entry, is_given = new_entry(rows), key not in self.file.without_id
        if key in (self.contents.by_id if is_given else self.used):
            entry = replace(entry, id=new_id(entry.question, self.taken))
            self.taken.add(entry.id)
            if is_given:
                self.named["renamed"].append(key)
        if self.is_translation:
            self.named["alone"].append(entry.id)
        return Change(entry.id, None, entry)

    def _updated(self, key: str, old: Entry) -> Change | None:
        """The rows are read against the exported entry, so that an untouched cell says nothing."""
        rows, base = self.file.rows[key], self.bases.get(key)
        start = base if base and base.id == old.id else old
        if key in self.file.without_language:
            rows = [replace(rows[0], language=self._stored_language(start, rows[0]))]
        usual = self.contents.baselines[old.id].original if old.id in self.unwanted else None
        if usual and all(row.answer != usual.answer for row in rows):
            # The starter's source, topic and wordings were for another answer.
            rows = [replace(row, columns=row.columns.union(FIELDS)) for row in rows]
        new = None
        if not any(row.retire and row.language == start.language for row in rows):
            new = applied(self._relabelled(start, rows[0]), rows, self.replaced)
        before = old if self.options.replace else start
        unmarked = (r for r in rows if new and not r.retire and not new.texts[r.language].reviewed)
        shipped = old.texts.keys() - as_stored(old).texts.keys()
        for note, applies in (
            ("newer", before is not old),
            ("shipped", new is not None and any(r.retire and r.language in shipped for r in rows)),
            ("heirs", key in old.former_ids),
            ("foreign", key in self.bases and not base and new != old),
            ("reviews", any(row.reviewer for row in unmarked)),
        ):
            self.named[note] += [key] * applies
        return None if new in (old, before) else Change(old.id, before, new)

    def _stored_language(self, entry: Entry, row: Row) -> str:
        """For a row that names none: that of the text that it repeats, or else its own."""
        for words in (lambda text: text.answer, lambda text: question_key(text.question)):
            for language in entry.languages:
                if words(entry.texts[language]) == words(row):
                    return language
        is_found = row.language not in (self.contents.default_language, UNKNOWN)
        is_own = is_found or row.language in entry.texts or "language" in row.columns
        return row.language if is_own else entry.language

    def _relabelled(self, entry: Entry, row: Row) -> Entry:
        """The same words under a stated language correct the one that Botsa had found for them."""
        is_found = entry.language not in (*self.contents.configured, ENGLISH)
        is_repeat = row.language not in entry.texts and row.wording == entry.original.wording
        is_wrong = self.options.language and is_found and is_repeat
        return entry.in_language(row.language) if is_wrong else entry

    def _goes(self, entry: Entry, asked: Collection[str]) -> bool:
        """For an entry that is not in the file. `asked` holds the questions of the new ones."""
        if entry.id not in self.starters:
            if not (self.options.replace or self.is_translation):
                self.named["absent"].append(entry.question)
            return self.options.replace
        if entry.id in self.unwanted:
            return True
        if question_key(entry.question) in asked and self._is_untouched(entry.id):
            self.named["rivals"].append(entry.id)
            return True
        if self.options.starter == "remove":
            self.named["edited"].append(entry.id)
        return False

    def _notes(self, removed: int, staying: int) -> Iterator[str]:
        yield from self.file.notes
        for name, note in _NOTES.items():
            yield from listing(note, self.named[name])
        if self.is_translation:
            yield "This file holds translations of stored entries, so it removes nothing."
        if staying and not self.options.starter:
            yield f"Starter entries that stay, since you did not ask to remove them: {staying:,}."
        if removed:
            yield (
                f"Starter entries removed: {removed:,}. The bot's own texts and safety texts stay "
                "as they are. They speak of clinics: reword them in the console, or with "
                "`botsa content`."
            )


def _absent(contents: Contents, paired: Collection[Entry], skipped: Sequence[Row]) -> list[Entry]:
    """A row that was skipped for a fault is still in the file."""
    ids = {*(entry.id for entry in paired), *(row.id for row in skipped)}
    asked = {question_key(row.question) for row in skipped}
    return [
        e for e in contents.entries if e.id not in ids and question_key(e.question) not in asked
    ]


def _as_exported(
    repository: ContentRepository, contents: Contents, file: FaqFile
) -> dict[str, Entry | None]:
    """The entries that have changed since the export, as they were. None where that is unknown."""

    def is_exported(key: str, entry: Entry | None) -> bool:
        return entry is not None and version_of(as_stored(entry)) == versions[key]

    given = ((key, row.version) for key, rows in file.rows.items() for row in reversed(rows))
    versions = {key: version for key, version in given if version and key not in file.without_id}
    changed = [key for key in versions if not is_exported(key, contents.by_id.get(key))]
    past = (one for one in repository.past(contents, changed) if is_exported(one.key, one.before))
    return dict.fromkeys(changed) | {one.key: one.before for one in past}
