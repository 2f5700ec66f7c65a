"""The plain form in which words are compared, and the other forms that a word may take."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from core.text.tokens import KEPT_WORDS, ParsedText, Phrase, parse
from core.text.wordlists import WordLists

STOP = "."  # stands between sentences
ENGLISH = WordLists("en")

_ACCENTS = re.compile("[\u0300-\u036f']")
_MASK = re.compile(r"[@*](?<=[a-zA-Z].)\**(?=[a-zA-Z])")  # people soften words: r@ped, k*ll
_REPEATS = re.compile(r"(.)\1+")
_MIN_ROOT = 5
_MAX_PREFIX = 6
_MAX_SUFFIX = 3


@lru_cache(maxsize=KEPT_WORDS)
def spelled_out(token: str) -> Phrase:
    """Without accents, and with "can't", "cant" and "cannot" as "can not"."""
    for expansion in ENGLISH.shorthand.get(token, ()):
        if "'" in token or expansion[-1] == "not" or token in ("im", "ive", "wanna", "gonna"):
            return expansion
    return (_ACCENTS.sub("", unicodedata.normalize("NFD", token)),)


def unmasked(text: ParsedText) -> ParsedText:
    """A line break is no full stop: people press Enter in the middle of a sentence."""
    plain = _MASK.sub(lambda mask: "a" * (mask[0] == "@"), text.text).replace("\n", " ")
    return text if plain == text.text else parse(plain)


def with_stops(sentences: Sequence[Sequence[str]]) -> list[str]:
    return [word for one in sentences for token in (STOP, *one) for word in spelled_out(token)][1:]


def as_typed(text: str) -> list[str]:
    return with_stops(unmasked(parse(text)).sentences)


def without_stops(words: list[str]) -> list[str]:
    return [word for word in words if word != STOP]


def roots(word: str) -> set[str]:
    """What may be left of a word, in any language, without its prefixes, endings or vowels.

    Two words with a root in common may be forms of one word. A root is at least half of the word.
    """
    word = _REPEATS.sub(r"\1", word)
    least = max(_MIN_ROOT, len(word) // 2)
    found = {
        word[start : len(word) - cut]
        for start in range(_MAX_PREFIX + 1)
        for cut in range(_MAX_SUFFIX + 1)
        if len(word) - start - cut >= (least if cut else least - 1)
    }
    consonants = re.sub("[aeiou]", "", word)
    return {word, *found, *([f"~{consonants}"] if len(consonants) >= _MIN_ROOT else [])}
