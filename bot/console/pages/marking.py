"""Marking a document's questions by hand. The lines travel in the form, so nothing is stored."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from bot.console.jobs.publishing import draft_import
from bot.console.request_context import RequestContext, Routes
from bot.content.imports import Options
from core.errors import InputError
from core.faq.formats.blocks import Block, Document, Mark
from core.faq.formats.draft import Draft
from core.faq.formats.outline import paired

routes = Routes()
PAGE = 200  # lines; a form may have only so many fields
_DOCUMENT = TypeAdapter(Document)
_SENTENCE_END = re.compile(r"(?<=[.!?:]) +")
_MARKS: dict[Mark, str] = {  # each starts with another letter, which chooses it
    "question": "Question",
    "more": "Rest of the question",
    "answer": "Answer",
    "topic": "Topic",
    "skip": "Leave out",
}


def to_review(ctx: RequestContext, data: bytes | Draft, name: str) -> web.Response:
    form = ctx.form
    options = Options(
        form["mode"] == "replace", form["starter"], bool(form["skip_faulty"]), form["language"]
    )
    draft_id = ctx.console.files.run(draft_import, data, name, options)
    return ctx.go("/faq/review", draft=draft_id)


def start_marking(ctx: RequestContext, document: Document) -> web.Response:
    lines = [part for line in document.blocks for part in _sentences(line)]
    if all(line.mark != "question" for line in lines):
        lines = [replace(line, mark="answer", doubt="may be a question") for line in lines]
    first = next(at for at, line in enumerate(lines) if line.doubt)
    return _show(ctx, replace(document, blocks=lines), first // PAGE)


@routes.post("/faq/mark", "admin", "files", upload=True)
def mark(ctx: RequestContext) -> web.Response:
    try:
        document = _DOCUMENT.validate_json(ctx.form["document"])
    except ValidationError:
        raise InputError("The form did not arrive whole. Import the file again.") from None
    page = ctx.form.number("page")
    for at, line in _on_page(document, page):
        line.mark = next((mark for mark in _MARKS if mark == ctx.form[f"mark-{at}"]), line.mark)
        line.doubt = ""
    if "go" in ctx.form:
        return _show(ctx, document, ctx.form.number("go"))
    if unseen := _doubts_by_page(document):
        return _show(ctx, document, min(unseen))
    try:
        return to_review(ctx, paired(document), document.name)
    except InputError as error:
        ctx.error = str(error)
        return _show(ctx, document, page)


def _sentences(line: Block) -> Iterator[Block]:
    """A further question may stand in the middle of a line."""
    *firsts, last = _SENTENCE_END.split(line.text) if line.doubt else [line.text]
    for text in firsts:
        yield replace(line, text=text, end=" ")
        line = replace(line, marker="", mark="more" if line.mark == "question" else line.mark)
    yield replace(line, text=last)


def _on_page(document: Document, page: int) -> list[tuple[int, Block]]:
    return list(enumerate(document.blocks[page * PAGE :][:PAGE], page * PAGE))


def _doubts_by_page(document: Document) -> Counter[int]:
    return Counter(at // PAGE for at, line in enumerate(document.blocks) if line.doubt)


def _show(ctx: RequestContext, document: Document, page: int) -> web.Response:
    return ctx.page(
        "marking.html",
        name=document.name,
        document=_DOCUMENT.dump_json(document, exclude_defaults=True).decode(),
        lines=_on_page(document, page),
        marks=_MARKS,
        page=page,
        pages=range(-(-len(document.blocks) // PAGE)),
        doubts=_doubts_by_page(document),
    )
