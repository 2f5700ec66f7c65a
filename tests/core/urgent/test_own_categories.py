"""An operator's own signs, examples and wording, and the console's changes to them."""

from dataclasses import replace

import pytest

from bot.content import documents
from bot.content.kinds import Language
from bot.content.urgent import hiv_text, mark_ordinary, mark_urgent, without_hiv
from core.errors import InputError
from core.text.gsm import is_gsm, septets
from core.text.tokens import parse
from core.urgent import UrgentDetector, shipped_rulebook
from core.urgent.safety import MAX_ACTION, MAX_REPLY, Safety
from core.urgent.sources import LANGUAGES
from tests.content import contents_of, entry, rulebook

FIRE = "[category.fire]\naction = 'Get out.'\n"
ENTRIES = [entry("any", "Why?", "Because.")]
SHIPPED = contents_of(ENTRIES)


def replies(book):
    """What a sender gets, by the text's key and the sender's language."""
    return {
        (key, language): book.safety_text(*key.partition(".")[::2], language)
        for key in book.safety
        for language in (*LANGUAGES, "lg")
    }


def reworded(contents, key, language, **parts):
    safety = contents.get(Safety, key)
    text = replace(safety.sent(language)[1], **parts)
    return contents.after([contents.change_to(key, safety.reworded(language, text))])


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


@pytest.mark.parametrize("document", ["", FIRE + "signs = 'kujiua'"], ids=["shipped", "own"])
def test_a_sign_does_not_reach_an_everyday_word_that_is_nearly_the_same(opened, document):
    assess = opened(document)
    assert assess("nitajiua", "sw").urgent
    for text in ("nataka kujua", "nitajua kesho", "nataka kujiunga", "nimebaki nyumbani"):
        assert assess(text, "sw").urgent == (), text


def test_a_language_is_screened_when_an_operator_says_so_and_not_by_one_example(folder):
    own = FIRE + "examples_lg = 'ennyumba eyaka omuliro'\naction_lg = 'Fuluma.'\nsigns_ak = ''"
    contents = contents_of(ENTRIES, urgent=own)
    detector = UrgentDetector(contents.rulebook, folder, None)
    assert [detector.is_screened(code) for code in ("lg", "zu", "ak")] == [False, True, False]
    assert not detector.screen(parse("omwana wange tassa"), "lg").is_screened
    (reply,) = detector.assess(parse("enyumba yange eyaka omuliro"), "lg").safety
    assert (reply.action, reply.language) == ("Fuluma.", "lg")
    contents = contents.after([contents.change_to("lg", Language(screened="Ann"))])
    detector = UrgentDetector(contents.rulebook, folder, None)
    assert [detector.is_screened(code) for code in ("lg", "ak")] == [True, False]


def test_an_ordinary_line_silences_its_own_words_and_no_others(opened, assess):
    text = "the condom burst in our demonstration today"
    taught = opened(SHIPPED.after(mark_ordinary(SHIPPED, [text])).rulebook)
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
    urgent = SHIPPED.after(mark_urgent(SHIPPED, "medical", [text], "en"))
    assert opened(urgent.rulebook)(text).urgent == ("medical",)
    ordinary = urgent.after(mark_ordinary(urgent, [text.upper()]))
    assert opened(ordinary.rulebook)(text).urgent == ()
    again = ordinary.after(mark_urgent(ordinary, "abuse", [text], "en"))
    assert opened(again.rulebook)(text).urgent == ("abuse",)
    document = documents.show(again, "urgent", "en")
    assert document.lower().count("flag") == 1
    assert rulebook(document).categories["abuse"] == again.rulebook.categories["abuse"]


def test_a_mark_needs_a_category_that_exists():
    with pytest.raises(InputError, match="Choose the kind"):
        mark_urgent(SHIPPED, "fire", ["smoke"], "en")


