"""What people ask and the FAQ cannot answer, and teaching it."""

import time
from collections.abc import Sequence

from aiohttp import web

from bot.console.jobs.clustering import refresh_gaps
from bot.console.pages.editor import editor_page
from bot.console.rendering import counted
from bot.console.request_context import RequestContext, Routes
from bot.console.teaching import draft_urgency, language_of, rule_out, teach_entry
from bot.store import gaps
from bot.store.gaps import Wording
from core.errors import InputError
from core.faq.entry import EntryText

routes = Routes()
_PAGE = 25
_WORDINGS = 20


@routes.get("/gaps")
def listing(ctx: RequestContext) -> web.Response:
    skip, language, stamp = ctx.skip(_PAGE), ctx.query["language"], ctx.repository.stamp()
    with ctx.database.snapshot() as connection:
        total = gaps.count_gaps(connection, language)
        unsorted = gaps.count_unsorted(connection, ctx.worker.settings.session_minutes)
        is_stale = bool(unsorted) or gaps.needs_check(connection, stamp)
        largest = gaps.largest_gaps(connection, skip, _PAGE, language)
        rows = [(gap, gaps.wordings_in(connection, gap.id, 40)) for gap in largest]
    last_run = ctx.console.clustering
    has_failed = is_stale and last_run and last_run.done() and last_run.exception()
    if is_stale:
        _start_refresh(ctx)
    return ctx.page(
        "gaps.html",
        rows=rows,
        unsorted=unsorted,
        is_stale=is_stale,
        has_failed=has_failed,
        has_more=skip + _PAGE < total,
    )


def _start_refresh(ctx: RequestContext) -> None:
    console, started = ctx.console, time.time()
    is_resting = ctx.is_poll and started < console.clustering_since
    if is_resting or (console.clustering and not console.clustering.done()):
        return

    def refresh() -> None:
        try:
            console.clusterer.run(refresh_gaps)
        finally:  # it rests as long as it ran, so a page left open does not keep a core busy
            console.clustering_since = 2 * time.time() - started

    console.clustering = console.pools["clustering"].submit(refresh)


@routes.post("/gaps")
def change_several(ctx: RequestContext) -> web.Response:
    chosen, is_merge = ctx.form.numbers("gap"), ctx.form["action"] == "merge"
    if len(chosen) < 1 + is_merge:
        raise InputError(f"Tick at least {'two rows' if is_merge else 'one row'}.")
    with ctx.database.read() as connection:
        turn_ids = gaps.turns_beside(connection, chosen, ctx.form.number("newest"))
    (gaps.pin_together if is_merge else gaps.dismiss)(ctx.database, turn_ids)
    done = f"{'Merged' if is_merge else 'Dismissed'} {counted(len(chosen), 'gap')}"
    ctx.record(done)
    return ctx.go("/gaps", f"{done}.", **ctx.query.but())


@routes.get("/gaps/{number}")
def show(ctx: RequestContext) -> web.Response:
    wordings = _wordings(ctx)
    engine = ctx.worker.reloader.current.require_engine()
    matches = [(m.entry.id, m.confidence) for m in engine.similar(wordings[0].text, 3)]
    return ctx.page(
        "gap.html",
        wordings=wordings[:_WORDINGS],
        unshown=len(wordings[_WORDINGS:]),
        size=sum(len(wording.turn_ids) for wording in wordings),
        newest=max(wording.turn_ids[-1] for wording in wordings),
        entries=ctx.content.plausible(matches),
        categories=list(engine.urgent.book.categories),
        was_urgent=bool(engine.ask(wordings[0].text).urgent),
    )


@routes.post("/gaps/{number}")
def fix(ctx: RequestContext) -> web.Response:
    form, action = ctx.form, ctx.form["action"]
    typed = (" ".join(form[f"wording-{turn_id}"].split()) for turn_id in form.numbers("use"))
    texts, wordings = list(dict.fromkeys(filter(None, typed))), _wordings(ctx)
    settles = _chosen_turns(ctx, wordings)
    if not (settles if action in ("dismiss", "split") else texts):
        raise InputError("Tick at least one wording.")
    match action:
        case "teach":
            teach_entry(ctx, form["entry"], texts, settles)
            flash = "Taught. In a few seconds the bot answers such messages with that entry."
        case "new":
            # The question is a way to ask too, so that rewording it does not lose the most asked.
            language = language_of(ctx, texts[0])
            language = language if language in ctx.content.languages else ctx.content.languages[0]
            return editor_page(ctx, EntryText(texts[0], "", tuple(texts)), language, settles)
        case "out of scope":
            rule_out(ctx, texts, settles)
            flash = "Marked as out of scope. The bot will not guess at such messages."
        case "urgent" | "ordinary":
            part = f"category.{form['category']}" if action == "urgent" else action
            return ctx.go("/faq/review", draft=draft_urgency(ctx, part, texts, settles))
        case "dismiss":
            gaps.dismiss(ctx.database, settles)
            ctx.record("Dismissed a gap")
            flash = "Dismissed. The bot is unchanged."
        case "split":
            rest = {turn_id for one in wordings for turn_id in one.turn_ids}.difference(settles)
            if not rest:
                raise InputError("Untick the wordings that should stay behind.")
            gaps.pin_together(ctx.database, settles)
            gaps.pin_together(ctx.database, list(rest))
            ctx.record("Split a gap")
            flash = "Split into two rows."
        case _:
            raise InputError("Choose what to do with the wording.")
    return ctx.go("/gaps", flash)


def _wordings(ctx: RequestContext) -> list[Wording]:
    with ctx.database.read() as connection:
        if wordings := gaps.wordings_beside(connection, ctx.number):
            return wordings
    raise InputError("That message has been deleted.")


def _chosen_turns(ctx: RequestContext, wordings: Sequence[Wording]) -> list[int]:
    """Those of the ticked wordings or, if all were ticked, the gap as it was when it was shown."""
    ticked, newest = set(ctx.form.numbers("use")), ctx.form.number("newest")
    takes_all = len(ticked) == ctx.form.number("listed")
    chosen = (one for one in wordings if takes_all or not ticked.isdisjoint(one.turn_ids))
    return [turn_id for one in chosen for turn_id in one.turn_ids if turn_id <= newest]
