"""Finding entries."""

from aiohttp import web

from bot.console.request_context import RequestContext, Routes
from core.faq.entry import Entry

routes = Routes()
_PAGE = 40
_CHOICES = 6


@routes.get("/faq")
def listing(ctx: RequestContext) -> web.Response:
    contents, topic, skip = ctx.content.contents, ctx.query["topic"], ctx.skip(_PAGE)
    language = ctx.query["language"] if ctx.query["language"] in contents.languages else ""
    wanted = "unreviewed" if ctx.query["unreviewed"] else ctx.query["state"]
    exact = ctx.content.search(ctx.query["q"][:200])
    found = [
        entry
        for entry in exact or _by_meaning(ctx, ctx.query["q"])
        if topic in ("", entry.topic) and wanted in ("", entry.state(language or entry.language))
    ]
    skip = min(skip, max(len(found) - 1, 0) // _PAGE * _PAGE)  # the last page may have emptied
    return ctx.page(
        "faq.html",
        entries=found[skip : skip + _PAGE],
        total=len(found),
        has_more=skip + _PAGE < len(found),
        is_by_meaning=not exact,
        language=language,
        wanted=wanted,
    )


@routes.post("/faq/choices", "operator")
def choices(ctx: RequestContext) -> web.Response:
    """For the search box of a form in which an entry is chosen."""
    typed = ctx.form["find"].strip()[:200]
    found = (ctx.content.search(typed) or _by_meaning(ctx, typed))[:_CHOICES] if typed else None
    return ctx.part("choices.html", entries=found)


def _by_meaning(ctx: RequestContext, typed: str) -> list[Entry]:
    """Only those that the bot itself would offer in a menu."""
    engine = ctx.worker.reloader.current.require_engine()
    near = (
        m for m in engine.similar(typed[:200], _CHOICES) if m.confidence >= engine.thresholds.menu
    )
    return ctx.content.plausible((match.entry.id, match.confidence) for match in near)
