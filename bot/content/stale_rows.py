"""Cells of an imported file that nobody edited, and that would undo something if believed."""

from collections.abc import Mapping
from dataclasses import replace

from bot.content.contents import Contents
from bot.content.starter import earlier_starter, is_copy_of, shipped_entries
from core.faq.editing import is_same_review
from core.faq.entry import Entry
from core.faq.files import FaqFile
from core.faq.rules import tidied
from core.faq.updating import language_of, stored_language
from core.tables.limits import listing

_TEXTS = ("question", "answer", "topic", "source")


def with_corrections(file: FaqFile, contents: Contents, *, restores: bool) -> FaqFile:
    """An export with no `export_version` must not bring back starter texts that were corrected.

    What the operator wrote in it stands. `restores` says that later edits here are to be undone.
    """
    earlier = earlier_starter("0001")
    by_answer = {entry.answer: entry for entry in earlier.values()}
    shipped = {key: e for e in shipped_entries().values() for key in (*e.former_ids, e.id)}
    rows, corrected, unreviewed, copies = [], [], [], 0
    for row in file.entries:
        old = by_answer.get(row.answer) if row.id in file.without_id else earlier.get(row.id)
        new = old and shipped.get(old.id)
        if not (old and new and is_copy_of(row, old)) or row.id in file.versions:
            rows.append(row)
            continue
        stored, copies = contents.entry(old.id) or new, copies + 1
        if restores and stored.answer not in (old.answer, row.answer):
            stored = replace(new, reviewed=stored.reviewed if stored.answer == new.answer else "")
        rows.append(_corrected(row, old, new, stored))
        if rows[-1].answer != row.answer:
            corrected.append(row.id)
            unreviewed += [row.id] if row.reviewed and not rows[-1].reviewed else []
    notes = (
        *listing("Old starter answers not taken, as they have been corrected since", corrected),
        *listing("Reviews not taken, as they were of those old answers", unreviewed),
    )
    # Nobody left the newer entries out of such an export, so replacing the FAQ spares them.
    newer = [e for e in contents.entries if e.id in shipped and e.id not in earlier]
    skipped = (*file.skipped, *(newer if corrected and 2 * copies > len(earlier) else ()))
    return replace(file, entries=tuple(rows), notes=(*file.notes, *notes), skipped=skipped)


def _corrected(row: Entry, old: Entry, new: Entry, stored: Entry) -> Entry:
    added = set(new.phrasings).difference(old.phrasings)
    if row.answer == new.answer != old.answer or (added and added <= {*row.phrasings}):
        return row  # it is of this release
    dropped = set(old.phrasings).difference(new.phrasings, stored.phrasings)
    texts = {
        field: getattr(stored, field)
        for field in _TEXTS
        if getattr(row, field) == getattr(old, field) != getattr(new, field)
    }
    result = replace(row, **texts)
    wanted = {*row.alternates, *added, *({row.question} & {*stored.alternates})} - dropped
    kept = (text for text in stored.alternates if text in wanted)
    own = (text for text in row.alternates if text not in dropped)
    reviewed = row.reviewed if result.answer == row.answer else stored.reviewed
    return tidied(replace(result, alternates=(*kept, *own), reviewed=reviewed))


def with_current_marks(file: FaqFile, contents: Contents, exported: Mapping[str, Entry]) -> FaqFile:
    """A new answer cleared a review and outdated translations, but its file still says otherwise.

    `exported` holds the entries that an earlier import of this file changed, as they were before.
    """

    def marked(text: Entry, was: Entry, stored: Entry) -> Entry:
        language = stored_language(text, stored, file)
        then, now = (
            next((t for t in (e, *e.translations) if language_of(t, file) == language), None)
            for e in (was, stored)
        )
        if not (then and now):
            return text
        is_spent = text.answer != then.answer and is_same_review(text.reviewed, then.reviewed)
        return replace(
            text,
            reviewed="" if is_spent else text.reviewed,
            outdated=now.outdated if text.outdated == then.outdated else text.outdated,
        )

    def current(row: Entry) -> Entry:
        was, stored = exported.get(row.id), contents.by_id.get(row.id)
        if not (was and stored):
            return row
        translations = tuple(marked(text, was, stored) for text in row.translations)
        return replace(marked(row, was, stored), translations=translations)

    return replace(file, entries=tuple(map(current, file.entries)))
