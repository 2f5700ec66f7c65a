"""What the bot says and which words it treats as commands, as operators edit them."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from string import Template
from typing import Annotated, Any

from bot.conversation.keywords import clashes
from core import languages
from core.content.fields import Fault, FieldInfo
from core.content.texts import ShippedText, Text

MAX_TEXT_LENGTH = 1000
MAX_KEYWORDS = 500
_MAX_LINE_LENGTH = 2000
LANGUAGES = tuple(sorted(file.parent.name for file in languages.FOLDER.glob("*/texts.toml")))


@dataclass(frozen=True, slots=True)
class StockWording(Text):
    text: Annotated[str, FieldInfo("", has_paragraphs=True)] = ""

    @property
    def body(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True, kw_only=True)
class StockText(ShippedText[StockWording]):
    """One reply, or part of one, that is neither an answer nor a safety text."""

    texts: Mapping[str, StockWording]
    shipped: Mapping[str, StockWording] = field(default_factory=dict, compare=False, repr=False)

    def faults(self) -> Iterator[Fault]:
        allowed = Template(self.shipped["en"].text).get_identifiers()
        can_fill = f". It can fill in ${', $'.join(allowed)}" if allowed else ""
        for language, one in self.texts.items():
            path, template = ("texts", language, "text"), Template(one.text)
            if not 0 < len(one.text.strip()) <= MAX_TEXT_LENGTH:
                yield Fault(path, f"it must have 1 to {MAX_TEXT_LENGTH:,} characters")
            elif not (template.is_valid() and set(template.get_identifiers()) <= set(allowed)):
                cause = "it has a $ that the bot cannot fill in. Write $$ for a dollar sign"
                yield Fault(path, cause + can_fill)


@dataclass(frozen=True, slots=True)
class Commands:
    """One language's lists, by their names. One that is missing is the default language's."""

    keywords: Annotated[Mapping[str, tuple[str, ...]], FieldInfo("Keywords")] = field(
        default_factory=dict
    )
    phrases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def faults(self, *beside: Mapping[str, tuple[str, ...]]) -> Iterator[Fault]:
        for section in ("keywords", "phrases"):
            for name, words in getattr(self, section).items():
                if len(words) > MAX_KEYWORDS:
                    cause = f"it has {len(words):,} items, and the most is {MAX_KEYWORDS}"
                    yield Fault((section, name), cause)
                if any(len(word) > _MAX_LINE_LENGTH for word in words):
                    cause = f"it has an item of more than {_MAX_LINE_LENGTH:,} characters"
                    yield Fault((section, name), cause)
        lists = (pair for one in (self.keywords, *beside) for pair in one.items())
        for name, word, other in clashes(lists):
            if word in self.keywords.get(name, ()):
                yield Fault(
                    ("keywords", name), f'"{word}" is a keyword for both {name} and {other}'
                )


@cache
def shipped_file(language: str = "en") -> str:
    """Empty for a language that has none."""
    file = languages.FOLDER / language / "texts.toml"
    return file.read_text(encoding="utf-8") if language in LANGUAGES else ""


@cache
def _shipped(language: str) -> dict[str, Any]:
    return tomllib.loads(shipped_file(language))


@cache
def shipped_texts(default_language: str = "en") -> dict[str, StockText]:
    return {
        name: StockText.of(
            {
                code: StockWording(text)
                for code in LANGUAGES
                if (text := _shipped(code)["texts"].get(name))
            },
            default_language,
        )
        for name in _shipped("en")["texts"]
    }


@cache
def shipped_commands(language: str) -> Commands:
    if language not in LANGUAGES:
        return Commands()
    lists = (
        _shipped("en")[part] | _shipped(language).get(part, {}) for part in ("keywords", "phrases")
    )
    return Commands(*({name: tuple(words) for name, words in one.items()} for one in lists))
