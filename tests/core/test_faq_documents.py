import shutil
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from core.errors import InputError
from core.faq.files import parse_faq, read_faq, write_faq
from core.faq.formats import word
from core.faq.rows import cells_of
from tests.content import edited, entry, translated
from tests.core.word_files import docx, item, paragraph, read, run, table

PAIRS = [("Can I renew a book?", "Yes, twice."), ("Is there a café?", "Upstairs, until 3.")]


EMOJI = '<w:symEx w:char="1F6AB"/>'
LINK, LINKED = r'HYPERLINK "https://example.org" \t "_blank"', "1 here (https://example.org) 2"


def either(choice, fallback=""):
    parts = f"<w:Choice>{choice}</w:Choice><w:Fallback>{fallback}</w:Fallback>"
    return f"<w:AlternateContent>{parts}</w:AlternateContent>"


def each(pattern):
    return "".join(pattern.format(q=q, a=a, n=n) for n, (q, a) in enumerate(PAIRS, 1))


DOCUMENTS = {
    "headings.md": "---\ntitle: FAQ\n---\n# Any questions?\nHello.\n" + each("## {n}. {q}\n{a}\n"),
    "pasted.md": each("##\xa0{q}\0\n{a}\n"),
    "tight.md": "```markdown\n" + each("##{q}\n{a}\n") + "```",
    "underlined.md": each("{q}\n---\n\n{a}\n\n"),
    "bold.md": "# Library\n## Visits\n" + each("**{q}**\n{a}\n\n"),
    "bold list.md": each("{n}. **{q}** {a}\n"),
    "labels.md": each("**Q:** {q}\n\n**A:** {a}\n\n---\n\n"),
    "details.md": each("<details>\n<summary>{q}</summary>\n\n{a}\n</details>\n"),
    "table.md": "# FAQ\n\nQuestion | Answer\n:--|--\n" + each("**{q}** | {a}\n"),
    "other header.md": "| You ask | We say |\n|--|--|\n" + each("| {q} | {a} |\n"),
    "table.txt": "| Q | A |\n|---|---|\n" + each("| {q} | {a} |\n"),
    "one line.txt": "Library FAQ\n\n" + each("{n}) {q} {a}\r\n"),
    "dashes.txt": each("- {q} - {a}\n"),
    "two lines.txt": each("{q}\n{a}\n\n"),
    "labels.txt": each("Q{n}. {q}\nA{n}. {a}\n"),
    "labels on one line.txt": each("Q: {q} A: {a}\n"),
    "tabs.txt": each("{q}\t{a}\n"),
    "commas.txt": each('{q},"{a}"\n'),
    "json.txt": each('{{"q": "{q}", "a": "{a}"}}\n'),
    "fenced.jsonl": "```json\n" + each('{{"q": "{q}", "a": "{a}"}}\n') + "```\n",
    "bot.qna": each("> Note\n# ? {q}\n**Filters:**\n- a = b\n```markdown\n{a}\n```\n"),
    "headings.docx": each(paragraph("{q} {n}", "Toc") + paragraph("{q}", "Ask") + paragraph("{a}")),
    "bold.docx": each(paragraph(run("{q}", "<w:b/>") + run(" {a}"))),
    "plain.docx": paragraph("Library", "H1") + each(paragraph("{q}") + paragraph("{a}")),
    "table.docx": table(["Library"], ["Question", "Answer"], *PAIRS),
    "bare table.docx": table(*PAIRS),
    "anchors.md": each("- [{q}](#q{n})\n") + each("\n## {q} {{#q{n}}}\n> {a}\n\n[Top](#top)\n"),
    "contents.md": each("{n}. {q}\n") + each("\n## {q}\n{a}\n"),
    "introduced table.docx": paragraph("Library", "H1") + paragraph("Hello.") + table(*PAIRS),
    "definitions.md": each("::: faq\n{q}\n:   {a}\n:::\n\n"),
    "nested.md": each("* **{q}**\n    * {a}\n"),
    "label above.txt": each("Question {n}\n{q}\nAnswer\n{a}\n"),
    "lettered.docx": each(item("{q}", "steps") + item("{a}", "steps", 1)),
    "responses.docx": each(item("Question: {q}", "dots") + item("Response: {a}", "dots")),
    "all bold.docx": each(item(run("{q} {a}", "<w:b/>"), "steps")),
    "one column.docx": table(*([text] for pair in PAIRS for text in pair)),
    "label column.docx": each(table(["Q", "{q}"], ["A", "{a}"])),
    "headings.html": "<nav>Lost?</nav><script>'Why?'</script>" + each("<h3>{q}</h3><p>{a}"),
    "details.htm": each("<details><summary>{q} +</summary>{a}</details>") + "<footer>Us</footer>",
    "terms.html": "<div><dl>" + each("<dt>{q}<dd>{a}") + "</dl></div><p>All rights reserved.",
    "accordion.html": "<style>.a {display: none}</style>"
    + each("<button>{q}<i class=icon>v</i></button><div class=a>{a}</div>"),
    "toggles.html": each("<div><a href='#a{n}'>{q}</a><div id=a{n} hidden>{a}</div></div>"),
    "table.html": "<table>" + each("<tr><td>{q}<td>{a}") + "<tr hidden><td>Old?<td>Gone.",
    "numbered table.docx": table(*([str(n), *pair] for n, pair in enumerate(PAIRS))),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_layout_gives_the_same_entries(name):
    entries = read(DOCUMENTS[name], name).entries
    assert [(*e.phrasings, e.original.answer) for e in entries] == PAIRS


def test_headings_above_questions_are_topics_and_those_below_are_part_of_the_answer():
    text = "# FAQ\n## Loans\nIntro.\n### How?\nSo.\n#### Steps\n3. Ask\n4. Go\n### Fines\nNone."
    file = read(text, "a.md")
    assert [(e.topic, e.question, e.original.answer) for e in file.entries] == [
        ("Loans", "How?", "So.\nSteps\n3. Ask\n4. Go"),
        ("Loans", "Fines", "None."),
    ]
    assert 'line 1 ("FAQ"), line 3 ("Intro.")' in file.notes[0]


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("Do **not** stop.", "Do not stop."),
        ("Take 2*3*4 mg", "Take 2*3*4 mg"),
        ("Take ~~2~~1", "Take ~~2~~1"),
        ("Dial *120*5#", "Dial *120*5#"),
        ("Dial **21*5#, take **2** now", "Dial **21*5#, take 2 now"),
        ("Dial *150*JOIN# or *#62#, *not* 7", "Dial *150*JOIN# or *#62#, not 7"),
        ("**Dial *150#** or `*1*2#`", "Dial *150# or *1*2#"),
        ("Dial \\*150\\*1\\#", "Dial *150*1#"),
        ("Dial *150*<your PIN>#", "Dial *150*<your PIN>#"),
        ("Dial *150*1*amount*PIN#", "Dial *150*1*amount*PIN#"),
        ("Send JOIN <name> if <5 & >2", "Send JOIN <name> if <5 & >2"),
        ("One <!-- or\n\ntwo -->a day", "One\na day"),
        ("10<sup>3</sup> &amp; <del>2</del>1", "10³ & 1"),
        ("See [this][1].\n\n[1]: https://example.org", "See this (https://example.org)."),
        ("Write to <a@example.org>", "Write to a@example.org"),
        ("See https://example.org/a_b_c?d=1.", "See https://example.org/a_b_c?d=1."),
        ("```\nOne\nTwo\n```", "One\nTwo"),
        ("- 1. Wash\n- [ ] Dry", "- 1. Wash\n- [ ] Dry"),
        ("> 200 is high", "> 200 is high"),
        ("See [the map](https://example.org/m).", "See the map (https://example.org/m)."),
        ("1<br>2", "1\n2"),
        ("Age|Dose\n-|-\n5|1", "Age | Dose\n5 | 1"),
    ],
)
def test_markdown_says_the_same_as_plain_text(written, sent):
    assert read(f"## How?\n\n{written}", "a.md").entries[0].original.answer == sent


