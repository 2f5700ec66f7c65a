from dataclasses import replace

import pytest

from bot.store.schema import conversations, gaps, turns, votes
from tests.bot.phones import COST, HOURS, LONG, PLACE, STEPS
from tests.content import entry


@pytest.fixture
def phone(new_line):
    phone = new_line().phone()
    phone.text("hi")  # so that the notice is out of the way
    return phone


def test_an_answer_is_headed_by_its_question_and_related_ones_can_be_picked(phone):
    assert phone.text("hours").splitlines() == [
        HOURS.question,
        HOURS.original.answer,
        "Related:",
        f"1. {PLACE.question}",
        f"2. {COST.question}",
    ]
    assert phone.text("2") == f"{COST.question}\n{COST.original.answer}"


def test_only_the_first_reply_says_that_the_service_is_automatic(new_line):
    phone = new_line().phone()
    assert "Automatic service" in phone.text("cost")
    assert "Automatic service" not in phone.text("cost")


@pytest.mark.parametrize(
    "pick", ["2", "2.", " (2) ", "two", "TWO", "no 2", "No.2", "no2", "#2", "the second one", "２"]
)
def test_picks_work_as_people_type_them(phone, pick):
    menu = phone.text("hours cost place").splitlines()
    assert (menu[2], menu[4]) == (f"2. {COST.question}", "0. None of these")
    assert COST.original.answer in phone.text(pick)


@pytest.mark.parametrize("text", ["2 pills", "1 or 2", "200", "no 2 is blue"])
def test_a_number_among_other_words_is_not_a_pick(phone, text):
    phone.text("hours cost")
    phone.text(text)
    assert phone.last.decision == "none"


@pytest.mark.parametrize("word", ["0", "none", "None of these", "no"])
def test_none_of_these_keeps_the_question_for_an_operator(phone, word):
    phone.text("hours cost")
    assert "do not know" in phone.text(word)
    [gap] = phone.line.rows(gaps)
    assert {turn.id: turn.text for turn in phone.line.rows(turns)}[gap.turn_id] == "hours cost"
    assert phone.conversation.reason_turn_id == gap.turn_id


def test_a_number_outside_the_list_leaves_the_list_open(phone):
    phone.text("hours cost")
    assert "not in the list" in phone.text("3")
    assert COST.original.answer in phone.text("2")


@pytest.mark.parametrize("listed", [[HOURS], [HOURS, COST]], ids=len)
def test_a_menu_leaves_out_the_matches_that_are_not_plausible(phone, monkeypatch, listed):
    engine = phone.line.snapshot.engine
    verdict = replace(engine.ask("hours cost place"), menu_size=len(listed))
    monkeypatch.setattr(engine, "ask", lambda text, **_: verdict)
    lines = [f"{number}. {entry.question}" for number, entry in enumerate(listed, 1)]
    assert phone.text("hours cost place").splitlines()[1:] == [*lines, "0. None of these"]
    assert "not in the list" in phone.text(str(len(listed) + 1))
    assert listed[-1].original.answer in phone.text(str(len(listed)))


def test_a_message_is_parsed_once_for_all_keywords_and_the_engine(phone, parsed_texts):
    text = "Tell me the cost now"
    assert COST.original.answer in phone.text(text)
    assert parsed_texts.count(text) == 1


def test_a_digit_picks_from_the_newest_list(phone):
    phone.text("hours cost")
    phone.text("place long")
    assert PLACE.original.answer in phone.text("1")


def test_a_list_expires_even_while_the_talk_goes_on(phone, wait):
    phone.text("hours cost")
    wait(40)
    phone.text("thanks")
    wait(40)
    assert "no longer open" in phone.text("1")


def test_an_old_button_gives_its_own_menus_answer(new_line, wait):
    phone = new_line().phone("telegram", "55")
    phone.text("cost hours")
    first = phone.buttons()[f"1. {COST.question}"]
    phone.text("place long")
    wait(600)
    assert COST.original.answer in phone.press(first)


@pytest.mark.parametrize("action", ["", "entry:nope:", "topic::x", "topics::²", "more::old", "1"])
def test_a_button_that_means_nothing_gets_a_polite_reply(new_line, action):
    assert "no longer open" in new_line().phone("telegram", "55").press(action)


def test_picks_and_feedback_are_only_suggestions_about_ones_own_turns(new_line):
    line = new_line()
    asker, other = line.phone("telegram", "55"), line.phone("telegram", "66")
    asker.text("cost")
    unhelpful = asker.buttons()["Not helpful"]
    other.press(unhelpful)
    assert line.rows(votes) == line.rows(gaps) == []
    asker.press(unhelpful)
    asker.text("hours place")
    asker.text("2")
    assert [(v.entry_id, v.kind) for v in line.rows(votes)] == [
        ("cost", "unhelpful"),
        ("place", "picked"),
    ]


