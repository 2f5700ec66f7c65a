from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import languages
from core.engine import Engine
from core.faq.files import parse_faq
from core.faq_languages import FaqLanguages
from core.knowledge import Knowledge
from core.row_languages import detect_languages
from core.starter import starter_entries
from core.tables import write_table
from core.text.language import load_language
from core.text.lexicon import WordList
from core.text.parts import essence, is_question
from core.text.tokens import parse, tokens
from core.text.wordlists import QUESTION_KINDS, WordLists
from tests.content import contents_of, edited, entry


def rows(language, *texts):
    return tuple(
        entry(id, question, answer, language=language)
        for id, (question, answer) in zip(("hours", "cost", "place"), texts, strict=False)
    )


ENGLISH = rows(
    "en",
    ("When is the clinic open?", "The clinic is open from eight until five."),
    ("How much does a visit cost?", "Every visit is free."),
    ("Where can I get PrEP?", "Ask for PrEP at the pharmacy."),
)
SWAHILI = rows(
    "sw",
    ("Kliniki inafunguliwa lini?", "Kliniki iko wazi kuanzia asubuhi hadi jioni."),
    ("Huduma inagharimu pesa ngapi?", "Huduma zote ni bure."),
)
SETSWANA = rows("tn", ("Kokelwana e bulwa leng?", "Kokelwana e bulwa mo mosong."))
GERMAN = rows(
    "de",
    ("Wann ist die Praxis geöffnet?", "Die Praxis ist von acht bis fünf geöffnet."),
    ("Was kostet ein Besuch?", "Jeder Besuch ist kostenlos."),
)
AMHARIC = rows(
    "am",
    ("ክሊኒኩ መቼ ይከፈታል?", "ክሊኒኩ ከጠዋት እስከ ማታ ክፍት ነው።"),
    ("ሕክምናው ስንት ያስከፍላል?", "ሕክምናው በነጻ ይሰጣል።"),
)
# Tok Pisin: nothing that is shipped knows it.
TOK_PISIN = rows(
    "tpi",
    ("Wanem taim haus sik i op?", "Haus sik i op long moning i go inap long apinun."),
    ("Hamas mani mi mas baim long lukim dokta?", "Yu no inap baim wanpela samting."),
)


def translated(*others):
    entries = {one.id: one for one in ENGLISH}
    for one in (one for some in others for one in some):
        entries[one.id] = entries[one.id].with_text(one.language, one.original)
    return tuple(entries.values())


@pytest.fixture(scope="module")
def cache_dir(request):
    return request.config.cache.mkdir("index")


@pytest.fixture(scope="module")
def languages_of(cache_dir):
    def open_languages(entries, *codes):
        return FaqLanguages.open(Knowledge(entries, languages=codes or ("en",)), cache_dir)

    return open_languages


@pytest.fixture(scope="module")
def unnamed(cache_dir):
    """Reads the entries from a file that names no language."""

    def read(entries, default="en"):
        cells = [(one.question, one.original.answer) for one in entries]
        data = write_table(["question", "answer"], cells, "a.csv")
        return parse_faq(data, "a.csv", default, partial(detect_languages, default, cache_dir))

    return read


@pytest.fixture(scope="module")
def served(languages_of):
    return languages_of(translated(SWAHILI, SETSWANA))


@pytest.fixture(scope="module")
def engine(cache_dir):
    return Engine.open(Knowledge(translated(SWAHILI)), cache_dir=cache_dir, encoder=None)


@pytest.mark.parametrize("code", languages.shipped())
def test_each_folder_is_whole(code):
    lists = WordLists(code)
    assert code not in (lists.name, lists.english_name)
    assert set(lists.settings["questions"]) <= set(QUESTION_KINDS)
    assert lists.stop_words.isdisjoint(lists.negations)
    assert all(tokens(word) == [word] for word in lists.function_words | lists.courtesy_words)


def test_a_language_with_no_folder_knows_no_word(cache_dir):
    plain = load_language("tpi", cache_dir)
    assert (plain.name, plain.stem("pikininis"), plain.is_word("the")) == (
        "tpi",
        "pikininis",
        False,
    )
    assert essence([["hello", "dokta"]], plain) == ["hello", "dokta"]


@pytest.mark.parametrize(
    ("code", "one", "other"),
    [("sw", "kupima", "nimepima"), ("zu", "ukuthola", "ngingathola"), ("de", "maske", "masken")],
)
def test_forms_of_a_word_share_a_stem(cache_dir, code, one, other):
    stem = load_language(code, cache_dir).stem
    assert stem(one) == stem(other)


