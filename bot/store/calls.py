"""A sender's agreement to be phoned, which alone lets their counsellor see a number."""

import re
import time
from dataclasses import dataclass
from itertools import dropwhile

from sqlalchemy import Connection, select

from bot.conversation.calls import CallWish
from bot.store.conversations import Conversation, add_event, keep, lock, update
from bot.store.crypto import Crypto
from bot.store.schema import conversations, senders, turns
from core.errors import InputError
from core.text.masking import phone_numbers

# Other ids can be all digits too, such as a Telegram chat's.
_NUMBER_BY_MEDIUM = {
    **dict.fromkeys(("sms", "whatsapp", "ussd"), r"\+?\d{7,15}"),
    "api": r"(?:tel:\+?|whatsapp:\+?|\+)\d{7,15}",
}


@dataclass(frozen=True, slots=True)
class Revealed:
    # All since they agreed. Only a person can tell whose a number is, or a change of mind.
    texts: list[str]
    numbers: list[str]
    is_typed: bool  # and not the one that they write from


def record_answer(
    connection: Connection,
    crypto: Crypto,
    found: Conversation,
    turn_id: int,
    text: str,
    wish: CallWish | None,
) -> None:
    """A yes or a bare number counts only as the answer to an offer."""
    agrees = wish == "asks" or (wish is not None and found.call == "offered")
    if agrees or (found.call == "agreed" and phone_numbers(text)):  # it may be a correction
        kept = crypto.encrypt(text.encode())
        connection.execute(turns.update().where(turns.c.id == turn_id).values(call_request=kept))
    if agrees or found.call == "offered":
        update(connection, found, call="agreed" if agrees else None)


def forget_calls(connection: Connection, sender: str) -> None:
    theirs = turns.update().where(turns.c.sender == sender, turns.c.call_request.is_not(None))
    connection.execute(theirs.values(call_request=None))
    connection.execute(conversations.update().filter_by(sender=sender).values(call=None))


def reveal(connection: Connection, crypto: Crypto, sender: str, operator: str) -> Revealed:
    found = lock(connection, sender)
    if not found or found.holder != operator:
        raise InputError("Only the counsellor who has this conversation can see the number.")
    texts = _since_agreeing(connection, crypto, sender, found.first_turn_id)
    if found.call != "agreed" or not texts:
        raise InputError("They have not agreed to a call, so their number stays hidden.")
    typed = _numbers_in(texts)
    # Whoever gives another number may not be safe on this one.
    numbers = typed or _written_from(connection, crypto, sender)
    if not numbers:
        raise InputError(
            "This channel gives no phone number. Press Ask again, so that they type one."
        )
    keep(connection, sender, operator)  # a call is work on the conversation
    add_event(connection, sender, "revealed", time.time(), operator)
    return Revealed(texts, numbers, is_typed=bool(typed))


def own_numbers(connection: Connection, crypto: Crypto, sender: str) -> list[str]:
    typed = _numbers_in(_since_agreeing(connection, crypto, sender, 0))
    return [*_written_from(connection, crypto, sender), *typed]


def _since_agreeing(connection: Connection, crypto: Crypto, sender: str, start: int) -> list[str]:
    theirs = select(turns.c.text, turns.c.call_request).filter_by(sender=sender)
    rows = connection.execute(theirs.where(turns.c.id >= start).order_by(turns.c.id))
    since = dropwhile(lambda row: row.call_request is None, rows)
    return [crypto.decrypt(kept).decode() if kept else masked for masked, kept in since]


def _numbers_in(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(number for text in texts for number in phone_numbers(text)))


def _written_from(connection: Connection, crypto: Crypto, sender: str) -> list[str]:
    stored = connection.scalar(select(senders.c.address).where(senders.c.id == sender))
    address = stored and crypto.decrypt_address(stored)
    pattern = address and _NUMBER_BY_MEDIUM.get(address.medium)
    return (
        [address.sender.rpartition(":")[2]]
        if pattern and re.fullmatch(pattern, address.sender)
        else []
    )
