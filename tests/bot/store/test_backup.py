import time

import pytest

from bot.content.contents import Change
from bot.content.publishing import publish
from bot.content.repository import ContentRepository
from bot.store.auth_tokens import issue, signed_in
from bot.store.backup import back_up, restore
from bot.store.conversations import take
from bot.store.crypto import Crypto, existing_key
from bot.store.database import open_database
from bot.store.leases import take_lease
from bot.store.schema import (
    changes,
    conversations,
    daily_counts,
    items,
    operators,
    replies,
    senders,
    turns,
)
from core.errors import InputError
from tests.bot.phones import COST, HOURS, Line


@pytest.fixture
def file(line, tmp_path):
    line.phone(sender="+26770000009").text("abuse é")
    line.phone().text("hours cost")
    publish(ContentRepository(line.database), [Change("cost", None, COST)], "nurse", "Added")
    back_up(line.database, tmp_path / "backup.db", print)
    return tmp_path / "backup.db"


def restore_into(line, file, replace=True):
    restore(line.database, file, line.crypto, line.settings, print, replace)


@pytest.mark.parametrize("to_postgresql", [False, True])
def test_an_installation_moves_between_databases(request, line, file, tmp_path, to_postgresql):
    url = request.getfixturevalue("postgres").new_database() if to_postgresql else None
    key, before = existing_key(line.settings), file.read_bytes()
    settings = type(line.settings)(data_dir=tmp_path / "new", database_url=url, secret_key=key)
    with open_database(settings) as database:
        restore(database, file, Crypto(key), settings, print, replace=False)
        moved = Line(settings, database)
        for table in (turns, replies, senders, conversations, daily_counts, items, changes):
            assert moved.rows(table) == line.rows(table) != []
        assert COST.original.answer in moved.phone().text("2")
        assert (
            publish(ContentRepository(database), [Change("hours", None, HOURS)], "nurse", "") == 2
        )
    assert file.read_bytes() == before


def test_a_restore_deletes_data_only_when_told_and_keeps_later_opt_outs(line, file):
    stopped = [line.phone(), line.phone(sender="+26770000001")]
    for phone in stopped:
        phone.text("stop")
    with pytest.raises(InputError, match="4 turns"):
        restore_into(line, file, replace=False)
    restore_into(line, file)
    assert len(line.rows(turns)) == 2
    assert [phone.text("cost") for phone in stopped] == [None, None]


def test_a_reply_that_waited_in_the_backup_is_not_sent_again(line, tmp_path):
    line.phone(inline=False).text("cost")
    back_up(line.database, tmp_path / "backup.db", print)
    restore_into(line, tmp_path / "backup.db")
    assert [(reply.state, reply.due_at) for reply in line.rows(replies)] == [("unknown", None)]


def test_a_backup_needs_its_own_key(line, file):
    with pytest.raises(InputError, match="another secret key"):
        restore(line.database, file, Crypto("x" * 32), line.settings, print, replace=True)


def test_a_service_that_runs_with_another_key_is_not_restored_under(line, file, tmp_path):
    settings = type(line.settings)(data_dir=tmp_path / "other")
    with open_database(settings) as database:
        Line(settings, database)
        take_lease(database, "duties", "a worker", time.time(), 60)
        with pytest.raises(InputError, match="Stop it"):
            restore(database, file, line.crypto, settings, print, replace=True)


@pytest.mark.parametrize("kept", [0, 50, 20_000])
def test_a_damaged_backup_changes_nothing(line, file, kept):
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(InputError, match="damaged"):
        restore_into(line, file)
    assert len(line.rows(turns)) == 2


def set_accounts(line, **passwords):
    with line.database.write() as connection:
        connection.execute(operators.delete())
        for name, password in passwords.items():
            connection.execute(
                operators.insert().values(name=name, role="admin", password=password)
            )
        return {name: issue(connection, "session", name) for name in passwords}


def test_a_restore_lets_in_nobody_who_was_locked_out_since(line, tmp_path, capsys):
    line.phone().text("abuse")
    old = set_accounts(line, leaver="old", stayer="old")
    with line.database.write() as connection:
        take(connection, line.phone().pseudonym, "leaver")
    back_up(line.database, tmp_path / "backup.db", print)
    new = set_accounts(line, stayer="new")
    restore_into(line, tmp_path / "backup.db")
    assert [(row.name, row.password) for row in line.rows(operators)] == [("stayer", "new")]
    with line.database.read() as connection:
        let_in = [bool(signed_in(connection, t)) for t in (*old.values(), *new.values())]
    assert let_in == [False, False, True]
    assert [row.taken_by for row in line.rows(conversations)] == [None]
    assert "In the backup only: leaver" in capsys.readouterr().out

    set_accounts(line)  # as on a new machine
    restore_into(line, tmp_path / "backup.db")
    assert [row.name for row in line.rows(operators)] == ["leaver", "stayer"]
    assert "leaver, stayer. Remove any" in capsys.readouterr().out
