"""Writing, translating and retiring one entry."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlencode

from aiohttp import web

from bot.console import editing
from bot.console.forms import as_typed, boxes_of, with_same_meaning
from bot.console.previews import preview, sms_cost
from bot.console.request_context import RequestContext, Routes
from bot.content.contents import Change
from bot.content.drafts import DraftSummary
from bot.content.starter import as_stored
from core.errors import InputError
from core.faq.entry import Entry, EntryText
from core.faq.rules import new_id, question_key, tidied

routes = Routes()
_EMPTY = EntryText("", "")


def _opened(ctx: RequestContext) -> tuple[Entry | None, str]:
    """The entry as it was when the operator began, and the language that they are writing in."""
    key, known = ctx.query["id"], ctx.content.languages
    stored = editing.as_opened(ctx, ["entry"], [key]).by_id.get(key) if key else None
    return stored, editing.chosen_language(ctx, (*stored.languages, *known) if stored else known)


@routes.get("/faq/entry")
def edit(ctx: RequestContext) -> web.Response:
    return _form(ctx, "")


def _form(ctx: RequestContext, fault: str) -> web.Response:
    (stored, language), (summary, drafted) = _opened(ctx), editing.reopened(ctx)
    if (key := ctx.query["id"]) and not (stored or ctx.form):
        if successor := ctx.content.entry(key):
            return ctx.go("/faq/entry", "That entry was merged into this one.", id=successor.id)
        return ctx.go("/faq/history", "That entry is not in the FAQ now.", key=key)
    entry = drafted[0].after if drafted and isinstance(drafted[0].after, Entry) else stored
    is_original = not stored or language == stored.language
    written_in = entry.language if entry and is_original else language
    return editor_page(
        ctx,
        as_typed(entry.texts.get(written_in, _EMPTY) if entry else _EMPTY, ctx.form),
        language,
        summary.settles if summary else ctx.form.numbers("settles"),
        stored=stored,
        written_in=ctx.form["written_in"] or written_in,
        fault=fault.rpartition(".")[2],
        is_typed=bool(ctx.form or drafted),
    )


def editor_page(
    ctx: RequestContext,
    text: EntryText,
    language: str,
    settles: Sequence[int],
    *,
    stored: Entry | None = None,
    written_in: str = "",
    fault: str = "",
    is_typed: bool = False,
) -> web.Response:
    return ctx.page(
        "editor.html",
        boxes=boxes_of(text),
        stored=stored,
        language=language,
        written_in=written_in or language,
        settles=settles,
        fault=fault,
        is_typed=is_typed,
        editor=_address(stored, language, settles),
        base=editing.base_revision(ctx),
        back=editing.way_back(ctx),
        **preview(ctx, text, stored.id if stored else "", language),
    )


@routes.post("/faq/entry")
def save(ctx: RequestContext) -> web.Response:
    return editing.or_refused(ctx, _save, _form)


def _save(ctx: RequestContext) -> web.Response:
    (stored, language), settles = _opened(ctx), ctx.form.numbers("settles")
    if stored is None and ctx.query["id"]:
        raise InputError("That entry is not in the FAQ. Start a new entry with this text.")
    if stored and ctx.form["action"] == "retire":
        return _retire(ctx, stored, language)
    old = stored.texts.get(language, _EMPTY) if stored else _EMPTY
    text, name = tidied(as_typed(old, ctx.form)), ctx.content.language_name(language)
    if stored is None:
        taken = {key for one in ctx.content.entries.values() for key in (one.id, *one.former_ids)}
        key = new_id(text.question, taken.union(ctx.content.contents.baselines))
        new, note = Entry(id=key, language=language, texts={language: text}), f"Added {key}"
    else:
        new, note = stored.with_text(language, text), f"Translated {stored.id} into {name}"
        new = with_same_meaning(stored, new, language) if ctx.form["same"] else new
        note = f"Edited {stored.id}" if language == stored.language else note
    if (written_in := ctx.form["written_in"]) in {*ctx.content.languages} - new.texts.keys():
        new = new.in_language(written_in)
    remarks, address = _shared_wordings(ctx, new, old, text), _address(stored, language, settles)
    summary = DraftSummary(note, remarks, tuple(settles), editor=address)
    return editing.to_review(ctx, summary, [Change(new.id, stored, new)])


def _retire(ctx: RequestContext, entry: Entry, language: str) -> web.Response:
    """The whole entry, or one translation of it."""
    new, note = None, f"Retired {entry.id}"
    if language != entry.language:
        if language not in as_stored(entry).texts:
            raise InputError(
                "This translation comes with Botsa, so it cannot be removed. Correct it, or take "
                f"{language} out of BOTSA_LANGUAGES."
            )
        new = entry.with_text(language, None)
        note = f"Removed the {ctx.content.language_name(language)} of {entry.id}"
    return editing.to_review(ctx, DraftSummary(note), [Change(entry.id, entry, new)])


def _shared_wordings(
    ctx: RequestContext, edited: Entry, old: EntryText, new: EntryText
) -> tuple[str, ...]:
    added = set(map(question_key, new.phrasings)).difference(map(question_key, old.phrasings))
    return tuple(
        f'"{wording}" is also a way to ask "{entry.question}", so the bot cannot choose for it.'
        for entry in (ctx.content.contents.entries if added else ())
        for wording in entry.phrasings
        if entry.id != edited.id and question_key(wording) in added
    )[:10]


def _address(stored: Entry | None, language: str, settles: Sequence[int]) -> str:
    """One for each text and each gap, so that what was typed for one is kept apart."""
    named = {"gap": str(min(settles))} if settles else {}
    if stored:
        named = {"id": stored.id} | ({"language": language} if language != stored.language else {})
    return f"/faq/entry?{urlencode(named)}"


@routes.post("/faq/check", "operator")
def check(ctx: RequestContext) -> web.Response:
    text = replace(_EMPTY, question=ctx.form["question"], answer=ctx.form["answer"])
    return ctx.part("preview.html", **preview(ctx, text, ctx.query["id"], ctx.query["language"]))


@routes.post("/length", "operator")
def length(ctx: RequestContext) -> web.Response:
    """Of an operator's reply, or of the boxes that `of` names, which are sent as one message."""
    typed = " ".join(ctx.form[name].strip() for name in ctx.query.get("of", "text").split()[:2])
    return ctx.part("length.html", **sms_cost(typed))
