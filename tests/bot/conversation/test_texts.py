import re
import tomllib

import pytest

from bot.content.languages import texts_in_use
from bot.conversation.keywords import CARRIER_STOP
from bot.conversation.stock_texts import shipped_file
from core.errors import InputError
from core.text import gsm
from tests.bot.phones import ENTRIES
from tests.content import contents_of

SHIPPED = tomllib.loads(shipped_file())["texts"]


def loaded(document):
    return texts_in_use(contents_of(ENTRIES, texts=document))


def test_shipped_texts_are_cheap_to_send_and_name_no_illness():
    for text in SHIPPED.values():
        assert gsm.is_gsm(text)
        assert not re.search(r"\b(HIV|AIDS|ARVs?|PEP|PrEP)\b", text)


def test_no_shipped_text_asks_for_a_word_that_carriers_take_as_stop():
    asked_for = set(re.findall(r"\b[A-Z]{3,}\b", " ".join(SHIPPED.values())))
    assert asked_for & {word.upper() for word in CARRIER_STOP} == {"STOP"}


def test_an_edit_changes_only_what_it_names():
    texts = loaded('[texts]\ngreeting = "Habari"\n[keywords]\nmore = ["zaidi", "और"]')
    assert (texts.say("greeting"), texts.say("thanks")) == ("Habari", SHIPPED["thanks"])
    assert [texts.keywords.match(word) for word in ("ZAIDI!", "और", "more")] == [
        "more",
        "more",
        None,
    ]


def test_the_carriers_words_cannot_be_edited_away():
    assert loaded("[keywords]\nstop = []").keywords.match("STOP") == "stop"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ("[texts]\ngreeting = Hello", "line 2"),
        ('[texts]\ngreting = "Hello"', '"greting" is unknown'),
        ('[texts]\ngreeting = " "', "1 to 1,000 characters"),
        ('[texts]\ngreeting = "It costs $5"', r"\$\$ for a dollar"),
        ('[texts]\ntopic = "$subject"', r"can fill in \$topic"),
        ('[keywords]\nmore = "more"', "must be a list"),
        ('[keywords]\nerase = ["cancel"]', "both erase and stop"),
        ('[keywords]\nmore = ["Menu"]', "both menu and more"),
        ("texts = 1", "must be a heading"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(document, cause):
    with pytest.raises(InputError, match=cause):
        loaded(document)


def test_an_added_language_cannot_give_an_inherited_keyword_to_another_command():
    with pytest.raises(InputError, match="both stop and help"):
        contents_of(ENTRIES, ("en", "sn"), texts_sn='[keywords]\nstop = ["help"]')
