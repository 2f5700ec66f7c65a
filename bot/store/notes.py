"""Counsellors' private notes. They are deleted with the sender's turns."""

import time

from sqlalchemy import Connection

from bot.store.calls import own_numbers
from bot.store.conversations import add_event, lock
from bot.store.crypto import Crypto
from core.errors import InputError
from core.text.masking import without_number

MAX_NOTE_LENGTH = 2000


def add_note(connection: Connection, crypto: Crypto, sender: str, operator: str, text: str) -> None:
    """Kept as typed, but for the sender's own numbers: colleagues would see them with no record."""
    text = text.replace("\0", " ").strip()
    if not 0 < len(text) <= MAX_NOTE_LENGTH:
        raise InputError(f"A note has 1 to {MAX_NOTE_LENGTH:,} characters, not {len(text):,}.")
    lock(connection, sender)
    for number in set(own_numbers(connection, crypto, sender)):
        text = without_number(text, number, "[their number]")
    add_event(connection, sender, "note", time.time(), operator, text)
