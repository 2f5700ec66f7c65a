"""An operator's own signs, examples and wording, and the console's changes to them."""

from pathlib import Path

import pytest

from core.errors import InputError
from core.text.gsm import is_gsm, septets
from core.text.tokens import parse
from core.urgent import UrgentDetector, editing, parse_categories, shipped_categories
from core.urgent.categories import MAX_ACTION, MAX_REPLY
from core.urgent.sources import LANGUAGES

FIRE = "[category.fire]\naction = 'Get out.'\n"
FORMER = Path(__file__).with_name("categories-0.1.toml").read_text(encoding="utf-8")


def text_for(document, category, situation, language):
    texts = editing.safety_texts(document, language)
    return next(t for t in texts if (t.category, t.situation) == (category, situation))


def test_signs_groups_and_unless_lines(opened):
    assess = opened(
        FIRE + "signs = '@home ... burning'\nunless = 'last year'\n[words]\nhome = 'shack, house'"
    )
    for text in ("help, our shack is burning", "ma hse is burnin", "two houses burned"):
        assert assess(text).urgent == ("fire",)
    assert assess("the rubbish is burning").urgent == ()
    assert assess("our shack was burning last year").urgent == ()


def test_an_unless_line_leaves_a_built_in_alarm_in_the_middle_band(opened):
    found = opened("[category.self-harm]\naction = 'Call.'\nunless = 'lol'")("i want to die lol")
    assert (found.urgent, found.possible) == ((), ("self-harm",))


def test_a_category_under_another_name_takes_only_its_subject(opened):
    assess = opened("[category.pep]\naction = 'Get PEP.'\nbuilt_in = 'exposure'")
    assert assess("my neighbour raped me this morning").urgent == ("pep",)
    assert assess("i want to kill myself").urgent == ()


def test_examples_reach_texts_like_them(opened):
    assess = opened(FIRE + "examples = 'thick smoke is filling the kitchen'")
    assert assess("Thick smoke is filling the kitchen!").urgent == ("fire",)
    assert assess("thick smoke filling our kitchen now").urgent == ("fire",)
    assert assess("can i smoke while on arvs").urgent == ()


def test_signs_and_examples_reach_other_forms_of_their_words(opened):
    assess = opened(FIRE + "signs = 'inateketea'\nexamples = 'moshi umejaa jikoni kwetu'")
    for text in ("duka limeteketea", "nyumba inatekeetea", "jikoni kumejaa moshi mwingi"):
        assert assess(text, "sw").urgent == ("fire",), text
    assert assess("chakula kiko jikoni", "sw").urgent == ()


@pytest.mark.parametrize("document", [FORMER, FIRE + "signs = 'kujiua'"], ids=["former", "own"])
def test_a_sign_does_not_reach_an_everyday_word_that_is_nearly_the_same(opened, document):
    assess = opened(document)
    assert assess("nitajiua", "sw").urgent
    for text in ("nataka kujua", "nitajua kesho", "nataka kujiunga", "nimebaki nyumbani"):
        assert assess(text, "sw").urgent == (), text


def test_a_language_is_screened_once_it_has_examples(folder):
    own = FIRE + "examples_lg = 'ennyumba eyaka omuliro'\naction_lg = 'Fuluma.'\nsigns_ak = ''"
    detector = UrgentDetector.open(own, cache_dir=folder, encoder=None)
    assert [detector.is_screened(code) for code in ("lg", "zu", "ak")] == [True, True, False]
    (reply,) = detector.assess(parse("enyumba yange eyaka omuliro"), "lg").safety
    assert (reply.action, reply.language) == ("Fuluma.", "lg")


def test_an_ordinary_line_silences_its_own_words_and_no_others(opened, assess):
    text = "the condom burst in our demonstration today"
    taught = opened(editing.mark_ordinary("", [text]))
    assert assess(text).urgent == ("exposure",)
    assert taught(text) == taught("The condom burst in our demonstration 2day!") == assess("hello")
    assert taught("the condom burst in our bed today").urgent == ("exposure",)


def test_an_ordinary_line_does_not_weaken_an_example_near_it(opened):
    lists = "examples = 'smoke fills the hut'\n[ordinary]\nexamples = 'smoke fills the hut often'"
    assert opened(FIRE + lists)("smoke often fills the hut").urgent == ("fire",)


