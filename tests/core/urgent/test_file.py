"""The categories file: what it may hold, and what is said of a wrong one."""

import pytest

from bot.content import documents
from core.errors import InputError
from core.tables.limits import decode
from core.urgent import shipped_rulebook
from core.urgent.categories import MAX_CATEGORIES, MAX_EXAMPLES
from core.urgent.notation import parse_groups, parse_sign
from core.urgent.signs import NEAR, Signs
from core.urgent.sources import SUBJECTS
from tests.content import contents_of, entry, rulebook

FIRE = "[category.fire]\naction = 'Get out.'\n"


def test_the_shipped_file_has_each_built_in_subject():
    document = documents.show(contents_of([entry("a", "Why?", "So.")]), "urgent", "en")
    book = rulebook(document)
    assert [(name, one.built_in) for name, one in book.categories.items()] == [
        (n, n) for n in SUBJECTS
    ]
    assert book == rulebook(" \n") == shipped_rulebook()
    assert rulebook(decode(document.encode("utf-8-sig"), "urgent.toml")) == book


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[category.fire\n", "cannot be read"),
        (FIRE + FIRE, "Each name is used once"),
        ("[words]\n", "There is no category"),
        ("[categories.fire]\n", '"categories" is unknown in the file'),
        ("[category.Fire]\naction = 'Go.'", "small letters"),
        ("[category]\nfire = 'Go.'", "must be a heading"),
        ("[category.fire]\nsigns = 'smoke'", "must say what to do now"),
        (FIRE, "needs signs or examples"),
        (FIRE + "sings = 'smoke'", '"sings" is unknown'),
        (FIRE + "signs = ['smoke']", "signs must be a text"),
        (FIRE + "signs_swahili = 'moto'", '"signs_swahili" is unknown'),
        (FIRE + "signs = 'a'\nunless_sw = 'b'", '"unless_sw" is unknown'),
        (FIRE + f"signs = 'a'\naction_sw = '{'a' * 161}'", "Swahili: .* takes 161"),
        ("[category.abuse]\naction = 'Go.'\n[category.abuse.burn]", '"burn" is unknown'),
        (FIRE + "built_in = 'fire'", "built_in must be"),
        (f"[category.abuse]\naction = '{'a' * 161}'", "takes 161 SMS characters"),
        (f"[category.abuse]\naction = '{'[' * 81}'", "takes 162 SMS characters"),
        (f"[category.abuse]\naction = 'Go.'\nadvice = '{'a' * 456}'", "the most is 459"),
        (FIRE + "signs = '@smoke'", "no word group @smoke"),
        (FIRE + "signs = 'smoke.*'", "is not a word"),
        (FIRE + "signs = '(smoke)'", "not in brackets"),
        (FIRE + "signs = '!smoke'", "without a !"),
        (FIRE + "signs = 'a & b & c & d & e'", "at most 4 parts"),
        (FIRE + f"signs = '{'smoke ... ' * 7}'", "longer than 30 words"),
        (FIRE + "signs = 'smoke'\n[words]\nloop = '@loop'", 'word group "loop"'),
        (FIRE + f"signs = 'smoke'\n[words]\nbig = '{'a/b/c/d/e/f ' * 6}'", "20,000 phrases"),
        (FIRE + "signs = 'smoke'\n[ordinary]\nsigns = 'a'", "unknown in .ordinary."),
        pytest.param(
            FIRE + "examples = '''" + "smoke\n" * (MAX_EXAMPLES + 1) + "'''",
            "2,001 examples",
            id="examples",
        ),
        pytest.param(
            "".join(
                f"{FIRE}signs = 'a'\n".replace("fire", f"c{n}") for n in range(MAX_CATEGORIES + 1)
            ),
            "13 categories",
            id="categories",
        ),
        pytest.param("#" * 1_000_001, "1,000,001 characters", id="size"),
        pytest.param("a = " + "[" * 5_000, "cannot be read", id="nesting"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(text, complaint):
    with pytest.raises(InputError, match=complaint):
        rulebook(text)


@pytest.mark.parametrize(
    ("sign", "text", "matches"),
    [
        ("cut/burn (my) arm", "i burn my arm", True),
        ("cut/burn (my) arm", "i cut arm", True),
        ("cut/burn (my) arm", "i cut his arm", False),
        ("house ... fire", "house is really badly on fire", True),
        ("house ... fire", "house is now really badly on fire", False),
        ("house ... fire", "house . fire", False),
        ("@sharp wound", "a razor blade wound", True),
        ("@sharp wound", "a razor wound", False),
        ("*burn* room", "a sunburnt room", True),
        ("burn* room", "a sunburnt room", False),
        ("ward ##", "ward 12", True),
        ("ward ##", "ward 123", False),
        ("brûlé", "brule", True),
        ("can't walk", "i can not walk", True),
        ("smoke & door", "door . smoke", True),
        ("smoke & door", "door " + "x " * NEAR + "smoke", False),
        ("smoke & !cigarette", "cigarette smoke", False),
        ("smoke & !cigarette", "cigarette " + "x " * NEAR + "smoke", True),
    ],
)
def test_the_notation(sign, text, matches):
    groups = parse_groups({"sharp": "needle, razor blade"})
    signs, words = Signs([("fire", parse_sign(sign, groups))], groups), text.split()
    assert any(signs.find(words, signs.hits(words))) is matches


def test_a_sign_of_many_optional_words_does_not_backtrack():
    signs = Signs([("fire", parse_sign("a " + "(a) " * 28 + "b", {}))], {})
    assert not any(signs.find(["a"] * 4_000, signs.hits(["a"] * 4_000)))
