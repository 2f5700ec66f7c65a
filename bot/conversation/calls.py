"""What a text says about being phoned."""

from collections.abc import Sequence
from typing import Literal

from bot.conversation.texts import Texts
from bot.conversation.words import words
from core.text.masking import without_phone_numbers

CallWish = Literal["asks", "refuses", "yes", "number"]  # the last two depend on what came before


def call_wish(text: str, understood: Sequence[Texts]) -> CallWish | None:
    typed, text = text, without_phone_numbers(text, ".")
    if typed != text and not words(text):
        return "number"
    if any(one.intents.has("no_call", text) for one in understood):
        return "refuses"
    for one in understood:
        # An advertisement follows a please-call-me's number.
        if one.intents.has("call", text) or one.keywords.read(text.partition(".")[0]) == "call":
            return "asks"
    return "yes" if any(one.keywords.read(text) == "yes" for one in understood) else None
