"""Ordinary talk: requests in people's own words, feedback, reactions and the like."""

import time
from dataclasses import replace

import pytest

from bot.content.languages import texts_in_use
from bot.store.schema import gaps, turns, votes
from core.text.tokens import parse
from tests.bot.phones import CATEGORIES, COST, ENTRIES, HOURS, LONG, PLACE, Counsellor
from tests.content import contents_of, entry


@pytest.fixture
def phone(new_line):
    phone = new_line(staffed=True).phone()
    phone.text("hi")
    return phone


@pytest.mark.parametrize(
    ("language", "text", "intent"),
    [
        ("en", "Could I please speak with one of your counsellors?", "person"),
        ("en", "im scared and i need a real human", "person"),
        ("en", "can a nurse ring me tomorrow", "person"),
        ("en", "pls dont text me anymore", "stop"),
        ("en", "Quit sending these msgs. My aunt reads them", "stop"),
        ("en", "take me off ur list", "stop"),
        ("en", "no, you didn't answer my question", "wrong"),
        ("en", "I still don't get what you mean", "confused"),
        ("en", "wipe my records please", "erase"),
        ("en", "let me chat with a human not a machine", "person"),
        ("en", "contact me", "person"),
        ("en", "do not contact me", "stop"),
        ("en", "do not call me", None),
        ("en", "please do not stop texting me", None),
        ("en", "why did you stop replying", None),
        ("en", "he will not stop texting me", None),
        ("en", "i want it to stop", None),
        ("en", "dont send the police", None),
        ("en", "i did not get your message", None),
        ("en", "i do not want to talk to anyone", None),
        ("en", "should i talk to a doctor", None),
        ("en", "my test was wrong", None),
        ("en", "i dont understand my results", None),
        ("sw", "naomba kuongea na mshauri", "person"),
        ("sw", "acheni kunitumia meseji hizi", "stop"),
        ("sw", "nataka kuacha dawa", None),
        ("tn", "ke batla go bua le mooki", "person"),
        ("tn", "ga ke batle melaetsa ya lona", "stop"),
        ("zu", "ngicela ukukhuluma nomeluleki", "person"),
        ("fr", "Arretez de m’envoyer des SMS", "stop"),
        ("fr", "je voudrais parler à une infirmière", "person"),
        ("pt", "nao quero mais mensagens", "stop"),
        ("pt", "não entendi", "confused"),
    ],
)
def test_requests_are_told_from_texts_in_nearly_the_same_words(language, text, intent):
    found = texts_in_use(contents_of(ENTRIES, [language])).intents.match(text)
    assert (found and found.name) == intent


def test_an_operators_own_words_ask_for_a_person():
    document = '[keywords]\ntalk = ["praat met"]\nsomeone = ["suster", "berader"]'
    texts = texts_in_use(contents_of(ENTRIES, texts=document))
    assert texts.intents.match("praat met berader").name == "person"


@pytest.mark.parametrize(
    "text", ["STOP now, thanks", "stop stop", "no more texts please", "leave me alone"]
)
def test_an_opt_out_in_any_words_is_confirmed(phone, text):
    assert "START" in phone.text(text)
    assert phone.text("cost") is None


def test_words_that_may_mean_something_else_do_not_opt_out_in_a_crisis(phone):
    phone.text("self-harm")
    for text in ("please end", "quit now", "leave me alone"):
        phone.text(text)
        assert phone.last.decision == "support"
    assert "someone you trust" in phone.text("stop")


def test_an_emergency_that_also_asks_for_silence_leaves_the_way_open_to_a_counsellor(phone):
    assert "Send STOP" in phone.text("stop texting me, self-harm")
    assert Counsellor(phone.line).reply(phone, "I am here.") == "queued"


@pytest.mark.parametrize("text", ["no", "CANCEL", "cancel please", "cancel it", "never mind"])
def test_the_erase_prompt_can_be_declined_without_opting_out(phone, text):
    phone.text("erase")
    assert phone.text(text) == "Nothing was deleted."
    assert COST.original.answer in phone.text("cost")


def test_a_carriers_cancel_opts_out_even_at_the_erase_prompt(phone):
    phone.text("erase")
    phone.text("CANCEL", kind="stop", silent=True, provider_confirms_stop=True)
    assert phone.text("cost") is None
    assert phone.text("yes", provider_confirms_start=True) is None
    assert COST.original.answer in phone.text("cost")


@pytest.mark.parametrize(
    ("text", "kind"),
    [("Please Call 0820000000. Win airtime today, dial *123#", "text"), ("", "call_me")],
)
def test_a_networks_please_call_me_asks_for_a_person(phone, text, kind):
    phone.text(text, kind=kind)
    assert phone.conversation.reason == "person"


