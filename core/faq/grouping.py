"""Gather a file's rows into entries, and find what is wrong with them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from core.faq.cleaning import lines, one_line
from core.faq.formats.draft import Draft, Item
from core.faq.language_codes import language_code
from core.faq.rows import FIELDS, Row
from core.faq.rules import MAX_ENTRIES, id_faults, question_key, text_faults, tidied
from core.tables.limits import refuse_over

_NOT_REVIEWED = frozenset(
    {"no", "n", "false", "0", "-", "none", "null", "n/a", "na", "never", "not yet", "pending"}
    | {"not reviewed", "unreviewed", "draft", "todo", "tbc", "tbd", "non", "não", "faux", "falso"}
)


@dataclass(slots=True)
class Group:
    """The rows of one entry: those with one id or, where there is none, with one question."""

    id: str
    place: str
    found: dict[str, list[tuple[str, Row]]] = field(default_factory=dict)  # by language
    rows: list[Row] = field(default_factory=list)  # one for each language, the original first
    problems: list[str] = field(default_factory=list)


def grouped(draft: Draft, default_language: str) -> list[Group]:
    groups: dict[tuple[str, str], Group] = {}
    unanswered, unasked = [], []
    for item in draft.items:
        first, *others = (_tidied(row, draft) for row in item.texts)
        rows = [row for row in (first, *others) if row.answer] or [first]
        if others:
            left = (row for row in (first, *others) if row.question and row not in rows)
            unanswered += [_place(item, row) for row in left]
        key = (first.id, "" if first.id else question_key(rows[0].question) or item.place)
        if key not in groups:
            groups[key] = Group(first.id, item.place)
            refuse_over(draft.name, len(groups), MAX_ENTRIES, "entries")
        if rows[0] is not first:
            topic = rows[0].topic or first.topic
            rows[0] = replace(rows[0], topic=topic, former_ids=first.former_ids)
        for row in rows:
            place = _place(item, row)
            if row is not first:  # side by side, only the first has the shared columns
                unasked += [place] if first.question and not row.question else []
                shared: dict[str, Any] = {n: getattr(first, n) for n in ("id", "retire", "version")}
                row = replace(row, question=row.question or first.question, **shared)
            _add(groups[key], place, row, default_language)
    draft.note("Not read, as the question has no answer in that language", unanswered)
    draft.note("These translations have no question, so menus show the untranslated one", unasked)
    for group in groups.values():
        _check(group, default_language)
    _check_former_ids(list(groups.values()))
    if "alternates" not in draft.columns:
        _tell_apart([group for group in groups.values() if group.rows])
    return list(groups.values())


def _tidied(row: Row, draft: Draft) -> Row:
    reviewer, former_ids = one_line(row.reviewer), lines("\n".join(row.former_ids))
    return tidied(
        row,
        id=one_line(row.id),
        language=one_line(row.language),
        reviewer="" if reviewer.casefold() in _NOT_REVIEWED else reviewer,
        former_ids=tuple(filter(None, map(one_line, former_ids))),
        columns=draft.language_columns.get(row.language, draft.columns),
    )


def _tell_apart(groups: list[Group]) -> None:
    """Other tools only list phrasings. Menus need one that no other entry has as its question."""
    askers = Counter(question_key(group.rows[0].question) for group in groups)
    for group in groups:
        row = group.rows[0]
        if row.id and askers[question_key(row.question)] > 1:
            own = (text for text in row.alternates if question_key(text) not in askers)
            question = next(own, row.question)
            askers[question_key(question)] += 1
            group.rows[0] = tidied(replace(row, question=question, alternates=row.phrasings))


def _place(item: Item, row: Row) -> str:
    is_one_of_several = len(item.texts) > 1 and row.language
    return f"{item.place} ({row.language})" if is_one_of_several else item.place


def _add(group: Group, place: str, row: Row, default_language: str) -> None:
    code = row.language and language_code(row.language)
    if row.language and not code:
        group.problems.append(
            f'{place}: "{row.language[:40]}" is not a language. Use a code such as en or sw.'
        )
        return
    if code != row.language:
        row = replace(row, language=code)
    group.found.setdefault(code or default_language, []).append((place, row))


def _check(group: Group, default_language: str) -> None:
    def as_original(language: str) -> tuple[bool, bool]:
        """An export has the original first. Otherwise it is the default language's row."""
        _, row = group.found[language][0]
        return row.outdated, not row.version and language != default_language

    for language in sorted(group.found, key=as_original):
        (place, row), *repeats = group.found[language]
        if repeats:
            group.problems += _conflicts(place, row, repeats)
            row = _merged([row, *(repeat for _, repeat in repeats)])
        causes = [] if row.retire else [fault.cause for fault in text_faults(row)]
        if causes := causes + list(id_faults(row.id, row.former_ids, row.reviewer)):
            hint = f' ("{row.question[:40]}")' if row.question else ""
            group.problems.append(f"{place}{hint}: {'; '.join(causes)}.")
        group.rows.append(row)


def _conflicts(first_place: str, first: Row, repeats: list[tuple[str, Row]]) -> Iterator[str]:
    shared = f'the id "{first.id[:40]}"' if first.id else "the question"
    for place, repeat in repeats:
        if repeat.retire != first.retire:
            yield f"{place} and {first_place} are one entry, and only one says to retire it."
        elif repeat.answer in ("", first.answer):
            continue
        elif repeat.language != first.language:
            yield (
                f"{place} and {first_place} are both in the default language "
                f"({repeat.language or first.language}), as one names no language. Name it."
            )
        else:
            yield (
                f'{place} repeats {shared} of {first_place} ("{first.question[:40]}") with a '
                "different answer. Remove one, or give each an id and a question of its own."
            )


def _merged(rows: list[Row]) -> Row:
    """Rows in one language, as from QnA Maker, which writes a row for each phrasing."""
    rows = [replace(row, alternates=row.phrasings) for row in rows]
    values: dict[str, Any] = {}
    for name in (*FIELDS, "reviewer", "former_ids", "language", "outdated"):
        cells = [getattr(row, name) for row in rows]
        is_list = isinstance(cells[0], tuple)
        values[name] = tuple(chain(*cells)) if is_list else next(filter(None, cells), cells[0])
    return tidied(replace(rows[0], **values))


def _check_former_ids(groups: list[Group]) -> None:
    heirs: dict[str, Group] = {}
    for group in groups:
        for old in (old for row in group.rows for old in row.former_ids):
            if (heir := heirs.setdefault(old, group)) is not group:
                group.problems.append(
                    f'{group.place} repeats the former id "{old[:40]}" of {heir.place}. '
                    "Keep it in one."
                )
