import time

import pytest

from adapters.message import DeliveryReport
from bot.store.channel_health import channel_health


@pytest.mark.parametrize(
    ("fates", "minutes_later", "lost", "is_failing"),
    [
        ("xxx", 0, 3, True),
        ("xx", 0, 2, False),
        ("xxx" + "?" * 22, 0, 3, True),
        ("xxx" + "?" * 22, 2, 0, False),
        ("......x" * 3, 0, 3, False),
        ("x" * 10 + "....", 0, 10, True),
        ("x" * 10 + ".....", 0, 10, False),
        ("xxx", 25 * 60, 0, False),
    ],
    ids=[
        *("a new account", "too few to tell", "reports still to come", "no news is good news"),
        *("phones that are off", "not yet recovered", "recovered", "long ago"),
    ],
)
def test_a_channel_fails_when_many_of_its_latest_replies_do(
    line, database, fates, minutes_later, lost, is_failing
):
    """x is reported failed, . is reported delivered, and ? gets no report."""
    for number, fate in enumerate(fates):
        phone = line.phone(sender=f"+267700000{number:02}")
        phone.text("cost")
        if state := {"x": "failed", ".": "delivered"}.get(fate):
            line.outbox.report("gateway", DeliveryReport(state, phone.last.key, error="21408"))
    with database.read() as connection:
        health = channel_health(connection, "gateway", time.time() + minutes_later * 60)
        assert not channel_health(connection, "another", time.time()).replies
    assert (health.lost, health.is_failing) == (lost, is_failing)
    assert health.error == ("21408" if lost else "")
