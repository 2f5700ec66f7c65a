"""A WhatsApp user who shows their number, hides it, or both."""

import pytest

from bot.store.backup import back_up, restore
from bot.store.erasure import erase_rows
from bot.store.schema import sender_aliases, turns
from tests.bot.phones import COST

USER_ID = "BW.13491208655302741918"


@pytest.fixture
def text(line):
    number, hidden = line.phone("whatsapp"), line.phone("whatsapp", USER_ID)
    ways = {
        "number": number.text,
        "id": hidden.text,
        "both": lambda words: number.text(words, other_id=USER_ID),
    }
    return lambda way, words: ways[way](words)


@pytest.mark.parametrize(
    "before",
    [
        [("both", "stop")],
        [("both", "cost"), ("id", "stop")],
        [("id", "stop"), ("both", "cost")],
        [("number", "stop"), ("id", "cost"), ("both", "cost")],
    ],
)
def test_stop_and_start_hold_under_every_id(text, before):
    for way, words in before:
        text(way, words)
    assert [text(way, "cost") for way in ("number", "id", "both")] == [None] * 3
    text("id", "start")
    assert all(COST.original.answer in text(way, "cost") for way in ("number", "id", "both"))


def test_a_menu_outlives_a_change_of_id(text):
    text("both", "hours cost")
    assert COST.original.answer in text("id", "2")


def test_erase_takes_what_was_said_under_either_id(line, text):
    for way in ("number", "id", "both"):
        text(way, "quokka")
    text("id", "erase")
    text("id", "confirm")
    assert [turn.text for turn in line.rows(turns)] == [""]
    assert line.rows(sender_aliases) == []


def test_an_opt_out_keeps_both_ids_through_erasure_and_a_restore(line, text, tmp_path):
    back_up(line.database, tmp_path / "backup.db", print)
    text("id", "stop")
    text("both", "quokka")
    with line.database.write() as connection:
        assert erase_rows(line.database, connection, [line.phone("whatsapp").pseudonym]) == 2
    restore(line.database, tmp_path / "backup.db", line.crypto, line.settings, print, replace=True)
    assert [text(way, "cost") for way in ("number", "id")] == [None, None]
