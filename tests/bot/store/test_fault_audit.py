"""The fault run's audit must be able to fail."""

import time

from adapters.message import DeliveryReport
from benchmarks.faults.audit import Audit, audit_rule
from benchmarks.faults.script import Said


def test_a_reply_that_never_left_is_a_violation_until_it_is_in_the_inbox(new_line):
    line = new_line()
    phone, outbox = line.phone(), line.outbox
    phone.text("cost", id="1")

    def violations():
        said, result = Said(1, "twilio", phone.address.sender, "cost", ""), Audit()
        audit_rule([said], line.database, {}, result)
        return result.violations

    assert violations() == ["message 1 got nothing (handed_over), unseen"]
    outbox.report("gateway", DeliveryReport("failed", phone.last.key))
    assert violations() == ["message 1 got nothing (failed), unseen"]
    outbox.sweep(time.time())
    assert violations() == []
