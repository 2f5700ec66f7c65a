"""What a reader hands over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from core.faq.formats.columns import row_from
from core.faq.rows import FIELDS, Row
from core.tables.limits import MAX_UNPACKED_BYTES, listing, refuse_over

FOLLOW_UPS_SKIPPED = "Skipped, as they make sense only after another answer"
VARIATIONS_SKIPPED = "Only the first of several responses was read"


@dataclass(frozen=True, slots=True)
class Item:
    place: str
    texts: Sequence[Row]  # one for each language that stands side by side; the first has the id


@dataclass(slots=True)
class Draft:
    """Entries as the file has them, each with its place there. An id may be empty or repeated."""

    name: str
    columns: frozenset[str]  # those that every item has
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    language_columns: dict[str, frozenset[str]] = field(default_factory=dict)  # if side by side
    _length: int = 0

    def add(self, place: str, *texts: Row) -> None:
        # Workbooks and Rasa files can use one stored text any number of times.
        for text in texts:
            for name in (*FIELDS, "id", "language", "reviewer", "former_ids"):
                value = getattr(text, name)
                self._length += len(value) if isinstance(value, str) else sum(map(len, value))
        refuse_over(self.name, self._length, MAX_UNPACKED_BYTES, "characters of text")
        self.items.append(Item(place, texts))

    def texts_of(
        self, languages: Mapping[str, Mapping[str, str]], cells: Callable[[str], list[str]]
    ) -> list[Row]:
        """A row's text in each language, recording which fields the file has for it."""
        for language, fields in languages.items():
            if language:
                known = self.language_columns.get(language, frozenset(fields))
                self.language_columns[language] = known.intersection(fields)
        return [row_from(fields, cells, language) for language, fields in languages.items()]

    def note(self, what: str, places: Sequence[str]) -> None:
        self.notes += listing(what, places)
