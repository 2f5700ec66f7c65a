import time

import pytest

from bot.store.alerts import queue_due_alerts
from bot.store.schema import turns
from tests.bot.phones import CATEGORIES, COST

ABUSE, MEDICAL = CATEGORIES["abuse"], CATEGORIES["medical"]


@pytest.mark.parametrize("medium", ["sms", "whatsapp", "telegram"])
@pytest.mark.parametrize("name", CATEGORIES)
def test_a_safety_text_goes_out_whole_with_its_action_first(new_line, medium, name):
    category, text = CATEGORIES[name], new_line(sms_segments=1).phone(medium).text(f"cost {name}")
    assert category.action in text[:160]
    assert category.advice in text


def test_on_ussd_the_first_screen_has_the_action(new_line):
    for number, (name, category) in enumerate(CATEGORIES.items()):
        assert category.action in new_line().phone("ussd", str(number)).text(name)


def test_several_categories_give_all_their_actions_before_any_advice(new_line):
    line = new_line(abuse_number="116", emergency_number="997", crisis_number="555")
    lines = line.phone().text("abuse medical").splitlines()
    assert lines[:4] == [ABUSE.action, MEDICAL.action, "Abuse support: 116.", "Emergency: 997."]


def test_one_categorys_text_goes_out_three_times_an_hour_and_every_turn_is_flagged(new_line, wait):
    phone = new_line().phone()
    assert [ABUSE.action in phone.text("abuse") for _ in range(4)] == [True, True, True, False]
    assert MEDICAL.action in phone.text("abuse medical")
    wait(61)
    assert ABUSE.action in phone.text("abuse")
    assert [turn.inbox for turn in phone.line.rows(turns)] == ["urgent"] * 6


def test_an_urgent_text_after_stop_gets_the_safety_text_and_nothing_else(new_line):
    phone = new_line().phone()
    phone.text("stop")
    assert ABUSE.action in phone.text("abuse")
    assert [phone.text("what is the cost"), phone.last.silence] == [None, "opted_out"]
    assert [
        alert.kind for alert in queue_due_alerts(phone.line.database, [], time.time(), 300)
    ] == ["urgent"]


def test_a_loop_gets_one_warning_then_silence_and_one_alert(new_line, wait):
    phone = new_line(sender_limit=3).phone()
    replies = [phone.text("I am driving, will reply later") for _ in range(7)]
    assert "pause" in replies[3]
    assert replies[4:] == [None] * 3
    assert [
        alert.kind for alert in queue_due_alerts(phone.line.database, [], time.time(), 300)
    ] == ["loop"]
    assert MEDICAL.action in phone.text("medical")
    assert COST.original.answer in phone.line.phone(sender="+26770000001").text("cost")
    wait(11)
    assert COST.original.answer in phone.text("cost")


def test_a_slow_loop_is_ended_by_the_days_limit(new_line, wait):
    phone, answered = new_line(sender_limit=2).phone(), 0
    for _ in range(20):
        wait(11)
        answered += phone.text("auto reply") is not None
    assert answered == 2 * 6 + 1


def test_a_loop_of_urgent_texts_ends_too(new_line):
    phone = new_line(sender_limit=2).phone()
    assert [phone.text("abuse") for _ in range(9)][-3:] == [None] * 3
    assert [turn.inbox for turn in phone.line.rows(turns)] == ["urgent"] * 9


def test_stop_works_past_the_limit(new_line, wait):
    phone = new_line(sender_limit=1).phone()
    for text in ("cost", "cost", "cost", "stop"):
        phone.text(text)
    wait(11)
    assert phone.text("cost") is None


def test_the_daily_cap_holds_back_sms_but_never_a_safety_text(new_line, wait):
    line = new_line(daily_segments=2)
    phones = [line.phone(sender=f"+2677000000{n}") for n in range(4)]
    assert [bool(phone.text("cost")) for phone in phones] == [True, True, False, False]
    assert [alert.kind for alert in queue_due_alerts(line.database, [], time.time(), 300)] == [
        "cap"
    ]
    assert ABUSE.action in phones[3].text("abuse")
    assert COST.original.answer in line.phone("telegram", "55").text("cost")
    wait(24 * 60)
    assert COST.original.answer in phones[2].text("cost")


def test_a_question_held_up_by_the_provider_goes_to_an_operator_not_to_the_phone(new_line):
    phone, long_ago = new_line().phone(), time.time() - 3600
    assert phone.text("cost", sent_at=long_ago) is None
    assert ABUSE.action in phone.text("abuse", sent_at=long_ago)
    assert [turn.inbox for turn in phone.line.rows(turns)] == ["undelivered", "urgent"]
