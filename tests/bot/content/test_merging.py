import pytest

from bot.content import documents
from bot.content.contents import Change
from bot.content.publishing import prepare, publish, roll_back
from bot.content.repository import EditConflict
from bot.conversation.stock_texts import Commands, StockText
from core.errors import InputError
from core.text.lexicon import WordList
from tests.content import contents_of, edited, entry

BUS = entry("bus", "Is there a bus?", "Yes.")


def merged(name, base, mine, theirs):
    """If theirs wins each conflict."""
    start = contents_of([BUS], **{name: base})
    now = start.after(documents.load(start, name, "en", theirs))
    changes = documents.load(start, name, "en", mine)
    conflicts = prepare(now, changes).conflicts
    return prepare(now, changes, {one.id for one in conflicts}).after, [c.key for c in conflicts]


def test_texts_merge_by_name_and_keywords_by_word():
    text = '[texts]\ngreeting = "{}"\nthanks = "{}"\n[keywords]\nmenu = {}\n'.format
    result, conflicts = merged(
        "texts",
        text("Hi", "Bye", ["menu", "list"]),
        text("Mine", "Go well", ["menu"]),
        text("Theirs", "Bye", ["menu", "list", "topics"]),
    )
    said = [result.get(StockText, name).original.text for name in ("greeting", "thanks")]
    assert (said, conflicts) == (["Theirs", "Go well"], ["greeting"])
    assert result.get(Commands, "en").keywords["menu"] == ("menu", "topics")


def test_examples_that_both_added_are_all_kept():
    text = "[category.abuse]\n[ordinary]\nexamples = '''\n{}'''\n".format
    result, conflicts = merged("urgent", text("a\n"), text("a\nb\n"), text("a\nc\n"))
    assert (result.rulebook.shared.ordinary, conflicts) == (("a", "c", "b"), [])


def test_word_lists_merge_by_form():
    result, conflicts = merged(
        "lexicon",
        "[spellings]\nnet = nett, nt\n[terms]\npep\n",
        "[spellings]\nnet = nett\nbus = bas\n[synonyms]\npay = lipa\n",
        "[spellings]\nnet = nett, nt, neti\nbase = bas\n[terms]\npep\nprep\n",
    )
    spellings = {"nett": "net", "neti": "net", "bas": "base"}
    assert result.get(WordList, "en") == WordList(spellings, {"lipa": "pay"}, ("prep",))
    assert conflicts == ["en"]


def test_an_edit_of_a_retired_entry_needs_a_decision(repository):
    publish(repository, [Change("bus", None, BUS)], "a", "")
    publish(repository, [Change("bus", BUS, None)], "a", "")
    with pytest.raises(EditConflict, match="bus"):
        publish(repository, [Change("bus", BUS, edited(BUS, answer="No."))], "b", "")


@pytest.mark.parametrize("edited_before", [False, True])
def test_the_starters_word_lists_go_and_come_with_it_and_own_words_stay(repository, edited_before):
    def add(word, form):
        contents = repository.read()
        text = documents.show(contents, "lexicon", "en")
        text += f"[spellings]\n{word} = {form}\n[terms]\n{word}"
        publish(repository, documents.load(contents, "lexicon", "en", text), "a", "")

    if edited_before:
        add("maize", "mealies")
    before = repository.read()
    changes = [*(Change(e.id, e, None) for e in before.entries), Change("bus", None, BUS)]
    imported = publish(repository, changes, "a", "")
    own = {"mealies": "maize"} if edited_before else {}
    assert repository.read().get(WordList, "en") == WordList(own, terms=tuple(own.values()))
    add("bus", "basi")
    roll_back(repository, imported, "a")
    wanted = before.get(WordList, "en").spellings | {"basi": "bus"}
    assert repository.read().get(WordList, "en").spellings == wanted


@pytest.mark.parametrize("language", ["sn", "sw"])
def test_a_keyword_cannot_mean_something_else_than_it_does_in_english(language):
    with pytest.raises(InputError, match="both stop and help"):
        contents_of([BUS], ("en", language), **{f"texts_{language}": '[keywords]\nstop = ["Help"]'})


def test_two_people_can_add_the_same_entry(repository):
    publish(repository, [Change("bus", None, BUS)], "a", "")
    mine = edited(BUS, alternates=("Any bus",))
    publish(repository, [Change("bus", None, mine)], "b", "")
    assert repository.read().by_id["bus"] == mine
    with pytest.raises(EditConflict, match="bus"):
        publish(repository, [Change("bus", None, edited(BUS, answer="No."))], "c", "")
