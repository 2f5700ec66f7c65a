"""Read and write FAQ files. A file is taken whole or not at all, unless asked otherwise."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from core.errors import InputError
from core.faq.advice import advice
from core.faq.entry import Entry
from core.faq.formats.by_file_type import read_draft
from core.faq.grouping import grouped
from core.faq.rules import new_id
from core.tables.limits import PROBLEMS_SHOWN, read_bytes, refusal
from core.tables.writer import MAX_CELL_LENGTH, write_table

COLUMNS = ("id", "question", "answer", "alternates", "topic", "source", "reviewed")
_WHERE_USED = ("language", "outdated", "not_for", "former_ids", "export_version")


class FaultyRows(InputError):
    """Some entries of a file cannot be used. With `skip_faulty`, the others can."""


@dataclass(frozen=True, slots=True)
class FaqFile:
    entries: tuple[Entry, ...]
    columns: frozenset[str] = frozenset(COLUMNS)  # those where an empty value means "clear it"
    without_id: frozenset[str] = frozenset()  # ids that the file did not give
    notes: tuple[str, ...] = ()  # for the operator: what was left out, and what to check
    default_language: str = "en"
    language_columns: Mapping[str, frozenset[str]] = field(default_factory=dict)  # side by side
    versions: Mapping[str, str] = field(default_factory=dict)  # by id, as `write_faq` got them
    skipped: tuple[Entry, ...] = ()  # faulty, and as far as they could be read

    def columns_of(self, text: Entry) -> frozenset[str]:
        return self.language_columns.get(text.language, self.columns)


def read_faq(path: Path | str, default_language: str = "en") -> list[Entry]:
    return list(load_faq(path, default_language).entries)


def load_faq(
    path: Path | str, default_language: str = "en", *, skip_faulty: bool = False
) -> FaqFile:
    return parse_faq(read_bytes(path), Path(path).name, default_language, skip_faulty=skip_faulty)


def parse_faq(
    data: bytes, name: str, default_language: str = "en", *, skip_faulty: bool = False
) -> FaqFile:
    """An entry's main text is the one in `default_language`, or else its first."""
    draft = read_draft(data, name)
    groups = grouped(draft, default_language)
    problems = [problem for _, group in groups for problem in group.problems]
    sound = [(entry, group.version) for entry, group in groups if not group.problems]
    if problems and not (sound and skip_faulty):
        raise (FaultyRows if sound else InputError)(refusal(name, problems))
    if not sound:
        raise InputError(" ".join([f"{name} has no entries.", *draft.notes]))
    draft.notes += [f"Skipped: {problem}" for problem in problems[:PROBLEMS_SHOWN]]
    if len(problems) > PROBLEMS_SHOWN:
        draft.notes.append(f"Skipped in all: {len(groups) - len(sound):,} entries.")

    taken = {id_ for entry, _ in groups for id_ in (entry.id, *entry.former_ids)}
    entries, without_id, versions = [], set(), {}
    for entry, version in sound:
        if not entry.id:
            entry = with_id(entry, new_id(entry.question, taken))
            taken.add(entry.id)
            without_id.add(entry.id)
        elif version:
            versions[entry.id] = version
        entries.append(entry)
    return FaqFile(
        tuple(entries),
        draft.columns,
        frozenset(without_id),
        (*dict.fromkeys(draft.notes), *advice(entries, default_language)),
        default_language,
        draft.language_columns,
        versions,
        tuple(entry for entry, group in groups if group.problems),
    )


def with_id(entry: Entry, id_: str) -> Entry:
    translations = tuple(replace(text, id=id_) for text in entry.translations)
    return replace(entry, id=id_, translations=translations)


def write_faq(
    entries: Iterable[Entry],
    name: str,
    default_language: str = "",
    versions: Mapping[str, str] | None = None,
) -> bytes:
    """The content of a .csv, .tsv or .xlsx file that imports back to the same entries.

    Each language of an entry is a row. `versions` names, by id, the stored state of each entry.
    """
    texts = [text for entry in entries for text in (entry, *entry.translations)]
    languages = [text.language or default_language for text in texts]
    alternates, *more_alternates = _list_columns([text.alternates for text in texts])
    not_for, *more_not_for = _list_columns([text.not_for for text in texts])
    table = {
        **{column: [getattr(text, column) for text in texts] for column in COLUMNS},
        "alternates": alternates,
        **{f"alternates {n}": cells for n, cells in enumerate(more_alternates, 2)},
        "language": languages if set(languages) - {default_language} else [],
        "outdated": ["yes" if text.outdated else "" for text in texts],
        "not_for": not_for,
        **{f"not_for {n}": cells for n, cells in enumerate(more_not_for, 2)},
        "former_ids": ["\n".join(text.former_ids) for text in texts],
        "export_version": [versions.get(text.id, "") for text in texts] if versions else [],
    }
    used = {key: cells for key, cells in table.items() if key not in _WHERE_USED or any(cells)}
    return write_table(list(used), zip(*used.values(), strict=True), name)


def _list_columns(lists: Sequence[tuple[str, ...]]) -> list[Sequence[str]]:
    return [*zip_longest(*map(_cells, lists), fillvalue="")] or [()]


def _cells(lines: tuple[str, ...]) -> list[str]:
    """One text per line, in as many cells as a spreadsheet needs to hold them."""
    cells: list[list[str]] = [[]]
    length = 0
    for line in lines:
        length += len(line) + 1
        if length >= MAX_CELL_LENGTH:
            cells.append([])
            length = len(line) + 1
        cells[-1].append(line)
    return ["\n".join(cell) for cell in cells]
