"""The desk's opening hours."""

import calendar
import time as clock
from datetime import time

from aiohttp import web

from bot.console.request_context import RequestContext, Routes
from bot.conversation.opening_hours import OpeningHours
from bot.store.activity import record
from bot.store.opening_hours import set_hours, stored_hours
from core.errors import InputError

routes = Routes()
_DAYS = tuple(calendar.day_name)


@routes.get("/hours")
def show(ctx: RequestContext) -> web.Response:
    values: dict[str, str] = {}
    if hours := stored_hours(ctx.database):
        for day, shift in zip(_DAYS, hours.shifts, strict=True):
            if shift:
                values |= {f"{day} from": f"{shift[0]:%H:%M}", f"{day} to": f"{shift[1]:%H:%M}"}
        values |= zip(("first", "last"), map(str, hours.closure or ()), strict=False)
    shown = ctx.form if ctx.error else values
    return ctx.page("hours.html", days=_DAYS, hours=hours, shown=shown, now=clock.time())


@routes.post("/hours")
def change(ctx: RequestContext) -> web.Response:
    hours, first, last = None, ctx.form.day("first"), ctx.form.day("last")
    if ctx.form["action"] != "remove":
        if not first and (ctx.form["first"] or ctx.form["last"]):
            raise InputError("Give the first day of the closure.")
        closure = (first, last or first) if first else None
        hours = OpeningHours(tuple(_shift(ctx, day) for day in _DAYS), closure)
    done = "Changed the opening hours" if hours else "Removed the opening hours"
    with ctx.database.write() as connection:
        set_hours(ctx.database, connection, hours)
        record(connection, ctx.operator.name, done)
    return ctx.go("/hours", f"{done}.")


def _shift(ctx: RequestContext, day: str) -> tuple[time, time] | None:
    start, end = ctx.form[f"{day} from"], ctx.form[f"{day} to"]
    try:
        return (time.fromisoformat(start), time.fromisoformat(end)) if start or end else None
    except ValueError:
        raise InputError(f"{day} needs two times such as 08:00 and 17:00, or none.") from None
