"""Try it: a phone that talks to the real bot, and is counted nowhere."""

import secrets
from itertools import islice

from aiohttp import web

from adapters.message import Address, Kind, Message
from bot.console.request_context import RequestContext, Routes
from bot.store.log import latest_of
from bot.store.schema import SIMULATOR

routes = Routes()
_SHOWN = 30


@routes.get("/try")
def phone(ctx: RequestContext) -> web.Response:
    address = _address(ctx)
    sender = ctx.worker.crypto.pseudonym(address.medium, address.sender)
    with ctx.database.read() as connection:
        thread = latest_of(connection, sender, _SHOWN)
    topics = ctx.worker.reloader.current.catalogue.topics.values()
    examples = [entries[0].original.phrasings[:2][-1] for entries in islice(topics, 4)]
    return ctx.page(
        "simulator.html",
        thread=thread,
        examples=[*(text for text in examples if len(text) < 80), "MENU", "HELP"],
        new_phone=secrets.token_hex(4),
    )


@routes.post("/try", "operator")
def send(ctx: RequestContext) -> web.Response:
    kind: Kind = "button" if ctx.form["press"] else "text"
    if text := ctx.form["press"] or ctx.form["say"] or ctx.form["text"].strip():
        message = Message(secrets.token_hex(8), _address(ctx), text, kind)
        ctx.worker.processor.process(
            message, ctx.worker.reloader.current, inline=True, may_wait=True
        )
    return ctx.go("/try", phone=ctx.query["phone"], app=ctx.query["app"])


def _address(ctx: RequestContext) -> Address:
    """Each sign-in has a phone of its own. No real sender's address has this form."""
    sender = f"simulator {ctx.csrf} {ctx.query['phone']}"
    return Address(SIMULATOR, "telegram" if ctx.query["app"] == "telegram" else "local", sender)
