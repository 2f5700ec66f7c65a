"""All that release 9ac595f could store is still there, and still works."""

from datetime import date

import pytest

from bot.content.drafts import draft_changes, draft_summary
from bot.content.languages import language_name
from bot.content.publishing import roll_back
from bot.content.repository import ContentRepository
from bot.conversation.texts import load_texts
from bot.store import audits, conversations, operators, schema
from bot.store.cases import newest_cases
from bot.store.log import turns_after
from bot.store.statistics import period_statistics
from bot.store.thread import Event
from core.knowledge import Thresholds
from core.urgent import parse_categories
from core.urgent.editing import safety_texts
from tests.bot.phones import Line
from tests.releases.conftest import A_MINUTE_LATER

RELEASE = "0002"


@pytest.fixture
def repository(settings, database):
    return ContentRepository(database, settings.languages)


@pytest.fixture
def line(settings, database, repository):
    return Line(settings, database, repository.read().entries)


def phone(line, number):
    return line.phone(sender=f"+150055501{number:02}", channel="twilio")


def test_the_entries_and_their_translations(repository):
    contents = repository.read()
    entries, own = contents.by_id, contents.by_id["opening-hours"]
    assert own.answer == "The clinic is open from 7 to 4 on weekdays."
    assert own.alternates == ("Opening times", "What time do you close")
    assert (own.topic, own.source) == ("Visits", "Clinic notice")
    assert own.not_for == ("When is the bank open",)
    swahili, shona = own.translation("sw"), own.translation("sn")
    assert (swahili.alternates, swahili.outdated) == (("Mnafunga saa ngapi",), True)
    assert (shona.reviewed, shona.outdated) == ("Clinic, January 2027", False)
    assert shona.answer == "Kiriniki inovhurwa kubva na7 kusvika na4."
    assert (contents.languages, language_name(contents, "sn")) == (("en", "sw", "sn"), "Shona")

    assert entries["hiv-missed-dose"].answer.endswith("tell the nurse at window 3.")
    assert entries["hiv-missed-dose"].translation("sw").outdated
    assert entries["hiv-what-is-pep"].translation("sw").answer.endswith("Uliza dirisha la 3.")
    assert entries["hiv-vomited"].reviewed == "Clinic, January 2027"
    assert "Where is the rubber box" in entries["hiv-get-condoms"].alternates
    assert "hiv-origin" not in entries


def test_every_document(repository):
    contents = repository.read()
    texts = load_texts(contents.documents, contents.languages)
    greetings = [texts.in_language(code).say("greeting").split()[0] for code in contents.languages]
    assert greetings == ["Dumela.", "Karibu", "Mhoro."]
    assert texts.keywords.match("Emisa") == "stop"
    knowledge = contents.knowledge
    assert "sekausu = condom" in knowledge.lexicon
    assert "kijisoksi = kondomu" in knowledge.lexicons["sw"]
    assert "kiriniki = kriniki" in knowledge.lexicons["sn"]
    assert knowledge.out_of_scope == ("Who won the football",)
    assert knowledge.thresholds == Thresholds(0.85, 0.15)

    categories = {one.name: one for one in parse_categories(knowledge.urgent)}
    assert "The red flag is up at the cattle post" in categories["medical"].examples
    assert categories["fire"].advice == "Do not go back inside."
    assert "I am dying to see the match" in knowledge.urgent
    actions = {
        (text.language, text.category, text.situation): text.action
        for code in ("en", "sw")
        for text in safety_texts(knowledge.urgent, code)
    }
    assert actions["en", "medical", "burn"].endswith("go to the district hospital.")
    assert actions["sw", "abuse", ""] == "Nenda kituo cha msaada cha wilaya sasa."
    assert "[reviewed]" in knowledge.urgent


