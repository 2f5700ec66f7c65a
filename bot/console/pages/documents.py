"""Editing the bot's texts, word lists, urgent categories and the like."""

from dataclasses import dataclass
from urllib.parse import urlencode

from aiohttp import web

from bot.console import editing, word_list_forms
from bot.console.content_cache import DOCUMENTS
from bot.console.document_forms import WHOLE, Box, boxes_of, parts_of, with_typed
from bot.console.pages.editor import sms_cost
from bot.console.request_context import RequestContext, Routes
from bot.content.contents import Change
from bot.content.documents import document_name
from bot.content.drafts import DraftSummary

routes = Routes()
_PATH = f"/faq/{{kind:{'|'.join(DOCUMENTS)}}}"
_ROWS = 50


@dataclass(frozen=True, slots=True)
class _Opened:
    kind: str
    name: str
    language: str
    part: str
    parts: dict[str, str]
    stored: str | None  # when the operator began
    text: str  # what the form starts from
    is_drafted: bool

    @property
    def has_rows(self) -> bool:
        return self.kind == "lexicon" and self.part != WHOLE


def _opened(ctx: RequestContext) -> _Opened:
    kind, contents = ctx.request.match_info["kind"], ctx.content.contents
    language = editing.chosen_language(ctx)
    is_default = language == ctx.worker.reloader.current.texts.language
    name = kind if is_default else document_name(kind, language, contents.configured[0])
    stored, change = editing.document_as_opened(ctx, name), editing.reopened_change(ctx)
    drafted = change if change and (change.kind, change.key) == ("document", name) else None
    start = drafted.after if drafted else stored
    text = contents.in_full(name, start)
    parts = (word_list_forms.PARTS if kind == "lexicon" else {}) | parts_of(name, text)
    part = ctx.query["part"] if ctx.query["part"] in parts else next(iter(parts))
    if kind == "texts" and part != WHOLE:  # only what is changed is stored, so the rest is upgraded
        text = start if isinstance(start, str) else ""
    return _Opened(kind, name, language, part, parts, stored, text, bool(drafted))


def _boxes(ctx: RequestContext, at: _Opened) -> list[Box]:
    engine = ctx.worker.reloader.current.require_engine()
    return boxes_of(ctx.content.contents, engine, at.name, at.text, at.part, at.language)


def _address(ctx: RequestContext, at: _Opened) -> str:
    place = {"q": ctx.query["q"], "page": ctx.query.number("page")}
    query = {"part": at.part, "language": at.language} | {k: v for k, v in place.items() if v}
    return f"/faq/{at.kind}?{urlencode(query)}"


@routes.get(_PATH)
def edit(ctx: RequestContext) -> web.Response:
    return _form(ctx, "")


def _form(ctx: RequestContext, fault: str) -> web.Response:
    at, skip = _opened(ctx), ctx.skip(_ROWS)
    rows = word_list_forms.rows_in(at.text, at.part, ctx.query["q"]) if at.has_rows else []
    return ctx.page(
        "document.html",
        at=at,
        boxes=[] if at.has_rows else _boxes(ctx, at),
        blank_rows=word_list_forms.BLANK,
        rows=rows[skip : skip + _ROWS],
        total=len(rows),
        has_more=skip + _ROWS < len(rows),
        fault=fault,
        is_typed=bool(ctx.form) or at.is_drafted,
        editor=_address(ctx, at),
        base=editing.base_revision(ctx),
        sms_cost=sms_cost,
    )


@routes.post(_PATH)
def save(ctx: RequestContext) -> web.Response:
    return editing.or_refused(ctx, _save, _form)


def _save(ctx: RequestContext) -> web.Response:
    at, contents = _opened(ctx), ctx.content.contents
    if ctx.form["action"] == "reset":
        text = contents.shipped(at.name)
    elif at.has_rows:
        text = word_list_forms.with_typed_rows(at.text, at.part, ctx.form)
    else:
        text = with_typed(at.name, at.text, _boxes(ctx, at), ctx.form)
    title, address = ctx.content.document_title(at.name), _address(ctx, at)
    summary = DraftSummary(
        f"Edited {title[0].lower()}{title[1:]}", editable=True, editor=address, back=address
    )
    is_same = text == at.text and not at.is_drafted
    change = Change(
        at.name, at.stored, at.stored if is_same else contents.change_to(at.name, text).after
    )
    return editing.to_review(ctx, summary, [change])
