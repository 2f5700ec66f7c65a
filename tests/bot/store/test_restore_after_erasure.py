"""A backup from before an erasure does not undo it."""

import time

import pytest

from bot.store.backup import back_up, restore
from bot.store.erasure import delete_older_than
from bot.store.schema import erasures, senders, turns


@pytest.fixture
def restored(line, tmp_path):
    def texts(name):
        restore(line.database, tmp_path / name, line.crypto, line.settings, print, replace=True)
        return [turn.text for turn in line.rows(turns) if turn.sender]

    return texts


def test_only_what_was_erased_stays_erased_however_often_it_is_restored(line, restored, tmp_path):
    phone, other = line.phone(), line.phone(sender="+26770000001")
    phone.text("abuse")
    other.text("cost")
    back_up(line.database, tmp_path / "before.db", print)
    for text in ("erase", "confirm", "hours"):
        phone.text(text)
    back_up(line.database, tmp_path / "after.db", print)
    for _ in range(2):
        assert restored("before.db") == ["cost"]
        assert [row.id for row in line.rows(senders)] == [other.pseudonym]
    assert restored("after.db") == ["cost", "hours"]


def test_the_record_of_an_erasure_goes_with_retention(line):
    phone = line.phone()
    phone.text("erase")
    phone.text("confirm")
    assert [row.sender for row in line.rows(erasures)] == [phone.pseudonym]
    delete_older_than(line.database, time.time() + 1)
    assert line.rows(erasures) == []
