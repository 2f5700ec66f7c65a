import random
import shutil
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from bot.service.problems import current_problems
from bot.store.database import StoreUnavailable
from bot.store.erasure import bytes_lacking_for_scrub, delete_older_than, erase_rows, scrub_if_due
from bot.store.schema import conversations, daily_counts, erasures, metadata, senders, turns
from tests.bot.phones import COST

DAY = 24 * 60


def everything(line):
    return repr([line.rows(table) for table in metadata.sorted_tables])


def test_erasing_a_sender_leaves_others_counts_and_the_opt_out(line):
    leaver, other = line.phone(inline=False), line.phone(sender="+26770000001")
    for text in ("quokka", "abuse quokka", "stop"):
        leaver.text(text)
    other.text("wombat")
    with line.database.write() as connection:
        assert erase_rows(line.database, connection, [leaver.pseudonym]) == 3
    assert scrub_if_due(line.database)
    assert "quokka" not in everything(line)
    assert "wombat" in everything(line)
    assert [(row.address, row.session) for row in line.rows(senders) if row.opted_out] == [
        (None, None)
    ]
    assert sum(row.turns for row in line.rows(daily_counts)) == 4
    assert line.phone().text("cost") is None


def test_retention_deletes_old_texts_and_addresses_only(line, wait):
    quiet, stopped, regular = (line.phone(sender=f"+2677000000{n}") for n in range(3))
    quiet.text("quokka")
    stopped.text("stop")
    regular.text("quokka")
    wait(91 * DAY)
    regular.text("wombat")
    assert delete_older_than(line.database, time.time() - 90 * DAY * 60) == 3
    assert [turn.text for turn in line.rows(turns)] == ["wombat"]
    assert {row.id: bool(row.address) for row in line.rows(senders)} == {
        stopped.pseudonym: False,
        regular.pseudonym: True,
    }
    assert stopped.text("cost") is None
    assert COST.original.answer in quiet.text("cost")


def test_no_trace_of_an_erased_sender_is_left_in_the_sqlite_files(new_line):
    """With enough traffic that pages have split and been rearranged round the erased rows."""
    line, chance = new_line(sender_limit=10**6), random.Random(1)
    phones = [line.phone("telegram", str(number)) for number in range(60)]
    for _ in range(3000):
        number = chance.randrange(len(phones))
        phones[number].text(f"quokka{chr(0x3B1 + number)} " * chance.randint(1, 40))
    addresses = {row.id: row.address for row in line.rows(senders)}

    def traces(number):
        files = b"".join(path.read_bytes() for path in line.settings.data_dir.glob("botsa.db*"))
        pseudonym = phones[number].pseudonym
        marks = (f"quokka{chr(0x3B1 + number)}".encode(), pseudonym.encode(), addresses[pseudonym])
        return [mark in files for mark in marks]

    for number in range(30):
        assert traces(number) == [True] * 3
        with line.database.write() as connection:
            erase_rows(line.database, connection, [phones[number].pseudonym])
            connection.execute(erasures.delete())  # its record keeps the pseudonym until retention
        assert scrub_if_due(line.database)
        assert traces(number) == [False] * 3


def test_a_large_file_is_rewritten_only_when_a_pause_is_allowed(erased, monkeypatch):
    monkeypatch.setattr("bot.store.database._BRIEF_VACUUM_BYTES", 0)
    assert not scrub_if_due(erased)
    assert b"quokka" not in files(erased)
    assert scrub_if_due(erased, may_pause=True)


def test_retention_holds_for_an_open_emergency_and_operators_are_warned_first(line, wait):
    def problems():
        found = current_problems(line.settings, line.database, line.crypto, [], time.time())
        return [problem.text for problem in found if problem.alert.kind == "expiring"]

    def deleted():
        return delete_older_than(line.database, time.time() - 90 * DAY * 60)

    line.phone().text("abuse")
    line.phone(sender="+26770000001").text("a miss is no reason to warn")
    wait(82 * DAY)
    assert problems() == []
    wait(2 * DAY)
    assert "will soon be deleted: 1." in problems()[0]
    assert deleted() == 0 and line.rows(senders)[0].address
    wait(7 * DAY)
    assert deleted() == 2
    assert line.rows(senders) == line.rows(conversations) == problems() == []


@pytest.mark.parametrize("id_may_repeat", [False, True])
def test_a_redelivery_does_not_bring_back_what_was_erased(line, id_may_repeat):
    phone = line.phone()
    texts = ("abuse quokka", "erase", "confirm")
    messages = [phone.message(text, id_may_repeat=id_may_repeat) for text in texts]
    for message in messages:
        phone.deliver(message)
    before = everything(line)
    assert [phone.deliver(message) for message in messages[:2]] == [None, None]
    assert everything(line) == before and "quokka" not in before
    assert COST.original.answer in phone.text("cost")


def test_under_one_id_only_the_newest_erased_text_counts_as_a_redelivery(line):
    phone = line.phone("api")

    def text(words):
        return phone.text(words, id="same", id_may_repeat=True)

    for words in ("abuse", "erase", "confirm"):
        text(words)
    assert text("abuse") and phone.conversation.reason == "urgent"
    text("cost quokka")
    with line.database.write() as connection:
        erase_rows(line.database, connection, [phone.pseudonym])
    assert text("cost quokka") is None and "quokka" not in everything(line)


@pytest.fixture
def erased(new_line):
    """A database from which a sender has just erased themselves."""
    phone = new_line().phone()
    for text in ("quokka", "erase", "confirm"):
        phone.text(text)
    assert b"quokka" in files(phone.line.database)
    return phone.line.database


def files(database):
    return b"".join(map(Path.read_bytes, database.file.parent.glob("botsa.db*")))


def test_with_little_disk_the_text_goes_and_the_rewrite_waits(erased, monkeypatch):
    size = len(files(erased))
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**24 + 1000))
        assert not scrub_if_due(erased, may_pause=True)
        assert bytes_lacking_for_scrub(erased) > 0
    assert b"quokka" not in files(erased)
    assert len(files(erased)) < size
    assert scrub_if_due(erased)
    assert bytes_lacking_for_scrub(erased) == 0


def test_a_rewrite_that_fails_leaves_no_text_in_the_journal(erased, monkeypatch):
    monkeypatch.setattr(erased, "vacuum", Mock(side_effect=StoreUnavailable("disk is full")))
    with pytest.raises(StoreUnavailable):
        scrub_if_due(erased)
    assert b"quokka" not in files(erased)


def test_a_rewrites_copy_stays_in_the_data_folder(erased):
    opened = set()

    def note_open_files():
        for link in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                opened.add(link.readlink())

    with erased.write() as connection:
        erased.set_property(connection, "more than fits in the cache", "x" * 8_000_000)
        connection.connection.set_progress_handler(note_open_files, 50)
    assert scrub_if_due(erased)
    copies = {path.parent for path in opened if path.name.startswith("etilqs_")}
    assert copies == {erased.file.parent}
