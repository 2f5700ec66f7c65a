import time as clock
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from pydantic import SecretStr

from bot.conversation.opening_hours import OpeningHours
from bot.service.alerts import Alerter
from bot.store.opening_hours import set_hours
from bot.store.schema import alert_queue
from core.errors import InputError
from tests.bot.phones import Counsellor

ZONE = ZoneInfo("Africa/Nairobi")
DAY, NIGHT, ALWAYS = (time(8), time(17)), (time(20), time(6)), (time(0), time(0))
WEEKDAYS = OpeningHours((DAY,) * 5 + (None,) * 2)


def at(day, hour):
    """In March 2027, which begins on a Monday."""
    return datetime(2027, 3, day, hour, tzinfo=ZONE)


@pytest.mark.parametrize(
    ("hours", "now", "opening"),
    [
        (WEEKDAYS, at(1, 3), at(1, 8)),
        (WEEKDAYS, at(1, 8), None),
        (WEEKDAYS, at(1, 17), at(2, 8)),
        (WEEKDAYS, at(5, 18), at(8, 8)),
        (OpeningHours((NIGHT, *[None] * 6)), at(2, 5), None),
        (OpeningHours((NIGHT, *[None] * 6)), at(2, 6), at(8, 20)),
        (OpeningHours((ALWAYS,) * 7), at(3, 0), None),
        (OpeningHours(WEEKDAYS.shifts, (date(2027, 3, 2), date(2027, 3, 5))), at(2, 9), at(8, 8)),
    ],
)
def test_when_the_desk_next_opens(hours, now, opening):
    assert hours.next_opening(now.timestamp(), ZONE) == opening


def test_hours_that_never_open_are_refused():
    with pytest.raises(InputError, match="at least one day"):
        OpeningHours((None,) * 7)
    with pytest.raises(InputError, match="two dates"):
        OpeningHours(WEEKDAYS.shifts, (date(2027, 3, 5), date(2027, 3, 2)))


@pytest.fixture
def desk(new_line, monkeypatch):
    line = new_line(
        timezone=ZONE,
        languages=("en", "sw"),
        child_number="116",
        alert_sms_to=SecretStr("+26770000000"),
    )
    with line.database.write() as connection:
        set_hours(line.database, connection, WEEKDAYS)

    def on(day, hour):
        monkeypatch.setattr(clock, "time", at(day, hour).timestamp)
        return line.phone(sender=f"+267700{day:02}{hour:02}")

    return on


def test_outside_the_hours_each_promise_of_a_person_says_when(desk):
    open_now = desk(1, 9).text("person")
    assert "will read" in open_now and "away" not in open_now
    assert "away until 08:00 today" in desk(2, 3).text("zzz")
    assert "away until Monday at 08:00" in desk(6, 3).text("person")
    assert "Jumatatu, 08:00" in desk(6, 4).text("in-sw zzz")
    in_crisis = desk(6, 5)
    assert "Child helpline: 116" in in_crisis.text("abuse")
    assert "away until Monday" in in_crisis.text("zzz")


def test_outside_the_hours_only_emergencies_wake_whoever_is_on_call(desk):
    left = desk(1, 16)
    line = left.line
    left.text("person")
    Counsellor(line).take(left)
    desk(1, 23).text("medical")
    line.run_jobs()
    alerter = Alerter(line.settings, line.database, line.crypto, {})
    alerter.queue_due()
    assert [row.kind for row in line.rows(alert_queue)] == ["urgent"]
    desk(2, 8)
    alerter.queue_due()
    assert [row.kind for row in line.rows(alert_queue)] == ["requeued", "urgent"]
