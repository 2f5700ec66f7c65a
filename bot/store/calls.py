"""A sender's agreement to be phoned, which alone lets their counsellor see a number."""

import re
import time

from sqlalchemy import Connection, func, select

from bot.conversation.calls import CallWish
from bot.store.conversations import Conversation, add_event, lock, update
from bot.store.crypto import Crypto
from bot.store.schema import conversations, senders, turns
from core.errors import InputError
from core.text.masking import phone_numbers

# Other ids can be all digits too, such as a Telegram chat's.
_NUMBER_BY_MEDIUM = {
    **dict.fromkeys(("sms", "whatsapp", "ussd"), r"\+?\d{7,15}"),
    "api": r"(?:tel:\+?|whatsapp:\+?|\+)\d{7,15}",
}
_IS_REQUEST = turns.c.call_request.is_not(None)


def record_answer(
    connection: Connection,
    crypto: Crypto,
    found: Conversation,
    turn_id: int,
    text: str,
    wish: CallWish | None,
) -> None:
    """A yes or a bare number counts only where it can answer no other question."""
    agrees = wish == "asks" or (wish is not None and found.call == "offered")
    if wish == "number" and found.call == "agreed":
        agreed_at = select(func.max(turns.c.at)).where(turns.c.sender == found.sender, _IS_REQUEST)
        agrees = (connection.scalar(agreed_at) or 0) > (found.replied_at or 0)
    if agrees:
        kept = crypto.encrypt(text.encode())
        connection.execute(turns.update().where(turns.c.id == turn_id).values(call_request=kept))
    if agrees or found.call == "offered":
        update(connection, found, call="agreed" if agrees else None)


def forget_calls(connection: Connection, sender: str) -> None:
    theirs = turns.update().where(turns.c.sender == sender, _IS_REQUEST)
    connection.execute(theirs.values(call_request=None))
    connection.execute(conversations.update().filter_by(sender=sender).values(call=None))


def reveal(connection: Connection, crypto: Crypto, sender: str, operator: str) -> dict[str, str]:
    """The numbers that they typed, each with its text, or else the one that they write from."""
    found = lock(connection, sender)
    if not found or found.holder != operator:
        raise InputError("Only the counsellor who has this conversation can see the number.")
    requests = _requests(connection, crypto, sender, found.first_turn_id)
    if found.call != "agreed" or not requests:
        raise InputError("They have not agreed to a call, so their number stays hidden.")
    numbers = {number: text for text in requests for number in phone_numbers(text)}
    # Whoever gives another number may not be safe on this one.
    numbers = numbers or dict.fromkeys(_written_from(connection, crypto, sender), "")
    if not numbers:
        raise InputError(
            "This channel gives no phone number. Press Ask again, so that they type one."
        )
    add_event(connection, sender, "revealed", time.time(), operator)
    return numbers


def own_numbers(connection: Connection, crypto: Crypto, sender: str) -> list[str]:
    typed = (phone_numbers(text) for text in _requests(connection, crypto, sender, 0))
    return [*_written_from(connection, crypto, sender), *(n for each in typed for n in each)]


def _requests(connection: Connection, crypto: Crypto, sender: str, first_turn_id: int) -> list[str]:
    """The newest first."""
    kept = select(turns.c.call_request).where(
        turns.c.sender == sender, turns.c.id >= first_turn_id, _IS_REQUEST
    )
    found = connection.scalars(kept.order_by(turns.c.id.desc()))
    return [crypto.decrypt(one).decode() for one in found]


def _written_from(connection: Connection, crypto: Crypto, sender: str) -> list[str]:
    stored = connection.scalar(select(senders.c.address).where(senders.c.id == sender))
    address = stored and crypto.decrypt_address(stored)
    pattern = address and _NUMBER_BY_MEDIUM.get(address.medium)
    return (
        [address.sender.rpartition(":")[2]]
        if pattern and re.fullmatch(pattern, address.sender)
        else []
    )
