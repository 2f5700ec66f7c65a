"""Mark a document's lines. A writer gives all the questions one look, so that look finds them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from core.faq.formats.blocks import QUESTION_MARKS, Block, Look, asks, with_neighbours
from core.faq.formats.document_tables import holds_questions, is_bare_pairs
from core.faq.formats.labels import ANSWER_LABEL, QUESTION_LABEL, answer_label, without_label

_OPENING_QUESTION = re.compile(
    rf"[^{QUESTION_MARKS}]++[{QUESTION_MARKS}]++"
    rf"(?:[^.,!:{QUESTION_MARKS}]++[{QUESTION_MARKS}]++(?= ))*+"  # it may be asked twice over
    r"(?=[\s:]|(?<=？))"
)
_SEPARATOR = re.compile(r"\s*(?:(?::|=>|->|=|\||[-–—](?= \D))\s+)?")
_SHORT = re.compile(r"(?:[^\s.!?]+ ){0,3}[^\s.!?]+")
_WRAPPED_FROM = 55  # characters


def marked(blocks: Sequence[Block]) -> list[Block]:
    lines = [part for block in _unwrapped(blocks) for part in _parts(block)]
    _mark_questions(lines)
    if all(line.mark != "question" for line in lines) and any(map(is_bare_pairs, blocks)):
        lines = [replace(one, mark="question" if is_bare_pairs(one) else "skip") for one in blocks]
    _mark_missing_numbers(lines)
    _mark_topics(lines)
    _mark_answers(lines)
    return lines


def _unwrapped(blocks: Sequence[Block]) -> list[Block]:
    """Text editors break long lines in the middle of a sentence."""
    found: list[Block] = []
    for before, block in pairwise([Block(""), *blocks]):
        is_cut = len(before.text) >= _WRAPPED_FROM and re.match(r"[\w,]", before.text[-1])
        goes_on = block.text[:1].islower() and not (block.marker or block.level or before.level)
        if is_cut and goes_on and block.place.startswith("line") and len(found[-1].text) < 10_000:
            found[-1].bold += block.bold + 1 if found[-1].look.is_bold and block.bold else 0
            found[-1].text += f" {block.text}"
        else:
            found.append(replace(block))
    return found


def _parts(block: Block) -> Iterator[Block]:
    """A line is cut where an answer may start. Parts that get one mark are joined again."""
    if block.rows and not holds_questions(block.rows):
        for line in filter(None, "\n".join(block.lines).split("\n")):
            yield from _parts(replace(block, text=line, rows=()))
        return
    text, bold = block.text, without_label(block.text[: block.bold])
    if block.level or ANSWER_LABEL.match(text):
        cut = 0
    elif block.bold < len(text) and (asks(bold) or (" " in bold and "?" not in text)):
        cut = block.bold
    else:
        opening = None if asks(text) else _OPENING_QUESTION.match(text)
        cut = opening.end() if opening else 0
    separator = found[0] if (found := _SEPARATOR.match(text, cut)) else ""
    if cut and (rest := text[cut + len(separator) :]):
        yield replace(block, text=text[:cut], end=separator)
        yield replace(block, text=rest, marker="", bold=max(0, block.bold - cut - len(separator)))
    else:
        yield block


def _mark_questions(lines: Sequence[Block]) -> None:
    starts = [
        (line, after)
        for before, line, after in with_neighbours(lines)
        if before.end == "\n" and not ANSWER_LABEL.match(line.text)
    ]
    votes = Counter[Look]()
    for line, after in starts:
        votes[line.look] += _vote(line, after)
    usual = max(votes, key=lambda look: (votes[look], look), default=Look())
    is_clear = votes[usual] > (1 if usual.level else 0)  # one heading that does not ask is a title
    for line, after in starts:
        if _is_question(line, after, is_usual=is_clear and line.look == usual):
            line.mark = "question"


def _vote(line: Block, after: Block) -> int:
    """How strongly the line suggests that the questions have its look."""
    is_set_apart = bool(line.level or line.look.is_bold)
    if line.rows:
        return 2 * len(line.rows)
    if QUESTION_LABEL.match(line.text) or (is_set_apart and asks(line.text)):
        return 4
    if after.level or after.rows or (asks(after.text) and after.end == "\n"):
        return 0  # nothing answers it, as in a table of contents
    if asks(line.text):
        return 2 if line.end == "\n" else 1
    return 2 if line.look.is_bold and line.marker else int(is_set_apart)


def _is_question(line: Block, after: Block, *, is_usual: bool) -> bool:
    """Only a heading or a bold list item can do without a question mark or a label."""
    if line.rows or line.look.is_labelled:
        return True
    if asks(line.text):
        return is_usual or (line.level > 1 and after.level <= line.level)
    if line.level:
        is_answered = not after.level or (after.level > line.level and not asks(after.text))
        return is_usual and is_answered and bool(after.text)
    is_item = line.number is not None or (line.marker and line.text[-1] not in ".!")
    return is_usual and line.look.is_bold and bool(is_item) and after.look != line.look


def _mark_missing_numbers(lines: Sequence[Block]) -> None:
    """Between questions 4 and 6, the line with the number 5 is one too."""
    places = [at for at, line in enumerate(lines) if line.mark == "question"]
    for start, end in pairwise([*places, len(lines)]):
        question, next_number = lines[start], lines[end].number if end < len(lines) else None
        if question.level or question.number is None or next_number == question.number + 1:
            continue
        is_gap = next_number == question.number + 2
        found = [
            line
            for line in lines[start + 1 : end]
            if line.number == question.number + 1 and line.look.marker == question.look.marker
            if is_gap or bool(line.bold) == bool(question.bold)
        ]
        for line in found:
            line.mark = "question"
            if len(found) > 1 or not is_gap:
                line.doubt = "has the number of the next question, but no question mark"


def _mark_topics(lines: Sequence[Block]) -> None:
    """A bold "Go now" may end an answer, so topics need their like above the first question."""
    first = next((line for line, after in pairwise(lines) if after.mark == "question"), Block(""))
    titles = [
        line
        for before, line, after in with_neighbours(lines)
        if (line.mark, after.mark) == ("skip", "question") and before.mark != "question"
        if _SHORT.fullmatch(line.text) and not (line.level or line.marker)
        if line.stands_out == first.stands_out
    ]
    if first not in titles or len(titles) == 1:
        return
    may_be_title = len(titles) == 2 and first is lines[0] and " " in titles[1].text
    for line in titles:
        if line.stands_out and not may_be_title and not re.search(r"\d", line.text):
            line.mark = "topic"
        elif line is not first:
            line.doubt = "may be the end of an answer, or a topic"


def _mark_answers(lines: Sequence[Block]) -> None:
    """An answer ends at a heading, or with the part of a web page that holds the questions."""
    places = [at for at, line in enumerate(lines) if line.mark == "question"] or [0]
    nesting = min((line.nesting for line in lines[places[0] + 1 : places[-1] + 1]), default=0)
    question = None
    for at, line in enumerate(lines):
        if line.mark != "skip":
            question = line if line.mark == "question" and not line.rows else None
        elif line.level and not (question and 0 < question.level < line.level):
            line.mark, question = "topic", None
        elif question and line.nesting >= nesting:
            goes_on = lines[at - 1].mark != "answer" and _goes_on(question, lines, at)
            line.mark = "more" if goes_on else "answer"
        else:
            question = None
    headings = [line for line in lines if line.level]
    is_title = headings and all(other.level > headings[0].level for other in headings[1:])
    if is_title and headings[0].mark == "topic":
        headings[0].mark = "skip"


def _goes_on(question: Block, lines: Sequence[Block], at: int) -> bool:
    """After "Q:", the question goes on until "A:"."""
    below = lines[at : at + 6]
    for start, line in enumerate(below if QUESTION_LABEL.match(question.text) else []):
        if line.mark != "skip" or line.level:
            break
        if answer_label("\n".join(one.text for one in below[start:]), question.text):
            return start > 0
    return lines[at - 1] is question and not without_label(question.text)
