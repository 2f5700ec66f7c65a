"""Teaching the urgent categories from a message, and turning off those that are about HIV."""

from collections.abc import Sequence
from dataclasses import replace

from bot.content.contents import Change, Contents
from core.errors import InputError
from core.urgent.categories import ABOUT_HIV, Category, Clues, SharedLists
from core.urgent.words import as_typed, without_stops


def mark_urgent(contents: Contents, name: str, texts: Sequence[str], language: str) -> list[Change]:
    """Makes the texts examples of a category, and takes them off the ordinary list."""
    if not (category := contents.rulebook.categories.get(name)):
        raise InputError("Choose the kind of urgent message.")
    clues, shared = category.clues.get(language, Clues()), contents.get(SharedLists)
    clues = replace(clues, examples=_with(clues.examples, texts))
    return [
        Change(name, category, replace(category, clues={**category.clues, language: clues})),
        Change("", shared, replace(shared, ordinary=_without(shared.ordinary, texts))),
    ]


def mark_ordinary(contents: Contents, texts: Sequence[str]) -> list[Change]:
    """Lists the texts as ordinary, and takes them out of every category's examples."""
    shared = contents.get(SharedLists)
    changes = [Change("", shared, replace(shared, ordinary=_with(shared.ordinary, texts)))]
    for name, category in contents.all(Category).items():
        clues = {
            language: left
            for language, one in category.clues.items()
            if (left := replace(one, examples=_without(one.examples, texts))) != Clues()
        }
        changes.append(Change(name, category, replace(category, clues=clues)))
    return changes


def hiv_text(contents: Contents) -> str:
    """An example of the replies that suit only a helpline on HIV, while any is in use."""
    texts = (contents.rulebook.safety[one.key].original.body for one in without_hiv(contents))
    return next(texts, "")


def without_hiv(contents: Contents) -> list[Change]:
    return [
        Change(name, category, replace(category, is_on=False))
        for name, category in contents.rulebook.categories.items()
        if category.built_in == ABOUT_HIV
    ]


def _with(lines: tuple[str, ...], texts: Sequence[str]) -> tuple[str, ...]:
    # In the document, a line that began with # would be read as a note.
    added = (" ".join(text.split()).lstrip("# ") for text in texts)
    return (*_without(lines, texts), *dict.fromkeys(filter(None, added)))


def _without(lines: tuple[str, ...], texts: Sequence[str]) -> tuple[str, ...]:
    unwanted = [without_stops(as_typed(text)) for text in texts]
    return tuple(line for line in lines if without_stops(as_typed(line)) not in unwanted)