@pytest.mark.parametrize("segments", [1, 2, 3])
def test_more_gives_the_whole_of_a_long_answer_within_the_budget(new_line, segments):
    phone = new_line(sms_segments=segments).phone()
    pages = [phone.text("long")]
    while "MORE" in pages[-1]:
        assert phone.last.segments <= segments
        pages.append(phone.text("more please"))
    assert pages[0].startswith(f"{LONG.question}\n{STEPS[0]}")
    assert [" ".join(pages).count(step) for step in STEPS] == [1] * len(STEPS)
    assert "no more" in phone.text("MORE")


def test_more_does_not_continue_an_answer_from_before_the_last(phone):
    phone.text("long")
    phone.text("cost")
    assert "no more" in phone.text("more")


def test_menu_reaches_every_entry_of_a_large_topic(new_line):
    entries = tuple(entry(f"e{n}", f"Question {n}?", f"Answer {n}.") for n in range(120))
    phone = new_line(entries=entries).phone("local")
    seen, page = [], phone.text("MENU")
    while True:
        options = dict(line.split(". ", 1) for line in page.splitlines() if line[0].isdigit())
        seen += [label for label in options.values() if label != "More questions"]
        onward = [number for number, label in options.items() if label == "More questions"]
        if not onward and "MORE" not in page:
            break
        page = phone.text(onward[0] if onward else "more")
    assert seen == [entry.question for entry in entries]
    assert "Answer 119." in phone.text(max(options))


def test_menu_goes_from_topics_to_an_answer(phone):
    assert phone.text("menu").splitlines()[1:] == ["1. Visits", "2. Money"]
    assert COST.question in phone.text("2")
    assert COST.original.answer in phone.text("1")


def test_a_second_question_is_offered(phone):
    assert f"1. You also asked: {COST.question}" in phone.text("place and cost")
    assert COST.original.answer in phone.text("1")


def test_the_engine_is_told_the_last_answer_until_the_session_ends(phone, wait):
    engine = phone.line.snapshot.engine
    phone.text("cost")
    phone.text("place")
    assert engine.previous == "cost"
    wait(61)
    phone.text("hours")
    assert engine.previous is None


@pytest.mark.parametrize(
    ("text", "decision"),
    [
        ("Hello!", "greeting"),
        ("dumela mma", "greeting"),
        ("ok thanks a lot", "thanks"),
        ("hi cost", "answer"),
        ("HELP", "help"),
        ("help me with cost", "answer"),
        ("can i talk to a nurse", "person"),
        ("cn i stop cost", "answer"),
        ("stop please", "stop"),
        ("", "unreadable"),
        ("a" * 5000, "unreadable"),
    ],
)
def test_keywords_count_only_as_the_whole_message(phone, text, decision):
    assert phone.text(text)
    assert phone.last.decision == decision


@pytest.mark.parametrize("word", ["STOP", "stop.", " Quit ", "unsubscribe", "OPT OUT", "revoke"])
def test_stop_silences_the_bot_until_start(phone, wait, word):
    assert "no more messages" in phone.text(word)
    wait(60 * 24 * 30)
    assert [phone.text(text) for text in ("cost", "help", "stop")] == [None] * 3
    assert "Welcome back" in phone.text("start")
    assert COST.original.answer in phone.text("cost")


def test_stop_is_not_confirmed_where_the_provider_does_that(phone):
    assert phone.text("STOP", provider_confirms_stop=True) is None
    assert phone.text("cost") is None
    assert "Welcome back" in phone.text("yes")


def test_a_text_that_breaks_the_engine_still_reaches_a_person(phone, monkeypatch):
    monkeypatch.setattr(phone.line.snapshot.engine, "ask", lambda *_, **__: 1 / 0)
    assert "do not know" in phone.text("cost")
    assert [one.reason for one in phone.line.rows(conversations)] == ["miss"]


def test_a_person_is_promised_only_where_the_operator_says_so(new_line):
    for text in ("zzz", "person", "help"):
        unstaffed = new_line().phone().text(text)
        assert "clinic" in unstaffed
        assert "will read" not in unstaffed
    assert "A person will read" in new_line(staffed=True).phone().text("zzz")


def test_help_has_what_a_sender_needs(new_line):
    line = new_line(emergency_number="997", helpline_number="0800 1", retention_days=30)
    text = line.phone().text("help")
    assert all(part in text for part in ("Emergency: 997", "0800 1", "30 days", "ERASE", "STOP"))


def test_erase_needs_confirm_as_the_very_next_message(phone):
    phone.text("erase")
    phone.text("cost")
    phone.text("confirm")
    assert len(phone.line.rows(turns)) == 4
    phone.text("erase")
    assert "deleted" in phone.text("CONFIRM")
    assert [(turn.sender, turn.text) for turn in phone.line.rows(turns)] == [(None, "")]


def test_ussd_reads_the_newest_input_even_where_it_has_a_star(new_line):
    phone = new_line().phone("ussd")
    assert "1. Visits" in phone.text("", kind="start")
    assert COST.question in phone.text("2")
    assert COST.original.answer in phone.text("2*1")
    assert PLACE.original.answer in phone.text("2*1*place *x")
    phone.text("2*1*place *x*stop")
    assert phone.last.reply.closes
    assert phone.text("", kind="start")
