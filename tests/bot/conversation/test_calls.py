"""A number is shown only with its owner's agreement."""

import pytest

from bot.store.schema import turns
from core.errors import InputError
from tests.bot.phones import Counsellor

OWN = "+26771234567"


@pytest.fixture
def taken(new_line):
    phone = new_line(languages=("en", "sw")).phone(sender=OWN)
    phone.text("abuse")
    nurse = Counsellor(phone.line)
    nurse.take(phone)
    return phone, nurse


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["could you ring me"], [OWN]),
        (["CALL"], [OWN]),
        (["i am scared, please phone me on 07 22 33 44 55"], ["07 22 33 44 55"]),
        (["Please call 0722334455. Win a car, dial 0800111222"], ["0722334455", "0800111222"]),
        (["dont text me, call me"], [OWN]),
        (["tafadhali nipigie 0722334455"], ["0722334455"]),
        (["rappelez-moi"], [OWN]),
        (["call me", "0722334455", "call me"], ["0722334455"]),
        (["call me", "this one is shared, try 0722334455"], ["0722334455"]),
        (["could someone phone me tonight"], [OWN]),
        (["people phone me if they are drunk"], None),
        (["Call 0722334455?"], None),
        (["Call. Not today"], None),
        (["call me", "hold on dont ring until my father has left for work"], None),
        (["call me", "my mother is not calling"], [OWN]),
        (["his number is 0722334455", "call me"], [OWN]),
        (["person"], None),
        (["yes"], None),
        (["0722334455"], None),
        (["can i call you"], None),
        (["what is your phone number"], None),
        (["they call me names"], None),
        (["abeg no call me"], None),
        (["call me", "dont call me now he is home"], None),
        (["nipigie", "usinipigie"], None),
        (["call me", "stop", "start"], None),
    ],
)
def test_what_counts_as_asking_for_a_call(taken, texts, numbers):
    phone, nurse = taken
    for text in texts:
        phone.text(text)
    if numbers:
        assert nurse.reveal(phone).numbers == numbers
    else:
        with pytest.raises(InputError, match="not agreed"):
            nurse.reveal(phone)


@pytest.mark.parametrize(
    ("answer", "numbers"),
    [
        ("yes please", [OWN]),
        ("yes any time today", [OWN]),
        ("Call before noon", [OWN]),
        ("call 0722334455", ["0722334455"]),
        ("0722334455", ["0722334455"]),
    ],
)
def test_agreeing_to_an_offer(taken, answer, numbers):
    phone, nurse = taken
    nurse.offer_call(phone)
    phone.text(answer)
    assert nurse.reveal(phone).numbers == numbers


@pytest.mark.parametrize(
    "texts",
    [
        ("no", "yes"),
        ("yes but not today",),
        ("call who?",),
        ("no", "0722334455"),
        ("he is on 0722334455",),
    ],
)
def test_only_a_direct_answer_agrees_to_an_offer(taken, texts):
    phone, nurse = taken
    nurse.offer_call(phone)
    for text in texts:
        phone.text(text)
    assert phone.conversation.call is None


@pytest.mark.parametrize("is_held", [True, False])
def test_a_yes_to_an_offer_that_never_arrived_is_no_agreement(taken, wait, is_held):
    phone, nurse = taken
    wait(90 if is_held else 0)
    nurse.offer_call(phone)
    if not is_held:
        phone.line.send_queued("failed")
    phone.text("yes")
    assert phone.conversation.call is None


def test_all_that_they_wrote_since_agreeing_is_shown_with_the_number(taken):
    phone, nurse = taken
    since = ["call me on 0722334455", "oh that is my aunts line", "mine is 0733000111"]
    for text in ("he uses 0700999888", *since):
        phone.text(text)
    assert nurse.reveal(phone).texts == since


def test_a_call_is_agreed_and_refused_in_a_language_that_is_not_served(line):
    phone = line.phone()
    phone.text("NIPIGIE")
    assert phone.conversation.call == "agreed"
    phone.text("kwa sasa usinipigie kabisa kwa sababu niko na wazazi")
    assert phone.conversation.call is None


def test_a_yes_to_a_later_question_is_no_agreement(taken):
    phone, nurse = taken
    nurse.offer_call(phone)
    nurse.reply(phone, "Is he in the house?")
    phone.text("yes")
    assert phone.conversation.call is None


def test_only_their_counsellor_sees_it_and_nothing_readable_holds_it(line):
    phone, nurse = line.phone(), Counsellor(line)
    phone.text("ring me on 0722334455")
    assert phone.conversation.reason == "person"
    with pytest.raises(InputError, match="Only the counsellor"):
        nurse.reveal(phone)
    nurse.take(phone)
    with pytest.raises(InputError, match="Only the counsellor"):
        Counsellor(line, "other").reveal(phone)
    assert nurse.reveal(phone).numbers == ["0722334455"]
    assert (phone.thread.items[-1].kind, phone.thread.items[-1].operator) == ("revealed", "nurse")
    assert "22334455" not in repr(line.rows(turns))
    nurse.close(phone)
    phone.text("person")
    nurse.take(phone)
    with pytest.raises(InputError, match="not agreed"):
        nurse.reveal(phone)


def test_a_chat_id_is_not_taken_for_a_number(new_line):
    phone = new_line().phone("telegram", "712345678")
    phone.text("call me")
    nurse = Counsellor(phone.line)
    nurse.take(phone)
    with pytest.raises(InputError, match="they type one"):
        nurse.reveal(phone)
    nurse.offer_call(phone)
    phone.text("0722334455")
    assert nurse.reveal(phone).numbers == ["0722334455"]


def test_a_note_keeps_every_number_but_the_senders(taken):
    phone, nurse = taken
    phone.text("call me on 0722334455")
    note = nurse.note(phone, "Ward: 020 272 6300. Rang +254 722 334 455, then 71 234 567.")
    assert note == "Ward: 020 272 6300. Rang [their number], then [their number]."
    assert nurse.note(phone, "3621400/71234567/3621401") == "3621400/[their number]/3621401"
