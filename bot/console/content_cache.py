"""The stored content, arranged for the console's pages to look things up in."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from bot.content.documents import split_name
from bot.content.languages import language_name, text_in
from bot.content.repository import ContentRepository
from bot.content.starter import shipped_entries
from bot.content.upgrades import Baselines, Correction, corrections, read_baselines
from core.faq.entry import Entry
from core.urgent.editing import is_reviewed

DOCUMENTS = {
    "texts": "The bot's texts",
    "lexicon": "Word lists",
    "urgent": "Urgent categories",
    "out-of-scope": "Out of scope",
    "thresholds": "Confidence",
}
_FIELDS = {
    "alternates": "Other ways to ask",
    "not_for": "Must not answer",
    "former_ids": "Takes the place of",
    "reviewed": "Reviewed by",
    "outdated": "State",
    "action": "What to do now",
    "advice": "The rest of the reply",
}
_PLAUSIBLE = 0.01


class ContentCache:
    tabs = DOCUMENTS

    def __init__(self, repository: ContentRepository) -> None:
        self._repository = repository
        self.contents = contents = repository.read()
        self.entries, self.entry = contents.by_id, contents.entry
        self.topics = Counter(entry.topic for entry in contents.entries if entry.topic)
        kept = map(self.entries.get, shipped_entries())
        self.unreviewed_starters = sum(1 for entry in kept if entry and not entry.reviewed)

    @property
    def languages(self) -> tuple[str, ...]:
        return self.contents.languages

    @cached_property
    def baselines(self) -> Baselines:
        return read_baselines(self._repository)

    @cached_property
    def corrections(self) -> list[Correction]:
        return corrections(self.contents, self.baselines)

    @cached_property
    def unreviewed_safety(self) -> list[str]:
        """The languages whose safety texts no clinician has marked as reviewed."""
        urgent = self.contents.document("urgent")
        return [code for code in self.languages if not is_reviewed(urgent, code)]

    @cached_property
    def _searchable(self) -> list[str]:
        return [
            "\n".join(
                words
                for text in (entry, *entry.translations)
                for words in (text.id, *text.former_ids, *text.phrasings, text.answer, text.topic)
            ).casefold()
            for entry in self.contents.entries
        ]

    def search(self, typed: str) -> list[Entry]:
        """The entries that hold every word; first those with the words in their question."""
        words = typed.casefold().split()[:8]
        if not words:
            return list(self.contents.entries)
        found = list(zip(self.contents.entries, self._searchable, strict=True))
        for word in words:
            found = [pair for pair in found if word in pair[1]]

        def missing_from_question(entry: Entry) -> int:
            question = entry.question.casefold()
            return sum(word not in question for word in words)

        return sorted((entry for entry, _ in found), key=missing_from_question)

    def plausible(self, matches: Iterable[tuple[str, float]]) -> list[Entry]:
        """Of (id, confidence) pairs, the entries that are worth an operator's look."""
        found = (self.entry(key) for key, confidence in matches if confidence >= _PLAUSIBLE)
        return list({entry.id: entry for entry in found if entry}.values())

    def to_send(self, entry: Entry, language: str) -> Entry | None:
        """Its text in that language, if the helpline has one that is up to date."""
        text = text_in(self.contents, entry, language) if language in self.languages else None
        return text if text and not text.outdated else None

    def current_id(self, entry_id: str) -> str:
        entry = self.entry(entry_id)
        return entry.id if entry else entry_id

    def ids_of(self, entry_id: str) -> tuple[str, ...]:
        """Every id under which the entry may stand in the log or the history."""
        entry = self.entry(entry_id)
        return (entry.id, *entry.former_ids) if entry else (entry_id,)

    def question(self, entry_id: str) -> str:
        entry = self.entry(entry_id)
        return entry.question if entry else f"{entry_id} (retired)"

    def language_name(self, code: str) -> str:
        return language_name(self.contents, code)

    def document_title(self, name: str) -> str:
        kind, language = split_name(name)
        title = DOCUMENTS.get(kind, kind.capitalize())
        return f"{title} in {self.language_name(language)}" if language else title

    def field_title(self, field: str) -> str:
        """For a field as conflicts and differences name it, such as sw.answer or texts.greeting."""

        def title(key: str) -> str:
            name, _, suffix = key.rpartition("_")
            if key in self.languages:
                return self.language_name(key)
            if name and suffix in self.languages:
                return f"{title(name)} in {self.language_name(suffix)}"
            return _FIELDS.get(key) or key.replace("_", " ").capitalize()

        keys = (key for key in field.split(".") if key not in ("", "texts", "category"))
        return ": ".join(map(title, keys))
