"""Cutting a text into sentences and lower-case tokens, in any script."""

import unicodedata
from functools import cached_property, lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

Phrase = tuple[str, ...]

# The size of each cache of what is worked out for a word. Senders' slips never end, so a larger one
# would fill for days with words that do not come again, and remaking its table fragments the heap.
KEPT_WORDS = 5_000
_LETTERS = r"[\p{L}\p{M}\p{N}]+"
_STOPS = ".?!;\n؟؛۔।॥።፧፤。"
_TOKEN = regex.compile(
    rf"[+-]ve\b|\d+(?:[.,]\d+)+|{_LETTERS}(?:(?:'|(?<=\b\p{{L}})=){_LETTERS})*|[+&%]|[{_STOPS}]+"
)
_HAN = regex.compile(r"\p{Han}(?<=\p{L})")  # written without spaces; each character has a meaning
_OTHER_DIGIT = regex.compile(r"[^\D0-9]")
_SPELT = regex.compile(r"[\p{L}\p{M}]+")
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")
_DOTTED = regex.compile(r"(?<![\w.])\p{L}(?:\.\p{L}(?!\w))+\.?")
# Unseen characters, what makes an emoji of a digit, the Arabic and Hebrew marks that most writers
# omit, and the dot of a Turkish I.
_OPTIONAL = regex.compile(
    r"[\u00ad\u200b\u200d\u2060\ufeff\ufe0e\ufe0f\u20e3\u0640\u064b-\u0652\u05b0-\u05bc]"
    r"|(?<=i)\u0307"
)
_APOSTROPHES = str.maketrans("’‘`ʼ", "''''")


class ParsedText:
    """A text and its tokens. "H.I.V." is one token, as are "+ve", "U=U" and "1.5"."""

    def __init__(self, text: str) -> None:
        self.text, self.sentences = text, _sentences(text)
        self.tokens = tuple(chain.from_iterable(self.sentences))

    @cached_property
    def spelt_words(self) -> Phrase:
        """The runs of letters that hold no digit: what tells one language from another."""
        return tuple(filter(is_spelt, " ".join(self.tokens).replace("'", " ").split()))

    @cached_property
    def plain_words(self) -> Phrase:
        """Without accents, apostrophes and signs, as keywords are compared."""
        return tuple(unaccented(t.replace("'", "")) for t in self.tokens if t not in "+&%")


# The engine passes the result on. The conversation asks for it again for each list of keywords.
parse = lru_cache(maxsize=16)(ParsedText)


def tokens(text: str) -> list[str]:
    return list(ParsedText(text).tokens)


def plain_words(text: str) -> list[str]:
    return list(parse(text).plain_words)


def spelt_words(text: str) -> list[str]:
    return list(ParsedText(text).spelt_words)


def is_spelt(word: str) -> bool:
    return word.isalpha() or bool(_SPELT.fullmatch(word))  # in many scripts, words have marks


def _sentences(text: str) -> tuple[Phrase, ...]:
    text = _folded(text).translate(_APOSTROPHES)
    if not text.isascii():
        text = _HAN.sub(r" \g<0> ", text)
    if "." in text:
        text = _DOTTED.sub(lambda dotted: dotted[0].replace(".", ""), text)
    found: list[list[str]] = [[]]
    for token in _TOKEN.findall(text):
        if token[0] in _STOPS:
            found.append([])
        else:
            found[-1].append(token)
    return tuple(tuple(sentence) for sentence in found if sentence)


def unaccented(word: str) -> str:
    """As it is typed on a keypad with no accents. Other scripts keep their marks."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), text)


def letter_grams(word: str) -> NDArray[np.uint32]:
    """The distinct runs of three letters in a word with its two ends marked, as numbers."""
    marked = f"<{word[:40]}>"
    runs = {crc32(marked[at : at + 3].encode()) for at in range(len(marked) - 2)}
    return np.array(sorted(runs), np.uint32)