@pytest.mark.parametrize(
    ("middle", "sent"),
    [
        ("<w:r><w:noBreakHyphen/></w:r>", "1-2"),
        ("<w:r><w:tab/></w:r>", "1 2"),
        ("<w:r><w:br/></w:r>", "1\n2"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>', "1≥2"),
        (run("m", '<w:rFonts w:ascii="Symbol"/>'), "1µ2"),
        (run("3", '<w:vertAlign w:val="superscript"/>'), "1³2"),
        (f"<w:del>{run(' or ')}</w:del><w:ins>{run(' to ')}</w:ins>", "1 to 2"),
        (run("m", '<w:rStyle w:val="Greek"/>'), "1µ2"),
        (run("³", '<w:rFonts w:ascii="Arial" w:hAnsi="Symbol"/>'), "1≥2"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FB"/></w:r>', "1✗2"),
        (f"<w:r>{either('<w:new/>', '<w:t>⛔</w:t>')}</w:r>", "1⛔2"),
        (f"<w:r>{either(EMOJI)}</w:r>", "1🚫2"),
        ('<w:r><w:br w:type="page"/></w:r>', "1\n2"),
        (run("0", '<w:rStyle w:val="Secret"/>') + run("-"), "1-2"),
        (run("-", '<w:rStyle w:val="Secret"/><w:vanish w:val="0"/>'), "1-2"),
        (f"<w:sdt><w:sdtContent>{run('-')}</w:sdtContent></w:sdt>", "1-2"),
        (f"<w:moveFrom>{run('0')}</w:moveFrom><w:moveTo>{run('-')}</w:moveTo>", "1-2"),
        (f'<w:fldSimple w:instr="REF x">{run("-")}</w:fldSimple>', "1-2"),
        (f"<w:fldSimple w:instr='{LINK}'>{run(' here')}</w:fldSimple>{run(' ')}", LINKED),
        (run(" or", "<w:strike/>") + run(" to "), "1 to 2"),
    ],
)
def test_word_says_what_it_shows(middle, sent):
    body = paragraph("How?", "H1") + paragraph(run("1") + middle + run("2"))
    assert read(body, "a.docx").entries[0].original.answer == sent


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "We open at 8, most days.\nParking is free, too.", "which of its lines"),
        ("a.txt", "Free? Yes.\nFar? No, it is\nnext door.", "line 2.*start of the answer"),
        ("a.md", "| Drug | Dose |\n|-|-|\n| A | Take one. |", "which of its lines"),
        ("a.md", "| Q | A |\n|-|-|\n| How? | This | or that |", "line 3.*or that.*would be lost"),
        ("a.md", "| Q | A |\n|-|-|\n| How? | This | ⛔ |", "line 3.*would be lost"),
        ("a.md", "## How?\n## Why?\nSo.", "line 1.*answer is empty"),
        ("a.md", "- " * 30 + "How? So.", "levels of nesting"),
        ("a.md", "a" * 1_000_001, "1,000,000 characters"),
        ("a.qna", "# ? How\n```\nSo.", "line 2 has no closing"),
        ("a.docx", paragraph("A letter."), "which of its lines"),
        ("a.docx", table(["How?", run("1") + "<w:oMath/>"]), "unreadable symbol"),
        ("a.docx", table(["How?", run("1") + "<w:r><w:novelty/></w:r>"]), "unreadable symbol"),
        ("a.docx", table([run("1") + "<w:oMath/>" + run("?"), "So."]), "unreadable symbol"),
        ("a.docx", paragraph(f"<w:bdo>{run('Never')}</w:bdo>"), "paragraph 1.*Never.*be lost"),
        ("a.docx", paragraph("How?", "H1") + "<w:altChunk/>", "embedded document"),
        ("a.md", "## How?\nSo.\n\n[Warning]: never\n", "line 4.*never.*be lost"),
        ("a.md", "## How?\nSo. <!-- Old\n## Why?\nSo.", "line 2 has no closing"),
        ("a.txt", "Q. How?\nA.\nQ. Why?\nA. So.", "How.*answer is empty"),
        ("a.html", "<script>load()</script>", "has no text"),
        ("a.html", "<div>" * 300, "levels of nesting"),
        ("a.html", "<div>" * 300_000, "levels of nesting"),
        ("a.docx", "<w:p>", "damaged"),
        ("a.docx", "<w:sdt>" * 60 + "</w:sdt>" * 60, "levels of nesting"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_cause(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, name)


def test_a_word_document_cannot_swell(monkeypatch):
    with pytest.raises(InputError, match="damaged"):
        parse_faq(docx(table(["How?", "&a;"]), '<!DOCTYPE d [<!ENTITY a "So.">]>'), "a.docx")
    monkeypatch.setattr(word, "MAX_ELEMENTS", 10)
    with pytest.raises(InputError, match="more than 10 XML elements"):
        read(table(*PAIRS), "a.docx")


@settings(max_examples=300)
@given(st.sampled_from(list(DOCUMENTS)), st.data())
def test_a_damaged_document_is_read_or_refused_but_never_crashes(name, data):
    text = DOCUMENTS[name]
    at = data.draw(st.integers(0, len(text)))
    damaged = text[:at] + data.draw(st.text("\n|*#?`-1 ", max_size=3)) + text[at + 3 :]
    with suppress(InputError):
        assert all(e.original.answer for e in read(damaged, name).entries)


@pytest.fixture(scope="module")
def libreoffice(tmp_path_factory):
    program = shutil.which("soffice") or pytest.skip("LibreOffice is not installed")
    profile = tmp_path_factory.mktemp("libreoffice").as_uri()

    def save_as(source, kind, *options):
        folder = source.parent / "saved"
        command = [program, f"-env:UserInstallation={profile}", "--headless", *options]
        command += ["--convert-to", kind, "--outdir", folder, source]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return folder / f"{source.stem}.{kind.partition(':')[0]}"

    return save_as


@pytest.mark.parametrize(
    ("exported", "options"), [("xlsx", []), ("csv", ["--infilter=CSV:44,34,76"])]
)
def test_an_export_survives_libreoffice(libreoffice, tmp_path, exported, options):
    dose = entry("007", "How many?", "1", ("=dose", "Café?"))
    entries = [
        edited(translated(dose, "sw", "Ngapi?", "Vidonge 1–2."), answer="1-2"),
        entry("b", "Steps?", '- Wash\n- Say "hi"', reviewed="2026-03-01", former_ids=("3-4",)),
    ]
    source = tmp_path / f"faq.{exported}"
    source.write_bytes(write_faq(entries, source.name))
    saved = read_faq(libreoffice(source, "xlsx", *options))
    assert [*map(cells_of, saved)] == [*map(cells_of, entries)]


def test_a_sheet_formatted_in_libreoffice(libreoffice, tmp_path):
    raised, struck = InlineFont(vertAlign="superscript"), InlineFont(strike=True)
    answer = ["Under 10", TextBlock(raised, "3"), " per ml, ", TextBlock(struck, "2"), "1 test"]
    book = Workbook()
    book.active.append(["How low?", CellRichText(answer)])
    book.save(tmp_path / "faq.xlsx")
    (one,) = read_faq(libreoffice(tmp_path / "faq.xlsx", "xlsx"))
    assert one.original.answer == "Under 10³ per ml, 1 test"


def test_a_document_saved_by_libreoffice(libreoffice, tmp_path):
    source = tmp_path / "faq.html"
    source.write_text(
        "<h1>Library</h1><h2>Loans</h2><h3>How do I renew?</h3><p>Within 10<sup>2</sup> days:"
        '<ol><li>Sign in<li>Open <a href="https://example.org/a">loans</a></ol><ul><li>Or call</ul>'
        "<h2>Visits</h2><table><tr><th>Question<th>Answer<tr><td>Lift?<td rowspan=2><p>Yes.<p>Ask."
        "<tr><td>Ramp?</table>"
    )
    saved = libreoffice(source, "docx:MS Word 2007 XML", "--infilter=HTML (StarWriter)")
    steps = "Within 10² days:\n1. Sign in\n2. Open loans (https://example.org/a)\n- Or call"
    assert [(e.topic, e.question, e.original.answer) for e in read_faq(saved)] == [
        ("Loans", "How do I renew?", steps),
        ("Visits", "Lift?", "Yes.\nAsk."),
        ("Visits", "Ramp?", "Yes.\nAsk."),
    ]


@pytest.mark.parametrize(
    ("name", "content", "answer"),
    [
        ("a.md", "## Dose?\nOne.\n\nNever two\n---\n## Open?\nYes.\n---\n", "One.\nNever two"),
        ("a.md", "**Dose?**\nOne a day\n---\n**Open?**\nYes.\n", "One a day"),
        ("a.md", "### Dose?\nOne.\n\nVisits\n------\n### Open?\nYes.\n", "One."),
        ("a.md", "## Dose?\n+ 2 if sick\n## Open?\nYes.\n", "+ 2 if sick"),
        ("a.md", "- **Dose?**\n\nTake:\n- one\n- **Open?**\n\nYes.\n", "Take:\n- one"),
        ("a.qna", "# ? Dose?\n```One.```\n# ? Open?\n```markdown\nYes.```\n", "One."),
        (
            "a.tsv",
            "Question\tAnswer\tSource\nDose?\tOne.\\nDaily.\tEditorial\n"
            "How many?\tOne.\\nDaily.\tEditorial\nOpen?\tYes.\tfaq.pdf\n",
            "One.\nDaily.",
        ),
    ],
)
def test_marks_in_an_answer_neither_cut_nor_change_it(name, content, answer):
    entries = parse_faq(content.encode(), name).entries
    assert [(e.question, e.original.answer) for e in entries] == [
        ("Dose?", answer),
        ("Open?", "Yes."),
    ]


@pytest.mark.parametrize(
    ("answer", "note"),
    [
        ("One.\n## Never take two\n## Visits", "Never take two"),
        ("~~Two.~~ One.", "markup"),
    ],
)
def test_text_that_may_be_misread_is_named(answer, note):
    content = f"# FAQ\n## Dose?\n{answer}\n## Open?\nYes.\n"
    assert note in " ".join(parse_faq(content.encode(), "a.md").notes)


DELETED = '<w:rPr><w:del w:id="1"/></w:rPr>'


@pytest.mark.parametrize(
    ("items", "sent"),
    [
        (item("Rest", "weeks") + item("Walk", "weeks"), "Week II: Rest\nWeek III: Walk"),
        (item("Rest", "weeks"), "Week II: Rest"),
        (item("A", "steps") + item("B", "steps", 1) + item("C", "steps", 2), "1. A\na) B\n1.a.1 C"),
        (item("A", "steps") + item("B", "steps again"), "1. A\n1. B"),
        (item("Share", "crosses") + item("Wash", "dots"), "✗ Share\n- Wash"),
        (
            item("A", "steps") + item("<w:del/>", "steps", 0, DELETED) + item("B", "steps"),
            "1. A\n2. B",
        ),
        (
            item("Take ", "steps", 0, DELETED) + item("one", "steps") + item("B", "steps"),
            "1. Take one\n2. B",
        ),
    ],
)
def test_word_lists_have_the_labels_that_the_page_shows(items, sent):
    assert read(paragraph("How?", "H1") + items, "a.docx").entries[0].original.answer == sent


def test_the_parts_of_a_word_file_may_have_other_names():
    body = paragraph("How?", "H1") + paragraph(run("5 ") + run("m", '<w:rStyle w:val="Greek"/>'))
    assert parse_faq(docx(body, suffix="7"), "a.docx").entries[0].original.answer == "5 µ"


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        (
            '5 <span style="font-family: Symbol">m</span>g, 6 <font face=Symbol>m</font>g',
            "5 µg, 6 µg",
        ),
        ('<img alt="⛔" src=a.png> Stop', "⛔ Stop"),
        ("<span aria-hidden=true>⛔</span> Stop", "⛔ Stop"),
        ("<ol type=A start=2><li>Wash<li value=5><p>Dry</ol>", "B. Wash\nE. Dry"),
        ("Take\n  <b>one</b> <i> now</i>.<br>Rest.", "Take one now.\nRest."),
        (
            'Call <a href="tel:116">us</a> or see <a href="#b">below</a>.',
            "Call us (tel:116) or see below.",
        ),
        ("<table><tr><td>5 kg<td rowspan=2>1<tr><td>9 kg</table>", "5 kg | 1\n9 kg | 1"),
        ("5 <span style='font: 12pt Symbol'>m</span>g", "5 µg"),
        ("<a href=tel:116>Call </a><a href=tel:116><b>us</b></a>", "Call us (tel:116)"),
        ("<dl><dt>Child<dd>Half</dl>", "Child\nHalf"),
    ],
)
def test_a_web_page_says_what_it_shows(written, sent):
    assert read(f"<h2>How?</h2>{written}", "a.html").entries[0].original.answer == sent


