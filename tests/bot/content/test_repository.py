import pytest

from bot.content import documents
from bot.content.contents import Change
from bot.content.publishing import publish, roll_back
from bot.content.repository import EditConflict, changes_of
from core.errors import InputError
from tests.bot.phones import COST, HOURS
from tests.bot.starter import STARTER
from tests.content import edited


def test_editing_one_starter_entry_keeps_the_rest_in_order(repository):
    first, second, *rest = STARTER
    new = edited(second, answer="Ask at the clinic.")
    publish(repository, [Change(second.id, second, new)], "nurse", "Edited")
    assert repository.read().entries == (first, new, *rest)


def test_a_save_from_before_a_colleagues_is_refused_whole(repository):
    publish(repository, [Change("cost", None, COST)], "a", "")
    stale = repository.read()
    publish(repository, [Change("cost", COST, edited(COST, answer="Five."))], "a", "")
    before, after = (
        repository.read(),
        stale.after([Change("hours", None, HOURS), Change("cost", COST, None)]),
    )
    with pytest.raises(EditConflict):
        repository.save(stale, after, [("entry", "hours"), ("entry", "cost")], "b", "")
    assert repository.read() == before


def test_replacing_the_starter_drops_its_word_lists_and_can_be_rolled_back(repository):
    changes = [Change(entry.id, entry, None) for entry in STARTER]
    revision = publish(repository, [*changes, Change("cost", None, COST)], "a", "Imported")
    assert (repository.read().entries, repository.read().knowledge.lexicons) == ((COST,), {})
    roll_back(repository, revision, "b")
    assert repository.read().entries == STARTER
    assert [row.author for row in repository.history(changes_of(["entry"], ["cost"]))] == ["b", "a"]


def test_the_last_entry_cannot_be_retired(repository):
    with pytest.raises(InputError, match="0 entries"):
        publish(repository, [Change(entry.id, entry, None) for entry in STARTER], "a", "")


@pytest.mark.parametrize(
    ("name", "text"), [("texts", "["), ("urgent", "["), ("thresholds", "answer = 2\nmenu = 0")]
)
def test_a_document_that_cannot_be_used_is_not_stored(repository, name, text):
    with pytest.raises(InputError):
        publish(repository, documents.load(repository.read(), name, "en", text), "a", "")
    assert repository.history() == []


def test_only_what_was_reworded_is_stored_so_the_rest_follows_releases(repository):
    contents = repository.read()
    text = documents.show(contents, "texts", "sw").replace("Habari. Tuma", "Karibu. Tuma")
    publish(repository, documents.load(contents, "texts", "sw", text), "a", "")
    stored = {key: body for key, body in repository.read().bodies.items() if key[0] != "starter"}
    assert list(stored) == [("text", "greeting")]
    assert list(stored["text", "greeting"]["texts"]["sw"]) == ["translates", "text"]


def test_adding_a_category_can_be_rolled_back(repository):
    before = repository.read()
    text = documents.show(before, "urgent", "en") + "[category.fire]\naction='Run.'\nsigns='fire'"
    revision = publish(repository, documents.load(before, "urgent", "en", text), "a", "")
    assert repository.read().rulebook.safety_text("fire", "", "sw").action == "Run."
    roll_back(repository, revision, "a")
    assert repository.read().bodies == before.bodies