def test_grammar_comes_from_the_folder():
    swahili = WordLists("sw")
    assert essence(parse("Habari daktari, nieleze TB. Asante").sentences, swahili) == [
        "tb",
        "ni",
        "nini",
    ]
    assert is_question(["kliniki", "iko", "wapi"], swahili)
    assert not is_question(["i", "know", "where"], WordLists("en"))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("whr cn i gt ma tblts 2moro", "en"),
        ("is Mmabatho Kgosidintsi at Molepolole today", "en"),
        ("dumela mma, where is the clinic", "en"),
        ("ninahitaji kuonana na muuguzi", "sw"),
        ("nataka appointment ya family planning", "sw"),
        ("ke kopa go bona ngaka ka moso", "tn"),
        ("ke batla appointment ya family planning", "tn"),
        ("ngifuna ukubona udokotela kusasa", "zu"),
        ("je voudrais voir une infirmiere", "fr"),
        ("preciso falar com uma enfermeira", "pt"),
        ("ich brauche einen Termin", "de"),
        ("ndinoda kuona chiremba mangwana", "sn"),
        ("мне нужен врач", "ru"),
        ("ነርስ", "am"),
    ],
)
def test_detection(served, text, language):
    assert served.detect(parse(text), None) == language


@pytest.mark.parametrize(
    "text", ["", "2", "ok", "yes", "thanks", "PEP?", "viral load", "🙏", "Thabo"]
)
@pytest.mark.parametrize("usual", ["en", "sw"])
def test_a_short_text_keeps_the_senders_language(served, text, usual):
    assert served.detect(parse(text), usual) == usual


def test_a_sentence_changes_it(served):
    assert served.detect(parse("where is the clinic"), "sw") == "en"
    assert served.detect(parse("kliniki iko wapi"), "en") == "sw"


@pytest.mark.parametrize("text", ["ក្លីនិកបើកពេលណា", "nuqa hampiq runata munani kunanpacha"])
def test_a_language_that_nothing_knows_is_not_served(served, text):
    assert served.detect(parse(text), None) not in served.codes


@given(st.text(max_size=200))
def test_any_text_has_a_language(served, text):
    assert served.detect(parse(text), None).isalpha()


def test_an_faqs_rows_teach_a_new_language(languages_of):
    text = "mi laik lukim dokta long haus sik"
    assert languages_of(ENGLISH).detect(parse(text), None) != "tpi"
    assert languages_of(translated(TOK_PISIN)).detect(parse(text), None) == "tpi"


def test_an_operators_code_for_a_language_is_kept(languages_of):
    twi = rows("tw", ("Ɛberɛ bɛn na ayaresabea no bue?", "Ayaresabea no bue anɔpa biara."))
    assert (
        languages_of(translated(twi)).detect(parse("mepɛ sɛ mehu dɔkota no ɔkyena"), None) == "tw"
    )


def test_the_starters_translations_are_served_only_on_request(languages_of):
    def codes(*configured):
        contents = contents_of(starter_entries(), configured)
        return languages_of(contents.after([]).entries, *configured).codes

    assert codes("en") == codes("en", "zu") == ("en",)
    assert codes("sw", "en") == ("sw", "en")


def test_rows_that_name_no_language_are_detected(languages_of, unnamed):
    file = unnamed(ENGLISH + SWAHILI)
    assert [one.language for one in file.entries] == ["en", "en", "en", "sw", "sw"]
    assert file.without_language == file.rows.keys()
    assert 'seem to be in "sw"' in file.notes[0] and SWAHILI[0].question in file.notes[0]
    assert languages_of(file.entries).codes == ("en", "sw")


def test_only_english_overrules_a_default_language_that_the_operator_chose(unnamed):
    file = unnamed(GERMAN + ENGLISH[:1], "lb")
    assert [one.language for one in file.entries] == ["lb", "lb", "en"]


def test_a_row_that_names_its_language_is_believed(cache_dir):
    data = f"q,a,language\n{SWAHILI[0].question},{SWAHILI[0].original.answer},lg".encode()
    file = parse_faq(data, "a.csv", "en", partial(detect_languages, "en", cache_dir))
    assert (file.entries[0].language, file.without_language) == ("lg", set())


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_few_rows_full_of_names_stay_in_the_default_language(unnamed, count):
    named = rows(
        "en",
        ("Dr Kgosidintsi?", "Mmabatho Kgosidintsi, Molepolole."),
        ("Nurse Wanjiru?", "Wanjiru Njoroge, Kiambu."),
    )
    named += rows(
        "en",
        ("Khayelitsha branch?", "Ntlazane Road, Khayelitsha."),
        ("Dr Okonkwo?", "Chukwuemeka Okonkwo, Enugu."),
    )
    for entries in (named[:count], ENGLISH + named[:count]):
        file = unnamed(entries)
        assert ({one.language for one in file.entries}, file.notes) == ({"en"}, ())


def test_one_own_entry_in_swahili_does_not_change_the_default_language(cache_dir, unnamed):
    (own,) = unnamed(SWAHILI[:1]).entries
    engine = Engine.open(Knowledge((own, ENGLISH[2])), cache_dir=cache_dir, encoder=None)
    assert (own.language, engine.languages) == ("sw", ("en", "sw"))
    assert (engine.ask("ok").language, engine.ask("ok").default_language) == ("en", "en")
    assert engine.ask(own.question).matches[0].entry == own