@pytest.mark.parametrize("language", LANGUAGES)
def test_shipped_texts_fit_an_sms(language):
    book = shipped_rulebook()
    for key in book.safety:
        text = replies(book)[key, language]
        reply = f"{text.action} {text.advice}"
        assert text.language == language and is_gsm(reply), text
        assert septets(text.action) <= MAX_ACTION and septets(reply) <= MAX_REPLY, text


@pytest.mark.parametrize("language", [code for code in LANGUAGES if code != "en"])
@pytest.mark.parametrize("action", ["SMS 1190", "Go to Mochudi or Kanye hospital, ward A."])
def test_new_english_wording_follows_the_shipped_text_of_another_language(language, action):
    book = rulebook(f"[category.medical]\naction = '{action}'")
    usual = shipped_rulebook().safety_text("medical", "", language)
    assert book.safety_text("medical", "", language) == replace(
        usual, advice=f"{usual.advice} {action}"
    )


def test_wording_in_the_senders_language_goes_out_alone():
    book = rulebook(
        "[category.medical]\naction = 'Go to A.'\naction_sw = 'Nenda A.'\nadvice_sw = 'Sasa.'"
    )
    text = book.safety_text("medical", "", "sw")
    assert (text.action, text.advice) == ("Nenda A.", "Sasa.")


@pytest.mark.parametrize("language", ["en", "sw", "lg"])
@pytest.mark.parametrize("key", ["medical", "medical.burn"])
def test_editing_one_safety_text_changes_no_other(key, language):
    before = replies(SHIPPED.rulebook)
    after = replies(reworded(SHIPPED, key, language, advice="Maji.").rulebook)
    reached = (*LANGUAGES, "lg") if language == "en" else (language,)
    assert {at for at in before if after[at] != before[at]} == {(key, code) for code in reached}
    assert (after[key, language].action, after[key, language].advice) == (
        before[key, language].action,
        "Maji.",
    )
    assert after[key, "fr"].advice.startswith(before[key, "fr"].advice)


def test_a_categorys_wording_in_the_document_leaves_its_situations_alone():
    before, after = (
        replies(shipped_rulebook()),
        replies(rulebook("[category.medical]\nadvice_sw = 'Maji.'")),
    )
    assert [at for at in after if after[at] != before[at]] == [("medical", "sw")]


def test_an_own_translation_is_not_sent_once_the_original_has_changed():
    own = reworded(SHIPPED, "abuse", "sw", advice="Nenda kituo cha Tumaini.")
    assert "Tumaini" in own.rulebook.safety_text("abuse", "", "sw").advice
    closed = reworded(own, "abuse", "en", advice="The centre has closed.")
    usual = SHIPPED.rulebook.safety_text("abuse", "", "sw")
    advice = closed.rulebook.safety_text("abuse", "", "sw").advice
    assert advice == f"{usual.advice} The centre has closed."


def test_a_review_lasts_until_that_reply_changes():
    def reviewed(contents):
        texts = contents.rulebook.safety.items()
        return {(key, code) for key, one in texts for code in one.texts if one.texts[code].reviewed}

    assert reviewed(SHIPPED) == set()
    document = documents.show(SHIPPED, "urgent", "en") + "[reviewed]\nen = 'yes'"
    marked = contents_of(ENTRIES, urgent=document)
    marked = marked.after(mark_urgent(marked, "abuse", ["he is back"], "en"))
    assert reviewed(marked) == {(key, "en") for key in SHIPPED.rulebook.safety}
    edited = reworded(marked, "abuse", "en", action="Call 999.")
    assert reviewed(edited) == reviewed(marked) - {("abuse", "en")}


def test_the_texts_on_hiv_can_be_turned_off():
    assert "PEP" in hiv_text(SHIPPED)
    off = SHIPPED.after(without_hiv(SHIPPED))
    assert hiv_text(off) == ""
    assert [*off.rulebook.categories] == ["self-harm", "abuse", "medical"]
