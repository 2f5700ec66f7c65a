"""Publishing wording that an operator has accepted, and keeping it as regression cases."""

from collections.abc import Sequence
from dataclasses import replace

from bot.console.rendering import counted
from bot.console.request_context import RequestContext
from bot.content.contents import Change
from bot.content.documents import text_of
from bot.content.drafts import DraftSummary, save_draft
from bot.content.languages import with_text
from bot.content.publishing import publish_merged
from bot.store.cases import add_cases
from bot.store.gaps import settle
from bot.store.opening_hours import stored_hours
from core.errors import InputError
from core.faq.entry import Entry
from core.faq.rules import checked, question_key
from core.text.tokens import parse
from core.urgent.editing import mark_ordinary, mark_urgent


def teach_entry(
    ctx: RequestContext, entry_id: str, texts: Sequence[str], settles: Sequence[int]
) -> None:
    entry = ctx.content.entry(entry_id)
    if entry is None:
        raise InputError("Choose the entry that answers this.")
    taught = entry
    for wording in texts:
        taught = _edit_text(ctx, taught, wording, is_right=True)
    changes = [Change(entry.id, entry, checked(taught)), *_withdrawn(ctx, texts, entry.id)]
    _publish(ctx, changes, f"Taught {counted(len(texts), 'wording')} to {entry.id}")
    keep_as_cases(ctx, texts, entry.id, settles)


def teach_not_for(ctx: RequestContext, entry_id: str, text: str) -> None:
    """Publish a text as one that the entry must not answer."""
    entry, text = ctx.content.entry(entry_id), " ".join(text.split())
    if entry is None or not text:
        raise InputError("The wording is empty." if entry else "That entry has been retired.")
    taught = checked(_edit_text(ctx, _without(entry, [text]), text, is_right=False))
    _publish(ctx, [Change(entry.id, entry, taught)], f"Taught {entry.id} what not to answer")


def rule_out(ctx: RequestContext, texts: Sequence[str], settles: Sequence[int]) -> None:
    contents = ctx.content.contents
    lines = list(dict.fromkeys([*contents.knowledge.out_of_scope, *texts]))
    changes = [contents.change_to("out-of-scope", text_of(lines)), *_withdrawn(ctx, texts)]
    _publish(ctx, changes, f"Marked {counted(len(texts), 'wording')} as out of scope")
    keep_as_cases(ctx, texts, "", settles)


def _edit_text(ctx: RequestContext, entry: Entry, wording: str, *, is_right: bool) -> Entry:
    """Add the wording to the entry's text in the wording's own language, where it has one."""
    language = ctx.worker.reloader.current.require_engine().screen(parse(wording)).language
    text = entry.translation(language) or entry
    others = tuple(one for one in text.not_for if question_key(one) != question_key(wording))
    new = (
        replace(text, alternates=(*text.alternates, wording), not_for=others)
        if is_right
        else replace(text, not_for=(*others, wording))
    )
    return new if text is entry else with_text(entry, new, language)


def _withdrawn(ctx: RequestContext, texts: Sequence[str], but: str = "") -> list[Change]:
    """A wording belongs to one entry: in two, the matcher could not choose between them."""
    others = (entry for entry in ctx.content.contents.entries if entry.id != but)
    return [Change(old.id, old, new) for old in others if (new := _without(old, texts)) is not old]


def _without(entry: Entry, texts: Sequence[str]) -> Entry:
    keys = set(map(question_key, texts))
    if question_key(entry.question) in keys:
        raise InputError(
            f'"{entry.question}" is the question of an entry in the FAQ. '
            "Leave that wording out, or edit that entry first."
        )
    kept = tuple(text for text in entry.alternates if question_key(text) not in keys)
    translations = tuple(_without(text, texts) for text in entry.translations)
    if (kept, translations) == (entry.alternates, entry.translations):
        return entry
    return replace(entry, alternates=kept, translations=translations)


def _publish(ctx: RequestContext, changes: Sequence[Change], note: str) -> None:
    publish_merged(ctx.repository, changes, ctx.operator.name, note)
    ctx.record(note)


def draft_urgency(
    ctx: RequestContext, part: str, texts: Sequence[str], settles: Sequence[int]
) -> str:
    """`part` is "ordinary" or "category.NAME". It bears on safety, so it is reviewed first."""
    contents, category = ctx.content.contents, part.removeprefix("category.")
    document = contents.document("urgent")
    if part == "ordinary":
        new, note = mark_ordinary(document, texts), "Marked messages as not urgent"
    else:
        new, note = mark_urgent(document, category, texts), f"Marked messages as urgent: {category}"
    summary = DraftSummary(note, settles=tuple(settles))
    return save_draft(ctx.database, summary, [contents.change_to("urgent", new)])


def keep_as_cases(
    ctx: RequestContext, texts: Sequence[str], expected: str, settles: Sequence[int]
) -> None:
    with ctx.database.write() as connection:
        add_cases(ctx.database, connection, texts, expected, ctx.operator.name)
    # A staffed helpline has promised each of these people a reply, so they stay in the inbox.
    settle(ctx.database, settles, close=not (ctx.settings.staffed or stored_hours(ctx.database)))
