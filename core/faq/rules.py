"""What makes an entry valid, wherever it was typed."""

import hashlib
import re
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from anyascii import anyascii

from core.content.fields import Fault, FieldInfo, described
from core.faq.cleaning import garbled_character, hidden_character, lines, one_line, paragraphs
from core.faq.entry import Entry, EntryText

MAX_ENTRIES = 100_000
MAX_ALTERNATES = 2_000
MAX_FORMER_IDS = 100  # so that they fit one cell of an export

_SPREADSHEET_ERRORS = frozenset(
    {"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!", "#SPILL!"}
)
_SLUG_WORD = re.compile("[a-z0-9]+")
_SLUG_LENGTH = 48
_ID, _REVIEWED = FieldInfo("id", max_length=200), FieldInfo("review", max_length=200)
_T = TypeVar("_T", bound=EntryText)


def tidied(text: _T, **values: Any) -> _T:
    """Each field cleaned, and each list without repeats. `values` sets other fields."""
    for name, info in described(EntryText).items():
        if isinstance(value := getattr(text, name), str):
            values[name] = paragraphs(value) if info.has_paragraphs else one_line(value)
        else:
            values[name] = _distinct(value, values["question"] if name == "alternates" else "")
    return replace(text, **values)


def _distinct(texts: tuple[str, ...], known: str) -> tuple[str, ...]:
    if not texts:
        return ()
    found = {question_key(known): known, "": ""}
    start = len(found)
    for line in map(one_line, lines("\n".join(texts))):
        found.setdefault(question_key(line), line)
    return tuple(found.values())[start:]


def entry_faults(entry: Entry) -> Iterator[Fault]:
    for language, text in entry.texts.items():
        yield from (Fault(("texts", language, *at), cause) for at, cause in text_faults(text))
    yield from (Fault((), cause) for cause in id_faults(entry.id, entry.former_ids))


def text_faults(text: EntryText) -> Iterator[Fault]:
    """What is wrong with a tidied text."""
    for name, info in described(EntryText).items():
        if value := getattr(text, name):
            yield from (Fault((name,), cause) for cause in _faults(value, info, MAX_ALTERNATES))
        elif name in ("question", "answer"):
            yield Fault((name,), f"the {name} is empty")
    if garbled := garbled_character(text.answer):
        yield Fault(("answer",), f"the answer has {garbled}")
    if text.not_for:
        asked = set(map(question_key, text.phrasings))
        if both := [one for one in text.not_for if question_key(one) in asked]:
            cause = f'"{both[0][:60]}" is both a way to ask and a text not to answer'
            yield Fault(("not_for",), cause)


def id_faults(id_: str, former_ids: tuple[str, ...], reviewed: str = "") -> Iterator[str]:
    yield from _faults(id_, _ID)
    yield from _faults(reviewed, _REVIEWED)
    if former_ids:
        yield from _faults(former_ids, described(Entry)["former_ids"], MAX_FORMER_IDS)


def _faults(value: str | tuple[str, ...], info: FieldInfo, most_lines: int = 1) -> Iterator[str]:
    items = (value,) if isinstance(value, str) else value
    what = f"the {info.label.lower()}" if isinstance(value, str) else f'a line of "{info.label}"'
    if len(items) > most_lines:
        yield f'"{info.label}" has {len(items):,} lines, over the limit of {most_lines:,}'
    elif (length := max(map(len, items))) > info.max_length:
        yield f"{what} has {length:,} characters, over the limit of {info.max_length:,}"
    elif errors := _SPREADSHEET_ERRORS.intersection(items):
        yield f"{what} is the spreadsheet error {min(errors)}"
    elif hidden := hidden_character(" ".join(items)):
        yield f"{what} has {hidden}"


def question_key(question: str) -> str:
    """The same for a question retyped in another case or with another ending.

    Other punctuation counts, since "HIV+" is not "HIV-".
    """
    return question.casefold().replace("’", "'").rstrip("?.! ")


def new_id(question: str, taken: Container[str]) -> str:
    """A readable id that is not in `taken`, and is the same each time for the same question."""
    key = question_key(one_line(question))
    slug = "-".join(_SLUG_WORD.findall(anyascii(key).lower().replace("'", "")))
    if not slug[:1].isalpha():
        slug = f"q-{slug}".rstrip("-")  # a spreadsheet would read "1-2" as a date
    if len(slug) <= _SLUG_LENGTH and slug not in taken:
        return slug
    if len(slug) > _SLUG_LENGTH:
        slug = slug[:_SLUG_LENGTH].rsplit("-", 1)[0]
    stem = candidate = f"{slug}-{hashlib.sha256(key.encode()).hexdigest()[:6]}"
    copy = 1
    while candidate in taken:
        copy += 1
        candidate = f"{stem}-{copy}"
    return candidate
