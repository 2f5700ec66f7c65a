import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.faq import grouping
from core.faq.cleaning import one_line
from core.faq.entry import Entry, EntryText
from core.faq.files import FaultyRows, parse_faq, write_faq
from core.faq.rules import entry_faults, new_id, text_faults, tidied
from core.tables import write_table
from tests.content import entry
from tests.core.importing import imported

FAQ = [
    ("Can I renew a book?", 'Twice, at the "Returns" desk.', "How do I extend a loan?"),
    ("Is there a café?", "Upstairs.\nIt shuts at 15:00.", "Where can I eat?"),
]
RASA_NLU = """
nlu:
- intent: faq/renew
  examples: |
    - Can I renew a [book](item)?
    - How do I extend a loan?
- intent: food
  examples: |
    - Is there a café?
    - Where can I eat?
- intent: affirm
  examples: |
    - yes
rules:
- steps: [{intent: food}, {action: utter_where}, {action: utter_when}]
"""
RASA_DOMAIN = """
responses:
  utter_faq/renew: [{text: 'Twice, at the "Returns" desk.'}]
  utter_where: [{text: Upstairs.}]
  utter_when: [{text: "It shuts at 15:00."}]
"""


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, value in members.items():
            archive.writestr(name, value if isinstance(value, str) else json.dumps(value))
    return content.getvalue()


def dialogflow():
    members = {"agent.json": {"language": "en"}, "intents/Fallback.json": {"fallbackIntent": True}}
    for n, (question, answer, alternate) in enumerate(FAQ):
        messages = [{"lang": "fr", "speech": ["Non."]}, {"lang": "en", "speech": [answer]}]
        members[f"intents/{n}.json"] = {"name": f"No {n}", "responses": [{"messages": messages}]}
        members[f"intents/{n}_usersays_en.json"] = [
            {"data": [{"text": text[:4]}, {"text": text[4:]}]} for text in (question, alternate)
        ]
    return zipped(members)


def qna_maker():
    rows = [
        [text, answer.replace("\n", "\\n"), "Editorial", "false", str(n)]
        for n, (question, answer, alternate) in enumerate(FAQ)
        for text in (question, alternate)
    ]
    header = ["Question", "Answer", "Source", "IsContextOnly", "QnaId"]
    return "\n".join(map("\t".join, [header, *rows, ["Why?", "So.", "", "true", "9"]])).encode()


WITH_ALTERNATES = {
    "own.csv": write_table(["question", "answer", "alternates"], FAQ, "a.csv"),
    "qnabot.xlsx": write_table(
        ["question2", "Answer", "question1"], [row[::-1] for row in FAQ], "a.xlsx"
    ),
    "qnabot.json": json.dumps(
        {
            "qna": [{"qid": q[:3], "q": [q, other], "a": a} for q, a, other in FAQ]
            + [{"qid": "quiz.1", "type": "quiz"}]
        }
    ).encode(),
    "own.jsonl": "\n".join(
        json.dumps({"Question": q, "Answer": a, "alternates": [other]}) for q, a, other in FAQ
    ).encode(),
    "qna-maker.tsv": qna_maker(),
    "rasa.yml": (RASA_NLU + RASA_DOMAIN).encode(),
    "rasa.zip": zipped({"data/nlu.yml": RASA_NLU, "domain.yml": RASA_DOMAIN, "._a.yml": "\0"}),
    "dialogflow.zip": dialogflow(),
}


def read(text, name="faq.csv"):
    return parse_faq(text.encode(), name)


def originals(file):
    return [one.original for one in file.entries]


@pytest.mark.parametrize("name", WITH_ALTERNATES)
def test_every_format_gives_the_same_entries(name):
    texts = originals(parse_faq(WITH_ALTERNATES[name], name))
    assert [(e.question, e.answer, *e.alternates) for e in texts] == FAQ
    assert {text.source for text in texts} == {""}


@pytest.mark.parametrize(
    ("name", "skipped"),
    [
        ("qnabot.json", "quiz.1"),
        ("qna-maker.tsv", "row 6"),
        ("rasa.yml", "affirm"),
        ("dialogflow.zip", "Fallback"),
    ],
)
def test_what_is_skipped_is_named(name, skipped):
    assert skipped in " ".join(parse_faq(WITH_ALTERNATES[name], name).notes)


