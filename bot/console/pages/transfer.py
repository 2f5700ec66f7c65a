"""Importing and exporting the FAQ."""

from pathlib import PureWindowsPath

from aiohttp import web

from bot.console.jobs.publishing import draft_import, export_faq, run
from bot.console.request_context import RequestContext, Routes
from bot.content.imports import Options
from core.errors import InputError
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
    with ctx.upload.file as file:
        draft_id = ctx.console.files.run(
            draft_import,
            file.read(),
            name,
            ctx.operator.name,
            Options(
                ctx.form["mode"] == "replace",
                ctx.form["starter"],
                bool(ctx.form["skip_faulty"]),
                ctx.form["language"],
            ),
        )
    return ctx.go("/faq/review", draft=draft_id)


@routes.get("/faq/export.{suffix:xlsx|csv}", "admin", "files")
def export(ctx: RequestContext) -> web.Response:
    name = f"faq-{ctx.today()}.{ctx.request.match_info['suffix']}"
    content = run(ctx.console.files, ctx.database, len(ctx.content.entries) // 2, export_faq, name)
    ctx.record("Exported the FAQ")
    return ctx.download(name, content)
