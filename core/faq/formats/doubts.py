"""Check the splitter's marks. A line with a doubt stops the import, until a person marks it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from core.faq.formats.blocks import QUESTION_MARKS, Block, asks, with_neighbours
from core.faq.formats.document_tables import has_header
from core.faq.formats.labels import ANSWER_LABEL

_QUOTATION = re.compile(r'"[^"]{0,300}"|“[^”]{0,300}”|‘[^’]{0,300}’|«[^»]{0,300}»')
_QUESTION_END = re.compile(rf"[{QUESTION_MARKS}](?![\w=&/])|？")


def add_doubts(lines: Sequence[Block]) -> None:
    questions = [line for line in lines if line.mark == "question"]
    if not questions:
        return
    listed, question, asked = _listed(lines), questions[0], {line.text for line in questions}
    unread = [line for line in lines if line.mark == "skip" and line.text not in asked]
    kept = [line for line in lines if line.mark in ("question", "answer")]
    if sum(not line.level for line in unread) > sum(len(line.lines) for line in kept):
        unread[0].doubt = "would be left out, as would most of the document"
    for before, line, after in with_neighbours(lines):
        if line.doubt or line.mark == "more":
            continue
        if line.mark == "question":
            is_inside = line in listed or (line.rows and not has_header(line.rows))
            if is_inside and (before.mark == "answer" or asks(before.text)):
                line.doubt = "may be part of the answer above it"
            question = line
        elif line.mark == "answer":
            line.doubt = "" if line in listed else _about_answer(line, before, after, question)
        elif line.text not in asked:  # a table of contents repeats the questions
            line.doubt = _about_unread(line, before, after, question)


def _listed(lines: Sequence[Block]) -> set[Block]:
    """The items of a list that follows a colon, as in "Ask yourself:"."""
    found, first = set(), None
    for before, line in pairwise(lines):
        if before.text.endswith(":") and not ANSWER_LABEL.fullmatch(before.text):
            first = line if line.marker else None
        is_alike = first and line.look == first.look and asks(line.text) == asks(first.text)
        if is_alike or (first and before.end != "\n"):
            found.add(line)
        else:
            first = None
    return found


def _about_unread(line: Block, before: Block, after: Block, question: Block) -> str:
    is_like_a_question = asks(line.text) or (line.look.marker and line.look == question.look)
    is_title = line.level == 1 and not before.place
    if is_like_a_question and (after.mark == "skip" or line.marker) and not is_title:
        return "may be a question, and would be left out"
    if line.level and re.search(r"\? .*[.!]$", line.text[-1_000:]):
        return "may be a question with its answer, and would be left out"
    cuts_an_answer = line.level and (before.mark, after.mark) == ("answer", "skip")
    if cuts_an_answer and not question.level:
        return "may be part of the answer above it, and would be left out"
    return ""


def _about_answer(line: Block, before: Block, after: Block, question: Block) -> str:
    if _holds_a_question(line, before, after):
        return "may be a further question inside an answer"
    if before.mark != "answer" or before.end != "\n":
        is_parted = ANSWER_LABEL.match(line.text) or (question.look.is_bold and not line.bold)
        goes_on = after.mark == "answer" and not after.marker
        is_unclear = before is question and before.end != "\n" and goes_on and not is_parted
        return "may be the start of the answer, or the end of the question" if is_unclear else ""
    if ANSWER_LABEL.match(line.text):
        return "starts a second answer to one question"
    if "©" in line.text:
        return "may be a footer, and not part of the answer"
    if question.level:
        return ""
    is_open = line.text[-1].isalpha()  # as a title is, or half a sentence
    is_alike = line.look == question.look
    if after.mark == "question" and is_open and (line.stands_out or is_alike):
        return "may be the end of an answer, a topic, or the start of the next question"
    is_between_sentences = before.text.endswith(".") and after.text.endswith(".")
    is_like_a_question = line.stands_out or (is_open and is_between_sentences)
    if is_alike and after.mark == "answer" and is_like_a_question and line.text[-1] != ":":
        return "is written like the questions, but has no question mark"
    return ""


def _holds_a_question(line: Block, before: Block, after: Block) -> bool:
    """An answer may open with "Missed one? Take it now.", or close with a question."""
    text = _QUOTATION.sub("", line.text)
    ends = [found.end() for found in _QUESTION_END.finditer(text)]
    follows_a_sentence = re.search(r"[.!] ", text) is not None
    opens = before.mark != "answer" and line.end != "\n" and not follows_a_sentence
    closes = ends == [len(text)] and after.mark != "answer" and follows_a_sentence
    return bool(ends) and not (opens or closes)
