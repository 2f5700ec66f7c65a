"""The fault run of benchmarks/faults, at a fortieth of its size."""

import pytest

from benchmarks.faults.outages import outage_run
from benchmarks.faults.run import fault_run
from benchmarks.faults.surges import surge_run
from tests.servers import index_apart

SHARES_NOTHING = True
pytestmark = pytest.mark.parametrize(
    "embedded", [True, False], ids=["sqlite", "postgresql and redis"]
)


def test_no_message_is_lost_or_answered_twice(tmp_path, index, embedded):
    result = fault_run(tmp_path, index, embedded=embedded, senders=50, kills=2)
    assert result.violations == []
    assert result.counts["messages"] == 500
    assert result.counts["deliveries not acknowledged, and repeated"] > 0


def test_nobody_is_left_unseen_by_an_outage_a_wrong_clock_or_a_killed_child(
    tmp_path, index, embedded
):
    result = outage_run(
        tmp_path, index_apart(index, tmp_path / "index"), embedded=embedded, senders=6
    )
    assert result.violations == []
    assert result.counts["ended in the inbox"] > 0
    assert sum(n for name, n in result.counts.items() if name.startswith("ended")) == 108


def test_no_emergency_is_lost_in_a_burst_or_a_restart(tmp_path, index, embedded):
    result = surge_run(
        tmp_path, index_apart(index, tmp_path / "index"), embedded=embedded, burst=400
    )
    assert result.violations == []
    assert result.counts["emergencies in the burst"] == 11
    assert result.counts["calls of the flooding API sender refused"] > 0
