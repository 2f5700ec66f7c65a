"""Word files, built from XML."""

import io
import zipfile

from core.faq.files import parse_faq

STYLES = """<w:style w:styleId="H1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="H2"><w:name w:val="heading 2"/></w:style>
<w:style w:styleId="Ask"><w:name w:val="Ask"/><w:basedOn w:val="H2"/></w:style>
<w:style w:styleId="Toc"><w:name w:val="toc 2"/></w:style>
<w:style w:styleId="Maths"><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr></w:style>
<w:style w:styleId="Greek"><w:basedOn w:val="Maths"/></w:style>
<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Draft"><w:basedOn w:val="Secret"/></w:style>"""
LISTS = {  # each level's format, label, start and font
    "steps": [
        ("decimal", "%1.", 1, ""),
        ("lowerLetter", "%2)", 1, ""),
        ("decimal", "%1.%2.%3", 1, ""),
    ],
    "weeks": [("upperRoman", "Week %1:", 2, "")],
    "dots": [("bullet", "\uf0b7", 1, "Symbol")],
    "crosses": [("bullet", "\uf0fb", 1, "Wingdings")],
}
RESTARTED = """<w:num w:numId="steps again"><w:abstractNumId w:val="steps"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"""


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, style=""):
    runs = content if content.startswith("<") else run(content)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def item(content, kind, depth=0, more=""):
    numbered = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{kind}"/></w:numPr>{more}'
    return paragraph(content).replace("</w:pPr>", f"{numbered}</w:pPr>")


def _list(kind):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{form}"/><w:lvlText w:val="{label}"/>'
        f'<w:start w:val="{start}"/><w:rPr><w:rFonts w:ascii="{font}"/></w:rPr></w:lvl>'
        for depth, (form, label, start, font) in enumerate(LISTS[kind])
    )
    return (
        f'<w:abstractNum w:abstractNumId="{kind}">{levels}</w:abstractNum>'
        f'<w:num w:numId="{kind}"><w:abstractNumId w:val="{kind}"/></w:num>'
    )


def _relationships(**targets):
    links = (f'<Relationship Id="{k}" Type="urn:r/{k}" Target="{v}"/>' for k, v in targets.items())
    return f"<Relationships>{''.join(links)}</Relationships>"


def docx(body, prologue="", suffix=""):
    numbering = "".join(map(_list, LISTS)) + RESTARTED
    parts = {"document": f"<w:body>{body}</w:body>", "styles": STYLES, "numbering": numbering}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for part, inner in parts.items():
            xml = f'{prologue}<w:{part} xmlns:w="urn:w">{inner}</w:{part}>'
            archive.writestr(f"word/{part}{suffix}.xml", xml)
        main = f"document{suffix}.xml"
        archive.writestr("_rels/.rels", _relationships(officeDocument=f"/word/{main}"))
        others = _relationships(styles=f"styles{suffix}.xml", numbering=f"numbering{suffix}.xml")
        archive.writestr(f"word/_rels/{main}.rels", others)
    return content.getvalue()


def read(text, name):
    return parse_faq(docx(text) if name.endswith(".docx") else text.encode(), name)
