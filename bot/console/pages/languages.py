"""The helpline's languages, what each still lacks, and adding one."""

from aiohttp import web

from bot.console import editing
from bot.console.request_context import RequestContext, Routes, fingerprint
from bot.content import languages
from bot.content.publishing import publish
from bot.content.titles import language_name
from core.errors import InputError
from core.starter import TRANSLATIONS, has_starter_entry

routes = Routes()


@routes.get("/faq/languages")
def listing(ctx: RequestContext) -> web.Response:
    contents = ctx.content.contents
    shipped = TRANSLATIONS if has_starter_entry(contents.entries) else ()
    return ctx.page(
        "languages.html",
        coverage=lambda kind, code: languages.coverage(contents, kind, code),
        screening=lambda code: languages.screening(contents, code),
        fingerprint=fingerprint,
        switched_off=[code for code in shipped if code not in contents.configured],
    )


@routes.post("/faq/languages")
def change(ctx: RequestContext) -> web.Response:
    contents, code = ctx.content.contents, ctx.form["code"]
    match ctx.form["action"]:
        case "remove":
            wanted, note = languages.without_language(contents, code), "Removed the language {}"
        case "screen":
            if ctx.form["mark"] != fingerprint(languages.screening(contents, code)):
                raise InputError("The examples were changed meanwhile. Look at them again.")
            wanted = languages.screened(contents, code, editing.signed(ctx, "who decided this"))
            note = "Said that emergencies in {} are recognised"
        case "unscreen":
            wanted = languages.screened(contents, code, "")
            note = "Said that a person must read each message in {}"
        case _:
            wanted = languages.with_language(contents, code, ctx.form["language"])
            note = "Added the language {}"
    note = note.format(
        language_name(contents.after([wanted]) if wanted.after else contents, wanted.key)
    )
    publish(ctx.repository, [wanted], ctx.operator.name, note)
    ctx.record(note)
    return ctx.go("/faq/languages", f"{note}.")