def test_a_line_listed_both_ways_is_urgent(opened):
    assess = opened(FIRE + "examples = 'it is hot'\n[ordinary]\nexamples = 'it is hot'")
    assert assess("it is hot").urgent == ("fire",)


@pytest.mark.parametrize("text", ["The red flag is up", "#1 flag '''is\nup \\ \"\"\""])
def test_each_mark_undoes_the_other(opened, text):
    urgent = editing.mark_urgent("", "medical", [text])
    assert opened(urgent)(text).urgent == ("medical",)
    ordinary = editing.mark_ordinary(urgent, [text.upper()])
    assert opened(ordinary)(text).urgent == ()
    again = editing.mark_urgent(ordinary, "abuse", [text])
    assert opened(again)(text).urgent == ("abuse",)
    assert again.startswith("# Urgent messages") and again.lower().count("flag") == 1


def test_a_mark_needs_a_category_that_exists():
    with pytest.raises(InputError, match="Choose the kind"):
        editing.mark_urgent("", "fire", ["smoke"])


@pytest.mark.parametrize("language", LANGUAGES)
def test_shipped_texts_fit_an_sms_and_an_unchanged_old_file_gets_them(language):
    texts = editing.safety_texts("", language)
    for text in texts:
        reply = f"{text.action} {text.advice}"
        assert text.language == language and is_gsm(reply), text
        assert septets(text.action) <= MAX_ACTION and septets(reply) <= MAX_REPLY, text
    assert editing.safety_texts(FORMER, language) == texts


def test_an_old_file_keeps_its_own_wording_and_gets_the_rest_anew():
    edited = FORMER.replace("the nearest hospital", "Mochudi hospital")
    burn = text_for(edited, "medical", "burn", "en")
    assert "Mochudi" in burn.action and "running water" in burn.advice
    in_zulu = text_for(edited, "medical", "burn", "zu")
    assert in_zulu.action == text_for("", "medical", "burn", "zu").action
    assert "Mochudi" in in_zulu.advice


def test_wording_already_in_the_senders_language_goes_out_alone():
    own = "[category.medical]\naction = 'Nenda hospitali ya wilaya sasa hivi.'"
    text = text_for(own, "medical", "", "sw")
    assert (text.action, text.advice) == ("Nenda hospitali ya wilaya sasa hivi.", "")


@pytest.mark.parametrize("language", [code for code in LANGUAGES if code != "en"])
@pytest.mark.parametrize("action", ["SMS 1190", "Go to Mochudi or Kanye hospital, ward A."])
def test_wording_that_shares_a_word_with_a_language_does_not_replace_its_text(language, action):
    text = text_for(f"[category.medical]\naction = '{action}'", "medical", "", language)
    assert text.action == text_for("", "medical", "", language).action
    assert action in text.advice


@pytest.mark.parametrize("language", ["en", "sw", "lg"])
def test_one_situations_text_is_changed_alone(language):
    before = editing.safety_texts("", language)
    burn = text_for("", "medical", "burn", language)
    edited = editing.with_safety_text("", "medical", "burn", language, burn.action, "Maji.")
    changed = [t for t in editing.safety_texts(edited, language) if t not in before]
    assert [(t.situation, t.action, t.advice) for t in changed] == [("burn", burn.action, "Maji.")]
    in_french = [text_for(each, "medical", "burn", "fr").advice for each in ("", edited)]
    assert in_french[1].startswith(in_french[0])


def test_a_review_lasts_until_a_reply_changes():
    assert not editing.is_reviewed(FORMER, "en")
    reviewed = editing.mark_urgent(editing.mark_reviewed("", "en"), "abuse", ["he is back"])
    assert editing.is_reviewed(reviewed, "en") and not editing.is_reviewed(reviewed, "sw")
    edited = editing.with_safety_text(reviewed, "abuse", "", "en", "Call 999.", "")
    assert not editing.is_reviewed(edited, "en")


def test_the_texts_on_hiv_can_be_turned_off():
    assert [text.category for text in editing.hiv_texts(shipped_categories())] == ["exposure"]
    off = editing.without_hiv("")
    assert editing.hiv_texts(off) == []
    assert [each.name for each in parse_categories(off)] == ["self-harm", "abuse", "medical"]
