"""Which real questions and regression cases a draft would have the bot answer differently."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.content.drafts import draft_changes
from bot.content.engines import open_engine
from bot.content.publishing import prepare
from bot.content.repository import ContentRepository
from bot.settings import Settings
from bot.store.cases import newest_cases
from bot.store.database import Database
from bot.store.log import recent_questions
from core.engine import Engine
from core.faq.entry import Entry

_QUESTIONS = 300
_CASES = 500


@dataclass(frozen=True, slots=True)
class Prediction:
    decision: str
    entry: Entry | None = None  # for an answer
    urgent: tuple[str, ...] = ()
    answer: str = ""  # or the safety texts

    def sent(self) -> tuple[object, ...]:
        return self.decision, self.urgent, self.entry and self.entry.id, self.answer

    def meets(self, expected: str) -> bool:
        return expected in ((self.entry.id, *self.entry.former_ids) if self.entry else ("",))


@dataclass(frozen=True, slots=True)
class Difference:
    text: str
    before: Prediction
    after: Prediction
    case: str = ""  # "breaks" or "fixes", for a regression case

    @property
    def is_alarming(self) -> bool:
        return self.case == "breaks" or not set(self.before.urgent) <= set(self.after.urgent)


@dataclass(frozen=True, slots=True)
class Impact:
    questions: int
    cases: int
    differences: list[Difference]  # the gravest first


def preview_draft(settings: Settings, database: Database, draft_id: str) -> Impact:
    contents = ContentRepository(database, settings.languages).read()
    with database.read() as connection:
        changes = draft_changes(connection, contents, draft_id)
        cases = {case.text: case.expected for case in newest_cases(connection, limit=_CASES)}
        questions = [text for text in recent_questions(connection, _QUESTIONS) if text not in cases]
    texts, differences = [*cases, *questions], []
    drafted = prepare(contents, changes).after.knowledge
    if texts and drafted.entries and drafted != contents.knowledge:
        # One engine at a time, to halve the memory. The new index is kept for publishing.
        before = _predictions(open_engine(settings, contents.knowledge), texts)
        after = _predictions(open_engine(settings, drafted), texts)
        for text, old, new in zip(texts, before, after, strict=True):
            if old.sent() != new.sent():
                met = [one.meets(cases[text]) for one in (old, new)] if text in cases else []
                case = "breaks" if met == [True, False] else "fixes" if met == [False, True] else ""
                differences.append(Difference(text, old, new, case))
    differences.sort(key=lambda s: (not s.is_alarming, not s.after.entry, not s.before.entry))
    return Impact(len(questions), len(cases), differences)


def _predictions(engine: Engine, texts: Sequence[str]) -> list[Prediction]:
    found = []
    for verdict in map(engine.ask, texts):
        entry = verdict.matches[0].entry if verdict.decision == "answer" else None
        safety = " ".join(f"{one.action} {one.advice}" for one in verdict.safety)
        answer = verdict.worded(entry).answer if entry else safety
        found.append(Prediction(verdict.decision, entry, verdict.urgent, answer))
    return found
