import pytest
from core.glossing.glossary import Glossary
from hypothesis import given
from hypothesis import strategies as st

from core.engine import Engine
from core.faq.entry import Entry
from core.knowledge import Knowledge
from core.text.tokens import tokens

GLOSSARY = Glossary("sw", "condom = kondomu\nhave sex = -fany ngono", {"prep"})


def both(id, english, swahili, **more):
    return Entry(id, *english, translations=(Entry(id, *swahili, language="sw", **more),))


ENTRIES = (
    both(
        "hours",
        ("When is the clinic open?", "From eight until five."),
        ("Kliniki inafunguliwa lini?", "Kuanzia asubuhi hadi jioni."),
    ),
    both(
        "cost",
        ("How much does the medicine cost?", "It is free."),
        ("Dawa ni pesa ngapi?", "Ni bure."),
        not_for=("Dawa za mifugo ni pesa ngapi?",),
    ),
    both(
        "alcohol",
        ("Can I drink alcohol?", "A little alcohol is safe."),
        ("Naweza kutumia vileo?", "Kiasi kidogo ni salama."),
    ),
    Entry("fare", "Nitarudishiwa pesa za nauli?", "Ndiyo, leta risiti.", language="sw"),
)
KNOWLEDGE = Knowledge(ENTRIES, out_of_scope=("Bei ya pombe ni ngapi?",))


@pytest.fixture(scope="module")
def engine(index, encoder):
    return Engine.open(KNOWLEDGE, cache_dir=index, encoder=encoder)


@pytest.mark.parametrize(
    ("swahili", "english"),
    [
        ("nimesahau kumeza vidonge", "i forgot take pills"),
        ("sikutumia kondomu", "i not use condom"),
        ("nikifanya ngono", "if i have sex"),
        ("kifua kikuu kinaeneaje", "how tb spread"),
        ("nitapata prep wapi", "where i get prep"),
        ("siku 28 zzz", "days 28"),
    ],
)
def test_stems_terms_negation_and_questions_are_kept(swahili, english):
    assert GLOSSARY.in_english(tokens(swahili)) == english


@given(st.text())
def test_unlisted_words_are_left_out(text):
    assert GLOSSARY.in_english([f"qq{word}" for word in tokens(text) if word.isalpha()]) == ""


def test_a_word_that_no_phrasing_has_is_found_by_its_meaning(engine):
    text = "je ninaweza kunywa bia"
    verdict = engine.ask(text)
    assert (verdict.language, verdict.matches[0].entry.id) == ("sw", "alcohol")
    assert verdict.decision == "menu"  # the gloss alone never causes an answer
    assert verdict.matches[0].confidence > engine.matchers["sw"].match(text).matches[0].confidence
    assert engine.similar(text) == verdict.matches


@pytest.mark.parametrize(
    "text",
    [
        "Dawa ni pesa ngapi?",  # a phrasing
        "Bei ya pombe ni ngapi?",  # out of scope
        "je nitarudishiwa pesa za nauli yangu",  # its entry has no English
        "pombe",
    ],
)
def test_the_gloss_does_not_overrule_what_the_operator_wrote(engine, text):
    verdict, own = engine.ask(text, language="sw"), engine.matchers["sw"].match(text)
    assert verdict.decision == own.decision
    assert verdict.matches[0] == own.matches[0]


def test_a_text_that_an_entry_is_not_for_is_not_answered_by_it(engine):
    verdict = engine.ask("Dawa za mifugo ni pesa ngapi?")
    assert (verdict.decision, verdict.matches[0].entry.id) != ("answer", "cost")


def test_an_answer_needs_both_matchers(engine, monkeypatch):
    text, english = "je kliniki inafunguliwa lini leo", engine.matchers["en"]
    assert engine.ask(text).decision == "answer"
    other = english.match("Can I drink alcohol?")
    monkeypatch.setattr(english, "match", lambda *_, **__: other)
    assert engine.ask(text).decision == "menu"


def test_english_is_matched_as_it_is(engine):
    text = "is beer allowed for me"
    own = engine.matchers["en"].match(text)
    assert engine.ask(text).matches == own.matches
