"""Read and write FAQ files. A file is taken whole or not at all, unless asked otherwise."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from core.errors import InputError
from core.faq.advice import advice
from core.faq.entry import Entry
from core.faq.formats.by_file_type import read_draft
from core.faq.formats.draft import Draft
from core.faq.grouping import grouped
from core.faq.rows import FIELDS, Row, cells_of, new_entry
from core.faq.rules import new_id
from core.tables.limits import PROBLEMS_SHOWN, read_bytes, refusal
from core.tables.writer import MAX_CELL_LENGTH, write_table

COLUMNS = ("id", "question", "answer", "alternates", "topic", "source", "reviewed")
_WHERE_USED = ("language", "outdated", *FIELDS, "former_ids")
Detector = Callable[[Sequence[Row]], Sequence[str]]  # gives the language of each


class FaultyRows(InputError):
    """Some entries of a file cannot be used. With `skip_faulty`, the others can."""


@dataclass(frozen=True)
class FaqFile:
    rows: Mapping[str, Sequence[Row]]  # by id. Each has a language, and the original is first
    without_id: frozenset[str]  # ids that the file did not give
    without_language: frozenset[str]  # ids of the entries for which the file gave no language
    notes: tuple[str, ...]  # for the operator: what was left out, and what to check
    skipped: tuple[Row, ...]  # faulty, and as far as they could be read

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """Less the rows that say to retire something."""
        kept = (rows for rows in self.rows.values() if not rows[0].retire)
        return tuple(new_entry(rows) for rows in kept)


def read_faq(
    path: Path | str, default_language: str = "en", detect: Detector | None = None
) -> list[Entry]:
    return list(parse_faq(read_bytes(path), Path(path).name, default_language, detect).entries)


def parse_faq(
    data: bytes | Draft,
    name: str,
    default_language: str = "en",
    detect: Detector | None = None,
    *,
    skip_faulty: bool = False,
) -> FaqFile:
    """A row that names no language is in `default_language`, unless `detect` finds another."""
    draft = data if isinstance(data, Draft) else read_draft(data, name)
    groups = grouped(draft, default_language)
    problems = [problem for group in groups for problem in group.problems]
    sound = [group for group in groups if not group.problems]
    if problems and not (sound and skip_faulty):
        raise (FaultyRows if sound else InputError)(refusal(name, problems))
    if not sound:
        raise InputError(" ".join([f"{name} has no entries.", *draft.notes]))
    draft.notes += [f"Skipped: {problem}" for problem in problems[:PROBLEMS_SHOWN]]
    if len(problems) > PROBLEMS_SHOWN:
        draft.notes.append(f"Skipped in all: {len(groups) - len(sound):,} entries.")

    taken = {id_ for group in groups for row in group.rows for id_ in (row.id, *row.former_ids)}
    without_id = set()
    for group in sound:
        if not group.id:
            group.id = new_id(group.rows[0].question, taken)
            taken.add(group.id)
            without_id.add(group.id)
    unnamed = {g.id: g.rows[0] for g in sound if len(g.rows) == 1 and not g.rows[0].language}
    found = dict(zip(unnamed, detect([*unnamed.values()]), strict=True)) if detect else {}
    rows = {
        group.id: [
            replace(
                row, id=group.id, language=row.language or found.get(group.id, default_language)
            )
            for row in group.rows
        ]
        for group in sound
    }
    by_language = defaultdict(list)
    for id_, language in found.items():
        by_language[language].append(f'"{unnamed[id_].question[:40]}"')
    for language, questions in by_language.items():
        if language != default_language:
            draft.note(f'These name no language, and seem to be in "{language}"', questions)
    return FaqFile(
        rows,
        frozenset(without_id),
        frozenset(unnamed),
        (*dict.fromkeys(draft.notes), *advice(row for some in rows.values() for row in some)),
        tuple(row for group in groups if group.problems for row in group.rows),
    )


def write_faq(
    entries: Iterable[Entry],
    name: str,
    default_language: str = "en",
    versions: Mapping[str, str] | None = None,
) -> bytes:
    """The content of a .csv, .tsv or .xlsx file that imports back to the same entries.

    Each language of an entry is a row. `versions` names, by id, the stored state of each entry.
    """
    rows = [cells for entry in entries for cells in cells_of(entry)]
    table: dict[str, Sequence[str]] = {}
    further: dict[str, Sequence[str]] = {}
    for column in dict.fromkeys((*COLUMNS, *_WHERE_USED)):
        values = [row[column] for row in rows]
        unused = default_language if column == "language" else ""
        if column in COLUMNS or any(value and value != unused for value in values):
            table[column], *more = [*zip_longest(*map(_cells, values), fillvalue="")] or [()]
            further |= {f"{column} {number}": cells for number, cells in enumerate(more, 2)}
    table |= further
    if versions:
        table |= {"retire": [""] * len(rows), "export_version": [versions[r["id"]] for r in rows]}
    return write_table(list(table), zip(*table.values(), strict=True), name)


def _cells(value: str | bool | tuple[str, ...]) -> list[str]:
    """A list has one text a line, in as many cells as a spreadsheet needs to hold them."""
    if not isinstance(value, tuple):
        return ["yes" if value is True else value or ""]
    cells: list[list[str]] = [[]]
    length = 0
    for line in value:
        length += len(line) + 1
        if length >= MAX_CELL_LENGTH:
            cells.append([])
            length = len(line) + 1
        cells[-1].append(line)
    return ["\n".join(cell) for cell in cells]
