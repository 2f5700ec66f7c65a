"""Find the questions and answers in a document. One that does not show them is refused."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from core.errors import InputError
from core.faq.formats.blocks import QUESTION_MARKS, Block, asks
from core.faq.formats.document_tables import add_table, holds_questions, is_bare_pairs
from core.faq.formats.draft import Draft
from core.faq.formats.labels import INLINE_ANSWER, QUESTION_LABEL, answer_from, without_label
from core.faq.rows import Row
from core.tables.limits import refuse

_BELOW_HEADINGS = 10
_ONE_LINE = re.compile(
    rf"([^{QUESTION_MARKS}]++[{QUESTION_MARKS}]++"
    rf"(?:[^.,!{QUESTION_MARKS}]++[{QUESTION_MARKS}]++(?= ))*+)"  # it may be asked twice over
    r"(?:\s*(?::|=>|->|=|[-–—](?= \D))\s+|\s+|(?<=？))(\S.*)"
)
_SHAPES = (
    "Make each question a heading, or start it with Q: and its answer with A:, "
    "or use a table with the columns question and answer."
)


@dataclass(slots=True)
class _Section:
    """A question or a heading, with what stands under it."""

    head: Block
    is_question: bool
    body: list[Block] = field(default_factory=list)


def read_outline(blocks: Sequence[Block], name: str) -> Draft:
    draft = Draft(name, frozenset({"question", "answer"}))
    tables = {block.place for block in blocks if block.rows and holds_questions(block.rows)}
    blocks = [part for block in blocks for part in _split(block)]
    questions = _marked_questions(blocks)
    # A title that asks, above a list of plain questions, is not the only question.
    if not tables and (not questions or (questions == {0} and _count_asking(blocks[1:]) > 1)):
        blocks, questions = _unmarked_questions(blocks, draft)
    if not questions and not tables:
        tables = {block.place for block in blocks if block.rows and is_bare_pairs(block.rows)}
    if not questions and not tables:
        raise InputError(f"{name} does not show which of its lines are questions. {_SHAPES}")

    headings = [block for block in blocks if block.level]
    is_titled = headings and all(other.level > headings[0].level for other in headings[1:])
    topics: list[Block] = []
    unread: list[str] = []
    flattened, doubtful, inner = [], [], []
    unused: dict[str, str] = {}  # headings that no question has stood under yet
    for section in _sections(blocks, questions, tables):
        head, body = section.head, section.body
        if head.level:
            topics = [topic for topic in topics if topic.level < head.level + section.is_question]
        topic = topics[-1].text if topics else ""
        for above in topics if section.is_question or head.rows else ():
            unused.pop(above.place, None)
        if section.is_question:
            flattened += [block.place for block in body if block.rows]
            inner += [
                _quoted(block) for block in body[:-1] if asks(block.text) and not block.marker
            ]
            if len(body) > 1 and not head.level and _is_like_a_title(body[-1]):
                doubtful.append(_quoted(body[-1]))
            answer = answer_from([line for block in body for line in block.lines], head.text)
            draft.add(head.place, Row(without_label(head.text), answer, topic=topic))
            continue
        if head.rows:
            add_table(draft, head, topic)
        elif head.level and not (is_titled and head is headings[0]):
            topics.append(replace(head, text=without_label(head.text)))
            unused |= {} if body else {head.place: _quoted(head)}
        unread += map(_quoted, body[:1])
    draft.note("Not read, as it stands under no question: the text from", unread)
    draft.note("Not read, as they are headings with no question under them", [*unused.values()])
    draft.note("These lines end an answer. If they are titles, make them headings", doubtful)
    draft.note("These lines are inside an answer. If they are questions, mark them so", inner)
    draft.note("Tables inside answers are sent as lines of text. Check them", flattened)
    return draft


def _quoted(block: Block) -> str:
    return f'{block.place} ("{block.text[:30]}")' if block.text else block.place


def _count_asking(blocks: Sequence[Block]) -> int:
    return sum(any(mark in block.text for mark in QUESTION_MARKS) for block in blocks)


def _split(block: Block) -> Iterator[Block]:
    """A question and its answer on one line, where a label or bold type parts them."""
    text = block.text
    if QUESTION_LABEL.match(text) and (label := INLINE_ANSWER.search(text)):
        cut = label.start()
    elif block.bold and asks(text[: block.bold]):
        cut = block.bold
    else:
        cut = len(text)
    if rest := text[cut:].strip():
        yield replace(block, text=text[:cut].strip())
        yield Block(block.place, rest)
    else:
        yield block


def _marked_questions(blocks: Sequence[Block]) -> set[int]:
    """Those that the writer set apart: with a label, as a heading or in bold."""
    asking = Counter(block.level for block in blocks if block.level and asks(block.text))
    found = {
        at
        for at, block in enumerate(blocks)
        if QUESTION_LABEL.match(block.text)
        or (asks(block.text) and (block.level or block.bold >= len(block.text)))
    }
    found -= set(_asked_in_answers(blocks))
    # Among headings that ask, "Opening hours" is a question too, unless it has questions under it.
    for at, block in enumerate(blocks):
        if block.level and asking[block.level]:
            if _has_questions_under(blocks, at, found):
                if at + 1 in found or block.level == asking[1] == 1:  # a group, or the title
                    found.discard(at)
            elif not _is_empty(blocks, at):
                found.add(at)
    return found


def _asked_in_answers(blocks: Sequence[Block]) -> Iterator[int]:
    """Bold lines that an answer leads up to, as with "Ask yourself:", under a heading that asks."""
    is_answer = is_led_up_to = False
    for at, block in enumerate(blocks):
        if block.level:
            is_answer, is_led_up_to = asks(block.text), False
        elif is_led_up_to and not QUESTION_LABEL.match(block.text):
            yield at
        else:
            is_led_up_to = is_answer and block.text.endswith(":")


def _has_questions_under(blocks: Sequence[Block], heading: int, questions: set[int]) -> bool:
    for at in range(heading + 1, len(blocks)):
        if 0 < blocks[at].level <= blocks[heading].level:
            break
        if at in questions or (blocks[at].rows and holds_questions(blocks[at].rows)):
            return True
    return False


def _is_empty(blocks: Sequence[Block], heading: int) -> bool:
    return heading + 1 == len(blocks) or blocks[heading + 1].level > 0


def _unmarked_questions(blocks: list[Block], draft: Draft) -> tuple[list[Block], set[int]]:
    """By question marks, where the whole document keeps to one pattern; or else by headings."""
    plain = [at for at, block in enumerate(blocks) if block.text and not block.level]
    alone = {at for at in plain if asks(blocks[at].text)}
    paired = {at: found for at in plain if (found := _ONE_LINE.fullmatch(blocks[at].text))}
    if paired and 2 * len(paired) >= len(plain) and len(paired) > len(alone):
        first = min(paired)
        if odd := [blocks[at] for at in plain if at not in paired and at > first]:
            cause = "has no question mark with an answer after it, as the other lines have."
            refuse(draft.name, [f"{_quoted(block)} {cause}" for block in odd])
        parts: list[Block] = []
        questions = set()
        for at, block in enumerate(blocks):
            if at in paired:
                questions.add(len(parts))
                parts += [Block(block.place, text) for text in paired[at].groups()]
            else:
                parts.append(block)
        draft.notes.append("Each line was split after its question mark.")
        return parts, questions

    filled = {at for at, block in enumerate(blocks) if block.level and not _is_empty(blocks, at)}
    opened = sum(at + 1 in alone for at in filled)
    if alone and (len(filled) < 2 or 2 * opened >= len(filled) or len(alone) > len(filled)):
        draft.notes.append("Each line that ends with a question mark was taken as a question.")
        return blocks, alone
    if len(filled) < 2 or all(blocks[at + 1].rows for at in filled):
        return blocks, set()
    draft.notes.append("No heading ends with a question mark, yet each was taken as a question.")
    level = Counter(blocks[at].level for at in sorted(filled, reverse=True)).most_common(1)[0][0]
    return blocks, {at for at, block in enumerate(blocks) if block.level == level}


def _sections(blocks: Sequence[Block], questions: set[int], tables: set[str]) -> list[_Section]:
    sections = [_Section(Block(""), is_question=False)]
    for at, block in enumerate(blocks):
        last = sections[-1]
        depth = last.head.level or _BELOW_HEADINGS
        is_subheading = last.is_question and block.level > depth
        if at in questions:
            sections.append(_Section(block, is_question=True))
        elif block.place in tables or (block.level and not is_subheading):
            sections.append(_Section(block, is_question=False))
        else:
            last.body.append(block)
    return sections


def _is_like_a_title(block: Block) -> bool:
    """It may as well be a warning, such as "Go now", so it is pointed out and never dropped."""
    is_short = len(block.text.split()) <= 4 and not block.marker
    return is_short and re.fullmatch(r"[^\d.!]+", block.text) is not None
