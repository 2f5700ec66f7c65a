import csv
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from tests.bot.console.clinic import HOURS, MISS, URGENT
from tests.content import translated
from tests.fakes.server import Fault
from tests.programs import wait_until

PHONE = "+26771234567"


def written_by_operators(clinic):
    return [reply for reply in clinic.rows("replies") if reply.author]


def test_urgent_comes_first_then_people_then_misses(answering, bo):
    for number, words in enumerate((URGENT, "counsellor", MISS, "hello")):
        answering.text(words, f"+2677100000{number}")
    inbox = bo.get("/inbox").text
    assert inbox.index(URGENT) < inbox.index("Asked for a person") < inbox.index(MISS)
    assert "hello" not in inbox


def test_a_new_emergency_shows_on_every_page_until_it_is_taken(clinic, bo):
    clinic.text("counsellor", "+26770000001")
    other = bo.get("/inbox").press("Take").path
    clinic.text(URGENT)
    for path in ("", "/faq", "/inbox", other):
        assert "1 urgent message is waiting" in bo.get(path), path
    bo.get("/inbox").press("Take")
    assert "urgent message" not in bo.get(other)


def test_one_senders_messages_are_one_conversation(answering, bo):
    for words in (MISS, URGENT, "counsellor"):
        answering.text(words)
    inbox = bo.get("/inbox")
    assert inbox.text.count("Sender") == 1
    assert f"{URGENT} Latest: counsellor" in inbox


def test_a_reply_reaches_the_sender_whose_number_is_never_shown(clinic, ada, bo):
    clinic.text(URGENT, PHONE)
    conversation = bo.get("/inbox").press("Take")
    assert PHONE[1:] not in conversation.body.decode()
    assert "Nobody is waiting" in conversation.press("Send and close", text="I am here for you.")
    assert wait_until(lambda: clinic.fake.sent_to(PHONE))[0].text == "I am here for you."
    assert "I am here for you. bo" in bo.get(conversation.path)
    assert "bo · Replied to message" in ada.get("/team")


def test_the_thread_is_in_time_order_with_notes_that_are_never_sent(clinic, bo):
    clinic.text(URGENT)
    page = bo.get("/inbox").press("Take").press("Send", text="Are you safe?")
    for number in range(20):
        clinic.text(f"thank you for message {number}")
    assert "Wrote back" in bo.get("/inbox")
    page = bo.get(page.path).press("Add note", note="Lives alone.")
    shown = page.press("Send", text="Stay with me.").text
    order = [URGENT, "Taken by bo", "Are you safe?", "message 19", "Lives alone.", "Stay with me"]
    assert sorted(order, key=shown.index) == order
    wait_until(lambda: len(clinic.fake.sent) == 2)
    assert [sent.text for sent in clinic.fake.sent] == ["Are you safe?", "Stay with me."]


def test_of_many_sends_at_once_only_one_goes_out(clinic, ada, bo):
    clinic.text(URGENT)
    pages = [client.get("/inbox").follow(URGENT) for client in (ada, bo)]
    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda page: page.press("Send", text="My words."), pages * 3))
    assert sorted(page.status for page in results) == [200] * 3 + [422] * 3
    assert all("My words." in page for page in results)
    assert len(written_by_operators(clinic)) == 1


def test_a_taken_conversation_must_be_taken_over(clinic, ada, bo):
    clinic.text(URGENT)
    stale = ada.get("/inbox")
    bo.get("/inbox").press("Take")
    refused = stale.press("Take")
    assert "bo has taken this conversation" in refused
    mine = refused.press("Take over")
    assert "Yours" in mine and "Taken by ada from bo" in mine
    assert "1 urgent message is waiting" in mine.press("Put back")


def test_a_message_that_came_meanwhile_is_not_closed_unread(clinic, bo):
    clinic.text(URGENT)
    page = bo.get("/inbox").press("Take")
    clinic.text("one more thing")
    refused = page.press("Send and close", text="Goodbye for now.")
    assert "Read their new message" in refused and "Goodbye for now." in refused
    assert written_by_operators(clinic) == []


def test_a_late_reply_first_sends_a_neutral_text(clinic, bo):
    clinic.text(URGENT, PHONE)
    clinic.change("turns", at=time.time() - 7200)
    page = bo.get("/inbox").press("Take")
    assert "someone else may have the phone" in page
    assert "is held" in page.press("Send and close", text="Private words.")
    assert "Private" not in wait_until(lambda: clinic.fake.sent_to(PHONE))[0].text
    assert "Private words." in clinic.text("1", PHONE)


def test_a_reply_that_fails_reopens_the_conversation_and_says_why(clinic, bo):
    clinic.text("counsellor")
    clinic.fake.fail_next(Fault.REJECT)
    page = bo.get("/inbox").press("Take")
    page.press("Send and close", text="Come at nine.")
    wait_until(lambda: "A reply did not arrive" in bo.get("/inbox"))
    assert "The reply from bo has not reached them. The provider refused" in bo.get(page.path)


def test_an_opt_out_stops_a_reply_that_was_being_typed(clinic, bo):
    clinic.text(URGENT)
    page = bo.get("/inbox").follow(URGENT)
    clinic.text("STOP")
    assert "has opted out" in page.press("Send", text="Hello")
    assert "Cannot reply: opted out" in bo.get("/inbox")
    assert written_by_operators(clinic) == []


