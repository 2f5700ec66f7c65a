"""Is it alive, and how well is it doing?"""

import time
from datetime import timedelta

from aiohttp import web

from bot.console.chart import chart_of
from bot.console.report import merge_former_ids, report_file, report_lines, topic_counts
from bot.console.request_context import RequestContext, Routes
from bot.service.going_live import WAIVERS, going_live
from bot.store.alerts import Alert, raise_alert
from bot.store.opening_hours import stored_hours
from bot.store.outbox import outbox_backlog
from bot.store.setup_steps import mark_done
from bot.store.statistics import (
    Statistics,
    languages_heard,
    last_heard,
    period_statistics,
    undelivered,
    usual_urgent_wait,
)
from core.errors import InputError

routes = Routes()
PERIODS = {7: "7 days", 30: "30 days", 90: "90 days", 365: "Year"}
_DAY = 24 * 3600


@routes.get("")
def overview(ctx: RequestContext) -> web.Response:
    days, counts = _period(ctx)
    merge_former_ids(counts, ctx.content.entries)
    now = time.time()
    with ctx.database.read() as connection:
        heard, lost = last_heard(connection), undelivered(connection, now - _DAY)
        urgent_wait = usual_urgent_wait(connection, now - days * _DAY)
        backlog, spoken = outbox_backlog(connection), languages_heard(connection)
    daily_counts, hours = ctx.worker.processor.daily_counts, stored_hours(ctx.database)
    unreviewed = list(map(ctx.content.language_name, ctx.content.unreviewed_safety))
    return ctx.page(
        "overview.html",
        periods=PERIODS,
        days=days,
        counts=counts,
        chart=chart_of(counts),
        topics=topic_counts(counts, ctx.content.entries),
        channels=list(dict.fromkeys([*ctx.worker.adapters, *heard])),
        heard=heard,
        spoken=spoken,
        lost=lost,
        backlog=backlog,
        urgent_wait=urgent_wait,
        segments_today=daily_counts.segments_on(daily_counts.day(now)),
        steps=going_live(ctx.settings, ctx.database, ctx.worker.alerter.targets, unreviewed),
        waivers=WAIVERS,
        hours=hours,
        opening=hours and hours.next_opening(now, ctx.settings.timezone),
    )


@routes.post("")
def take_step(ctx: RequestContext) -> web.Response:
    step = ctx.form["step"]
    if step in WAIVERS:
        mark_done(ctx.database, step)
        ctx.record(f"Going live, {step}: {WAIVERS[step]}")
        return ctx.go("")
    if step != "alert":
        raise InputError("Choose a step from the list.")
    raise_alert(ctx.database, Alert("test"), str(time.time()), time.time())
    ctx.record("Sent a test alert")
    return ctx.go("", "A test alert goes to each target within a minute. Check that it arrives.")


@routes.get("/report.csv", pool="files")
def report(ctx: RequestContext) -> web.Response:
    _, counts = _period(ctx)
    name = f"botsa-{counts.first}-to-{counts.last}.csv"
    with ctx.database.read() as connection:
        lines = report_lines(
            connection, counts, ctx.content.entries, ctx.settings, ctx.query["language"]
        )
    return ctx.download(name, report_file(lines, name))


@routes.get("/pulse")
def pulse(ctx: RequestContext) -> web.Response:
    """The frame alone, for pages with nothing else that changes by itself."""
    return ctx.page("frame.html")


def _period(ctx: RequestContext) -> tuple[int, Statistics]:
    days = ctx.query.number("days")
    days, today = days if days in PERIODS else 30, ctx.today()
    with ctx.database.read() as connection:
        return days, period_statistics(
            connection, today - timedelta(days - 1), today, ctx.query["language"]
        )