def test_a_face_in_distress_is_not_cheerfully_acknowledged(phone):
    phone.text("😢💔")
    assert phone.conversation.reason == "person"


@pytest.mark.parametrize("complaint", ["you misunderstood me", "👎"])
def test_a_complaint_is_feedback_that_offers_the_next_entries(phone, complaint):
    phone.text("ranked cost place hours")
    phone.text(complaint)
    assert phone.last.options == ((1, PLACE.question), (2, HOURS.question), (0, "None of these"))
    assert [(vote.entry_id, vote.kind) for vote in phone.line.rows(votes)] == [
        ("cost", "unhelpful")
    ]
    assert [gap.turn_id for gap in phone.line.rows(gaps)] == [phone.conversation.reason_turn_id]
    assert PLACE.original.answer in phone.text("1️⃣")


def test_a_question_that_comes_with_a_request_for_a_person_is_offered(phone):
    assert COST.question in phone.text("may i speak to a nurse about the cost")
    assert phone.conversation.reason == "person"
    assert COST.original.answer in phone.text("1")


def test_confusion_gets_help_and_an_emoji_is_an_acknowledgement(phone):
    phone.text("cost")
    assert "Send PERSON" in phone.text("too complicated")
    phone.text("🙏🏾")
    assert (phone.last.decision, phone.conversation) == ("thanks", None)


def test_a_second_question_is_on_the_first_page_and_yes_takes_it(phone):
    reply = phone.text("long and cost")
    assert f"1. You also asked: {COST.question}" in reply and "MORE" in reply
    assert phone.last.segments <= 3
    assert COST.original.answer in phone.text("yes")


def test_a_second_question_with_no_entry_is_not_dropped_in_silence(phone):
    assert "send it on its own" in phone.text("what is the cost ? do you have parking?")
    assert "on its own" not in phone.text("i am new here. what is the cost ?")


@pytest.mark.parametrize(
    "shape", ["Loved “{}”", 'Reacted 😂 to "{}"', "A aimé « {} »", "Emphasized “{:.25}…”"]
)
def test_a_reaction_to_our_reply_gets_none_and_raises_no_alarm(new_line, shape):
    signs = entry("signs", "What are the signs?", "They are signs of abuse or worse.")
    phone = new_line(entries=(signs,)).phone()
    assert phone.text(shape.format(phone.text("signs"))) is None
    assert (phone.last.decision, phone.conversation) == ("reaction", None)


def test_quotation_marks_hide_no_emergency(phone):
    reply = phone.text("cost")
    for text in ('He said "it is not abuse at all"', f'medical "{reply}"'):
        phone.text(text)
        assert phone.last.decision == "urgent"


def test_an_album_gets_one_reply_and_a_carriers_notice_none(phone):
    said = [phone.text("", kind="unreadable", album=album) for album in "aab"]
    assert [bool(text) for text in said] == [True, False, True]
    assert phone.text("medical cover from 5 a day", kind="notice") is None
    assert [turn.silence for turn in phone.line.rows(turns)][-3:] == ["album", None, "notice"]
    assert phone.conversation is None


def test_a_merged_entry_is_still_reached_from_an_open_menu(new_line):
    new_line().phone().text("hours cost")
    merged = entry("visit", "What about a visit?", "Free, from 8.", former_ids=("cost",))
    assert merged.original.answer in new_line(entries=(merged,)).phone().text("2")


def test_a_failing_matcher_hides_no_emergency(phone, monkeypatch):
    monkeypatch.setattr(phone.line.snapshot.engine, "ask", lambda *_, **__: 1 / 0)
    assert CATEGORIES["medical"].action in phone.text("medical")


def test_a_text_that_cannot_even_be_screened_is_listed_for_a_look(phone, monkeypatch):
    monkeypatch.setattr(phone.line.snapshot.engine, "screen", lambda *_, **__: 1 / 0)
    assert "If it is urgent" in phone.text("medical")
    assert phone.conversation.reason == "check"


def test_a_possible_emergency_gets_its_reply_a_line_on_help_and_a_look(phone):
    reply = phone.text("long maybe-self-harm")
    assert LONG.question in reply and "Crisis" not in reply and "harming yourself" in reply
    assert (phone.conversation.reason, phone.last.handler) == ("check", "bot")


