"""Texts that come with Botsa, once an operator has reworded some."""

from dataclasses import replace

from bot.content import documents
from bot.content.contents import Change
from bot.content.kinds import from_body
from bot.content.languages import screened, texts_in_use
from bot.content.publishing import prepare
from core.urgent.categories import Category
from core.urgent.safety import Safety
from tests.content import contents_of, edited, entry, translated

FAQ = [entry("bus", "Is there a bus?", "Yes.")]
FIRE = "[category.fire]\naction = 'Run.'\nsigns = 'fire'\n"


def loaded(contents, name, text, language="en"):
    return contents.after(documents.load(contents, name, language, text))


def test_another_default_language_changes_no_text_that_was_reworded():
    file = FIRE + "[category.abuse]\naction = '{}'\naction_sw = 'Nenda Hope.'"
    contents = contents_of(FAQ, ("en", "sw"), urgent=file.format("Go to Hope."))
    contents = loaded(contents, "urgent", file.format("Hope has closed."))
    switched = replace(contents, configured=("sw", "en"))
    for place in ((name, "", code) for name in ("fire", "abuse") for code in ("en", "sw")):
        text = switched.rulebook.safety_text(*place)
        assert text == contents.rulebook.safety_text(*place) and "Nenda Hope" not in text.action


def test_a_releases_correction_puts_a_reworded_translation_out_of_date():
    contents = contents_of(FAQ, urgent="[category.abuse]\naction_sw = 'Oga kwanza.'")
    shipped = contents.shipped("safety", "abuse").shipped
    corrected = Safety.of({c: replace(t, action=f"New in {c}.") for c, t in shipped.items()}, "en")
    later = from_body("safety", contents.bodies["safety", "abuse"], corrected)
    assert (later.state("sw"), later.sent("sw")[1].action) == ("outdated", "New in sw.")
    assert later.is_current("fr")


def test_words_can_be_moved_from_the_advice_to_the_action():
    contents = contents_of(FAQ, urgent=f"{FIRE}advice = 'Far. Fast.'")
    moved = loaded(contents, "urgent", f"{FIRE.replace('Run.', 'Run. Far.')}advice = 'Fast.'")
    assert moved.rulebook.safety_text("fire", "", "en").action == "Run. Far."


def test_a_category_in_an_added_language_can_take_a_built_in_subject():
    own = "[category.ill]\naction_lg = 'Genda.'\nsigns = 'x'\n"
    book = loaded(contents_of(FAQ, urgent=own), "urgent", f"{own}built_in = 'medical'").rulebook
    assert book.safety_text("ill", "", "lg").action == "Genda."
    assert book.safety_text("ill", "", "en").action.startswith("This may be an emergency")


def test_a_category_that_is_off_survives_the_document():
    contents = contents_of(FAQ, urgent=f"[category.abuse]\n{FIRE}")
    off = replace(contents.get(Category, "fire"), is_on=False)
    contents = contents.after([contents.change_to("fire", off)])
    assert loaded(contents, "urgent", documents.show(contents, "urgent", "en")) == contents


def test_texts_that_a_translator_skipped_are_not_stored_as_translations():
    contents = contents_of(FAQ, ("en", "lg"), texts="[texts]\nthanks = 'Call 111.'")
    file = documents.show(contents, "texts", "lg").replace("Nothing was deleted.", "Tewali.")
    contents = loaded(contents, "texts", "[texts]\nthanks = 'Call 222.'")
    texts = texts_in_use(loaded(contents, "texts", file, "lg"), ("en", "lg")).in_language("lg")
    assert (texts.say("thanks"), texts.say("kept")) == ("Call 222.", "Tewali.")


def test_a_language_is_screened_only_while_its_examples_are_there():
    taught = "[category.abuse]\n[category.self-harm]\nexamples_lg = 'njagala kufa'"
    contents = contents_of(FAQ, ("en", "lg"), urgent=taught)
    contents = contents.after([screened(contents, "lg", "Ann")])
    assert loaded(contents, "urgent", f"{taught}\nsigns_lg = 'kufa'").rulebook.screened == {"lg"}
    ready = prepare(contents, documents.reset(contents, "urgent", "en"))
    assert not ready.after.rulebook.screened
    assert ready.remarks == ["A person will have to read each message in Ganda again."]


def test_confirming_against_an_original_that_changed_again_is_pointed_out():
    bus = translated(FAQ[0], "sw", "Basi lipo?", "Ndiyo.")
    opened, now = (edited(bus, answer=answer) for answer in ("No.", "On Mondays."))
    ready = prepare(contents_of([now]), [Change("bus", opened, opened.confirmed("sw"))])
    assert ready.after.by_id["bus"].state("sw") == "outdated"
    assert ready.remarks == [
        "The original has changed again, so a translation stays out of date: bus."
    ]
