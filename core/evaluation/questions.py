"""Read an operator's labelled questions."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.errors import InputError
from core.faq.entry import Entry
from core.faq.rules import question_key
from core.tables import read_table, refuse
from core.tables.limits import refuse_over

MAX_QUESTIONS = 100_000
_COLUMNS = {
    "text": ("question", "query", "message"),
    "expected": ("expected id", "right id", "label"),
}
_BETWEEN_IDS = re.compile(r"[\r\n,;|]")


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    expected: tuple[str, ...]  # each entry that answers it; none if the FAQ has no answer
    is_in_faq: bool = False  # word for word, so that getting it right proves little


def read_questions(path: Path, entries: Iterable[Entry]) -> list[Question]:
    rows = read_table(path, _COLUMNS, ("text", "expected")).rows
    refuse_over(path.name, len(rows), MAX_QUESTIONS, "questions")
    by_id = {entry.id: entry for entry in entries}
    by_id = {id: entry for entry in by_id.values() for id in entry.former_ids} | by_id
    phrasings = {question_key(text) for entry in by_id.values() for text in entry.phrasings}
    questions, problems = [], []
    for row in rows:
        text, expected = row["text"], _ids(row["expected"], by_id)
        if not text:
            problems.append(f"{row.place}: the text is empty.")
        elif unknown := [id for id in expected if id not in by_id]:
            problems.append(
                f"{row.place}: the FAQ has no entry with the id {unknown[0][:60]!r}. "
                "Leave expected empty where no entry is right."
            )
        expected = tuple(by_id[id].id for id in expected if id in by_id)
        questions.append(Question(text, expected, question_key(text) in phrasings))
    if problems:
        refuse(path.name, problems)
    if not questions:
        raise InputError(f"{path.name} has no questions.")
    return questions


def is_too_easy(questions: Sequence[Question]) -> bool:
    """Most wrong answers go to questions that the FAQ cannot answer, so a sample needs some."""
    return 10 * sum(not question.expected for question in questions) < len(questions)


def _ids(cell: str, known: Container[str]) -> tuple[str, ...]:
    """An id may itself hold spaces or commas, so the cell is split no further than it must be."""
    parts = [cell] if cell in known else map(str.strip, _BETWEEN_IDS.split(cell))
    return tuple(id for part in parts for id in ([part] if part in known else part.split()))
