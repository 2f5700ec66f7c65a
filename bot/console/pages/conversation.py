"""One sender's thread, and what an operator can do in it."""

import secrets
import time

from aiohttp import web
from sqlalchemy import Connection

from bot.console.request_context import RequestContext, Routes
from bot.conversation.session import LATE_SECONDS
from bot.service.operator_replies import MAX_REPLY_LENGTH, offer_call, send_reply
from bot.store import calls, conversations
from bot.store.activity import record
from bot.store.erasure import erase_rows
from bot.store.log import LoggedReply, LoggedTurn, turns_by_id
from bot.store.notes import MAX_NOTE_LENGTH, add_note
from bot.store.thread import thread_of
from core.errors import InputError

routes = Routes()
_WARNING_SECONDS = 180  # before a counsellor loses a conversation
_RECORDED = {
    "take": "Took",
    "read": "Acknowledged",
    "release": "Put back",
    "note": "Left a note on",
    "close": "Closed",
    "reopen": "Reopened",
    "send": "Replied to",
    "offer": "Offered a call after",
    "reveal": "Revealed the number behind",
    "no_call": "Ended the agreement to a call after",
}


@routes.get("/turns/{number}")
def show(ctx: RequestContext) -> web.Response:
    return _page(ctx)


def _page(ctx: RequestContext, revealed: calls.Revealed | None = None) -> web.Response:
    with ctx.database.snapshot() as connection:
        turn, before = _turn(connection, ctx.number), ctx.query.number("before")
        thread = thread_of(connection, turn.sender, before=before) if turn.sender else None
    items = thread.items if thread else [turn, *turn.replies]
    turns = {item.id for item in items if isinstance(item, LoggedTurn)}
    replies = {item.id: item for item in items if isinstance(item, LoggedReply)}
    conversation = thread.conversation if thread else None
    patience = ctx.settings.counsellor_minutes * 60
    left = conversation and conversation.seconds_left(time.time(), patience)
    return ctx.page(
        "conversation.html",
        turn=turn,
        thread=thread,
        items=items,
        is_turn_shown=turn.id in turns,
        unread_elsewhere=[one for one in thread.unread if one not in turns] if thread else [],
        conversation=conversation,
        language=(conversation and conversation.language) or turn.language,
        lost_reply=replies.get(conversation.lost_reply_id or 0) if conversation else None,
        suggested=ctx.content.plausible(turn.matches[:3]),
        is_late=thread and time.time() - thread.last_wrote_at > LATE_SECONDS,
        seconds_left=left if left and left < min(_WARNING_SECONDS, patience / 2) else None,
        revealed=revealed,
        token=secrets.token_hex(8),
        outcomes=conversations.OUTCOMES,
        longest=MAX_REPLY_LENGTH,
        longest_note=MAX_NOTE_LENGTH,
    )


@routes.post("/turns/{number}", "operator")
def act(ctx: RequestContext) -> web.Response:
    form, me, here = ctx.form, ctx.operator.name, f"/turns/{ctx.number}"
    processor, texts = ctx.worker.processor, ctx.worker.reloader.current.texts
    action, _, detail = form["action"].partition(":")
    if action not in _RECORDED:
        raise InputError("Choose what to do with the conversation.")
    # Apart from the rest, so that what was read stays read if the rest is refused.
    with ctx.database.write() as connection:
        sender, seen = _sender(connection, ctx.number), form.numbers("seen")
        if action in ("take", "read"):
            conversations.take(connection, sender, me, from_operator=detail or None)
        if action in ("take", "read", "send", "offer", "close"):
            conversations.acknowledge(connection, sender, me, seen)
    is_closing = action == "close" or (action == "send" and detail == "close")
    outcome = detail if action == "close" else "referred" if form["referred"] else "answered"
    sent, revealed = "", None
    with ctx.database.write() as connection:
        match action:
            case "release":
                conversations.release(connection, sender, me)
            case "reopen":
                conversations.reopen(connection, processor.daily_counts, sender, me)
            case "send":
                found = conversations.lock(connection, sender)
                if form["was_open"] and found and found.closed_at and found.taken_by != me:
                    raise InputError("A colleague has closed this meanwhile, so nothing was sent.")
                text, token = form["text"], form["token"]
                sent = send_reply(processor, connection, texts, sender, text, me, token=token)
            case "offer":
                sent = offer_call(processor, connection, texts, sender, me, token=form["token"])
            case "reveal":
                revealed = calls.reveal(connection, ctx.worker.crypto, sender, me)
            case "no_call":
                conversations.lock(connection, sender)
                calls.forget_calls(connection, sender)
        if sent == "repeated":
            return ctx.go(here, "That was sent already, so it was not sent again.")
        is_leaving = is_closing or action == "release"
        if action == "note" or (is_leaving and form["note"].strip()):
            add_note(connection, ctx.worker.crypto, sender, me, form["note"])
        if is_closing:
            conversations.close(connection, processor.daily_counts, sender, me, outcome)
        record(connection, me, _RECORDED[action], ctx.number)
    if revealed:
        return _page(ctx, revealed)  # once, and in no address or cookie
    # Nothing says that a reply is on its way: its bubble shows how it stands.
    held = "Your reply is held until they ask to read it." if sent == "held" else ""
    if is_leaving or action == "reopen":
        return ctx.go("/inbox", held, closed=is_closing and ctx.number)
    return ctx.go(here, held)


@routes.post("/turns/{number}/typing", "operator")
def typing(ctx: RequestContext) -> web.Response:
    with ctx.database.write() as connection:
        conversations.keep(connection, _sender(connection, ctx.number), ctx.operator.name)
    return web.Response(status=204)


@routes.post("/turns/{number}/erase")
def erase(ctx: RequestContext) -> web.Response:
    with ctx.database.write() as connection:
        sender = _sender(connection, ctx.number)
        erase_rows(ctx.database, connection, [sender])
        record(connection, ctx.operator.name, "Erased one person's messages")
    ctx.worker.redis_cache.forget_session(sender)
    return ctx.go("/log", "That person's messages and address are erased.")


def _turn(connection: Connection, turn_id: int) -> LoggedTurn:
    if turn := turns_by_id(connection, [turn_id]).get(turn_id):
        return turn
    raise InputError("That message has been deleted.")


def _sender(connection: Connection, turn_id: int) -> str:
    if sender := _turn(connection, turn_id).sender:
        return sender
    raise InputError("This person's messages have been erased already.")