@pytest.mark.parametrize("top", ["", "title,text\n", "Pergunta,Resposta\n"])
def test_other_headers_or_none(top):
    file = read(f"{top}Is it free?,It is.\n")
    assert file.entries == (entry("is-it-free", "Is it free?", "It is."),)
    (row,) = file.rows["is-it-free"]
    assert (row.columns, file.without_id) == ({"question", "answer"}, {"is-it-free"})


def test_yaml_values_stay_as_typed_and_aliases_work():
    file = read("- &a {id: 007, q: Open?, a: no}\n- {<<: *a, id: 1.10, q: Shut?}", "a.yml")
    assert file.entries == (entry("007", "Open?", "no"), entry("1.10", "Shut?", "no"))


def test_invisible_characters_are_dropped():
    (text,) = originals(read("q,a\n\x1b[32mIs\u200b it\xa0 cafe\u0301?\x1b[0m,Yes\xad."))
    assert (text.question, text.answer) == ("Is it café?", "Yes.")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("3\x964 days", "3-4 days"), ("don\x92t", "don’t"), ("\x805", "€5"), ("3\v4", "3\n4")],
)
def test_windows_punctuation_is_restored(typed, meant):
    assert (
        read(json.dumps([{"q": "How?", "a": typed}]), "a.json").entries[0].original.answer == meant
    )


def test_no_character_between_two_digits_joins_them():
    for code in (*range(0x2100), 0xD800, 0xFEFF, 0xFFFF):
        text = tidied(EntryText(*[f"7{chr(code)}9"] * 2))
        assert "79" not in (text.question, text.answer), code


@pytest.mark.parametrize("typed", ["3\x1e4", "3\xad4", "not\x01able", "3\ufffd4", "3â€“4"])
def test_a_character_that_may_stand_for_another_is_named(typed):
    with pytest.raises(InputError, match=r"row 2.*answer has.*U\+[0-9A-F]{4}"):
        read(f"q,a\nHow?,{typed} days")


def test_the_rest_can_be_imported_without_the_faulty_entries():
    data = b"q,a\nWhere?,Here.\nWhere?,There.\nWhen?,Now.\nWhy?,"
    with pytest.raises(FaultyRows, match=r'row 3 repeats the question of row 2 \("Where'):
        parse_faq(data, "a.csv")
    file = parse_faq(data, "a.csv", skip_faulty=True)
    assert [one.question for one in file.entries] == ["When?"]
    assert ["row 3" in file.notes[0], "row 5" in file.notes[1]] == [True, True]
    assert "a" in imported([entry("a", "Where?", "Far.")], file, replace=True)


def test_qna_makers_rows_without_ids_are_grouped_by_answer():
    rows = "".join(f"{q}\tOne.\\nTwo.\tEditorial\t\n" for q in ("How?", "In what way?"))
    (text,) = originals(read(f"Question\tAnswer\tSource\tMetadata\n{rows}", "a.tsv"))
    assert (text.phrasings, text.answer) == (("How?", "In what way?"), "One.\nTwo.")


def test_a_shared_wording_is_named_and_is_no_entrys_question():
    items = [{"qid": t, "t": t, "q": ["How long?", f"How long for {t}?"], "a": t} for t in "xy"]
    file = read(json.dumps({"qna": items}), "a.json")
    assert [text.phrasings for text in originals(file)] == [
        (f"How long for {topic}?", "How long?") for topic in "xy"
    ]
    assert 'x and y ("How long?")' in file.notes[0]


@pytest.mark.parametrize("root", ["", "bot/", "tests/"])
def test_a_rasa_projects_tests_are_not_read(root):
    held_out = "nlu: [{intent: faq/gone, examples: '- Held out?'}]"
    project = {"data/nlu.yml": RASA_NLU, "domain.yml": RASA_DOMAIN, "tests/a.yml": held_out}
    file = parse_faq(zipped({root + path: text for path, text in project.items()}), "a.zip")
    assert len(file.entries) == len(FAQ)


