"""A phone's reaction to an SMS, which arrives as a few words and our own text in quotes."""

from collections.abc import Iterable

import regex

from core.text.tokens import plain_words

_QUOTE = regex.compile(r'([^"“„«「]{0,60})["“„«「](.+)["”“»」]([^"”“»」]{0,40})', regex.DOTALL)
_LEAST_WORDS = 4  # fewer may be a term that the sender is asking about


def may_quote(text: str) -> bool:
    return _QUOTE.fullmatch(text) is not None


def without_quote(text: str, replies: Iterable[str]) -> str | None:
    """What the sender's phone put round one of these replies; None if the text quotes none."""
    found = _QUOTE.fullmatch(text)
    if found is None or not (quoted := plain_words(found[2])):
        return None
    for reply in map(plain_words, replies):
        # Phones cut a long quotation, also inside a word.
        is_start = len(quoted) >= _LEAST_WORDS and " ".join(reply).startswith(" ".join(quoted))
        if is_start or reply == quoted:
            return f"{found[1]} {found[3]}".strip()
    return None
