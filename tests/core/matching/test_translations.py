from dataclasses import replace

import pytest

from core.faq.entry import Entry
from core.knowledge import Knowledge
from core.matching import teacher
from core.matching.matcher import Matcher
from core.text.language import load_language

SWAHILI = {
    "hours": ("Maktaba inafunguliwa saa ngapi?", "Tunafungua saa tatu asubuhi."),
    "card": ("Ninapataje kadi ya maktaba?", "Leta kitambulisho chako."),
    "renew": ("Ninaongezaje muda wa kitabu?", "Tupigie simu."),
    "fines": ("Faini ya kuchelewesha kitabu ni ngapi?", "Shilingi kumi kwa siku."),
    "children": ("Kuna hadithi za watoto?", "Hadithi husomwa Jumamosi."),
}


def translated(entry, question, answer):
    return replace(entry, translations=(Entry(entry.id, question, answer, language="sw"),))


@pytest.fixture(params=["taught", "alone"])
def swahili(request, library, encoder, index, tmp_path, monkeypatch):
    """Opens the library's FAQ in Swahili, with or without the English entries as a teacher."""
    if request.param == "taught":
        monkeypatch.setattr(teacher, "_MIN_ENTRIES", 1)
    entries = [translated(e, *SWAHILI[e.id]) if e.id in SWAHILI else e for e in library.entries]
    language = load_language("sw", index)

    def open_matcher(*more, build="full"):
        knowledge = Knowledge((*entries, *more))
        assert bool(teacher.Teacher.of(knowledge, encoder)) == (request.param == "taught")
        return Matcher.open(knowledge, tmp_path, encoder, "hybrid", build, print, language)

    return open_matcher


def best(matcher, text):
    return matcher.match(text).matches[0].entry


def test_other_forms_of_a_translations_words_find_the_whole_entry(swahili):
    matcher = swahili()
    assert best(matcher, "nimechelewesha vitabu").question == "What is the fine for a late book?"
    assert best(matcher, "mtafungua lini").id == "hours"
    assert best(matcher, "naweza ku print").id == "print"  # untranslated
    assert matcher.match("mbuzi wangu amekula nguo").decision == "none"


def test_a_new_translation_is_served_before_the_network_is_trained_again(swahili):
    swahili()
    wifi = Entry("wifi", "Is there free internet?", "Ask at the desk.")
    matcher = swahili(translated(wifi, "Kuna mtandao wa bure?", "Uliza mezani."), build="quick")
    assert matcher.provisional
    assert best(matcher, "mtandao ni bure").id == "wifi"
