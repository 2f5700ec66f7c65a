"""The bot's texts and commands in each language, ready for use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from string import Template

from bot.conversation.intents import Intents
from bot.conversation.keywords import Keywords
from bot.conversation.stock_texts import LANGUAGES, Commands, StockText, shipped_commands
from core.text.wordlists import WordLists

_Lists = tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True)
class Texts:
    """One language's. The default language's also leads to the others."""

    word_lists: WordLists
    keywords: Keywords
    intents: Intents
    name: str  # of the language, as senders see it
    _templates: Mapping[str, Template]
    served: tuple[str, ...] = ()  # the languages that questions are answered in
    _others: Mapping[str, "Texts"] = field(default_factory=dict)

    @property
    def language(self) -> str:
        return self.word_lists.code

    def say(self, name: str, /, **values: object) -> str:
        return self._templates[name].safe_substitute(values)

    def in_language(self, language: str) -> "Texts":
        """These texts, where there are none in that language."""
        return self._others.get(language, self)

    def in_every_language(self) -> list["Texts"]:
        return [self, *self._others.values()]


def load_texts(
    stock: Mapping[str, StockText],
    commands: Callable[[str], Commands],
    names: Callable[[str], Sequence[str]],
    default: str,
    served: Sequence[str],
) -> Texts:
    """Every shipped language is there, served or not, since an emergency can come in any.

    `names` gives those of a language, first the one that senders see.
    """

    def texts(code: str) -> Texts:
        keywords: dict[str, tuple[str, ...]] = {}
        phrases: dict[str, tuple[str, ...]] = {}
        own = commands(code)
        for layer in (shipped_commands("en"), commands(default), own):
            keywords |= layer.keywords
            phrases |= layer.phrases
        keywords["name"] = (*own.keywords.get("name", ()), *names(code))
        templates = {name: Template(one.sent(code, default)[1].text) for name, one in stock.items()}
        compiled = _compiled(code, tuple(keywords.items()), tuple(phrases.items()))
        return Texts(*compiled, names(code)[0], templates)

    others = {code: texts(code) for code in sorted({*served, *LANGUAGES} - {default})}
    return replace(texts(default), served=tuple(served), _others=others)


@lru_cache(maxsize=32)
def _compiled(language: str, words: _Lists, lines: _Lists) -> tuple[WordLists, Keywords, Intents]:
    word_lists, keywords, phrases = WordLists(language), dict(words), dict(lines)
    phrases["synonyms"] += tuple(", ".join(keywords[name]) for name in ("talk", "someone"))
    phrases["person"] += phrases["call"]
    if keywords["talk"] and keywords["someone"]:
        phrases["person"] += (f"{keywords['talk'][0]} {keywords['someone'][0]} *",)
    return word_lists, Keywords(keywords), Intents(phrases, word_lists.negations)
