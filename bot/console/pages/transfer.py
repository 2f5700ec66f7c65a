"""Importing and exporting the FAQ."""

from pathlib import PureWindowsPath

from aiohttp import web

from bot.console.jobs.publishing import export_faq, run
from bot.console.pages.marking import start_marking, to_review
from bot.console.request_context import RequestContext, Routes
from core.errors import InputError
from core.faq.formats.outline import UnclearDocument
from core.tables.limits import MAX_BYTES, MEGABYTE

routes = Routes()


@routes.get("/faq/files", "admin")
def form(ctx: RequestContext) -> web.Response:
    starters = sum(map(ctx.content.contents.is_untouched, ctx.content.contents.entries))
    return ctx.page("transfer.html", starters=starters, limit_mb=MAX_BYTES // MEGABYTE)


@routes.post("/faq/files", "admin", "files", upload=True)
def upload(ctx: RequestContext) -> web.Response:
    if ctx.upload is None:
        raise InputError("Choose a file first.")
    name = "".join(filter(str.isprintable, PureWindowsPath(ctx.upload.filename).name))[-100:]
    try:
        with ctx.upload.file as file:
            return to_review(ctx, file.read(), name)
    except UnclearDocument as unclear:
        return start_marking(ctx, unclear.document)


@routes.get("/faq/export.{suffix:xlsx|csv}", "admin", "files")
def export(ctx: RequestContext) -> web.Response:
    name = f"faq-{ctx.today()}.{ctx.request.match_info['suffix']}"
    content = run(ctx.console.files, ctx.database, len(ctx.content.entries) // 2, export_faq, name)
    ctx.record("Exported the FAQ")
    return ctx.download(name, content)
