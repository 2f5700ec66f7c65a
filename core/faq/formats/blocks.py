"""A document as lines and tables, whichever program wrote it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core.faq.formats.labels import QUESTION_LABEL
from core.tables.header import Line
from core.tables.limits import refuse

Mark = Literal["question", "more", "answer", "topic", "skip"]  # "more" continues a question
MAX_LINE_LENGTH = 100_000
INDENT = "\u2003"  # for each level of a list; HTML would drop ordinary spaces
QUESTION_MARKS = "?؟？፧"
LIST_MARKER = re.compile(
    r"\s*+(?:(?:[-*+•–]|\(?(?:\d{1,3}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4})[.)]"
    r"|\d{1,2}(?:\.\d{1,2})+(?=\s+[A-Z]))\s+(?=\S))?"
)
_ASKS = re.compile(rf"""[{QUESTION_MARKS}][!"”»)\s]{{0,3}}\Z""")


class Look(NamedTuple):
    """How a line is written."""

    level: int = 0
    is_labelled: bool = False
    is_bold: bool = False
    marker: str = ""  # such as "1." for any number
    is_run_in: bool = False  # plain text that shares its line with what follows
    is_table: bool = False


@dataclass(slots=True, eq=False)
class Block:
    place: str
    text: str = ""  # one line, or a part of one
    level: int = 0  # of a heading, from 1
    marker: str = ""  # of a list item, with its indent, such as "- " or "  2. "
    bold: int = 0  # how many characters at its start are bold
    rows: tuple[Line, ...] = ()  # of a table
    end: str = "\n"  # or, if the line goes on, what stands before its next part
    nesting: int = 0  # in a web page: the containers round both this line and the one above
    mark: Mark = "skip"
    doubt: str = ""  # why a person must check the mark

    @property
    def lines(self) -> list[str]:
        """As they stand in an answer."""
        return [" | ".join(cells) for _, cells in self.rows] or [self.marker.lstrip() + self.text]

    @property
    def look(self) -> Look:
        if self.level or self.rows:
            return Look(self.level, is_table=bool(self.rows))
        if QUESTION_LABEL.match(self.text):
            return Look(is_labelled=True)
        is_bold = 0 < len(self.text) <= self.bold
        shape = self.marker and re.sub("[a-z]+", "a", re.sub(r"\d+", "1", self.marker.rstrip()))
        return Look(0, False, is_bold, shape, self.end != "\n" and not (is_bold or shape))

    @property
    def stands_out(self) -> bool:
        return self.look.is_bold or self.text.isupper()

    @property
    def number(self) -> int | None:
        return int(found[-1]) if (found := re.findall(r"\d+", self.marker)) else None

    @property
    def quoted(self) -> str:
        return quoted(self.place, self.text)


@dataclass(slots=True)
class Document:
    name: str
    blocks: list[Block] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)  # places, by kind of text

    def add(self, place: str, text: str, level: int = 0, bold: int = 0, nesting: int = 0) -> None:
        """A list's marker is part of `text`, whether it was typed or the program supplies it."""
        marker = found[0] if (found := LIST_MARKER.match(text)) else ""
        if text := text[len(marker) :].rstrip().replace("\xa0", " "):
            bold = max(0, bold - len(marker))
            if bold and not text[bold:].strip(f" {QUESTION_MARKS}"):
                bold = len(text)  # writers often leave the question mark out of the bold
            marker = marker if marker.strip() else ""
            self.blocks.append(Block(place, text, level, marker, bold, nesting=nesting))

    def leave_out(self, kind: str, place: str, text: str) -> None:
        self.left_out.setdefault(kind, []).append(quoted(place, text))


def with_neighbours(lines: Sequence[Block]) -> Iterator[tuple[Block, Block, Block]]:
    return zip([Block(""), *lines], lines, [*lines[1:], Block("")], strict=False)


def asks(text: str) -> bool:
    return _ASKS.search(text[-4:]) is not None


def quoted(place: str, text: str) -> str:
    text = " ".join(text[:1_000].split())
    return f'{place} ("{text[:60]}{"…" * (len(text) > 60)}")' if text else place


def refuse_losses(name: str, source: Iterable[tuple[str, str]], result: str, kept: str) -> None:
    """Each text of the source must be in the result, in order. `kept` matches what counts."""
    result, at = "".join(re.findall(kept, result)), 0
    for place, text in source:
        wanted = "".join(re.findall(kept, text))
        if (at := result.find(wanted, at)) < 0:
            cause = "cannot be read whole, so some of it would be lost. Type it as plain text."
            refuse(name, [f"{quoted(place, text)} {cause}"])
        at += len(wanted)
