import re
import tomllib
from dataclasses import replace
from datetime import date

import pytest

from bot.content.languages import texts_in_use, with_language
from bot.conversation.stock_texts import shipped_file
from bot.store.statistics import period_statistics
from core.faq.entry import EntryText
from core.text import gsm
from tests.bot.phones import COST, HOURS, PLACE, Counsellor
from tests.content import contents_of, edited, entry, translated

SHIPPED = ("en", "sw", "tn", "zu", "fr", "pt")
BEI = EntryText("Bei ni gani?", "Ni bure.", topic="Pesa")
OLD = EntryText("Kliniki iko wapi?", "Iko mtoni.")
MOVED = edited(PLACE.with_text("sw", OLD), answer="It is by the school now.")
ENTRIES = (HOURS, COST.with_text("sw", BEI), MOVED)


@pytest.fixture
def phone(new_line):
    return new_line(entries=ENTRIES, languages=("en", "sw", "am"), staffed=True).phone()


@pytest.mark.parametrize("language", SHIPPED)
def test_each_language_has_every_text_and_knows_the_words_that_they_ask_for(language):
    own, english = (tomllib.loads(shipped_file(code)) for code in (language, "en"))
    assert "Model-written" in shipped_file(language)
    assert {name: set(own[name]) for name in own} == {name: set(english[name]) for name in english}
    texts = texts_in_use(contents_of(ENTRIES))
    keywords = texts.in_language(language).keywords
    for text in own["texts"].values():
        assert gsm.is_gsm(text) or language == "pt"
        for word in re.findall(r"\b[A-Z]{3,}\b", text):
            known = keywords.match(word) or texts.keywords.match(word)
            assert known or keywords.declines_erasing(word)


def test_the_language_sticks_through_digits_and_keywords(phone, wait):
    assert f"2. {BEI.question}" in phone.text("in-sw hours cost")
    assert BEI.answer in phone.text("2")
    wait(24 * 60)
    assert "Wakati wa dharura" in phone.text("HELP")
    assert "Pesa" in phone.text("menyu")
    assert COST.original.answer in phone.text("in-en cost")


def test_a_language_is_chosen_by_name_or_from_a_list(phone):
    assert "Nitajibu" in phone.text("Kiswahili")
    assert BEI.answer in phone.text("in-en cost")
    assert "1. English" in phone.text("lugha")
    assert "I will reply in English" in phone.text("1")
    assert COST.original.answer in phone.text("cost")


@pytest.mark.parametrize(
    ("code", "given", "shown", "typed"),
    [
        ("sn", "", "chiShona", "chishona"),
        ("sn", "", "chiShona", "Shona"),
        ("sn", "Shona", "Shona", "SHONA"),
        ("kck", "", "Kalanga", "kalanga"),
        ("kck", "Ikalanga", "Ikalanga", "Ikalanga"),
        ("qaa", "Sheng ya Mtaa", "Sheng ya Mtaa", "sheng ya mtaa"),
    ],
)
def test_an_added_language_goes_by_its_name_and_never_its_code(new_line, code, given, shown, typed):
    contents = contents_of(ENTRIES)
    contents = contents.after([with_language(contents, code, given)])
    entries = (HOURS, translated(COST, code, "Imarii?", "Mahara."))
    line = new_line(entries=entries, languages=("en", code))
    line.snapshot = replace(line.snapshot, texts=texts_in_use(contents, ("en", code)))
    phone = line.phone()
    said = [phone.text(text) for text in ("language", "in-fr cost", typed, "hours")]
    assert [shown in reply for reply in said] == [True] * 4, said
    assert not re.search(rf"\b{code}\b", " ".join(said))
    assert "Mahara." in phone.text("cost")
    assert "I will reply in English" in phone.text("English")
    phone.text(code)
    assert COST.original.answer in phone.text("cost")


def test_a_first_greeting_sets_the_language(phone):
    assert "Tuma swali" in phone.text("habari")


@pytest.mark.parametrize("asked", [HOURS, MOVED], ids=["untranslated", "out of date"])
def test_without_a_current_translation_the_default_goes_out_with_a_note(phone, asked):
    reply = phone.text(f"in-sw {asked.id}")
    assert asked.original.answer in reply and "bado halipo kwa Kiswahili" in reply
    assert OLD.question not in reply + phone.text("in-sw place cost")


def test_a_language_that_is_not_served_goes_to_a_person(phone):
    assert "Une personne lira" in phone.text("in-fr cost")
    assert (phone.conversation.reason, phone.conversation.language) == ("check", "fr")
    assert COST.original.answer in phone.text("cost")


def test_a_crisis_goes_on_in_its_language_even_if_that_is_not_served(phone):
    phone.text("in-fr self-harm")
    assert "personne de confiance" in phone.text("non")


def test_a_language_that_cannot_be_screened_is_answered_and_listed(phone):
    assert COST.original.answer in phone.text("in-am cost")
    assert phone.conversation.reason == "check"


def test_operators_edit_each_language_apart_and_can_add_one(new_line):
    documents = {
        "texts": '[texts]\nthanks = "Sharp."',
        "texts_sw": '[texts]\nthanks = "Karibu sana."',
        "texts_am": '[texts]\ngreeting = "ሰላም"\n[keywords]\nname = ["አማርኛ"]',
    }
    phone = new_line(languages=("en", "sw", "am"), documents=documents).phone()
    texts = ("hi", "thanks", "swahili", "asante", "አማርኛ", "hi", "thanks")
    said = [phone.text(text) for text in texts]
    assert (said[1], said[3], said[5], said[6]) == ("Sharp.", "Karibu sana.", "ሰላም", "Sharp.")


@pytest.mark.parametrize("budget", [1, 2, 3])
def test_the_budget_holds_in_a_wide_script_with_every_closing_line(new_line, budget):
    long = entry("long", "ክሊኒኩ የት ነው?", "ክሊኒኩ ከገበያው አጠገብ ነው። " * 20)
    phone = new_line(entries=(long, COST), sms_segments=budget).phone()
    pages = [phone.text("long and cost maybe-medical")]
    while phone.last.reply.has_more:
        assert phone.last.segments <= budget
        pages.append(phone.text("more"))
    read = " ".join(pages)
    assert read.count("አጠገብ") == 20 and "hospital" in read and "You also asked" in read


def test_word_of_a_held_reply_is_in_the_senders_language(phone, wait):
    phone.text("in-sw zzz")
    wait(61)
    Counsellor(phone.line).reply(phone, "Njoo kesho.")
    assert phone.thread.items[-1].outgoing.text == "Una ujumbe. Jibu 1 kuusoma."


def test_counts_are_kept_by_language(phone):
    for text in ("cost", "in-sw cost", "asante"):
        phone.text(text)
    with phone.line.database.read() as connection:
        assert period_statistics(connection, date.min, date.max).languages == {"en": 1, "sw": 2}
        assert period_statistics(connection, date.min, date.max, "sw").entries == {"cost": 1}
