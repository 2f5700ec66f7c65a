"""The helpline's languages: adding one, how far each is translated, and whether it is screened."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bot.content.contents import Change, Contents
from bot.content.kinds import Language
from bot.content.titles import known_names, language_name, language_names
from bot.conversation.stock_texts import Commands, StockText
from bot.conversation.texts import Texts, load_texts
from core import languages
from core.content.texts import State, Translated
from core.errors import InputError
from core.faq.language_codes import language_code, likely_language
from core.faq_languages import served_languages
from core.urgent.categories import Clues
from core.urgent.sources import LANGUAGES as BUILT_IN

MAX_LANGUAGES = 30
MAX_NAME_LENGTH = 40
_NAMELESS = ("Unknown language", "Multiple languages", "No linguistic content")


def texts_in_use(contents: Contents, served: tuple[str, ...] = ()) -> Texts:
    return load_texts(
        contents.all(StockText),
        lambda code: contents.get(Commands, code),
        lambda code: language_names(contents, code),
        contents.default_language,
        served or served_languages(contents.entries, contents.configured),
    )


def translated(contents: Contents, kind: str) -> Mapping[str, Translated[Any]]:
    """All the texts of one kind that a sender can get: "entry", "safety" or "text"."""
    if kind == "text":
        return contents.all(StockText)
    return contents.rulebook.safety if kind == "safety" else contents.by_id


def coverage(contents: Contents, kind: str, code: str) -> Counter[State]:
    return Counter(one.state(code) for one in translated(contents, kind).values())


def unreviewed_safety(contents: Contents) -> list[str]:
    """The languages whose senders can get a safety text that no clinician has read."""
    return [
        code
        for code in contents.languages
        if not all(
            one.state(code) != "outdated" and one.sent(code, contents.default_language)[1].reviewed
            for one in contents.rulebook.safety.values()
        )
    ]


def with_language(contents: Contents, typed: str, name: str) -> Change:
    name, typed = " ".join(name.split()), typed.strip().lower()
    if not re.fullmatch("[a-z]{2,3}", typed) or len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"A language needs its code of two or three letters, such as sn, and a name of up to "
            f"{MAX_NAME_LENGTH} characters."
        )
    code, meant = language_code(typed), likely_language(name)
    if not (name or (code and known_names(code)[1] not in _NAMELESS)):
        raise InputError(f'Botsa does not know the code "{typed}". Give the language\'s name too.')
    code = code or typed
    for other in contents.languages:
        if other in (code, meant) or name.casefold() in map(
            str.casefold, language_names(contents, other)
        ):
            raise InputError(
                f"The helpline has {language_name(contents, other)} ({other}) already."
            )
    if name and (meant or code in languages.shipped()) and meant != code:
        right = f" The code of {name} is {meant}." if meant else ""
        raise InputError(f"{code} is the code of {known_names(code)[1]}, not of {name}.{right}")
    if len(contents.languages) >= MAX_LANGUAGES:
        raise InputError(f"A helpline can have up to {MAX_LANGUAGES} languages.")
    return Change(code, None, Language("" if code in languages.shipped() else name))


def without_language(contents: Contents, code: str) -> Change:
    change = Change(code, contents.find("language", code) or Language(), None)
    if code in contents.after([change]).languages:
        raise InputError(
            f"{language_name(contents, code)} is in BOTSA_LANGUAGES or has entries, so it stays."
        )
    return change


def screening(contents: Contents, code: str) -> list[str]:
    """What each category has and lacks in a language. Empty for one that is built in."""
    lines, book = [], contents.rulebook
    for name, category in () if code in BUILT_IN else book.categories.items():
        clues = category.clues.get(code, Clues())
        known = f"examples {len(clues.examples):,}, signs {len(clues.signs):,}"
        if clues == Clues():
            known = "no examples or signs, so every such emergency would be missed"
        texts = book.safety_of(name)
        done = sum(one.is_current(code) for one in texts)
        lines.append(f"{name}: {known}; safety texts translated {done} of {len(texts)}")
    return lines


def screened(contents: Contents, code: str, by: str) -> Change:
    """`by` says who and when, and is empty to take it back."""
    if code not in contents.languages or code in BUILT_IN:
        raise InputError(f'"{code[:40]}" is not a language that was added to this helpline.')
    taught = (
        name for name, one in contents.rulebook.categories.items() if by and code in one.clues
    )
    old = contents.find("language", code) or Language()
    return contents.change_to(code, replace(old, screened=by, taught=tuple(taught)))
