from dataclasses import replace

import pytest

from bot.content.contents import Change
from bot.content.publishing import publish, roll_back
from bot.content.repository import ContentRepository
from bot.content.upgrades import accept, corrections, decline, follow_release
from tests import content
from tests.content import edited, entry

A, B, C, D = (entry(key, f"What is {key}?", f"Old {key}.") for key in "abcd")
NEW = entry("new", "What is new?", "This is.")
OWN = entry("own", "Is there a bus?", "Yes.")


def corrected(one):
    return edited(one, answer=f"New {one.id}.", alternates=(f"Explain {one.id}",))


def translated(one, answer="Jibu."):
    return content.translated(one, "sw", "Ni nini?", answer)


class Helpline:
    def __init__(self, database, release):
        self.repository, self._release = ContentRepository(database, ("en", "sw")), release
        release(A, B, C, D)
        publish(self.repository, [Change("own", None, OWN)], "nurse", "")

    @property
    def entries(self):
        return self.repository.read().by_id

    def edit(self, key, language="en", reviewed="", **fields):
        old = self.entries[key]
        if reviewed:
            fields["review"] = old.original.reviewed_by(reviewed).review
        change = Change(key, old, edited(old, language, **fields) if fields else None)
        return publish(self.repository, [change], "nurse", "")

    def upgrade(self, *entries):
        self._release(*entries)
        self.told = []
        follow_release(self.repository, self.told.append)

    def offered(self):
        return {one.change.key: one for one in corrections(self.repository.read())}

    def accept(self, *keys):
        chosen = [self.offered()[key] for key in keys]
        accept(self.repository, self.repository.read(), chosen, "nurse")

    def decline(self, key):
        return decline(self.repository, self.repository.read(), [self.offered()[key]], "nurse")


@pytest.fixture
def line(database, release):
    return Helpline(database, release)


def test_only_untouched_entries_follow_and_the_rest_are_offered(line):
    line.edit("b", alternates=("Taught",))
    line.edit("c", reviewed="Nurse")
    line.edit("d")
    before = line.entries
    line.upgrade(*map(corrected, (A, B, C, D)), NEW)
    assert line.entries == before | {"a": corrected(A), "new": NEW}
    assert set(line.offered()) == {"b", "c", "d"}

    line.accept("b", "c")
    line.decline("d")
    assert line.entries["b"] == edited(corrected(B), alternates=("Taught", "Explain b"))
    assert (line.entries["c"].original.answer, line.entries["c"].state("en")) == (
        "New c.",
        "unreviewed",
    )
    assert ("d" in line.entries, line.offered()) == (False, {})


def test_a_declined_entry_is_offered_again_only_by_a_later_correction(line):
    line.edit("a", answer="Ours.")
    line.upgrade(corrected(A), B, C, D)
    assert line.offered()["a"].overwrites == ("English: Answer",)
    line.decline("a")
    line.upgrade(corrected(A), corrected(B), C, D)
    assert (line.entries["a"].original.answer, line.offered()) == ("Ours.", {})
    line.upgrade(edited(corrected(A), answer="Newest."), corrected(B), C, D)
    assert line.offered()["a"].change.after.original.answer == "Newest."


def test_an_entry_follows_release_after_release_and_an_older_worker_undoes_nothing(line):
    newest = edited(A, answer="Newest.")
    for one in (corrected(A), newest, corrected(A)):
        line.upgrade(one, B, C, D)
    assert line.entries["a"] == newest


def test_a_roll_back_holds_and_is_not_taken_for_an_edit(line):
    line.upgrade(corrected(A), B, C, D, NEW)
    roll_back(line.repository, line.repository.history()[0].id, "nurse")
    follow_release(line.repository, print)
    assert list(line.entries.values()) == [A, B, C, D, OWN]
    assert line.repository.read().is_untouched(A)
    assert set(line.offered()) == {"a", "new"}


def test_declining_can_be_undone(line):
    line.edit("a", answer="Ours.")
    line.upgrade(corrected(A), B, C, D)
    revision = line.decline("a")
    assert not line.offered()
    roll_back(line.repository, revision, "nurse")
    assert (line.entries["a"].original.answer, set(line.offered())) == ("Ours.", {"a"})


def test_an_upgrade_says_what_it_did(line):
    line.edit("d", answer="Ours.")
    line.upgrade(corrected(A), edited(B, alternates=("b?",)), corrected(D), NEW)
    [summary] = line.told
    assert summary == line.repository.history()[0].note
    for count in ("new answer or question: 1.", "New entries: 1.", "withdrawn: 1.", "FAQ: 1."):
        assert count in summary


def test_new_entries_come_only_where_the_starter_is_in_use(line):
    for key in "bcd":
        line.edit(key)
    line.upgrade(*map(corrected, (A, B, C, D)), NEW)
    assert (list(line.entries.values()), line.offered()) == ([corrected(A), OWN], {})


def test_a_new_entry_does_not_double_an_operators_question(line):
    line.upgrade(A, B, C, D, edited(NEW, question=OWN.question))
    assert ("new" in line.entries, set(line.offered())) == (False, {"new"})


def test_a_merged_entry_goes_unless_it_was_edited(line):
    line.edit("c", alternates=("Taught",))
    line.upgrade(replace(A, former_ids=("b", "c")), D)
    assert (line.repository.read().entry("b").id, line.repository.read().entry("c").id) == (
        "a",
        "c",
    )
    line.accept("c")
    heir = line.repository.read().entry("c")
    assert (heir.id, heir.original.alternates, line.offered()) == ("a", ("Taught",), {})


def test_a_merged_entry_stays_while_its_successor_is_retired(line):
    line.edit("a")
    line.upgrade(replace(A, former_ids=("b",)), C, D)
    assert (line.entries["b"].original.answer, set(line.offered())) == ("Old b.", {"b"})


def test_shipped_translations_follow_the_setting_and_the_release(line, database):
    line.upgrade(translated(A), B, C, D)
    line.edit("a", reviewed="Nurse")
    line.upgrade(translated(A, "Jibu bora."), B, C, D)
    assert line.entries["a"].texts["sw"].answer == "Jibu bora."
    assert ContentRepository(database).read().by_id["a"].languages == ("en",)
    assert line.repository.read().knowledge.languages == ("en", "sw")


def test_an_edit_on_an_english_line_outdates_translations_that_are_turned_on_later(line, database):
    line.upgrade(translated(A), B, C, D)
    english = ContentRepository(database)
    publish(english, [Change("a", A, edited(A, answer="Ours."))], "nurse", "")
    assert line.entries["a"].state("sw") == "outdated"


def test_a_corrected_translation_is_the_operators_own(line, database):
    line.upgrade(translated(A), B, C, D)
    line.edit("a", "sw", answer="Jibu letu.")
    line.upgrade(translated(corrected(A), "Jibu jipya."), B, C, D)
    line.accept("a")
    own = ContentRepository(database).read().by_id["a"]
    assert (own.texts["sw"].answer, own.state("sw")) == ("Jibu letu.", "outdated")


def test_an_old_answer_under_a_reworded_question_is_offered_its_correction(line):
    line.edit("a", question="Tell me of it")
    line.upgrade(corrected(A), B, C, D)
    line.accept("a")
    assert (line.entries["a"].question, line.entries["a"].original.answer) == (
        "Tell me of it",
        "New a.",
    )
