"""Publishing wording that an operator has accepted, and keeping it as regression cases."""

from collections.abc import Sequence
from dataclasses import replace

from bot.console.rendering import counted
from bot.console.request_context import RequestContext
from bot.content.contents import Change
from bot.content.drafts import DraftSummary, save_draft
from bot.content.kinds import OutOfScope
from bot.content.publishing import publish
from bot.content.urgent import mark_ordinary, mark_urgent
from bot.store.cases import add_cases
from bot.store.gaps import settle
from bot.store.opening_hours import stored_hours
from core.errors import InputError
from core.faq.entry import Entry
from core.faq.rules import question_key, tidied
from core.text.tokens import parse


def teach_entry(
    ctx: RequestContext, entry_id: str, texts: Sequence[str], settles: Sequence[int]
) -> None:
    entry = ctx.content.entry(entry_id)
    if entry is None:
        raise InputError("Choose the entry that answers this.")
    taught = entry
    for wording in texts:
        taught = _edit_text(ctx, taught, wording, is_right=True)
    changes = [Change(entry.id, entry, taught), *_withdrawn(ctx, texts, entry.id)]
    _publish(ctx, changes, f"Taught {counted(len(texts), 'wording')} to {entry.id}")
    keep_as_cases(ctx, texts, entry.id, settles)


def teach_not_for(ctx: RequestContext, entry_id: str, text: str) -> None:
    """Publish a text as one that the entry must not answer."""
    entry, text = ctx.content.entry(entry_id), " ".join(text.split())
    if entry is None or not text:
        raise InputError("The wording is empty." if entry else "That entry has been retired.")
    taught = _edit_text(ctx, _without(entry, [text]), text, is_right=False)
    _publish(ctx, [Change(entry.id, entry, taught)], f"Taught {entry.id} what not to answer")


def rule_out(ctx: RequestContext, texts: Sequence[str], settles: Sequence[int]) -> None:
    contents = ctx.content.contents
    lines = tuple(dict.fromkeys([*contents.get(OutOfScope).questions, *texts]))
    changes = [contents.change_to("", OutOfScope(lines)), *_withdrawn(ctx, texts)]
    _publish(ctx, changes, f"Marked {counted(len(texts), 'wording')} as out of scope")
    keep_as_cases(ctx, texts, "", settles)


def _edit_text(ctx: RequestContext, entry: Entry, wording: str, *, is_right: bool) -> Entry:
    """Add the wording to the entry's text in the wording's own language, where it has one."""
    language = language_of(ctx, wording)
    language = language if language in entry.texts else entry.language
    text = entry.texts[language]
    others = tuple(one for one in text.not_for if question_key(one) != question_key(wording))
    new = (
        replace(text, alternates=(*text.alternates, wording), not_for=others)
        if is_right
        else replace(text, not_for=(*others, wording))
    )
    return entry.with_text(language, tidied(new))


def language_of(ctx: RequestContext, wording: str) -> str:
    """The default one, for a wording in a language that no reply can be in."""
    language = ctx.worker.reloader.current.require_engine().screen(parse(wording)).language
    return language if language in ctx.content.contents.spoken else ctx.content.languages[0]


def _withdrawn(ctx: RequestContext, texts: Sequence[str], but: str = "") -> list[Change]:
    """A wording belongs to one entry: in two, the matcher could not choose between them."""
    others = (entry for entry in ctx.content.contents.entries if entry.id != but)
    return [Change(old.id, old, new) for old in others if (new := _without(old, texts)) is not old]


def _without(entry: Entry, texts: Sequence[str]) -> Entry:
    keys = set(map(question_key, texts))
    for language, text in entry.texts.items():
        if question_key(text.question) in keys:
            raise InputError(
                f'"{text.question}" is the question of an entry in the FAQ. '
                "Leave that wording out, or edit that entry first."
            )
        kept = tuple(one for one in text.alternates if question_key(one) not in keys)
        if kept != text.alternates:
            entry = entry.with_text(language, replace(text, alternates=kept))
    return entry


def _publish(ctx: RequestContext, changes: Sequence[Change], note: str) -> None:
    publish(ctx.repository, changes, ctx.operator.name, note)
    ctx.record(note)


def draft_urgency(
    ctx: RequestContext, part: str, texts: Sequence[str], settles: Sequence[int]
) -> str:
    """`part` is "ordinary" or "category.NAME". It bears on safety, so it is reviewed first."""
    contents, category = ctx.content.contents, part.removeprefix("category.")
    if part == "ordinary":
        changes, note = mark_ordinary(contents, texts), "Marked messages as not urgent"
    else:
        changes = mark_urgent(contents, category, texts, language_of(ctx, texts[0]))
        note = f"Marked messages as urgent: {category}"
    return save_draft(ctx.database, contents, DraftSummary(note, settles=tuple(settles)), changes)


def keep_as_cases(
    ctx: RequestContext, texts: Sequence[str], expected: str, settles: Sequence[int]
) -> None:
    with ctx.database.write() as connection:
        add_cases(ctx.database, connection, texts, expected, ctx.operator.name)
    # A staffed helpline has promised each of these people a reply, so they stay in the inbox.
    settle(ctx.database, settles, close=not (ctx.settings.staffed or stored_hours(ctx.database)))
