"""The conversations that wait for an operator."""

from aiohttp import web

from bot.console.rendering import counted
from bot.console.request_context import RequestContext, Routes
from bot.store.conversations import REASONS, latest
from bot.store.inbox import (
    CLOSABLE_IN_BULK,
    close_all,
    count_open,
    list_open,
    open_languages,
    taken_by,
)
from bot.store.log import turns_by_id

routes = Routes()
_PAGE = 25
_PREVIEW = 5  # of the kinds that an outage can bring in thousands


@routes.get("/inbox")
def inbox(ctx: RequestContext) -> web.Response:
    only = ctx.query["only"] if ctx.query["only"] in REASONS else ""
    skip, language = ctx.skip(_PAGE) if only else 0, ctx.query["language"]
    sizes = {only: _PAGE} if only else {**dict.fromkeys(REASONS, _PAGE), "undelivered": _PREVIEW}
    with ctx.database.snapshot() as connection:
        totals = count_open(connection, language)
        listed = {
            reason: list_open(connection, reason, skip, size, language)
            for reason, size in sizes.items()
            if totals[reason]
        }
        mine = [] if only else taken_by(connection, ctx.operator.name)
        spoken = open_languages(connection)
        number = ctx.query.number("closed")
        closed = turns_by_id(connection, [number]).get(number)
        conversation = latest(connection, closed.sender) if closed and closed.sender else None
    return ctx.page(
        "inbox.html",
        only=only,
        totals=totals,
        listed=listed,
        mine=mine,
        skip=skip,
        spoken=spoken,
        closed=closed if conversation and not conversation.is_open else None,
        closable=() if language else CLOSABLE_IN_BULK,
    )


@routes.post("/inbox")
def close_many(ctx: RequestContext) -> web.Response:
    count = close_all(ctx.database, ctx.form["reason"], ctx.form.number("up_to"))
    done = f"Closed {counted(count, 'conversation')} without a reply"
    ctx.record(done)
    return ctx.go("/inbox", f"{done}. Unanswered questions are still under Gaps.")
