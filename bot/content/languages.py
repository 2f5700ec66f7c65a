"""The helpline's languages: adding one, and how far each has been translated."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from babel import Locale

from bot.content.contents import Change, Contents
from bot.content.documents import document_name, has_shipped_texts, parse_languages, text_of
from bot.content.toml_values import values_of
from bot.conversation.texts import shipped_texts
from core.errors import InputError
from core.faq.entry import Entry
from core.text.wordlists import WordLists

State = Literal["missing", "outdated", "unreviewed", "reviewed"]


@dataclass(frozen=True, slots=True)
class Coverage:
    code: str
    name: str
    entries: Counter[State]
    missing_texts: int  # of the bot's own texts


def language_name(contents: Contents, code: str) -> str:
    own = parse_languages(contents.document("languages")).get(code) or WordLists(code).english_name
    return Locale("en").languages.get(code, code) if own == code else own


def with_language(contents: Contents, code: str, name: str) -> Change:
    code, names = code.strip().lower(), parse_languages(contents.document("languages"))
    name = " ".join(name.split()) or WordLists(code).english_name
    added = parse_languages(f"{code} = {name}")
    if name == code:
        raise InputError(
            f'Botsa does not know the code "{code}", so give the language\'s name too.'
        )
    return _named(contents, names | added)


def without_language(contents: Contents, code: str) -> Change:
    change = _named(contents, parse_languages(contents.document("languages")), but=code)
    if code in contents.after([change]).languages:
        raise InputError(
            f"{language_name(contents, code)} is in BOTSA_LANGUAGES or has entries, so it stays."
        )
    return change


def _named(contents: Contents, names: dict[str, str], but: str = "") -> Change:
    lines = [f"{code} = {name}" for code, name in names.items() if code != but]
    return contents.change_to("languages", text_of(lines))


def text_in(contents: Contents, entry: Entry, language: str) -> Entry | None:
    is_main = language == (entry.language or contents.configured[0])
    return entry if is_main else entry.translation(language)


def with_text(entry: Entry, text: Entry | None, language: str) -> Entry:
    """The entry with that translation put in, or for None, taken out."""
    texts = {one.language: one for one in entry.translations} | {language: text}
    return replace(entry, translations=tuple(filter(None, texts.values())))


def state_of(contents: Contents, entry: Entry, language: str) -> State:
    text = text_in(contents, entry, language)
    if text is None:
        return "missing"
    return "outdated" if text.outdated else "reviewed" if text.reviewed else "unreviewed"


def coverage(contents: Contents, code: str) -> Coverage:
    states = Counter(state_of(contents, entry, code) for entry in contents.entries)
    own = values_of(contents.document(document_name("texts", code, contents.configured[0])))
    english = values_of(shipped_texts()).items()
    lacking = sum(own.get(path, text) == text for path, text in english if path[0] == "texts")
    return Coverage(
        code, language_name(contents, code), states, 0 if has_shipped_texts(code) else lacking
    )
