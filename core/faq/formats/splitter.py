"""Mark each line of a document as a question, an answer or a topic, by how it is written."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from core.faq.formats.blocks import QUESTION_MARKS, Block, asks
from core.faq.formats.document_tables import holds_questions, is_bare_pairs
from core.faq.formats.labels import ANSWER_LABEL, QUESTION_LABEL, answer_label, without_label

_OPENING_QUESTION = re.compile(
    rf"[^{QUESTION_MARKS}]++[{QUESTION_MARKS}]++"
    rf"(?:[^.,!:{QUESTION_MARKS}]++[{QUESTION_MARKS}]++(?= ))*+"  # it may be asked twice over
    r"(?=[\s:]|(?<=？))"
)
_INLINE_ANSWER = re.compile(rf"(?<=[.{QUESTION_MARKS}])(?=\s+(?=\w+ ?:){ANSWER_LABEL.pattern})")
_SEPARATOR = re.compile(r"\s*(?:(?::|=>|->|=|\||[-–—](?= \D))\s+)?")
_WRAPPED_FROM = 55  # characters


class Look(NamedTuple):
    """How a line is written. A writer gives all the questions the same look."""

    level: int
    is_bold: bool
    is_labelled: bool
    marker: str  # such as "1." for any number

    @property
    def is_set_apart(self) -> bool:
        return bool(self.level or self.is_bold or self.is_labelled)


def marked(blocks: Sequence[Block]) -> list[Block]:
    lines = [part for block in _unwrapped(blocks) for part in _parts(block)]
    questions = _questions(lines)
    if not questions and (pairs := [b for b in blocks if b.rows and is_bare_pairs(b.rows)]):
        lines, questions = list(blocks), set(pairs)
    question, step, least = None, "", _least_nesting(lines, questions)
    for at, line in enumerate(lines):
        is_subheading = question is not None and 0 < question.level < line.level
        is_next = question and lines[at - 1].mark == "answer" and step != question.marker
        if line in questions or (question and is_next and _has_next_number(line, question)):
            line.mark, question, step = "question", None if line.rows else line, ""
        elif line.level and not is_subheading:
            line.mark, question = "topic", None
        elif question and line.nesting >= least:
            line.mark = "more" if _is_before_label(lines, at, question, questions) else "answer"
            step = line.marker if look(line).marker == look(question).marker else step
        else:
            question = None
    headings = [line for line in lines if line.level]
    if headings and all(other.level > headings[0].level for other in headings[1:]):
        headings[0].mark = "question" if headings[0] in questions else "skip"  # the title
    _mark_bold_topics(lines)
    return lines


def look(line: Block) -> Look:
    is_labelled = QUESTION_LABEL.match(line.text) is not None
    shape = re.sub("[a-z]+", "a", re.sub(r"\d+", "1", line.marker.rstrip()))
    if line.level:
        return Look(line.level, is_bold=False, is_labelled=False, marker="")
    return Look(0, 0 < len(line.text) <= line.bold, is_labelled, shape)


def led_up_to(lines: Sequence[Block]) -> Iterator[Block]:
    """Lines that an answer introduces, as with "Ask yourself:"."""
    question, is_led = None, False
    for before, line in pairwise([Block(""), *lines]):
        is_new = line.level or not question or look(line) == look(question)
        is_led = is_led and not is_new and not QUESTION_LABEL.match(line.text)
        if is_led and (asks(line.text) or line.marker or before.end != "\n"):
            yield line
            continue
        if asks(line.text) or line.level:
            question = line if asks(line.text) else None
        is_led = line.text.endswith(":") and not ANSWER_LABEL.fullmatch(line.text)


def _unwrapped(blocks: Sequence[Block]) -> list[Block]:
    """Editors break long lines of text in the middle of a sentence."""
    found: list[Block] = []
    for before, block in pairwise([Block(""), *blocks]):
        is_cut = len(before.text) >= _WRAPPED_FROM and re.match(r"[\w,]", before.text[-1])
        unit, _, number = block.place.partition(" ")
        is_next = unit == "line" and before.place == f"line {int(number) - 1}"
        is_bold = before.bold >= len(before.text) and asks(block.text[: block.bold])
        goes_on = (block.text[:1].islower() or is_bold) and not (block.marker or block.level)
        if is_cut and is_next and goes_on and not before.level and len(found[-1].text) < 10_000:
            last = found[-1]
            last.bold += (block.bold + 1) * (last.bold >= len(last.text) and block.bold > 0)
            last.text += f" {block.text}"
        else:
            found.append(replace(block))
    return found


def _parts(block: Block) -> Iterator[Block]:
    """A line is cut where an answer may start. Parts that get one mark are joined again."""
    if block.rows and not holds_questions(block.rows):
        for line in filter(None, "\n".join(block.lines).split("\n")):
            yield from _parts(replace(block, text=line, rows=()))
        return
    text, bold, cut = block.text, without_label(block.text[: block.bold]), 0
    if QUESTION_LABEL.match(text) and (label := _INLINE_ANSWER.search(text, 4)):
        cut = label.start()
    elif block.level or ANSWER_LABEL.match(text):
        cut = 0
    elif block.bold < len(text) and (asks(bold) or (" " in bold and "?" not in text)):
        cut = block.bold
    elif not asks(text) and (opening := _OPENING_QUESTION.match(text)):
        cut = opening.end()
    separator = found[0] if (found := _SEPARATOR.match(text, cut)) else ""
    if cut and (rest := text[cut + len(separator) :]):
        yield replace(block, text=text[:cut], end=separator)
        yield replace(block, text=rest, marker="", bold=max(0, block.bold - cut - len(separator)))
    else:
        yield block


def _questions(lines: Sequence[Block]) -> set[Block]:
    starts = [line for before, line in pairwise([Block(""), *lines]) if before.end == "\n"]
    inside = set(led_up_to(lines)) | {line for line in starts if ANSWER_LABEL.match(line.text)}
    inside |= _contents(starts)
    starts = [line for line in starts if line not in inside and not line.rows]
    asking = [line for line in starts if asks(line.text) or QUESTION_LABEL.match(line.text)]
    found = {line for line in asking if look(line).is_set_apart}
    plain = [line for line in asking if line not in found]
    heads = [a for a, b in pairwise(lines) if look(a).is_set_apart and not (b.level or b.rows)]
    tables = {line for line in lines if line.rows}
    if not found and not tables and len(heads) >= max(2, 2 * len(plain)):
        usual, count = Counter(map(look, reversed(heads))).most_common(1)[0]
        opened = any(
            look(a) == usual and asks(b.text) and b.end == "\n" for a, b in pairwise(lines)
        )
        if count > 1 and not opened and (usual.level or usual.marker):
            found = {line for line in starts if look(line) == usual}
    if len(plain) > 2 * len(found) + sum(len(table.rows) for table in tables):
        kinds = {line: (look(line), line.end == "\n") for line in plain}
        commonest = Counter(kinds.values()).most_common(1)[0][0]
        found |= {line for line in plain if kinds[line] == commonest}
    lists = {look(line).marker for line in found if line.marker and not line.level}
    found |= {line for line in plain if look(line).marker in lists}
    return _with_their_like(lines, found | tables, set(starts))


def _contents(lines: Sequence[Block]) -> set[Block]:
    """A list of the questions at the top, each of which comes again further down."""
    last = {line.text: line for line in lines}
    asking = (pair for pair in pairwise(lines) if asks(pair[0].text))
    listed = list(takewhile(lambda pair: last[pair[0].text] is not pair[0], asking))
    is_list = 2 * sum(asks(after.text) for _, after in listed) >= len(listed) > 1
    return {line for line, _ in listed if is_list}


def _least_nesting(lines: Sequence[Block], questions: set[Block]) -> int:
    """The last answer ends with the part of a web page that holds all the questions."""
    found = [at for at, line in enumerate(lines) if line in questions] or [0]
    return min((line.nesting for line in lines[found[0] + 1 : found[-1] + 1]), default=0)


def _has_next_number(line: Block, question: Block) -> bool:
    own, asked = (re.findall(r"\d+", one.marker)[-1:] for one in (line, question))
    is_alike = own and not question.level and look(line).marker == look(question).marker
    return bool(is_alike) and int(own[0]) == int(asked[0]) + 1


def _with_their_like(lines: Sequence[Block], found: set[Block], starts: set[Block]) -> set[Block]:
    """Among headings or bold list items that ask, "Opening hours" is a question too."""
    looks = {look(line) for line in found if line.level or (line.marker and line.bold)}
    levels = Counter(line.level for line in lines)
    for at, (line, after) in enumerate(pairwise(lines)):
        if line not in starts or look(line) not in looks:
            continue
        if line.level and _has_questions_under(lines, at, found):
            is_title = levels[line.level] == 1 and line.level == 1
            if after in found or is_title:
                found.discard(line)
        elif after not in found and not 0 < after.level <= (line.level or after.level):
            is_item = look(after) != look(line) and not line.text.endswith((".", "!"))
            found |= {line} if line.level or is_item else set()
    return found


def _has_questions_under(lines: Sequence[Block], heading: int, questions: set[Block]) -> bool:
    for at in range(heading + 1, len(lines)):
        if 0 < lines[at].level <= lines[heading].level:
            break
        if lines[at] in questions:
            return True
    return False


def _is_before_label(
    lines: Sequence[Block], at: int, question: Block, questions: set[Block]
) -> bool:
    """After "Q:", the question goes on until "A:"."""
    if lines[at - 1].mark == "answer" or not QUESTION_LABEL.match(question.text):
        return False
    below = list(takewhile(lambda line: not (line in questions or line.level), lines[at : at + 6]))
    for start in range(len(below)):
        if answer_label("\n".join(line.text for line in below[start:]), question.text):
            return start > 0
    return lines[at - 1] is question and not without_label(question.text)


def _mark_bold_topics(lines: Sequence[Block]) -> None:
    """A bold "Go now" may end an answer, so a topic needs its like above the first question."""
    titles = [
        (before, line)
        for before, line, after in zip([Block(""), *lines], lines, lines[1:], strict=False)
        if after.mark == "question" and line.mark in ("skip", "answer") and not line.level
        if (line.bold >= len(line.text) or line.text.isupper()) and _is_like_a_title(line)
        if before.mark not in ("question", "more") and before.end == "\n"
    ]
    if len(titles) > 1 and titles[0][1].mark == "skip":
        is_pattern = len(titles) > 2 or titles[0][1] is not lines[0]
        if is_pattern or " " not in titles[1][1].text:
            for _, line in titles:
                line.mark = "topic"


def _is_like_a_title(line: Block) -> bool:
    is_short = len(line.text.split()) <= 4 and line.end == "\n" and not line.marker
    return is_short and re.fullmatch(r"[^\d.!?]+", line.text) is not None
