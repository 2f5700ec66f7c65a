"""Tables of questions and answers inside a document."""

import re
from collections.abc import Sequence
from dataclasses import replace

from core.faq.formats.blocks import Block, asks
from core.faq.formats.draft import Draft
from core.faq.formats.labels import NUMBER, without_label
from core.faq.formats.sheets import COLUMNS, read_rows
from core.tables.header import Line


def is_bare_pairs(table: Block) -> bool:
    """Two columns, with a sentence where a header would be."""
    full = [cells for _, cells in table.rows if len(cells) > 1]
    return {len(cells) for cells in full} == {2} and full[0][1].endswith((".", "!", "。"))


def has_header(rows: Sequence[Line]) -> bool:
    return not COLUMNS.missing(COLUMNS.closest_header(rows))


def holds_questions(rows: Sequence[Line]) -> bool:
    full = [cells for _, cells in rows if len(cells) > 1]
    asked = sum(asks(cells[-2]) for cells in full)
    return has_header(rows) or (asked > 0 and 2 * asked >= len(full))


def add_table(draft: Draft, table: Block, topic: str) -> None:
    """A row of one cell, merged across the table, names the topic of the rows below it."""
    topics, rows = {}, []
    for number, cells in table.rows:
        if len(cells) == 1 and not asks(cells[0]):
            topic = cells[0]
        else:
            rows.append((number, cells))
            topics[f"row {number}"] = topic
    if rows and not has_header(rows):
        if all(re.fullmatch(rf"(?:{NUMBER}[.)]?)?", cells[0]) for _, cells in rows):
            rows = [(number, cells[1:]) for number, cells in rows]
        if len(rows) > 1 and not asks(rows[0][1][0]) and all(asks(c[0]) for _, c in rows[1:]):
            first = " | ".join(rows[0][1])
            if not re.search(r"[.!\d]", first):
                draft.note("Taken as a header", [f'{table.place} ("{first[:60]}")'])
                rows = rows[1:]
    found = read_rows({"": rows}, f"{draft.name}, {table.place}")
    draft.notes += found.notes
    draft.columns = found.columns & draft.columns if draft.items else found.columns
    draft.language_columns |= found.language_columns
    for item in found.items:
        text, *others = item.texts
        question = without_label(text.question)
        text = replace(text, question=question, topic=text.topic or topics[item.place])
        draft.add(f"{table.place}, {item.place}", text, *others)
