"""A clinician's review of the answers, one after another, with those that matter most first."""

from collections import Counter
from datetime import timedelta
from itertools import chain, zip_longest
from urllib.parse import quote, unquote

from aiohttp import web

from bot.console import editing
from bot.console.previews import preview
from bot.console.request_context import RequestContext, Routes, fingerprint
from bot.content.contents import Change
from bot.content.publishing import publish
from bot.store.statistics import period_statistics
from core.errors import InputError
from core.faq.entry import Entry
from core.starter import riskiest_ids

routes = Routes()
_DAYS = 90
_NAME_COOKIE = "botsa_reviewer"


@routes.get("/faq/queue")
def show(ctx: RequestContext) -> web.Response:
    return _form(ctx, "")


def _form(ctx: RequestContext, fault: str) -> web.Response:
    language, sent = _language(ctx), _times_sent(ctx)
    states = [(entry, entry.state(language)) for entry in ctx.content.contents.entries]
    waiting = _in_order([e for e, state in states if state in ("unreviewed", "outdated")], sent)
    skipped = ctx.query.number("skip") % max(len(waiting), 1)
    entry = ctx.content.entries.get(ctx.form["id"] or ctx.query["id"])
    entry = entry if entry and language in entry.texts else next(iter(waiting[skipped:]), None)
    return ctx.page(
        "review_queue.html",
        language=language,
        entry=entry,
        fault=fault,
        skipped=skipped,
        left=len(waiting),
        done=sum(state == "reviewed" for _, state in states),
        sent=sent[entry.id] if entry else 0,
        is_risky=entry and entry.id in riskiest_ids(),
        days=_DAYS,
        name=ctx.form["name"] or _remembered_name(ctx),
        mark=entry and _mark(entry, language),
        base=ctx.content.contents.revision,
        **(preview(ctx, entry.texts[language], entry.id, language) if entry else {}),
    )


@routes.post("/faq/queue")
def mark_reviewed(ctx: RequestContext) -> web.Response:
    return editing.or_refused(ctx, _mark_reviewed, _form)


def _mark_reviewed(ctx: RequestContext) -> web.Response:
    """It marks the published words and changes none, so it can never undo a correction."""
    entry, language = ctx.content.entries.get(ctx.form["id"]), _language(ctx)
    if not (entry and language in entry.texts):
        raise InputError("That entry has been retired meanwhile.")
    if ctx.form["mark"] != _mark(entry, language):
        raise InputError("A colleague changed this while you were reading it. Read it again.")
    unmarks = ctx.form["action"] == "unmark"
    by = "" if unmarks else editing.signed(ctx, "the person who is reviewing")
    new = entry.with_text(language, entry.texts[language].reviewed_by(by))
    note = f"{'Reviewed' if by else 'Took the review off'} {entry.id}"
    change = Change(entry.id, entry, new.confirmed(language) if by else new)
    publish(ctx.repository, [change], ctx.operator.name, note)
    ctx.record(note)
    query = ctx.query.but(last=entry.id) if by else ctx.query.but(id=entry.id)
    response = ctx.go("/faq/queue", **query)  # type: ignore[arg-type]
    cookie = quote(f"{ctx.operator.name}\n{ctx.form['name'][:100]}")
    ctx.set_cookie(response, _NAME_COOKIE, cookie, 30 * 24 * 3600)
    return response


def _mark(entry: Entry, language: str) -> str:
    """A review is of the very words that were on the screen."""
    return fingerprint(entry.original.body, entry.texts[language].wording)


def _remembered_name(ctx: RequestContext) -> str:
    """Not a colleague's, on a computer that they share."""
    operator, _, name = unquote(ctx.request.cookies.get(_NAME_COOKIE, "")).partition("\n")
    return name if operator == ctx.operator.name else ctx.operator.name


def _language(ctx: RequestContext) -> str:
    contents = ctx.content.contents
    return editing.chosen_language(ctx, (contents.entries[0].language, *contents.languages))


def _times_sent(ctx: RequestContext) -> Counter[str]:
    with ctx.database.read() as connection:
        counts = period_statistics(connection, ctx.today() - timedelta(_DAYS), ctx.today())
    sent: Counter[str] = Counter()
    for entry_id, times in counts.entries.items():
        sent[ctx.content.current_id(entry_id)] += times
    return sent


def _in_order(entries: list[Entry], sent: Counter[str]) -> list[Entry]:
    """The most sent and the riskiest take turns. The rest follow in the FAQ's order."""
    in_turns = chain(*zip_longest((key for key, _ in sent.most_common()), riskiest_ids()))
    places = {key: place for place, key in enumerate(dict.fromkeys(in_turns))}
    return sorted(entries, key=lambda entry: places.get(entry.id, len(places)))
