import pytest

from bot.store import gaps, schema
from bot.store.suggestions import open_suggestions

MENU = "cost place"


def listed(line):
    minutes = line.settings.session_minutes
    with line.database.read() as connection:
        texts = sorted(member.text for member in gaps.members(connection, 99, minutes))
        assert gaps.count_unsorted(connection, minutes) == len(texts)
        return texts


def test_a_menu_becomes_a_gap_when_it_expires_and_opens_no_conversation(line, wait):
    phone = line.phone()
    phone.text(MENU)
    phone.text("thanks")
    line.phone(sender="+26771000002").text("hours")
    wait(59)
    assert listed(line) == []
    with line.database.read() as connection:
        assert not gaps.needs_check(connection, "any stamp")
    wait(2)
    assert listed(line) == [MENU]
    assert line.rows(schema.conversations) == []


def test_a_menu_becomes_a_gap_when_its_sender_asks_something_else(line):
    phone = line.phone()
    for words in (MENU, "hours place", "1"):
        phone.text(words)
    assert listed(line) == [MENU]


@pytest.mark.parametrize("minutes", [1, 600])
def test_a_menu_that_was_picked_from_is_no_gap_however_late_the_pick(line, wait, minutes):
    phone = line.phone("telegram")
    phone.text(MENU)
    button = phone.last.reply.buttons[0][0]
    wait(minutes)
    phone.text(button.action, kind="button")
    wait(61)
    assert (phone.last.decision, listed(line)) == ("picked", [])


@pytest.mark.parametrize("responses", [["0"], ["1", "wrong"], ["1", "wrong", "2"]])
def test_a_menu_that_was_complained_of_is_a_gap_at_once(line, responses):
    phone = line.phone()
    for words in (MENU, *responses):
        phone.text(words)
    assert listed(line) == [MENU]


def test_none_of_these_suggests_nothing_and_keeps_an_earlier_suggestion(line):
    phone = line.phone()
    for words in (MENU, "0", "ranked hours cost", "wrong", "0"):
        phone.text(words)
    with line.database.read() as connection:
        assert [(s.entry_id, s.helped) for s in open_suggestions(connection)] == [("hours", False)]


@pytest.mark.parametrize(("response", "stays"), [("thanks", False), ("0", True)])
def test_only_a_declined_menu_keeps_a_conversation_in_the_inbox(line, response, stays):
    phone = line.phone()
    for words in ("zebra", MENU, response):
        phone.text(words)
    gaps.settle(line.database, [line.rows(schema.turns)[0].id], close=True)
    assert [row.closed_at is None for row in line.rows(schema.conversations)] == [stays]


def test_a_menu_that_no_sender_saw_is_no_gap(new_line):
    line = new_line()
    line.phone(channel=schema.SIMULATOR).text(MENU)
    line.phone(sender="+26771000002").text(MENU, silent=True)
    assert line.rows(schema.gaps) == []


def test_erasure_takes_menus_out_of_the_gaps(line):
    phone = line.phone()
    for words in (MENU, "0", MENU, "erase", "confirm"):
        phone.text(words)
    assert line.rows(schema.gaps) == line.rows(schema.votes) == []
