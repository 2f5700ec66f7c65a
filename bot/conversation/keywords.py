"""Telling commands and picks from questions."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence

import regex

from core.text.tokens import plain_words

CARRIER_STOP = ("stop", "stopall", "unsubscribe", "cancel", "end", "quit", "revoke", "optout")
CARRIER_START = ("start", "unstop")
# In this order of strength, since "hi, menu please" is more than a greeting.
_COMMANDS = (
    *("stop", "start", "help", "menu", "more", "read", "person", "erase", "confirm"),
    *("language", "name", "wrong", "confused", "call", "none", "yes"),
)
_PLEASANTRIES = ("thanks", "greeting", "acknowledged")
_ONLY_ALONE = frozenset({"end", "quit"})  # "please end" may not be about messages
_MAX_WORDS = 10
_MAX_LENGTH = 100
_EMOJI = regex.compile(r"\p{Extended_Pictographic}|[:;]-?\)")


def _phrase(text: str) -> str:
    return " ".join(plain_words(text))


def clashes(lists: Iterable[tuple[str, Sequence[str]]]) -> Iterator[tuple[str, str, str]]:
    """Each command that shares a word with another: its name, the word and the other's name."""
    uses: dict[str, list[tuple[str, str]]] = {}
    for name, words in (("stop", CARRIER_STOP), ("start", CARRIER_START), *lists):
        for word in words if name in (*_COMMANDS, *_PLEASANTRIES) else ():
            uses.setdefault(_phrase(word) or word.strip(), []).append((name, word))
    for same in uses.values():
        yield from (
            (name, word, other) for name, word in same for other, _ in same if other != name
        )


class Keywords:
    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        opting = {
            **{_phrase(word): "start" for word in (*CARRIER_START, *lists["start"])},
            **{_phrase(word): "stop" for word in (*CARRIER_STOP, *lists["stop"])},
        }
        self._roles = {phrase: {role} for phrase, role in opting.items() if phrase}
        self._symbols: dict[str, str] = {}
        for role in (*_COMMANDS[2:], *_PLEASANTRIES, "polite", "pick"):
            for word in lists[role]:
                phrase = _phrase(word)
                if not phrase:
                    self._symbols.setdefault(word.strip()[:1], role)
                elif phrase not in opting:
                    self._roles.setdefault(phrase, set()).add(role)
        self._numbers = {
            word: number
            for number, line in enumerate(lists["numbers"], 1)
            for word in plain_words(line)
        }
        self._keep = {_phrase(word) for word in lists["keep"]}
        self._reactions = {"", *map(_phrase, lists["reaction"])}  # "" for an emoji alone
        self._call_me = tuple(f"{phrase} " for phrase in map(_phrase, lists["call_me"]) if phrase)

    def match(self, text: str) -> str | int | None:
        """The command that the whole text is, or the number that it picks, or None."""
        if len(text) > _MAX_LENGTH:
            return None
        words = plain_words(text)
        if not words:
            return self._match_symbols(text)
        if not _ONLY_ALONE.isdisjoint(words) and " ".join(words) not in self._roles:
            return None
        parts = self._parts(words) if len(words) <= _MAX_WORDS else None
        if parts is None:
            return None
        numbers = [part for part in parts if isinstance(part, int)]
        roles = [part for part in parts if isinstance(part, set)]
        meant = [part for part in roles if not part <= {"polite", *_PLEASANTRIES}]
        if numbers:
            if words[-1] == "one" and len(numbers) == 2:  # "the second one"
                numbers.pop()
            is_pick = len(numbers) == 1 and all(part & {"pick", "yes"} for part in meant)
            return numbers[0] if is_pick else None
        if any(part != meant[0] for part in meant):
            return None
        candidates = _COMMANDS if meant else _PLEASANTRIES
        return next((name for name in candidates if any(name in part for part in roles)), None)

    def _match_symbols(self, text: str) -> str | None:
        listed = {self._symbols.get(symbol) for symbol in unicodedata.normalize("NFKC", text)}
        named = next((name for name in (*_COMMANDS, *_PLEASANTRIES) if name in listed), None)
        return named or ("acknowledged" if _EMOJI.search(text) else None)

    def _parts(self, words: list[str]) -> list[set[str] | int] | None:
        """The text as known phrases and numbers, longest first; None if a word is neither."""
        if not words:
            return []
        for length in range(len(words), 0, -1):
            if roles := self._roles.get(" ".join(words[:length])):
                rest = self._parts(words[length:])
                return None if rest is None else [roles, *rest]
        word = words[0]
        if word[-1].isdecimal() and "pick" in self._roles.get(word[:-1], ()):  # "no2"
            word = word[-1]
        number = int(word) if word.isdecimal() and len(word) <= 2 else self._numbers.get(word)
        rest = None if number is None else self._parts(words[1:])
        return None if number is None or rest is None else [number, *rest]

    def declines_erasing(self, text: str) -> bool:
        words = [w for w in plain_words(text[:_MAX_LENGTH]) if self._roles.get(w) != {"polite"}]
        return " ".join(words) in self._keep or self.match(text) == "none"

    def is_reaction(self, text: str) -> bool:
        return _phrase(text) in self._reactions

    def is_call_me(self, text: str) -> bool:
        """A network's please-call-me goes on with a number and an advertisement."""
        return f"{_phrase(text[:_MAX_LENGTH])} ".startswith(self._call_me)