@pytest.mark.parametrize(
    ("name", "unsent"),
    [
        ("a.docx", paragraph("Wait a year.", "Draft")),
        (
            "a.docx",
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{paragraph('Wait a year.')}</w:sdt>",
        ),
        ("a.docx", paragraph(f"<w:r><w:pict>{paragraph('Wait a year.')}</w:pict></w:r>")),
        ("a.md", "<!--\n## When?\nWait a year.\n-->\n"),
        ("a.md", "[//]: # (Wait a year.)\n"),
        ("a.html", "<p hidden>Wait a year.</p>"),
        ("a.html", "<style>.old {text-decoration: line-through}</style><p class=old>Wait a year."),
    ],
)
def test_text_that_is_left_out_is_named(name, unsent):
    around = {
        "a.docx": paragraph("How?", "H1") + "{}" + paragraph("Now."),
        "a.md": "## How?\n{}Now.",
        "a.html": "<h2>How?</h2>{}<p>Now.",
    }
    file = read(around[name].format(unsent), name)
    assert [e.original.answer for e in file.entries] == ["Now."]
    assert "Wait a year." in " ".join(file.notes)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("## Fees?\nNone.\n\nParking?\n\nBehind.\n## Lift?\nYes.", "line 4.*Parking"),
        ("## Fees?\nNone. Is there parking? Behind.\n## Lift?\nYes.", "line 2.*parking"),
        ("## Fees?\nNone.\n- Parking? Behind.\n- Bus? No.\n## Lift?\nYes.", "line 3.*Parking"),
        ("## Fees?\nNone.\n\n**Late?** Pay 2.\n## Lift?\nYes.", "line 4.*Late"),
        ("**Fees?**\nNone.\n**Is there parking**\nBehind.\n**Lift?**\nYes.", "line 3.*parking"),
        ("Fees?\nNone.\nIs there parking\nBehind.\nLift?\nYes.", "line 3.*parking"),
        ("**Library news**\n**Fees?**\nNone.\n**Pay now**\n**Lift?**\nYes.", "line 4.*Pay now"),
        ("**Fees?**\nNone.\n#### Late\nPay 2.\n\n**Lift?**\nYes.", "line 3.*Late"),
        ("Q: Fees?\nA: None.\nTell me of parking.\nA: Behind.", "line 4.*Behind"),
        ("Fees?\nNone.\nWhat if my\nbook is wet?\nDry it.", "line 3.*What if my"),
        ("## Fees?\nNone.\n## Parking? Behind.\n## Lift?\nYes.", "line 3.*Parking"),
        ("## Fees?\nSee:\n\nWho|Fee\n-|-\nChild?|0\nAdult?|2", "table 1"),
        ("1. Fees? None.\n2. Lift? Yes.\n3. Parking is behind.", "line 3.*Parking"),
        ("**Fees**\nNone.\n**Parking**\nBehind.\n**Lift?**\nYes.", "line 1.*Fees"),
        ("1. **Fees?** None.\n2. **Lift**: Yes.", "line 2.*Lift"),
        ("Parking?\nBehind.\n## Fees?\nNone.\n## Lift?\nYes.", "line 1.*Parking"),
        ("## Fees?\nNone.\n# Parking?\nBehind.\n## Lift?\nYes.", "line 3.*Parking"),
        ("1. Fees?\n1. Ask\n2. Pay\n2. Parking\nBehind.\n3. Lift?\nYes.", "line 4.*Parking"),
        ("Loans\nFees?\nNone.\nPart 2\nLift?\nYes.", "line 4.*Part 2"),
        ("## Fees?\nNone.\n## Lift?\nYes.\n\n© The library", "line 6.*footer"),
        ("We lend.\nWe print.\nWe teach.\n## Fees?\nNone.", "line 1.*most of the document"),
    ],
)
def test_a_line_that_may_be_misread_stops_the_import(text, shown):
    with pytest.raises(InputError, match=f"(?s){shown}.*in the console"):
        read(text, "a.md")