def test_dialogflow_gives_a_platforms_text_and_its_other_languages():
    messages = [
        {"lang": "en", "platform": "slack", "speech": ["Slack."]},
        {"lang": "en", "platform": "telegram", "speech": ["Yes."]},
        {"lang": "pt-br", "speech": "Sim."},
    ]
    agent = {
        "agent.json": {"language": "en", "supportedLanguages": ["pt-br"]},
        "intents/fee.json": {"responses": [{"messages": messages}]},
        "intents/fee_usersays_en.json": [{"data": [{"text": "Free?"}]}],
        "intents/fee_usersays_pt-br.json": [{"data": [{"text": "Grátis?"}]}],
    }
    (fee,) = parse_faq(zipped(agent), "a.zip").entries
    assert (fee.original.answer, fee.texts["pt"].answer) == ("Yes.", "Sim.")


def test_a_column_with_a_remark_gives_way_to_the_plain_one():
    file = read("Tema,Answer (old),Prompt,Answer\nCosts,No.,Free?,Yes.")
    assert file.entries == (entry("free", "Free?", "Yes.", topic="Costs"),)
    assert file.notes == ('Columns not read: "Answer (old)".',)


@pytest.mark.parametrize("answer", ["Hi {{name}}", "<b>Now</b>", "[here](https://example.org)"])
def test_markup_is_kept_and_pointed_out(answer):
    file = read(f"id,q,a\nhello,Hi?,{answer}")
    assert file.entries[0].original.answer == answer
    assert "markup" in file.notes[0]


