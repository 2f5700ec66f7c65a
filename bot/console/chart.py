"""The bars of the overview's chart."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from itertools import count

from bot.store.statistics import QUESTION_OUTCOMES, Statistics


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    pieces: list[tuple[str, int, int]]  # from the ground up: the decision, its count, its top


@dataclass(frozen=True, slots=True)
class Chart:
    bars: list[Bar]
    top: int  # a round, even number that no bar passes
    unit: str


def chart_of(counts: Statistics) -> Chart:
    days = [counts.first + timedelta(n) for n in range((counts.last - counts.first).days + 1)]
    step = 7 if len(days) > 100 else 1
    bars, highest = [], 0
    for start in range(len(days) % step, len(days), step):  # the last week is a whole one
        total: Counter[str] = Counter()
        for day in days[start : start + step]:
            total.update(counts.by_day.get(day.isoformat(), {}))
        pieces, top = [], 0
        for decision in QUESTION_OUTCOMES:
            top += total[decision]
            pieces.append((decision, total[decision], top))
        bars.append(Bar(f"{days[start].day} {days[start]:%b}", pieces))
        highest = max(highest, top)
    round_numbers = (size * 10**power for power in count() for size in (4, 6, 8, 10, 16, 20, 30))
    return Chart(
        bars, next(n for n in round_numbers if n >= highest), "week" if step > 1 else "day"
    )
