"""What the editors share: the state that a form was opened on, and sending it for review."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from aiohttp import web

from bot.console.request_context import RequestContext
from bot.content.contents import Change, Value
from bot.content.drafts import DraftSummary, draft_changes, draft_summary, save_draft
from bot.content.publishing import prepare
from core.errors import InputError
from core.faq.entry import Entry


class BoxError(InputError):
    """The fault is in one box of a form."""

    def __init__(self, box: str, message: str) -> None:
        super().__init__(message)
        self.box = box


def base_revision(ctx: RequestContext) -> int:
    """The newest revision that the operator had seen when they began."""
    if "base" in ctx.form:
        return ctx.form.number("base")
    summary = reopened(ctx)
    return summary.base if summary else ctx.content.contents.revision


def entry_as_opened(ctx: RequestContext, entry_id: str) -> Entry | None:
    entry = _as_opened(ctx, "entry", entry_id, ctx.content.entries.get(entry_id))
    return ctx.content.contents.served(entry) if isinstance(entry, Entry) else None


def document_as_opened(ctx: RequestContext, name: str) -> str | None:
    text = _as_opened(ctx, "document", name, ctx.content.contents.documents.get(name))
    return text if isinstance(text, str) else None


def _as_opened(ctx: RequestContext, kind: str, key: str, now: Value) -> Value:
    later = ctx.repository.past(kind, [key], since=base_revision(ctx))
    return next((change.before for _, change in later), now)


def reopened(ctx: RequestContext) -> DraftSummary | None:
    """The draft that "Edit again" names, while it is there."""
    try:
        with ctx.database.read() as connection:
            return draft_summary(connection, ctx.query["draft"]) if ctx.query["draft"] else None
    except InputError:
        return None


def reopened_change(ctx: RequestContext) -> Change | None:
    summary = reopened(ctx)
    if not (summary and summary.editable):
        return None
    with ctx.database.read() as connection:
        return draft_changes(connection, ctx.query["draft"])[0]


def chosen_language(ctx: RequestContext) -> str:
    """The engine may serve one that no row names, having found that the FAQ is written in it."""
    known = (*ctx.content.languages, *ctx.worker.reloader.current.texts.served)
    return ctx.query["language"] if ctx.query["language"] in known else known[0]


def way_back(ctx: RequestContext) -> str:
    """The list that the operator came from. It is put after /console, so it leads nowhere else."""
    back = ctx.query["back"]
    return back if re.fullmatch(r"/[a-z/-]*([?#][!-~]{0,1000})?", back) else ""


def to_review(
    ctx: RequestContext, summary: DraftSummary, changes: Sequence[Change]
) -> web.Response:
    if refusal := prepare(ctx.content.contents, changes).refusal:
        raise InputError(refusal)
    summary = replace(summary, base=base_revision(ctx), back=summary.back or way_back(ctx))
    return ctx.go("/faq/review", draft=save_draft(ctx.database, summary, changes))


def or_refused(
    ctx: RequestContext,
    save: Callable[[RequestContext], web.Response],
    show: Callable[[RequestContext, str], web.Response],
) -> web.Response:
    """Saves, or shows the form again with the box at fault marked."""
    try:
        return save(ctx)
    except BoxError as error:
        ctx.error = str(error)
        return show(ctx, error.box)
