"""The live log."""

from datetime import date, datetime, time, timedelta

from aiohttp import web

from bot.console.request_context import RequestContext, Routes
from bot.store.log import Search, search
from bot.store.schema import SIMULATOR
from bot.store.statistics import languages_heard, last_heard

routes = Routes()
_PAGE = 50


@routes.get("/log")
def log(ctx: RequestContext) -> web.Response:
    query = ctx.query

    def midnight(day: date | None, days_on: int = 0) -> float | None:
        if day is None:
            return None
        return datetime.combine(day + timedelta(days_on), time(), ctx.settings.timezone).timestamp()

    wanted = Search(
        text=query["q"][:200],
        channel=query["channel"],
        decision=query["outcome"],
        entry_id=query["entry"],
        former_ids=ctx.content.ids_of(query["entry"]) if query["entry"] else (),
        language=query["language"],
        sender=query["sender"].lower().removeprefix("sender").strip()[:32],
        start=midnight(query.day("from")),
        end=midnight(query.day("to"), 1),
    )
    with ctx.database.read() as connection:
        found = search(connection, wanted, query.number("before"), _PAGE)
        channels = dict.fromkeys([*ctx.worker.adapters, *last_heard(connection), SIMULATOR])
        spoken = languages_heard(connection)
    return ctx.page(
        "log.html",
        found=found,
        channels=channels,
        spoken=spoken,
        is_filtered=wanted != Search(),
        # A search that reads far back is too costly to repeat every few seconds.
        is_live=not (query["before"] or wanted.text or wanted.end or found.reached),
    )
