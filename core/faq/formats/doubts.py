"""Check the splitter's marks. A line with a doubt stops the import, until a person marks it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from core.faq.formats.blocks import QUESTION_MARKS, Block, asks
from core.faq.formats.document_tables import has_header
from core.faq.formats.labels import ANSWER_LABEL
from core.faq.formats.splitter import led_up_to, look

_QUOTATION = re.compile(r'"[^"]{0,300}"|“[^”]{0,300}”|‘[^’]{0,300}’|«[^»]{0,300}»')
_QUESTION_END = re.compile(rf"[{QUESTION_MARKS}](?![\w=&/])|？")


def add_doubts(lines: Sequence[Block]) -> None:
    inside, question = set(led_up_to(lines)), Block("")
    looks = Counter(look(line) for line in lines if line.mark == "question")
    asked = {line.text for line in lines if line.mark == "question"}
    unread = [a for a, b in pairwise(lines) if a.mark == b.mark == "skip" and a.bold and not b.bold]
    unasked = [line for line in unread if look(line) in looks]
    if len(unasked) > looks.total():
        for line in unasked:
            line.doubt = "is written like the questions, but has no question mark"
    edged = [Block(""), *lines, Block("")]
    for before, line, after in zip(edged, lines, edged[2:], strict=False):
        if line.rows:
            is_in_answer = before.mark == "answer" or asks(before.text)
            if line.mark == "question" and is_in_answer and not has_header(line.rows):
                line.doubt = "may be a table of questions, or part of an answer"
        elif line.mark == "question":
            if after.mark not in ("answer", "more") and line.marker and not asks(line.text):
                line.doubt = "may hold both a question and its answer"
            elif before.mark == "answer" and not (line.level or look(line).is_labelled):
                is_odd = looks[look(line)] <= 2 * looks[look(question)]
                line.doubt = _about_question(line, before, question, is_odd=is_odd)
            question = line
        elif line.mark == "answer" and line not in inside:
            line.doubt = _about_answer(line, before, after, question)
        elif line.mark == "skip" and asks(line.text) and not line.level and line.text not in asked:
            line.doubt = "may be a question, and would be left out" if after.mark == "skip" else ""
        elif line.level and re.search(r"\? .*[.!]$", line.text[-1_000:]):
            line.doubt = "may be a question with its answer, and would be left out"
        elif line.level and (before.mark, after.mark) == ("answer", "skip") and not question.level:
            line.doubt = "may be part of the answer above it, and would be left out"


def _about_question(line: Block, before: Block, above: Block, *, is_odd: bool) -> str:
    """`above` is the question whose answer this line would end."""
    if is_odd and (above.level or look(above).is_labelled):
        return "may be part of the answer above it, as the other question is written differently"
    is_fragment = line.text[:1].islower() or (len(before.text) > 50 and line.text.count(" ") < 3)
    if before.text.endswith(":") or (is_fragment and before.text[-1].isalpha() and not line.marker):
        return "may belong to the line above it"
    return ""


def _about_answer(line: Block, before: Block, after: Block, question: Block) -> str:
    if _holds_a_question(line, before, after):
        return "may be a further question inside an answer"
    if before.mark != "answer" or before.end != "\n":
        is_parted = ANSWER_LABEL.match(line.text) or (look(question).is_bold and not line.bold)
        goes_on = after.mark == "answer" and not after.marker
        is_unclear = before is question and before.end != "\n" and goes_on and not is_parted
        return "may be the start of the answer, or the end of the question" if is_unclear else ""
    if ANSWER_LABEL.match(line.text):
        return "starts a second answer to one question"
    if question.level or not re.search(r"\w\Z", line.text[-1:]):
        return ""
    stands_out = look(line).is_bold or line.text.isupper()
    if after.mark == "question" and stands_out and not after.level:
        return "may be the end of an answer, or a topic"
    is_alike = look(line) == look(question) and (line.end == "\n") == (question.end == "\n")
    is_between_sentences = before.text.endswith(".") and after.text.endswith(".")
    if is_alike and after.mark == "answer" and (stands_out or is_between_sentences):
        return "is written like the questions, but has no question mark"
    return ""


def _holds_a_question(line: Block, before: Block, after: Block) -> bool:
    """An answer may open with "Missed one? Take it now.", close with a question, or list some."""
    text = _QUOTATION.sub("", line.text)
    ends = [found.end() for found in _QUESTION_END.finditer(text)]
    follows_a_sentence = re.search(r"[.!] ", text) is not None
    opens = before.mark != "answer" and line.end != "\n" and not follows_a_sentence
    closes = ends == [len(text)] and after.mark != "answer" and follows_a_sentence
    is_listed = line.marker and any(
        asks(other.text) and other.mark == "answer" and look(other) == look(line)
        for other in (before, after)
    )
    return bool(ends) and not (opens or closes or is_listed)
