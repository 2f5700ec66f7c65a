"""Every published change, and rolling one back."""

import re
from collections.abc import Sequence

from aiohttp import web

from bot.console.content_cache import DOCUMENTS
from bot.console.jobs.publishing import PAGE, draft_roll_back, run
from bot.console.request_context import RequestContext, Routes
from bot.content.contents import Change
from bot.content.documents import KINDS
from bot.content.repository import IS_SHOWN, Revision, changes_of
from core.errors import InputError
from core.faq.entry import Entry

routes = Routes()
_REVISIONS = 30
_NAMED = 3


@routes.get("/faq/history")
def listing(ctx: RequestContext) -> web.Response:
    key, name, contents = ctx.query["key"], ctx.query["document"], ctx.content.contents
    where = [changes_of(["entry"], ctx.content.ids_of(key))] if key else []
    where += [changes_of(KINDS[name])] if name in KINDS else []
    before = ctx.query.number("before") or None
    revisions = ctx.repository.history(*where, before=before, limit=_REVISIONS + 1)
    shown = revisions[:_REVISIONS]
    changes = {
        row.id: ctx.repository.changes_in(contents, row.id, IS_SHOWN, *where, limit=_NAMED)
        for row in shown
    }
    return ctx.page(
        "history.html",
        subject=ctx.content.question(key) if key else DOCUMENTS.get(name),
        rows=[(row, _title(row.note, changes[row.id]), changes[row.id]) for row in shown],
        older=shown[-1].id if len(revisions) > _REVISIONS else None,
    )


@routes.get("/faq/history/{number}")
def show(ctx: RequestContext) -> web.Response:
    revision, skip = _revision(ctx), ctx.skip(PAGE)
    changes = ctx.repository.changes_in(
        ctx.content.contents, revision.id, IS_SHOWN, skip=skip, limit=PAGE
    )
    return ctx.page(
        "revision.html",
        revision=revision,
        title=_title(revision.note, changes),
        changes=changes,
        has_more=skip + PAGE < revision.size,
    )


@routes.post("/faq/history/{number}", "admin", "files")
def roll_back(ctx: RequestContext) -> web.Response:
    revision = _revision(ctx)
    draft_id = run(ctx.console.files, ctx.database, revision.size, draft_roll_back, revision.id)
    return ctx.go("/faq/review", draft=draft_id)


def _title(note: str, changes: Sequence[Change]) -> str:
    """The note, with the entry's question where it has the entry's id."""
    for change in changes:
        entry = change.after or change.before
        if isinstance(entry, Entry) and (
            at := re.search(rf" {re.escape(entry.id)}(?![^ :])", note)
        ):
            return f"{note[: at.start()]} “{entry.question[:200]}”{note[at.end() :]}"
    return note


def _revision(ctx: RequestContext) -> Revision:
    found = ctx.repository.history(before=ctx.number + 1, limit=1)
    if not found or found[0].id != ctx.number:
        raise InputError(f"There is no revision {ctx.number}.")
    return found[0]
