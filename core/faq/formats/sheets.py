"""FAQs kept as tables, which includes most exports of other tools."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from core.errors import InputError
from core.faq.formats.blocks import QUESTION_MARKS, asks
from core.faq.formats.columns import QNA_MAKER_NO_SOURCE, SYNONYMS, by_language, faq_columns
from core.faq.formats.draft import FOLLOW_UPS_SKIPPED, Draft
from core.faq.language_codes import likely_language
from core.faq.rows import Row
from core.tables import Table
from core.tables.delimited import sample_rows
from core.tables.header import SEARCHED_ROWS, Line
from core.tables.reader import find_table, split_file

_QNA_MAKER = {"context only": ("is context only",), "suggested questions": (), "metadata": ()}
COLUMNS = faq_columns(_QNA_MAKER)
_GOES_ON = re.compile(rf"[{QUESTION_MARKS}]\s+\S")


def read_sheet(data: bytes, name: str) -> Draft:
    sheets, is_delimited = split_file(data, name, COLUMNS)
    if is_delimited and not COLUMNS.closest_header(sheets[""]).positions:
        _refuse_prose(data, sheets[""][:SEARCHED_ROWS], name)
    return read_rows(sheets, name, is_delimited=is_delimited)


def is_table(sample: str, name: str) -> bool:
    """Whether a text file of no stated kind has a header, or a separator after each question."""
    separator, lines = sample_rows(sample, name, COLUMNS)
    if not COLUMNS.missing(COLUMNS.closest_header(lines)):
        return True
    pairs = [cells for _, cells in lines if len(cells) == 2]
    is_parted = separator == "\t" or 2 * sum(asks(cells[0]) for cells in pairs) > len(pairs)
    return bool(lines) and len(pairs) == len(lines) and is_parted


def _refuse_prose(data: bytes, lines: list[Line], name: str) -> None:
    """A comma in a sentence is no separator."""
    start = data[:100_000]
    firsts = [cells[0] for _, cells in lines if cells[0] and not asks(cells[0])]
    cut = [cell for cell in firsts if _GOES_ON.search(cell) or f"{cell}, ".encode() in start]
    if 2 * len(cut) > len(lines):
        raise InputError(
            f"{name} has no header, and its lines seem to be sentences, not columns "
            f'("{cut[0][:40]}"). '
            "Put a row above the data that names the columns: question, answer. If each line is "
            "a question and then its answer, end the file's name with .txt."
        )


def read_rows(sheets: Mapping[str, list[Line]], name: str, *, is_delimited: bool = False) -> Draft:
    table = find_table(sheets, name, COLUMNS, headerless=True, is_delimited=is_delimited)
    if not table.has_header:
        _refuse_guess(table, name)
    draft = Draft(name, table.columns.intersection(SYNONYMS), notes=list(table.notes))
    # "Metadata" is a common word, so it counts only with the rest of QnA Maker's oldest header.
    from_qna_maker = not table.columns.isdisjoint(("context only", "suggested questions")) or (
        table.columns >= {"source", "metadata"}
    )
    if "source" in table.columns and not table.columns & {"alternates", "export_version"}:
        from_qna_maker |= any(row["source"] in QNA_MAKER_NO_SOURCE for row in table.rows)
    if "metadata" in table.columns and any(row["metadata"] for row in table.rows):
        draft.note("Columns not read", ['"Metadata"'])
    sheet_languages = {row.sheet: likely_language(row.sheet) for row in table.rows}
    if len(set(sheet_languages.values())) < 2 or not all(sheet_languages.values()):
        sheet_languages = {}
    languages = lru_cache(by_language)
    headings, follow_ups = [], []
    first_asked: dict[str, str] = {}
    for row in table.rows:
        texts = draft.texts_of(languages(row.columns), row.every)
        if not any(
            text.question or text.answer or text.alternates or text.retire for text in texts
        ):
            headings.append(row.place)
            continue
        if sheet_languages and not texts[0].language:
            texts[0] = replace(texts[0], language=sheet_languages[row.sheet])
        if from_qna_maker:
            if row["context only"].casefold() == "true":
                follow_ups.append(row.place)
                continue
            texts[0] = _from_qna_maker(texts[0], first_asked)
        draft.add(row.place, *texts)
    draft.note("Skipped, with neither question nor answer", headings)
    draft.note(FOLLOW_UPS_SKIPPED, follow_ups)
    return draft


def _from_qna_maker(text: Row, first_asked: dict[str, str]) -> Row:
    """It writes a row for each phrasing. With no ids, only the answer ties them together."""
    answer = re.sub(r"\\r\\n|\\[rn]", "\n", text.answer).replace("\\t", " ")
    if text.id or not (answer and text.question):
        return replace(text, answer=answer)
    question = first_asked.setdefault(answer, text.question)
    return replace(text, question=question, answer=answer, alternates=text.phrasings)


def _refuse_guess(table: Table, name: str) -> None:
    """With no header, only the cells themselves can show that they are questions and answers."""
    if _asked(table, "answer") > _asked(table, "question"):
        raise InputError(
            f"{name} has no header, and its questions seem to be in the second column. "
            "Put a row above the data that names the columns: answer, question."
        )


def _asked(table: Table, column: str) -> int:
    return sum(asks(row[column]) for row in table.rows)
