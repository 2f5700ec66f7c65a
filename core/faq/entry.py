"""One question of the FAQ, with its approved answer in each language."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from core.content.fields import FieldInfo
from core.content.texts import Text, Translated


@dataclass(frozen=True, slots=True)
class EntryText(Text):
    """Each field is a box in the editor and a column of an export."""

    question: Annotated[
        str,
        FieldInfo("Question", "Sent above the answer and shown in menus, so keep it short.", 4_000),
    ]
    answer: Annotated[
        str,
        FieldInfo(
            "Answer",
            "Let the first sentence stand alone, and do not start with a bare yes or no.",
            10_000,
            has_paragraphs=True,
        ),
    ]
    alternates: Annotated[
        tuple[str, ...],
        FieldInfo("Other ways to ask", "One a line. Really different ones help most.", 4_000),
    ] = ()
    topic: Annotated[str, FieldInfo("Topic", max_length=500)] = ""
    source: Annotated[str, FieldInfo("Source", max_length=2_000)] = ""
    not_for: Annotated[
        tuple[str, ...],
        FieldInfo(
            "Must not answer",
            "One a line. Messages in nearly the same words, from someone for whom this answer is "
            "wrong.",
            4_000,
        ),
    ] = ()

    @property
    def body(self) -> str:
        return self.answer

    @property
    def wording(self) -> str:
        return f"{self.question}\n{self.answer}"

    @property
    def phrasings(self) -> tuple[str, ...]:
        return (self.question, *self.alternates)


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry(Translated[EntryText]):
    texts: Mapping[str, EntryText]
    id: str
    former_ids: Annotated[tuple[str, ...], FieldInfo("Takes the place of", max_length=200)] = ()

    @property
    def question(self) -> str:
        """The original's, which names the entry to operators."""
        return self.original.question

    @property
    def topic(self) -> str:
        return self.original.topic

    @property
    def phrasings(self) -> list[str]:
        """In every language."""
        return [phrasing for text in self.texts.values() for phrasing in text.phrasings]
