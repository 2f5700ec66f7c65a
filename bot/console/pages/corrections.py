"""The release's new texts for starter entries that were edited, reviewed or retired here."""

from aiohttp import web

from bot.console.rendering import counted
from bot.console.request_context import RequestContext, Routes, fingerprint
from bot.content.publishing import roll_back
from bot.content.repository import changes_of
from bot.content.upgrades import AUTHOR, DECLINED, accept, decline
from core.errors import InputError

routes = Routes()
_PAGE = 20
_DECISIONS = 500


@routes.get("/faq/corrections")
def listing(ctx: RequestContext) -> web.Response:
    waiting = ctx.content.corrections
    skip = min(ctx.skip(_PAGE), max(len(waiting) - 1, 0) // _PAGE * _PAGE)
    decided = ctx.repository.history(changes_of(["starter"]), limit=_DECISIONS)
    undone = {row.note.partition(":")[0] for row in decided}
    standing = [row for row in decided if f"Rolled back revision {row.id}" not in undone]
    return ctx.page(
        "corrections.html",
        rows=[(fingerprint(one), one) for one in waiting[skip : skip + _PAGE]],
        upgrade=next((row for row in standing if row.author == AUTHOR), None),
        declined=[row for row in standing if row.note.startswith(DECLINED)],
        has_more=skip + _PAGE < len(waiting),
    )


@routes.post("/faq/corrections")
def decide(ctx: RequestContext) -> web.Response:
    if revision := ctx.form.number("undo"):
        roll_back(ctx.repository, revision, ctx.operator.name)
        ctx.record("Took back a decision on the starter FAQ")
        return ctx.go("/faq/corrections", "That correction is offered again.")
    content, marks = ctx.content, ctx.form["marks"].split()
    chosen = [one for one in content.corrections if fingerprint(one) in marks]
    if not marks or len(chosen) < len(marks):
        raise InputError("That has been changed or decided meanwhile. Look at it again.")
    act, verb = (accept, "Accepted") if ctx.form["action"] == "accept" else (decline, "Declined")
    act(ctx.repository, content.contents, chosen, ctx.operator.name)
    note = f"{verb} {counted(len(chosen), 'correction')} of the starter FAQ"
    ctx.record(note)
    return ctx.go("/faq/corrections", f"{note}.", page=ctx.query.number("page"))
