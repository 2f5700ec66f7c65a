"""The safety texts, or the bot's own, on one page for a clinician to read and mark as reviewed."""

from typing import Any

from aiohttp import web

from bot.console import editing
from bot.console.request_context import RequestContext, Routes, fingerprint
from bot.content.contents import Change
from bot.content.drafts import DraftSummary
from bot.content.languages import translated
from bot.content.publishing import publish
from bot.content.urgent import without_hiv
from core.content.texts import Translated
from core.errors import InputError

routes = Routes()
_PATH = "/faq/{kind:safety|text}"


def _rows(ctx: RequestContext, language: str) -> list[tuple[str, Translated[Any], str, Any]]:
    """Each with what a sender of that language gets, and the language of that."""
    contents = ctx.content.contents
    every = translated(contents, ctx.request.match_info["kind"]).items()
    return [(key, one, *one.sent(language, contents.default_language)) for key, one in every]


def _mark(rows: list[tuple[str, Translated[Any], str, Any]]) -> str:
    return fingerprint([text.wording for *_, text in rows])


@routes.get(_PATH)
def show(ctx: RequestContext) -> web.Response:
    language = editing.chosen_language(ctx, ctx.content.contents.spoken)
    rows = _rows(ctx, language)
    return ctx.page(
        "reading.html",
        kind=ctx.request.match_info["kind"],
        language=language,
        rows=rows,
        mark=_mark(rows),
        has_hiv=bool(without_hiv(ctx.content.contents)),
    )


@routes.post(_PATH)
def decide(ctx: RequestContext) -> web.Response:
    kind, contents = ctx.request.match_info["kind"], ctx.content.contents
    if ctx.form["action"] == "without hiv":
        summary = DraftSummary("Turned off the HIV safety texts", back="/faq/safety")
        return editing.to_review(ctx, summary, without_hiv(contents))
    language = editing.chosen_language(ctx, contents.spoken)
    rows, by = _rows(ctx, language), editing.signed(ctx, "the clinician who has read them")
    if ctx.form["mark"] != _mark(rows):
        raise InputError("A text was changed while you were reading. Read them again.")
    changes = [
        Change(key, one, one.with_text(code, text.reviewed_by(by)))
        for key, one, code, text in rows
        if one.is_current(code) and one.state(language) != "outdated" and not text.reviewed
    ]
    what = "Safety texts" if kind == "safety" else "The bot's texts"
    note = f"{what} in {ctx.content.language_name(language)} reviewed by {by}"
    publish(ctx.repository, changes, ctx.operator.name, note)
    ctx.record(note)
    return ctx.go(f"/faq/{kind}", f"Marked as reviewed: {len(changes)}.", language=language)
