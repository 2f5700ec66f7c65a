"""All that release 11c7993 could store is still there, and still works."""

import sqlite3
from contextlib import closing
from datetime import date

import pytest
from sqlalchemy import select

from bot.content.drafts import draft_changes
from bot.content.languages import texts_in_use
from bot.content.publishing import roll_back
from bot.content.repository import ContentRepository
from bot.store import audits, conversations, gaps, inbox, operators, schema
from bot.store.activity import recent_activity
from bot.store.cases import newest_cases
from bot.store.log import turns_after
from bot.store.statistics import period_statistics
from bot.store.suggestions import open_suggestions
from core.knowledge import Thresholds
from tests.bot.phones import Line
from tests.releases.conftest import A_MINUTE_LATER, unpack

RELEASE = "0001"


@pytest.fixture
def line(settings, database):
    return Line(settings, database, ContentRepository(database).read().entries)


def test_the_faq_its_documents_and_their_history(database):
    repository = ContentRepository(database)
    contents = repository.read()
    entries = {entry.id: entry.original for entry in contents.entries}
    own = entries["opening-hours"]
    assert own.answer == "The clinic is open from 7 to 4 on weekdays."
    assert own.alternates == ("Opening times", "What time do you close")
    assert (own.topic, own.source) == ("Visits", "Clinic notice")
    assert entries["hiv-missed-dose"].answer.endswith("tell the nurse at window 3.")
    assert entries["hiv-vomited"].reviewed == "Clinic, January 2027"
    assert "Where is the rubber box" in entries["hiv-get-condoms"].alternates
    assert "hiv-origin" not in entries and "hiv-what-is-hiv" in entries

    texts = texts_in_use(contents)
    assert texts.say("greeting").startswith("Dumela.")
    assert texts.keywords.match("Emisa") == "stop"
    knowledge = contents.knowledge
    assert knowledge.lexicons["en"].spellings["condom"] == "sekausu"
    assert knowledge.out_of_scope == ("Who won the football",)
    assert knowledge.thresholds == Thresholds(0.85, 0.15)
    book = contents.rulebook
    assert "district hospital" in book.safety_text("medical", "burn", "en").action
    assert "The red flag is up at the cattle post" in book.categories["medical"].examples
    assert "I am dying to see the match" in book.shared.ordinary
    # What that release came with is not taken for the operator's own.
    assert {key for kind, key in contents.bodies if kind == "text"} == {"greeting"}
    assert {key.partition(".")[0] for kind, key in contents.bodies if kind == "safety"} == {
        "medical"
    }
    assert not any(category.signs for category in book.categories.values())

    history = [(row.author, row.note) for row in repository.history(before=12)]
    assert len(history) == 11 and history[-1] == ("admin", "Added opening-hours")
    roll_back(repository, 2, "admin")
    roll_back(repository, 5, "admin")
    entries = {entry.id: entry.original for entry in repository.read().entries}
    assert "8 to 5" in entries["opening-hours"].answer
    assert entries["hiv-origin"].question == "Where did HIV come from?"
    with database.read() as connection:
        [drafted] = draft_changes(connection, contents, "783a3f4f43fdba2f5a26cded")
    assert drafted.after.original.answer == "There are two types."


def test_the_operators_and_their_work(database):
    with database.read() as connection:
        people = operators.all_operators(connection)
        assert [(one.name, one.role, one.has_password) for one in people] == [
            ("admin", "admin", True),
            ("counsellor", "counsellor", True),
            ("invited", "counsellor", False),
        ]
        stored = operators.stored_password(connection, "counsellor")
        assert operators.password_matches("nine green kettles", stored)
        assert recent_activity(connection, None, 50)[-1].action == "Set up the console"

        assert [tuple(row) for row in audits.labelled(connection)] == [
            ("What is PEP?", "hiv-what-is-pep"),
            ("What is PrEP?", "hiv-prep-who"),
        ]
        assert audits.score(connection, 0) == (1, 2)
        [gap] = gaps.largest_gaps(connection, 0, 10)
        assert [one.text for one in gaps.wordings_in(connection, gap.id)] == [
            "is there a taxi rank nearby",
            "is there a taxi rank close by",
        ]
        [case] = newest_cases(connection)
        assert (case.text, case.expected) == ("Where is the rubber box", "hiv-get-condoms")
        [vote] = open_suggestions(connection)
        assert (vote.wording.text, vote.entry_id) == ("condom", "hiv-condoms-work")


def test_the_log_the_counts_and_the_inbox(database):
    with database.read() as connection:
        turns = turns_after(connection, 0)
        assert len(turns) == 14
        assert (turns[4].text, turns[4].urgent) == ("I was raped yesterday", "abuse,exposure")
        written = turns[4].replies[-1]
        assert (written.author, written.outgoing.text) == ("counsellor", "I am here. Are you safe?")
        counts = period_statistics(connection, date(2027, 1, 2), date(2027, 1, 2))
        assert (counts.messages, counts.urgent) == (14, {"self-harm": 1, "abuse": 1, "exposure": 1})

        waiting = {
            (one.cause.id, reason, one.conversation.taken_by)
            for reason in conversations.REASONS
            for one in inbox.list_open(connection, reason, 0, 50)
        }
        assert waiting == {
            (1, "person", "counsellor"),
            (3, "urgent", None),
            (5, "urgent", "counsellor"),
            (6, "person", None),
            (8, "miss", None),
            (10, "miss", None),
        }
        assert {turn.language for turn in turns} == {"en"}
        assert len(inbox.list_open(connection, "urgent", 0, 50, "en")) == 2
        two_tickets = conversations.latest(connection, turns[2].sender)
        assert (two_tickets.first_turn_id, two_tickets.turn_id) == (3, 4)
        closed = conversations.latest(connection, turns[6].sender)
        assert closed.closed_at and closed.taken_by == "admin"


def test_senders_go_on_where_they_were(line, way):
    queued = line.outbox.claim("telegram", 10, A_MINUTE_LATER[RELEASE])
    if way.startswith("backup"):  # it may have gone out since
        assert queued == []
    else:
        assert "from 7 to 4" in queued[0].outgoing.text
        assert line.crypto.decrypt_address(queued[0].address).sender == "5550001"
    assert line.phone(sender="+15005550100").text("1") == "Please come on Monday."
    assert line.phone(sender="+15005550101").text("opening-hours") is None
    assert line.phone(sender="+15005550109").text("2").startswith("How do I use a condom?")


def test_a_session_cached_before_the_upgrade_hides_no_conversation(database, tmp_path):
    with closing(sqlite3.connect(unpack(RELEASE, "botsa.db", tmp_path))) as old:
        before = {version for (version,) in old.execute("SELECT version FROM senders")}
    in_inbox = schema.senders.c.id.in_(select(schema.conversations.c.sender))
    with database.read() as connection:
        after = connection.scalars(select(schema.senders.c.version).where(in_inbox)).all()
    assert after and before.isdisjoint(after)
