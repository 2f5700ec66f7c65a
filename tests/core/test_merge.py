from core.content.merge import merge
from tests.content import edited, entry, translated

BASE = translated(
    entry("fee", "Free?", "Yes.", ("a", "b"), reviewed="Dr Lee"), "sw", "Bure?", "Ndiyo."
)


def edit(language="", **fields):
    return edited(BASE, language, **fields)


def reviewed(one, by, language="en"):
    return one.with_text(language, one.texts[language].reviewed_by(by))


def merged(mine, theirs, keeps_mine=False):
    conflicts = []

    def choose(path, my, their):
        conflicts.append(".".join(path))
        return my if keeps_mine else their

    return merge(BASE, mine, theirs, choose), conflicts


def both_ways(first, second):
    result, conflicts = merged(first, second)
    assert (result, []) == merged(second, first) and not conflicts
    return result


def test_a_new_wording_does_not_bring_back_the_old_answer():
    result = both_ways(edit(alternates=("a", "b", "c")), edit(answer="No."))
    assert result == edit(answer="No.", alternates=("a", "b", "c"))


def test_lists_merge_as_sets():
    result = merged(edit(alternates=("b", "c")), edit(alternates=("a", "b", "d")))
    assert result == (edit(alternates=("b", "d", "c")), [])


def test_a_field_that_both_changed_is_chosen():
    mine, theirs = edit(answer="Mine.", topic="Costs"), edit(answer="Theirs.")
    assert merged(mine, theirs) == (edit(answer="Theirs.", topic="Costs"), ["texts.en.answer"])
    assert merged(mine, theirs, keeps_mine=True) == (mine, ["texts.en.answer"])


def test_a_review_never_moves_to_words_that_the_reviewer_did_not_see():
    for other in (edit(answer="No."), edit(question="Is it not free?")):
        assert both_ways(reviewed(BASE, "Dr Roy"), other).original.reviewed == ""
    assert both_ways(reviewed(BASE, "Dr Roy"), edit(topic="Costs")).original.reviewed == "Dr Roy"


def test_a_review_goes_with_the_side_whose_words_stand():
    mine, theirs = reviewed(edit(answer="Mine."), "Me"), reviewed(edit(answer="Theirs."), "Them")
    assert merged(mine, theirs)[0].original.reviewed == "Them"
    assert merged(mine, theirs, keeps_mine=True)[0].original.reviewed == "Me"


def test_a_translation_of_the_old_answer_is_out_of_date():
    for theirs in (edit(answer="No."), edit(answer="No.").confirmed("sw")):
        result = both_ways(edit("sw", answer="Bure."), theirs)
        assert (result.texts["sw"].answer, result.state("sw")) == ("Bure.", "outdated")
    assert both_ways(edit("sw", answer="Bure."), edit(topic="Costs")).is_current("sw")


def test_conflicts_in_translations_name_the_language():
    assert merged(edit("sw", answer="A."), edit("sw", answer="B."))[1] == ["texts.sw.answer"]
    removed = BASE.with_text("sw", None)
    assert merged(removed, edit("sw", answer="B."))[1] == ["texts.sw"]
    assert both_ways(removed, edit(answer="No.")).languages == ("en",)
