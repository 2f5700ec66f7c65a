"""What the bot says and which words it treats as commands: one editable file for each language."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from string import Template
from typing import Any

from bot.conversation.intents import Intents
from bot.conversation.keywords import Keywords
from core import languages
from core.errors import InputError
from core.text.wordlists import WordLists

MAX_TEXT_LENGTH = 1000
MAX_KEYWORDS = 500
_MAX_LINE_LENGTH = 2000


@dataclass(frozen=True)
class Texts:
    """One language's. The default language's also leads to the others."""

    word_lists: WordLists
    _templates: Mapping[str, Template]
    keywords: Keywords
    intents: Intents
    served: tuple[str, ...] = ()  # the languages that questions are answered in, the default first
    _others: Mapping[str, "Texts"] = field(default_factory=dict)

    @property
    def language(self) -> str:
        return self.word_lists.code

    def say(self, name: str, /, **values: object) -> str:
        return self._templates[name].substitute(values)

    def in_language(self, language: str) -> "Texts":
        """These texts, where there are none in that language."""
        return self._others.get(language, self)

    def in_every_language(self) -> list["Texts"]:
        return [self, *self._others.values()]


@cache
def shipped_texts(language: str = "en") -> str:
    """In English, for a language that has none."""
    folder = language if language in _with_texts() else "en"
    return (languages.FOLDER / folder / "texts.toml").read_text(encoding="utf-8")


@cache
def _with_texts() -> list[str]:
    return sorted(file.parent.name for file in languages.FOLDER.glob("*/texts.toml"))


def load_texts(documents: Mapping[str, str], served: Sequence[str]) -> Texts:
    """From the edited documents: `texts` for the default language, and such as `texts.sw`.

    Every shipped language is there, served or not, since an emergency can come in any.
    """
    default, edited = served[0], documents.get("texts", "")
    others = {}
    for code in {*served, *_with_texts()} - {default}:
        own = documents.get(f"texts.{code}", "")
        is_shipped = code in _with_texts()
        layers = (own,) if is_shipped else (shipped_texts(default), edited, own)
        others[code] = _parse(code, layers, inherits_name=is_shipped)
    return replace(parse_texts(edited, default), served=tuple(served), _others=others)


def parse_texts(document: str, language: str = "en") -> Texts:
    return _parse(language, (document,), inherits_name=language in _with_texts())


@lru_cache(maxsize=32)
def _parse(language: str, layers: tuple[str, ...], *, inherits_name: bool) -> Texts:
    """Each document changes only what it names."""
    english, word_lists = _toml(shipped_texts()), WordLists(language)
    merged = {section: dict(values) for section, values in english.items()}
    *inherited, own = (shipped_texts(language), *layers)
    for document in inherited:
        _merge(merged, _toml(document))
    if not inherits_name:
        merged["keywords"]["name"] = []
    _merge(merged, _toml(own))

    keywords, phrases = merged["keywords"], merged["phrases"]
    for name, words in (*keywords.items(), *phrases.items()):
        _check_list(name, words)
    if word_lists.name != language:  # a bare code, such as "no", may be a word
        keywords["name"] = [*keywords["name"], word_lists.name, word_lists.english_name]
    groups = [", ".join(keywords[name]) for name in ("talk", "someone")]
    phrases["synonyms"] = [*phrases["synonyms"], *groups]
    phrases["person"] = [*phrases["person"], *phrases["call"]]
    if keywords["talk"] and keywords["someone"]:
        phrases["person"] = [
            *phrases["person"],
            f"{keywords['talk'][0]} {keywords['someone'][0]} *",
        ]
    templates = {
        name: _template(name, text, english["texts"][name])
        for name, text in merged["texts"].items()
    }
    intents = Intents(phrases, word_lists.negations)
    return Texts(word_lists, templates, Keywords(keywords), intents, (language,))


def _toml(document: str) -> dict[str, Any]:
    try:
        return tomllib.loads(document)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"The texts cannot be read: {error}.") from None


def _merge(merged: dict[str, dict[str, Any]], edited: Mapping[str, Any]) -> None:
    _refuse_unknown(edited, merged, "section")
    for section, values in edited.items():
        if not isinstance(values, dict):
            raise InputError(f"'{section}' must be a section, written as [{section}].")
        _refuse_unknown(values, merged[section], f"name under [{section}]")
        merged[section] |= values


def _refuse_unknown(given: Mapping[str, Any], known: Mapping[str, Any], what: str) -> None:
    for name in given.keys() - known.keys():
        raise InputError(f"'{name}' is not a known {what}. The known ones: {', '.join(known)}.")


def _check_list(name: str, words: object) -> None:
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise InputError(f'The keywords \'{name}\' must be a list, such as ["one", "two"].')
    if len(words) > MAX_KEYWORDS:
        raise InputError(f"'{name}' has {len(words)} keywords; the limit is {MAX_KEYWORDS}.")
    if any(len(word) > _MAX_LINE_LENGTH for word in words):
        raise InputError(f"'{name}' has an item of more than {_MAX_LINE_LENGTH:,} characters.")


def _template(name: str, text: object, shipped: str) -> Template:
    if not isinstance(text, str) or not 0 < len(text.strip()) <= MAX_TEXT_LENGTH:
        raise InputError(f"The text '{name}' must be 1 to {MAX_TEXT_LENGTH} characters in quotes.")
    template, allowed = Template(text), Template(shipped).get_identifiers()
    if not template.is_valid() or not set(template.get_identifiers()) <= set(allowed):
        can_fill = ", ".join(f"${identifier}" for identifier in allowed)
        raise InputError(
            f"The text '{name}' has a $ that the bot cannot fill in. Write $$ for a dollar sign."
            + (f" It can fill in {can_fill}." if allowed else "")
        )
    return template
