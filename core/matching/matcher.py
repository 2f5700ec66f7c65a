"""Matches texts in one language against an FAQ, and decides between an answer, a menu and none."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self

from core.encoders import Encoder
from core.faq.entry import Entry
from core.knowledge import Knowledge
from core.matching.corpus import in_language
from core.matching.indexes import Build, Opened, open_index
from core.matching.ranking import Ranking
from core.matching.reading import MessageReader, Previous, Reading
from core.text.language import Language, load_language
from core.text.parts import Words, essence, without_courtesies
from core.verdict import Decision, Match, Method, Verdict

_RELATED = 2
_MAX_SET_ASIDE = 100  # out-of-scope texts that may outrank every entry


class Matcher:
    """Immutable and thread-safe."""

    def __init__(self, knowledge: Knowledge, index: Opened) -> None:
        self.knowledge = knowledge
        self.normalizer, self.ranker, terms, self.provisional = index
        self.thresholds = knowledge.thresholds or self.ranker.thresholds
        self._language = self.normalizer.language
        self._places = {entry.id: place for place, entry in enumerate(knowledge.entries)}
        self._reader = MessageReader(self.ranker, self.thresholds, self._language, terms)
        self.related = lru_cache(maxsize=4_096)(self._related)

    @classmethod
    def open(
        cls,
        knowledge: Knowledge,
        cache_dir: Path,
        encoder: Encoder | None,
        method: Method,
        build: Build,
        progress: Callable[[str], None],
        language: Language | None = None,
    ) -> Self:
        language = language or load_language(knowledge.language, cache_dir)
        index = open_index(knowledge, language, cache_dir, encoder, method, build, progress)
        return cls(knowledge, index)

    def match(
        self, text: str, *, previous: str | None = None, limit: int = 5, explain: bool = False
    ) -> Verdict:
        """`previous` is the id of the entry that this sender was last sent."""
        sentences = self.normalizer.sentences(text)
        asked = without_courtesies(sentences, self._language)
        reading = self._read(asked, self._previous(previous), limit, explain)
        entries = self.knowledge.entries
        decision = self._decide(reading) if asked else "none"
        second = None
        if decision == "answer" and reading.second is not None and reading.second < len(entries):
            second = entries[reading.second]
        matches = self._matches(reading.ranking, limit)
        return Verdict(text, " ".join(chain(*sentences)), decision, matches, second=second)

    def _read(
        self, asked: list[Words], previous: Previous | None, limit: int, explain: bool
    ) -> Reading:
        if not asked:  # nothing but signs, or nothing at all
            return Reading(Ranking(dict.fromkeys(range(min(limit, len(self._places))), 0.0)))
        reading = self._reader.read(asked, previous, limit, explain)
        if max(reading.ranking.confidences) >= len(self._places):
            more = min(len(self.knowledge.out_of_scope), _MAX_SET_ASIDE)
            reading = self._reader.read(asked, previous, limit + more, explain)
        return reading

    def _decide(self, reading: Reading) -> Decision:
        ranking = reading.ranking
        if ranking.best >= len(self._places):
            return "none"
        if ranking.is_sure(self.thresholds):
            return "answer"
        return "menu" if ranking.confidence >= self.thresholds.menu or reading.is_topic else "none"

    def _matches(self, ranking: Ranking, limit: int) -> tuple[Match, ...]:
        entries = self.knowledge.entries
        return tuple(
            Match(entries[place], confidence, ranking.reasons.get(place))
            for place, confidence in ranking.confidences.items()
            if place < len(entries)
        )[:limit]

    def _related(self, id: str) -> tuple[Entry, ...]:
        """What someone who asked this may want to know next."""
        entries = self.knowledge.entries
        places = self.ranker.neighbours(self._places[id], 2 * _RELATED)
        return tuple(entries[place] for place in places if place < len(entries))[:_RELATED]

    def _previous(self, id: str | None) -> Previous | None:
        if id is None or id not in self._places:
            return None
        entries = self.knowledge.entries
        entry = entries[self._places[id]]
        topic = entry.topic.casefold()
        sentences = self.normalizer.sentences(in_language(entry, self._language).question)
        return Previous(
            self._places[id],
            essence(sentences, self._language),
            lambda n: bool(topic) and n < len(entries) and entries[n].topic.casefold() == topic,
        )