def test_the_history_and_the_drafts(repository, database):
    history = [(row.author, row.note) for row in repository.history(before=24)]
    assert len(history) == 23 and history[-1] == ("admin", "Added the language sn")
    assert history[1] == ("admin", "Rolled back revision 21")
    for revision in (12, 10, 6):
        roll_back(repository, revision, "admin")
    contents = repository.read()
    assert load_texts(contents.documents, ["en"]).say("greeting").startswith("Hello there.")
    assert contents.by_id["hiv-origin"].question == "Where did HIV come from?"
    assert "window 3" not in contents.by_id["hiv-missed-dose"].answer
    with database.read() as connection:
        assert draft_summary(connection, "b2ed5d61153e53bd99270c2b").editable
        [entry] = draft_changes(connection, "b2ed5d61153e53bd99270c2b")
        [document] = draft_changes(connection, "db342aa7012ca944e92b2421")
    assert entry.after.answer == "HIV is a virus. Treatment keeps it down."
    assert document.after == "Who won the football\nIs it going to rain\n"


def test_conversations_in_each_state_and_their_notes(line):
    states = [
        (one.reason, one.taken_by, one.outcome, one.closed_at is None)
        for one in line.rows(schema.conversations)
    ]
    assert states == [
        ("person", "counsellor", None, True),
        ("person", None, None, True),  # its counsellor left
        ("urgent", None, None, True),
        ("urgent", "counsellor", None, True),
        ("person", None, None, True),
        ("miss", None, None, True),
        ("undelivered", None, None, True),
        ("contacted", "admin", None, True),
        *(("person", "admin", outcome, False) for outcome in conversations.OUTCOMES),
        ("person", None, "answered", True),  # reopened
        ("person", None, None, True),  # put back
        ("check", None, None, True),
        ("check", None, None, True),
    ]
    assert phone(line, 1).conversation.requeued_at and phone(line, 7).conversation.lost_reply_id
    assert phone(line, 3).conversation.wrote_back
    [note] = [e for e in phone(line, 3).thread.items if isinstance(e, Event) and e.kind == "note"]
    assert (note.operator, note.text) == ("counsellor", "Wants a woman counsellor.")


def test_open_emergencies_get_their_danger_and_what_nobody_took_is_unread(line):
    untaken, taken = phone(line, 2), phone(line, 3)
    assert (untaken.conversation.danger, taken.conversation.danger) == ("self-harm", "abuse")
    assert any(untaken.thread.unread.values())
    assert list(taken.thread.unread.values()) == [False]  # they wrote back


def test_the_log_the_counts_and_the_operators(database):
    with database.read() as connection:
        turns = turns_after(connection, 0)
        assert len(turns) == 27
        assert (turns[4].text, turns[4].urgent) == ("I was raped yesterday", "abuse,exposure")
        assert turns[4].replies[-1].outgoing.text == "I am here. Are you safe?"
        counts = period_statistics(connection, date(2027, 1, 2), date(2027, 1, 2))
        assert counts.urgent == {"self-harm": 1, "abuse": 1, "exposure": 1}
        names = [(one.name, one.has_password) for one in operators.all_operators(connection)]
        assert names == [("admin", True), ("counsellor", True), ("invited", False)]
        stored = operators.stored_password(connection, "counsellor")
        assert operators.password_matches("nine green kettles", stored)
        assert list(map(tuple, audits.labelled(connection))) == [("wat is pep", "hiv-what-is-pep")]
        assert [case.text for case in newest_cases(connection)] == ["Where is the rubber box"]


def test_senders_go_on_where_they_were(line, way):
    queued = line.outbox.claim("telegram", 10, A_MINUTE_LATER[RELEASE])
    expected = [] if way.startswith("backup") else [True]  # it may have gone out since
    assert ["from 7 to 4" in reply.outgoing.text for reply in queued] == expected
    assert phone(line, 0).text("1") == "Please come on Monday."
    in_crisis = phone(line, 2)
    assert in_crisis.text("nobody listens") and in_crisis.last.decision == "support"
    assert phone(line, 14).text("opening-hours") is None
    assert line.phone("whatsapp", "US.1001").text("opening-hours") is None
    assert phone(line, 17).text("1").startswith("How do I use a condom?")
    assert phone(line, 18).text("hello").startswith("Habari")
