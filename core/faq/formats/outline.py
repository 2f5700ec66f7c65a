"""Make entries of a document's marked lines. A document whose marks are in doubt is refused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.errors import InputError
from core.faq.formats.blocks import Block, Document, asks, quoted
from core.faq.formats.document_tables import add_table
from core.faq.formats.doubts import add_doubts
from core.faq.formats.draft import Draft
from core.faq.formats.labels import ANSWER_LABEL, QUESTION_LABEL, answer_label, without_label
from core.faq.formats.splitter import marked
from core.faq.formats.symbol_fonts import UNKNOWN
from core.faq.rows import Row
from core.tables.limits import refusal, refuse

_LABEL = re.compile(r"^[^\W\d]+(?: [^\W\d]+)? ?:(?= |$)|^A\.(?= |$)")
_HOW = (
    "Make each question a heading, or start it with Q: and its answer with A:. "
    "Or import the file in the console, where you can mark the questions by hand."
)


@dataclass
class UnclearDocument(InputError):
    """`document` has the best guess for each line, for a person to correct."""

    document: Document

    def __post_init__(self) -> None:
        self.args = (self.document,)  # so that it can be pickled

    def __str__(self) -> str:
        name, lines = self.document.name, self.document.blocks
        if all(line.mark != "question" for line in lines):
            return f"{name} does not show which of its lines are questions. {_HOW}"
        doubts = [f"{line.quoted} {line.doubt}." for line in lines if line.doubt]
        return f"{refusal(name, doubts)}\n{_HOW}"


def read_outline(document: Document) -> Draft:
    if not document.blocks:
        raise InputError(" ".join([f"{document.name} has no text.", *_draft(document).notes]))
    lines = marked(document.blocks)
    add_doubts(lines)
    document = replace(document, blocks=lines)
    if any(line.doubt for line in lines) or all(line.mark != "question" for line in lines):
        raise UnclearDocument(document)
    draft = paired(document)
    questions = [line for line in lines if line.mark == "question" and not line.rows]
    if not all(line.level or line.look.is_bold or line.look.is_labelled for line in questions):
        draft.notes.append("Lines of plain text were taken as questions, by their question marks.")
    unasked = [line.quoted for line in questions if not (asks(line.text) or line.look.is_labelled)]
    draft.note("Taken as questions, though they have no question mark", unasked)
    topics = [line.quoted for line in lines if line.mark == "topic" and not line.level]
    draft.note("Taken as topics, though they are not headings", topics)
    return draft


def _draft(document: Document) -> Draft:
    draft = Draft(document.name, frozenset({"question", "answer"}))
    for kind, places in document.left_out.items():
        draft.note(f"Not read, {kind}", places)
    return draft


def paired(document: Document) -> Draft:
    """Every line ends up in an entry or is named in a note."""
    draft, sections = _draft(document), [[Block("")]]
    for line in document.blocks:
        if line.mark in ("question", "topic"):
            sections.append([line])
        elif line.mark != "skip":
            sections[-1].append(line)
    _remove_shared_labels(sections, draft)
    heads = [head for head, *_ in sections if head.mark == "question"]
    is_numbered = 2 * sum(bool(head.marker) for head in heads) > len(heads) > 1
    topics: list[Block] = []
    used = set()
    for head, *body in sections:
        if body and (head.mark != "question" or head.rows):
            refuse(draft.name, [f"{body[0].quoted} has no question above it."])
        if head.level or head.mark == "topic":
            depth = (head.level or 99) + (head.mark == "question")
            topics = [topic for topic in topics if (topic.level or 99) < depth]
        if head.mark == "topic":
            topics.append(head)
        elif head.mark == "question":
            used.update(topics)
            topic = without_label(topics[-1].text) if topics else ""
            if head.rows:
                add_table(draft, head, topic)
            else:
                if head.marker.rstrip()[-1:].isdigit() and not is_numbered:  # "2.5 Litres a day?"
                    head = replace(head, text=head.lines[0], marker="")
                draft.add(head.place, _entry(head, body, topic))
    for item in draft.items:
        if UNKNOWN in (question := item.texts[0].question):
            cause = "has an unreadable symbol. Type that part again."
            refuse(draft.name, [f"{quoted(item.place, question)} {cause}"])
    unread = [
        line.quoted
        for before, line in pairwise([Block("", level=1), *document.blocks])
        if line.mark == "skip" and (before.mark != "skip" or before.level or line.level)
    ]
    draft.note("Not read, as it stands under no question, the text from", unread)
    unused = [head.quoted for head, *_ in sections if head.mark == "topic" and head not in used]
    draft.note("Not read, as they are headings with no question under them", unused)
    tables = [
        b.place for b in document.blocks if b.mark == "answer" and b.place.startswith("table")
    ]
    draft.note(
        "Tables inside answers are sent as lines of text. Check them", [*dict.fromkeys(tables)]
    )
    return draft


def _remove_shared_labels(sections: list[list[Block]], draft: Draft) -> None:
    """A word and a colon before every question, or every answer, is a label in any language."""
    pairs = [section for section in sections if section[0].mark == "question" and section[1:]]
    if any(_LABEL.match(line.text) or line.text[:3] == "B. " for p in pairs for line in p[2:]):
        return  # "Adults:" above "Children:" is part of the answer
    for at in (0, 1):
        labels = {"".join(_LABEL.findall(pair[at].text)) for pair in pairs}
        label = labels.pop() if len(pairs) > 2 and len(labels) == 1 else ""
        if label and not (QUESTION_LABEL.match(label) or ANSWER_LABEL.match(label)):
            draft.notes.append(f'"{label}" was taken as a label, and left out.')
            for pair in pairs:
                pair[at] = replace(pair[at], text=pair[at].text.removeprefix(label).lstrip())


def _entry(head: Block, body: Sequence[Block], topic: str) -> Row:
    question = " ".join([head.text, *(line.text for line in body if line.mark == "more")])
    lines = [line for line in body if line.mark == "answer"]
    # Where the questions are a list, an answer's only bullet or letter is just its layout.
    is_layout = head.marker and not head.level and sum(bool(line.marker) for line in lines) == 1
    is_layout = is_layout and lines[0].look.marker.strip() not in ("+", "1.1")
    if lines and (is_layout or answer_label(lines[0].text, question)):
        lines[0] = replace(lines[0], marker="")
    answer = "".join("\n".join(line.lines) + line.end for line in lines).strip()
    answer = answer.removeprefix(answer_label(answer, question))
    return Row(without_label(question), answer, topic=topic)
