"""What a text says about being phoned."""

from typing import Literal

from bot.conversation.texts import Texts
from core.text.masking import without_phone_numbers
from core.text.tokens import plain_words

CallWish = Literal["asks", "refuses", "yes", "number"]  # the last two depend on what came before


def call_wish(typed: str, texts: Texts) -> CallWish | None:
    """In any language, since a call is offered in the sender's own, served or not."""
    text = without_phone_numbers(typed, "\n")
    said, every = plain_words(text), texts.in_every_language()
    if not said:
        return "number" if typed != text else None
    if any(one.intents.has("no_call", text) for one in every):
        return "refuses"
    # A question agrees to nothing, and an advertisement follows a please-call-me's number.
    opening = "" if "?" in text else text.partition("\n")[0]
    if any(one.intents.has("call", text) or one.keywords.match(opening) == "call" for one in every):
        return "asks"
    is_yes = any(
        one.keywords.match(said[0]) in ("yes", "call") and one.word_lists.negations.isdisjoint(said)
        for one in every
    )
    return "yes" if is_yes and opening else None
