"""Menu picks and "helpful" or "not helpful" presses, for an operator to accept or dismiss."""

from aiohttp import web

from bot.console.request_context import RequestContext, Routes
from bot.console.teaching import teach_entry
from bot.store.suggestions import Suggestion, close_votes, open_suggestions
from core.errors import InputError
from core.faq.rules import question_key

routes = Routes()
_PAGE = 25


@routes.get("/gaps/suggestions")
def listing(ctx: RequestContext) -> web.Response:
    with ctx.database.read() as connection:
        found = [one for one in open_suggestions(connection) if _is_news(ctx, one)]
    skip = ctx.skip(_PAGE)
    return ctx.page(
        "suggestions.html", found=found[skip : skip + _PAGE], has_more=skip + _PAGE < len(found)
    )


def _is_news(ctx: RequestContext, suggestion: Suggestion) -> bool:
    entry = ctx.content.entry(suggestion.entry_id)
    if entry is None or not suggestion.helped:
        return entry is not None
    return question_key(suggestion.wording.text) not in map(question_key, entry.phrasings)


@routes.post("/gaps/suggestions")
def decide(ctx: RequestContext) -> web.Response:
    turn_ids, accepted = ctx.form.numbers("turns")[:5000], ctx.form["action"] == "accept"
    if accepted:
        if not (text := " ".join(ctx.form["wording"].split())):
            raise InputError("The wording is empty.")
        teach_entry(ctx, ctx.form["entry"], [text], ())
    with ctx.database.write() as connection:
        close_votes(connection, turn_ids)
    flash = "Taught. It takes effect in a few seconds." if accepted else "Dismissed."
    return ctx.go("/gaps/suggestions", flash, page=ctx.query["page"])
