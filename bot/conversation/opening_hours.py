"""When counsellors are at the desk, in the helpline's own time."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from core.errors import InputError

_LONGEST_CLOSURE_DAYS = 60


@dataclass(frozen=True, slots=True)
class OpeningHours:
    # From Monday on. A shift that ends no later than it starts runs into the next day.
    shifts: tuple[tuple[time, time] | None, ...]
    closure: tuple[date, date] | None = None  # the first and last day on which no shift starts

    def __post_init__(self) -> None:
        if not any(self.shifts):
            raise InputError("Give the hours of at least one day.")
        first, last = self.closure or (date.min, date.min)
        if not 0 <= (last - first).days < _LONGEST_CLOSURE_DAYS:
            raise InputError(
                f"A closure must last 1 to {_LONGEST_CLOSURE_DAYS} days. Check its two dates."
            )

    def next_opening(self, at: float, zone: tzinfo) -> datetime | None:
        """None while the desk is open."""
        now = datetime.fromtimestamp(at, zone)
        day = now.date() - timedelta(1)
        while True:
            shift = self.shifts[day.weekday()]
            if shift and not (self.closure and self.closure[0] <= day <= self.closure[1]):
                start, end = (datetime.combine(day, one, zone) for one in shift)
                if now < end + timedelta(end <= start):
                    return start if now < start else None
            day += timedelta(1)
