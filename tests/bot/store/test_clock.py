"""Clocks that jump."""

import time
from zoneinfo import ZoneInfo

import pytest

from bot.store.clock import check_clock, rewind_outbox
from bot.store.daily_counts import DailyCounts
from bot.store.leases import RenewedLease
from bot.store.outbox import Outbox

DAY = 24 * 3600
START = 20_000 * DAY


@pytest.mark.parametrize(
    ("days", "trusted"),
    [
        ([1, 2, 3.5], [1, 2, 3.5]),
        ([365, 366, 1], [0, 0, 1]),
        ([30, 32, 33, 34], [0, 0, 33, 34]),
        ([7, 14, 21], [0, 10, 17]),
        ([30, 400], [0, 33]),
        ([-365, 1], [-365, -365]),
    ],
    ids=["steady", "a wrong year", "a long stop", "run weekly", "two jumps", "back, then right"],
)
def test_a_jump_forward_is_believed_only_once_it_has_stood(database, days, trusted):
    check_clock(database, START)
    readings = [check_clock(database, START + day * DAY).trusted for day in days]
    assert readings == [START + day * DAY for day in trusted]


def test_the_first_check_goes_by_the_newest_message(line, database):
    line.phone().text("cost")
    assert check_clock(database, time.time() + 365 * DAY).jump_days == 365


def test_a_reply_does_not_wait_for_the_clock_to_catch_up(line, database, wait):
    line.phone(inline=False).text("cost")
    wait(-120)
    outbox = Outbox(database, DailyCounts(database, ZoneInfo("UTC")))
    assert outbox.claim("gateway", 1, time.time()) == []
    rewind_outbox(database, time.time())
    assert outbox.claim("gateway", 1, time.time() + 16 * 60) == []  # it still expires in time
    assert len(outbox.claim("gateway", 1, time.time() + 1)) == 1


def test_a_lease_from_the_future_is_taken_once_nobody_renews_it(database, wait, monkeypatch):
    elapsed = [0]
    monkeypatch.setattr("bot.store.leases.monotonic", lambda: elapsed[0])
    ahead, behind = (RenewedLease(database, "duty", 8) for _ in range(2))
    held = []
    for second in range(0, 42, 6):
        elapsed[0] = second
        if second <= 18:
            assert ahead.hold()
        wait(-120)
        held.append(behind.hold())
        wait(120)
    assert held == [False] * 5 + [True] * 2