def test_writing_first_is_not_counted_as_a_request_for_a_person(answering, bo):
    answering.text(HOURS.question)
    bo.get("/log").follow(HOURS.question).press("Send", text="We are shut on Friday.")
    assert "0 Asked for a person" in bo.get("")
    assert "Yours 1" in bo.get("/inbox")


def test_the_report_counts_outcomes_senders_and_waits(clinic, bo):
    for number in range(3):
        clinic.text("counsellor", f"+2677100000{number}")
    bo.get("/inbox").press("Take").press("Send and close", text="Yes.")
    bo.get("/inbox").press("Take").press("Send and close", text="Go to room 4.", referred="on")
    bo.get("/inbox").press("Take").press("No reply")
    rows = list(csv.reader(bo.get("/report.csv").body.decode().splitlines()))
    outcomes = {name: value for section, name, value in rows if section.startswith("Conversations")}
    assert outcomes == {"answered": "1", "referred": "1", "no reply": "1"}
    assert [value for _, name, value in rows if name.startswith("Distinct senders")] == ["3"]
    assert "Asked for a person: half had a first reply within" in bo.get("")


def test_closing_all_misses_spares_urgent_and_newer_ones(answering, ada):
    answering.text(URGENT)
    for number in range(6):
        answering.text(MISS, f"+2677100000{number}")
    inbox = ada.get("/inbox")
    answering.text(MISS, "+26771000009")
    after = inbox.press("Close these and all older ones")
    assert "Urgent 1" in after
    assert "Not answered 1" in after


def test_erasing_a_sender_takes_their_labels_gaps_and_drafts_too(answering, ada):
    answering.text("When is the clinic open?")
    answering.text(MISS)
    ada.get("/audit").press("Right")
    answering.text("hello", "+26770000000")
    editor = ada.get("/log").follow(MISS).follow("Teach the bot").press("Start a new entry")
    quoting = editor.press("Review the change", answer="We do not follow sport.")
    unrelated = ada.get("/faq/entry?id=cost").press("Retire this entry")
    ada.get("/inbox").follow(MISS).press("Erase this person's messages")
    assert [turn.text for turn in answering.rows("turns")] == ["hello"]
    assert [answering.rows(name) for name in ("audits", "gaps", "conversations")] == [[], [], []]
    assert [ada.get(review.path).status for review in (quoting, unrelated)] == [404, 200]


def test_an_audit_verdict_changed_to_right_leaves_the_inbox_and_the_gaps(answering, bo):
    answering.text(HOURS.question)
    page = bo.get("/audit")
    assert "the entry that was sent" in page.press("Mark as wrong", entry=HOURS.id)
    judged = page.press("Mark as wrong", entry="")
    assert HOURS.question in bo.get("/inbox")
    assert "100% right" in judged.follow("Change your last judgement").press("Right")
    assert "Nobody is waiting" in bo.get("/inbox")
    assert "No gaps" in bo.get("/gaps")


def test_the_log_finds_one_senders_messages(clinic, bo):
    clinic.text("first of mine")
    clinic.text("from someone else", "+26770000000")
    clinic.text("second of mine")
    short = clinic.rows("turns")[0].sender[:5]
    found = bo.get(f"/log?sender=Sender+{short.upper()}")
    assert "first of mine" in found and "second of mine" in found and "someone else" not in found


def test_what_needs_a_look_has_a_tile_a_badge_and_its_languages_name(answering, bo):
    answering.text("Ich habe seit gestern starke Kopfschmerzen und brauche einen Termin")
    assert "1 Needs a look" in bo.get("") and "1 waiting" in bo.get("/faq")
    inbox = bo.get("/inbox")
    assert "in German" in inbox.follow("German").follow("Ich habe")
    filtered = inbox.follow("English")
    assert "hides 1 open conversation" in filtered and "Nobody is waiting" not in filtered


def test_an_answer_from_the_faq_comes_in_the_conversations_language(clinic, bo):
    clinic.publish(translated(HOURS, "sw", "Kliniki inafunguliwa lini?", "Saa mbili asubuhi."))
    choices = bo.post("/faq/choices", find="clinic", language="sw")
    assert "Saa mbili asubuhi." in choices and HOURS.original.answer not in choices
    assert "Where is the clinic? Not in Swahili" in choices


def test_opening_hours_are_set_in_the_console_and_reach_senders(answering, ada, bo):
    closed = f"{datetime.now(UTC) + timedelta(3):%A}"
    page = ada.get("").follow("Opening hours")
    refused = page.press("Save", **{f"{closed} from": "08:00"})
    assert f"{closed} needs two times" in refused
    assert "Changed the opening hours" in refused.press("Save", **{f"{closed} to": "17:00"})
    assert "The desk is closed until" in bo.get("")
    senders = (f"+2677100{number:04}" for number in range(10_000))
    wait_until(lambda: f"until {closed} at 08:00" in answering.text("counsellor", next(senders)))
    assert "promises nobody" in ada.get("/hours").press("Remove the hours").follow("Overview")
    wait_until(lambda: "until" not in answering.text("counsellor", next(senders)))
