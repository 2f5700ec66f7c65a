"""The last look at a change, and publishing it."""

from aiohttp import web

from bot.console.jobs.impact import preview_draft
from bot.console.jobs.publishing import PAGE, Decisions, publish_draft, review_draft, run
from bot.console.request_context import RequestContext, Routes
from bot.console.teaching import keep_as_cases
from bot.content.drafts import DraftSummary, discard_draft, draft_changes, draft_summary
from bot.content.urgent import hiv_text
from bot.store.gaps import settle
from core.faq.entry import Entry

routes = Routes()


@routes.get("/faq/review", "admin", "files")
def review(ctx: RequestContext) -> web.Response:
    summary, contents = _summary(ctx), ctx.content.contents
    page = (ctx.query["draft"], ctx.query["show"], ctx.skip(PAGE))
    return ctx.page(
        "review.html",
        summary=summary,
        review=run(ctx.console.files, ctx.database, _work(ctx, summary), review_draft, *page),
        hiv_text=hiv_text(contents) if summary.ends_starter else "",
    )


@routes.get("/faq/impact", "admin", "previews")
def impact(ctx: RequestContext) -> web.Response:
    found = ctx.console.previews.run(preview_draft, ctx.query["draft"])
    return ctx.part("impact.html", impact=found)


@routes.post("/faq/review", "admin", "files")
def publish(ctx: RequestContext) -> web.Response:
    draft_id, summary, form = ctx.query["draft"], _summary(ctx), ctx.form
    if form["action"] != "publish":
        _discard(ctx)
        return ctx.go(summary.back or "/faq", "Nothing was changed.")
    why = " ".join(form["note"].split())[:200]
    decisions = Decisions(
        ctx.operator.name,
        f"{summary.note}: {why}" if why else summary.note,
        {key: form[f"keep-{key}"] for key in form["conflicts"].split()},
        without_hiv=bool(form["without_hiv"]),
    )
    work = _work(ctx, summary)
    revision = run(ctx.console.files, ctx.database, work, publish_draft, draft_id, decisions)
    with ctx.database.read() as connection:
        drafted = (
            draft_changes(connection, ctx.content.contents, draft_id) if summary.settles else []
        )
    _discard(ctx)
    if drafted and isinstance(taught := drafted[0].after, Entry):
        keep_as_cases(ctx, taught.phrasings, taught.id, summary.settles)
    else:
        settle(ctx.database, summary.settles, close=False)
    ctx.record(summary.note)
    done = f"Published as revision {revision}. History can roll it back."
    back = summary.back or ("/gaps" if summary.settles else "/faq")
    return ctx.go(back, done if revision else "Nothing was left to change.")


def _work(ctx: RequestContext, summary: DraftSummary) -> int:
    """Merging reads the whole FAQ, which is about a tenth of the work of changing it."""
    return summary.size + len(ctx.content.entries) // 10


def _summary(ctx: RequestContext) -> DraftSummary:
    with ctx.database.read() as connection:
        return draft_summary(connection, ctx.query["draft"])


def _discard(ctx: RequestContext) -> None:
    with ctx.database.write() as connection:
        discard_draft(connection, ctx.query["draft"])