LAUGHS = "a0: &a0 [ha]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "q,a\nOne?,\nTwo?,b\n,c", r"2 problems:\n.*row 2.*answer is empty.*\n.*row 4"),
        ("a.csv", "id,q,a\n1,One?,a\n1,Two?,b", 'row 3 repeats the id "1" of row 2'),
        ("a.csv", "q,a\nOne?,a\none,b", "row 3 repeats the question of row 2"),
        ("a.csv", "q,a\nOne?,#NAME?", "spreadsheet error"),
        ("a.csv", "q,a\nOne?," + "a" * 10_001, "10,001 characters"),
        ("a.csv", "question,answer\n", "no entries"),
        ("a.csv", "It is.,Is it free?\n", "second column"),
        ("a.csv", "Kysymys,Vastaus\nIs it free?,It is.", "no column named"),
        ("a.csv", "Is it free? Yes, always.\nBy bus? No, walk.", "sentences, not columns"),
        ("a.json", '[{"ask": "Free?", "answer": "Yes."}]', 'no item has "question". It has: "ask"'),
        ("a.odt", "x", "Cannot read .odt"),
        ("a.json", '[{"q": "a",}]', "line 1, column 12"),
        ("a.json", '{"q": "a", "q": "b", "a": "c"}', '"q" twice'),
        ("a.json", '{"name": "x"}', "holds no FAQ"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"data":' * 60 + "[{}]" + "}" * 60, "50 levels"),
        ("a.yml", "[" * 100_000, "nesting"),
        ("a.yml", "[" * 60 + "]" * 60, "50 levels"),
        ("a.yml", LAUGHS, "aliases are written out"),
        ("a.yml", "a: &a [*a]", "refers to nothing"),
        ("a.yml", "a:\n\tb: c", "line 2"),
        ("a.yml", RASA_NLU, 'no "responses" section'),
        ("a.zip", "not one", "damaged"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_names_the_place_and_the_cause(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, name)


def test_the_number_of_entries_is_limited(monkeypatch):
    monkeypatch.setattr(grouping, "MAX_ENTRIES", 2)
    assert len(read("q,a\n1,a\n2,a").entries) == 2
    with pytest.raises(InputError, match="more than 2 entries"):
        read("q,a\n1,a\n2,a\n3,a")


def test_one_text_cannot_be_multiplied_without_end():
    intents = range(300)
    project = {
        "nlu": [{"intent": f"i{n}", "examples": "- hi"} for n in intents],
        "rules": [{"steps": [{"intent": f"i{n}"}, {"action": "long"}]} for n in intents],
        "responses": {"long": [{"text": "a" * 1_000_000}]},
    }
    with pytest.raises(InputError, match="characters of text"):
        read(json.dumps(project), "a.json")


@pytest.mark.parametrize("name", WITH_ALTERNATES)
@settings(max_examples=40)
@given(st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(name, data):
    content = WITH_ALTERNATES[name]
    at = data.draw(st.integers(0, len(content)))
    damaged = content[:at] + data.draw(st.binary(max_size=3)) + content[at + 2 :]
    with suppress(InputError):
        assert not [fault for e in parse_faq(damaged, name).entries for fault in entry_faults(e)]


awkward = st.text("ab'\"=+-@,;|\t\n\r\\ é0.(", min_size=1, max_size=8) | st.text(max_size=8)
texts = st.builds(EntryText, awkward, awkward, st.tuples(awkward, awkward), awkward, awkward)
entries = st.builds(
    lambda id, text, by: Entry(id=id, language="en", texts={"en": text.reviewed_by(by)}),
    awkward.map(one_line),
    texts.map(tidied),
    st.sampled_from(["", "Dr Lee", "=1+1", "007", '"Ní", 1-2']),
)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
@settings(max_examples=50)
@given(st.lists(entries, min_size=3, max_size=8, unique_by=lambda one: one.id))
def test_an_export_reads_back_to_the_same_entries(name, drawn):
    valid = tuple(one for one in drawn if one.id and not any(entry_faults(one)))
    assume(valid)
    assert parse_faq(write_faq(valid, name), name).entries == valid


def test_alternates_too_long_for_one_cell_survive():
    long = entry("a", "Why?", "So.", tuple(f"{n} {'why ' * 50}so" for n in range(2_000)))
    assert parse_faq(write_faq([long], "a.xlsx"), "a.xlsx").entries == (long,)


def test_new_ids_are_readable_steady_and_unique():
    assert new_id("Où est l'hôpital?", ()) == "ou-est-lhopital"
    assert new_id("1-2?", ()) == "q-1-2"
    taken = []
    for _ in range(4):
        taken.append(new_id("Am I HIV+?", taken))
    assert len(set(taken)) == 4
    assert len(new_id("why " * 500, ())) < 60


def test_a_typed_entry_is_tidied_or_refused():
    typed = EntryText(" Why? ", "So. \r\nYes.", ("why", "How?\r\nhow", ""))
    assert tidied(typed) == EntryText("Why?", "So.\nYes.", ("How?",))
    assert [fault.cause for fault in text_faults(tidied(EntryText(" ", "\u200b")))] == [
        "the question is empty",
        "the answer is empty",
    ]


@pytest.mark.parametrize(("cell", "reviewed"), [("No", ""), ("not yet", ""), ("Dr Lee", "Dr Lee")])
def test_a_cell_that_denies_a_review_is_not_one(cell, reviewed):
    assert originals(read(f"q,a,reviewed\nWhy?,So.,{cell}"))[0].reviewed == reviewed


@pytest.mark.parametrize(("cell", "kept"), [("yes", "b"), ("TRUE", "b"), ("", "ab"), ("no", "ab")])
def test_the_retire_column_is_read(cell, kept):
    file = read(f"id,q,a,retire\na,Why?,So.,{cell}\nb,When?,Now.,")
    assert [row.retire for row in file.rows["a"]] == ["a" not in kept]
    assert ([one.id for one in file.entries], file.notes) == ([*kept], ())


def test_a_row_that_retires_needs_only_its_id():
    stored = [entry("a", "Why?", "So."), entry("b", "When?", "Now.")]
    assert imported(stored, read("id,q,a,retire\na,,,yes")) == {"b": stored[1]}


def test_two_rows_of_one_text_must_agree_on_retiring():
    with pytest.raises(InputError, match="only one says to retire it"):
        read("id,q,a,retire\na,Why?,So.,yes\na,How come?,So.,")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", "- question: Where?\n  answer: Go to door #2 at noon\n", "line 2: YAML drops"),
        ("a.csv", "Question,Answer (old),Final answer\nWhere?,Here.,There.\n", "columns 2 and 3"),
    ],
)
def test_a_file_that_could_lose_or_swap_an_answer_is_refused(name, content, cause):
    with pytest.raises(InputError, match=cause):
        parse_faq(content.encode(), name)
