import pytest

from core.knowledge import Knowledge
from core.matching.matcher import Matcher
from core.text.language import load_language
from core.text.tokens import parse
from tests.content import entry, translated

SWAHILI = {
    "hours": ("Maktaba inafunguliwa saa ngapi?", "Tunafungua saa tatu asubuhi."),
    "card": ("Ninapataje kadi ya maktaba?", "Leta kitambulisho chako."),
    "renew": ("Ninaongezaje muda wa kitabu?", "Tupigie simu."),
    "fines": ("Faini ya kuchelewesha kitabu ni ngapi?", "Shilingi kumi kwa siku."),
    "children": ("Kuna hadithi za watoto?", "Hadithi husomwa Jumamosi."),
}


@pytest.fixture
def swahili(library, encoder, index, tmp_path):
    """Opens the library's FAQ in Swahili."""
    entries = [
        translated(e, "sw", *SWAHILI[e.id]) if e.id in SWAHILI else e for e in library.entries
    ]
    language = load_language("sw", index)

    def open_matcher(*more, progress=print):
        knowledge = Knowledge((*entries, *more))
        return Matcher.open(knowledge, tmp_path, encoder, "hybrid", True, progress, language)

    return open_matcher


def best(matcher, text):
    return matcher.match(parse(text)).matches[0].entry


def test_other_forms_of_a_translations_words_find_the_whole_entry(swahili):
    matcher = swahili()
    assert best(matcher, "nimechelewesha vitabu").question == "What is the fine for a late book?"
    assert best(matcher, "mtafungua lini").id == "hours"
    assert best(matcher, "naweza ku print").id == "print"  # untranslated
    assert matcher.match(parse("mbuzi wangu amekula nguo")).decision == "none"


def test_a_new_translation_is_found_and_alone_is_encoded(swahili):
    swahili()
    wifi = entry("wifi", "Is there free internet?", "Ask at the desk.")
    steps = []
    matcher = swahili(
        translated(wifi, "sw", "Kuna mtandao wa bure?", "Uliza mezani."), progress=steps.append
    )
    assert steps[0] == "Indexing: 0 of 2 texts"
    assert best(matcher, "mtandao ni bure").id == "wifi"
