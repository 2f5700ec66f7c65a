"""What a text says about being phoned."""

from collections.abc import Sequence
from typing import Literal

from bot.conversation.texts import Texts
from core.text.masking import without_phone_numbers

CallWish = Literal["asks", "refuses", "yes"]  # a yes counts only after the offer of a call


def call_wish(text: str, understood: Sequence[Texts]) -> CallWish | None:
    text = without_phone_numbers(text, ".")  # an advertisement follows a please-call-me's number
    if any(one.intents.has("no_call", text) for one in understood):
        return "refuses"
    for one in understood:
        if one.intents.has("call", text) or one.keywords.read(text.partition(".")[0]) == "call":
            return "asks"
    return "yes" if any(one.keywords.read(text) == "yes" for one in understood) else None
