"""Reads an update. An unknown kind of update is no event, since an error would block the chat.

This matches on the JSON itself: the library's parser fails on a whole update, and on a whole
batch, for one unexpected part that the bot does not need.
"""

import re
from dataclasses import dataclass
from typing import Any

from adapters.message import Address, Kind, Message
from adapters.telegram.rich_text import words_in
from adapters.wire import LONGEST_NAME, printable, unix_time

WANTED = ("message", "callback_query", "my_chat_member")

_COMMAND = re.compile(r"/([A-Za-z0-9_]{1,32})(?:@(\w+))?(?:\s+|$)")
# Telegram's own notices in a private chat. Anything else there is from a person, who gets a reply.
_SERVICE_MESSAGES = frozenset(
    {"chat_background_set", "checklist_tasks_done", "connected_website", "pinned_message"}
    | {"message_auto_delete_timer_changed", "proximity_alert_triggered", "write_access_allowed"}
)


@dataclass(frozen=True, slots=True)
class Identity:
    id: str
    username: str = ""  # in lower case; empty until Telegram has been reached


def read(update: object, me: Identity) -> Message | None:
    match update:
        case {"update_id": int(number), "message": dict(message)}:
            return _said(number, message, me)
        case {"update_id": int(number), "callback_query": dict(query)}:
            return _pressed(number, query)
        case {
            "update_id": int(number),
            "my_chat_member": {
                "chat": {"id": int(chat), "type": "private"},
                "new_chat_member": {"status": "kicked" | "member" as status},
            },
        }:
            kind: Kind = "stop" if status == "kicked" else "start"
            return Message(str(number), _address(chat), kind=kind, silent=True)
    return None


def _address(chat: int) -> Address:
    return Address("telegram", "telegram", str(chat))


def _said(number: int, message: dict[str, Any], me: Identity) -> Message | None:
    words = message.get("text", message.get("caption"))
    text = printable(words if isinstance(words, str) else words_in(message))
    meant: tuple[str, Kind] | None
    match message:
        case {"from": {"is_bot": True}}:
            return None
        case {"chat": {"id": int(chat), "type": "group" | "supergroup"}}:
            meant = ("", "group") if _is_addressed(message, text, me) else None
        case {"chat": {"id": int(chat), "type": "private"}}:
            if text.strip():
                meant = _meaning(text, me)
            else:
                meant = ("", "unreadable") if _SERVICE_MESSAGES.isdisjoint(message) else None
        case _:
            return None
    if meant is None:
        return None
    album = printable(str(message.get("media_group_id") or ""))[:LONGEST_NAME]
    sent_at = unix_time(message.get("date"))
    return Message(str(number), _address(chat), *meant, album=album, sent_at=sent_at)


def _meaning(text: str, me: Identity) -> tuple[str, Kind] | None:
    command = _COMMAND.match(text)
    if not command:
        return text, "text"
    if command[2] and me.username not in ("", command[2].lower()):
        return None
    word, after = command[1].lower(), text[command.end() :].strip()
    if word != "start":
        return f"{word} {after}".strip(), "text"  # "/help I was raped" keeps its words
    # A link's payload is one word; more than that was typed by a person.
    return (after, "text") if " " in after else ("", "start")


def _is_addressed(message: dict[str, Any], text: str, me: Identity) -> bool:
    if command := _COMMAND.match(text):
        return not command[2] or command[2].lower() == me.username
    match message:
        case {"reply_to_message": {"from": {"id": int(author)}}} if str(author) == me.id:
            return True
    return bool(me.username and re.search(rf"@{re.escape(me.username)}\b", text, re.IGNORECASE))


def _pressed(number: int, query: dict[str, Any]) -> Message | None:
    match query:
        case {"message": {"chat": {"type": "group" | "supergroup" | "channel"}}}:
            return None
        # A private chat has its user's id, and the query's message can be missing.
        case {"id": str(receipt) | int(receipt), "data": str(action), "from": {"id": int(chat)}}:
            text, receipt = printable(action), printable(str(receipt))
            return Message(str(number), _address(chat), text, "button", receipt=receipt)
    return None