def test_one_taught_phrasing_is_answered_but_serves_no_language(languages_of):
    served = languages_of(
        (edited(ENGLISH[0], alternates=("mnafungua saa ngapi leo",)), *ENGLISH[1:])
    )
    assert served.codes == ("en",)
    assert served.detect(parse("Mnafungua saa ngapi leo?"), None) == "en"
    assert served.detect(parse("nataka kuongea na daktari"), None) == "sw"


def test_each_language_has_its_own_word_lists(cache_dir):
    lists = {"en": WordList(synonyms={"qq": "clinic"}), "sw": WordList(synonyms={"qq": "kliniki"})}
    knowledge = Knowledge(translated(SWAHILI, SETSWANA), lists)
    matchers = Engine.open(knowledge, cache_dir=cache_dir, encoder=None).matchers
    read = [matchers[code].normalizer.normalize("qq") for code in ("en", "sw", "tn")]
    assert read == ["clinic", "kliniki", "qq"]


@pytest.mark.parametrize(
    ("entries", "text", "language"),
    [(GERMAN, "was kostet der Besuch bei Ihnen", "de"), (AMHARIC, "ህክምናው ስንት ነው", "am")],
)
def test_an_faq_in_one_other_language_needs_no_setting(cache_dir, unnamed, entries, text, language):
    engine = Engine.open(Knowledge(unnamed(entries).entries), cache_dir=cache_dir, encoder=None)
    verdict = engine.ask(text)
    assert engine.languages == (language,)
    assert not engine.urgent.is_screened(language)
    assert (verdict.language, verdict.is_served, verdict.is_screened) == (language, True, False)
    assert verdict.matches[0].entry.question == entries[1].question
    assert verdict.decision != "none"


def test_a_text_is_matched_and_shown_in_its_language(engine):
    shown = engine.ask("huduma inagharimu pesa ngapi").as_json()
    assert (shown["language"], shown["decision"]) == ("sw", "answer")
    assert shown["matches"][0]["answer"] == "Huduma zote ni bure."


@pytest.mark.parametrize(("configured", "usual"), [(("en",), "sw"), (("sw", "en"), None)])
def test_an_out_of_date_translation_is_never_shown(cache_dir, configured, usual):
    hours, cost, place = translated(SWAHILI)
    knowledge = Knowledge((hours, edited(cost, answer="It costs 20."), place), languages=configured)
    engine = Engine.open(knowledge, cache_dir=cache_dir, encoder=None)
    shown = engine.ask("huduma inagharimu pesa ngapi", language=usual).as_json()
    assert (shown["language"], shown["matches"][0]["id"]) == ("sw", "cost")
    assert {one["id"]: (one["question"], one["answer"]) for one in shown["matches"]} == {
        "cost": (cost.question, "It costs 20."),
        "hours": (SWAHILI[0].question, SWAHILI[0].original.answer),
        "place": (place.question, place.original.answer),
    }


def test_an_untranslated_entry_is_within_reach(engine):
    verdict = engine.ask("naweza kupata PrEP wapi")
    assert (verdict.language, verdict.matches[0].entry.id) == ("sw", "place")


def test_a_text_in_an_unserved_language_gets_no_guess(engine):
    verdict = engine.ask("Ndingawana kupi PrEP pa clinic")
    assert (verdict.is_served, verdict.decision, verdict.match_decision) == (False, "none", "none")
    assert verdict.normalized == "ndingawana kupi prep pa clinic"


def test_duplicates_are_found_within_their_language(engine):
    texts = ["kliniki iko wapi", "where is the clinic", "Kliniki iko wapi?"]
    assert engine.duplicates(texts[1:], texts[:1]) == {texts[2]}


@pytest.mark.parametrize("part", ["detect", "match"])
def test_no_fault_hides_an_emergency(engine, monkeypatch, caplog, part):
    def fail(*arguments, **options):
        raise RuntimeError

    monkeypatch.setattr(engine.faq_languages if part == "detect" else engine.matcher, part, fail)
    verdict = engine.ask("I am going to kill myself tonight")
    assert (verdict.decision, verdict.urgent) == ("urgent", ("self-harm",))
    assert verdict.safety
    assert "failed" in caplog.text


def test_a_fault_in_matching_is_not_taken_for_a_miss(engine, monkeypatch):
    monkeypatch.setattr(engine.matcher, "match", lambda *arguments, **options: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        engine.ask("when is the clinic open")


def test_a_wrong_language_hides_no_emergency(engine, monkeypatch):
    monkeypatch.setattr(engine.faq_languages, "detect", lambda text, usual: "lg")
    assert engine.ask("I am going to kill myself tonight").decision == "urgent"
