"""Put labelled questions to an engine."""

import time
from dataclasses import dataclass

from core.engine import Engine
from core.evaluation.questions import Question
from core.verdict import Decision, Verdict

DEPTH = 15  # as deep as the IHAFR paper reports recall


@dataclass(frozen=True, slots=True)
class Trial:
    question: Question
    decision: Decision
    best: str | None  # the first match's id
    confidence: float
    rank: int | None  # of the first right entry, from 1
    reached: bool  # a right entry was sent, or was in the menu
    seconds: float = 0.0

    @property
    def is_right(self) -> bool:
        return self.rank == 1


def try_question(engine: Engine, question: Question) -> Trial:
    started = time.perf_counter()
    verdict = engine.ask(question.text, limit=DEPTH)
    return trial_of(question, verdict, time.perf_counter() - started)


def trial_of(question: Question, verdict: Verdict, seconds: float = 0.0) -> Trial:
    ids = [match.entry.id for match in verdict.matches]
    rank = next((n for n, id in enumerate(ids, 1) if id in question.expected), None)
    if verdict.decision == "menu":
        reached = rank is not None and rank <= verdict.menu_size
    else:
        reached = verdict.decision == "answer" and rank == 1
    best, confidence = (ids[0], verdict.matches[0].confidence) if ids else (None, 0.0)
    return Trial(question, verdict.decision, best, confidence, rank, reached, seconds)
