"""What the editors share: the content that a form was opened on, and sending it for review."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from aiohttp import web

from bot.console.request_context import RequestContext
from bot.content.checks import Refused
from bot.content.contents import Change, Contents
from bot.content.drafts import DraftSummary, draft_changes, draft_summary, save_draft
from bot.content.publishing import prepare
from bot.content.repository import changes_of
from core.errors import InputError


def base_revision(ctx: RequestContext) -> int:
    """The newest revision that the operator had seen when they began."""
    if "base" in ctx.form:
        return ctx.form.number("base")
    summary, _ = reopened(ctx)
    return summary.base if summary else ctx.content.contents.revision


def as_opened(ctx: RequestContext, kinds: Collection[str], keys: Collection[str] = ()) -> Contents:
    return ctx.repository.as_of(ctx.content.contents, base_revision(ctx), changes_of(kinds, keys))


def reopened(ctx: RequestContext) -> tuple[DraftSummary | None, list[Change]]:
    """The draft that "Edit again" names, while it is there."""
    draft_id = ctx.query["draft"]
    with suppress(InputError), ctx.database.read() as connection:
        if draft_id and (summary := draft_summary(connection, draft_id)).editor:
            return summary, draft_changes(connection, ctx.content.contents, draft_id)
    return None, []


def chosen_language(ctx: RequestContext, known: Sequence[str] = ()) -> str:
    known = known or ctx.content.languages
    if (language := ctx.query["language"] or known[0]) not in known:
        raise InputError("The helpline does not have that language. Add it under Languages.")
    return language


def way_back(ctx: RequestContext) -> str:
    """The list that the operator came from. It is put after /console, so it leads nowhere else."""
    back = ctx.query["back"]
    return back if re.fullmatch(r"/[a-z/-]*([?#][!-~]{0,1000})?", back) else ""


def signed(ctx: RequestContext, who: str) -> str:
    """The name that was typed, with the date."""
    if not (name := " ".join(ctx.form["name"].split())[:100]):
        raise Refused(f"Type the name of {who}.", path=("name",))
    return f"{name}, {ctx.today()}"


def to_review(
    ctx: RequestContext, summary: DraftSummary, changes: Sequence[Change]
) -> web.Response:
    contents = ctx.content.contents
    prepare(contents, changes).check()
    summary = replace(summary, base=base_revision(ctx), back=summary.back or way_back(ctx))
    return ctx.go("/faq/review", draft=save_draft(ctx.database, contents, summary, changes))


def or_refused(
    ctx: RequestContext,
    save: Callable[[RequestContext], web.Response],
    show: Callable[[RequestContext, str], web.Response],
) -> web.Response:
    """Saves, or shows the form again with the box at fault marked."""
    try:
        return save(ctx)
    except Refused as error:
        ctx.error = str(error)
        return show(ctx, ".".join(filter(None, (*error.key, *error.path))))