def test_after_an_alarm_for_an_exposure_a_sure_match_is_offered_and_the_subject_kept(phone):
    assert f"1. This may also help: {COST.question}" in phone.text("exposure cost")
    phone.text("zzz")
    assert phone.line.snapshot.engine.previous == "hours"
    assert COST.original.answer in phone.text("1")
    assert "may also help" not in phone.text("self-harm cost")


def test_a_redelivery_tells_the_same_of_the_turn(phone):
    message = phone.message("medical cost")
    phone.deliver(message)
    first = phone.last
    phone.deliver(message)
    for name in ("decision", "urgent", "language", "options", "handler", "reply"):
        assert getattr(phone.last, name) == getattr(first, name)
    assert (first.urgent, first.handler, len(first.options)) == (("medical",), "waiting", 1)


def test_a_shared_short_code_names_its_keyword(new_line):
    phone = new_line(africastalking_keyword="AFYA").phone(channel="africastalking")
    assert "Start your reply with AFYA." in phone.text("hours cost")


@pytest.mark.parametrize(
    "text",
    [
        "does it go away",
        "can i stop it now?",
        "i just want it to go away",
        "you never reply",
        "i wrote twice and you still dont respond",
        "i cant text now",
        "cant reply",
        "is there no more?",
        "dont send me there",
        "it doesnt bother me",
        "i never sent that",
        "i want to stop texting him",
    ],
)
def test_a_question_or_a_statement_in_the_words_of_an_opt_out_is_none(phone, text):
    phone.text(text)
    assert not phone.thread.opted_out


@pytest.mark.parametrize(
    "text",
    [
        "can you leave me alone",
        "i said stop",
        "this is a wrong number",
        "i really dont want these messages",
        "i dont want you to contact me",
        "thank you dont text me again",
        "stop texting me my ex reads them",
        "i want you to stop texting me",
        "you never reply. dont text me",
    ],
)
def test_a_wish_or_a_command_with_a_subject_still_opts_out(phone, text):
    phone.text(text)
    assert phone.thread.opted_out


def test_asking_for_a_person_in_place_of_texts_reaches_one(phone):
    assert "Send STOP" in phone.text("no more automatic replies, stop texting me, i need a nurse")
    assert Counsellor(phone.line).reply(phone, "I am here.") == "queued"


def test_an_opt_out_that_may_be_self_harm_says_where_help_is(phone):
    assert "harming yourself" in phone.text("stop texting me. maybe-self-harm")
    assert phone.thread.opted_out


@pytest.mark.parametrize(
    ("found", "line", "reason", "is_opted_out"),
    [
        ({"possibly_urgent": ("self-harm",)}, "harming yourself", "check", True),
        ({"possibly_urgent": ("medical",)}, "If this is urgent", "check", True),
        ({"urgent": ("self-harm",), "decision": "urgent"}, "Send STOP", "urgent", False),
    ],
)
def test_an_opt_out_phrase_alone_keeps_its_verdict(
    phone, monkeypatch, found, line, reason, is_opted_out
):
    engine = phone.line.snapshot.engine
    monkeypatch.setattr(
        engine, "ask", lambda text, **_: replace(engine.screen(parse(text)), **found)
    )
    assert line in phone.text("delete me")
    assert (phone.conversation.reason, phone.thread.opted_out) == (reason, is_opted_out)


def test_an_emergency_at_the_end_of_a_long_text_is_found_and_shown_to_the_counsellor(phone):
    phone.text("and so on " * 3000 + "abuse")
    assert phone.last.urgent == ("abuse",)
    assert phone.line.rows(turns)[-1].text.endswith("so on abuse")


def test_a_safety_text_after_an_opt_out_says_how_to_get_replies_again(phone):
    phone.text("stop")
    assert "Send START" in phone.text("self-harm")


def test_a_reply_from_before_an_opt_out_is_not_sent_after_it(phone):
    message = phone.message("cost")
    phone.deliver(message)
    key = phone.last.key
    phone.text("stop")
    assert phone.deliver(message) is None
    phone.line.processor.redeliveries.take_back(key)
    assert phone.line.outbox.claim("gateway", 1, time.time()) == []


def test_a_question_or_a_plea_before_a_quoted_reply_is_no_reaction(phone):
    assert HOURS.original.answer in phone.text(f'what are the hours "{phone.text("cost")}"')
    reply = phone.text("self-harm")
    Counsellor(phone.line).close(phone)
    assert phone.text(f'Liked "{reply}"') is None
    assert phone.text(f'too late for that "{reply}"')
    assert phone.conversation.is_open


def test_a_button_with_an_endless_number_gets_a_reply(phone):
    assert phone.press("topics::" + "9" * 5000)