@pytest.mark.parametrize(
    "answer",
    [
        "Lost it? Tell us.",
        "Tell us. Shall we call you?",
        'Ask "Is it due?" at the desk.',
        "Check:\n- Is it wet?\n- Is it torn?\nThen tell us.",
        "Answer these:\n1. Wet? Dry it.\n2. Torn? Tape it.",
    ],
)
def test_an_answer_may_ask_its_reader(answer):
    entries = read(f"## Fees?\n{answer}\n## Lift?\nYes.", "a.md").entries
    assert [e.original.answer for e in entries] == [answer, "Yes."]


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        (
            "1. Fees?\nNone.\n2. Parking\nBehind.\n3. Lift?\nYes.",
            ["|Fees?|None.", "|Parking|Behind.", "|Lift?|Yes."],
        ),
        (
            "LOANS\nFees?\nNone.\nVISITS\nLift?\nYes.",
            ["LOANS|Fees?|None.", "VISITS|Lift?|Yes."],
        ),
        (
            "Fraga: Fees?\nSvar: No.\nFraga: Bus?\nSvar: 4.\nFraga: Lift?\nSvar: Yes.",
            ["|Fees?|No.", "|Bus?|4.", "|Lift?|Yes."],
        ),
        ("Q: Fees?\nPick one.\nA. Cash\nB. Card", ["|Fees?|Pick one.\nA. Cash\nB. Card"]),
        (
            "".join(f"{q}?\nAdults: 2.\nChildren: 1.\n" for q in "XYZ"),
            [f"|{q}?|Adults: 2.\nChildren: 1." for q in "XYZ"],
        ),
        ("Q: Fees? I am poor.\nA: None.", ["|Fees? I am poor.|None."]),
        (
            "May I bring the books that I borrowed last year back to any\nbranch?\nYes.",
            ["|May I bring the books that I borrowed last year back to any branch?|Yes."],
        ),
    ],
)
def test_numbers_labels_and_capitals_show_the_questions_of_plain_text(text, entries):
    assert [
        f"{e.topic}|{e.question}|{e.original.answer}" for e in read(text, "a.txt").entries
    ] == entries


def test_a_table_of_two_columns_needs_no_question_marks():
    entries = read(table(["Hours", "From 8."], ["Fees", "None."]), "a.docx").entries
    assert [e.question for e in entries] == ["Hours", "Fees"]


def test_an_amount_is_not_taken_for_the_number_of_its_question():
    entries = read("## 2.5 Euros a day?\nYes.\n## Lift?\nNo.", "a.md").entries
    assert entries[0].question == "2.5 Euros a day?"
