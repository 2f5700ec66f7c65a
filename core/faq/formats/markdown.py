"""Markdown and plain text, as lines and tables."""

import re
from html import unescape
from typing import TYPE_CHECKING

from core.faq.cleaning import lines, visible
from core.faq.formats.blocks import MAX_LINE_LENGTH, Document, asks, refuse_losses
from core.faq.formats.web_page import BLOCK_TAGS, read_html
from core.tables.limits import refuse, refuse_over
from core.tables.signatures import unfenced

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_DOCUMENT_LENGTH = 1_000_000
_MAX_NESTING = 20
_UNREAD = re.compile(
    r"\A---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*){1,50}---\n|<!--(?s:.*?)(?:-->|\Z)"
    r"|(?m:^\[(?://|comment)\]: .*)"
)
# Anchors, pandoc's boxes and definitions, and the ">" of a quotation but not of "> 200 copies".
_LAYOUT = re.compile(
    r"(?m)\{:? ?(?:[#.]\w[^{}#\n]{0,200}|-)\}(?=[ #]*$)|^:::.*|^: +"
    r"|^ *>(?: *$| (?=[A-Z][a-z ]|[*#]))"
)
_TIGHT_HEADING = re.compile(r"(?m)^#{2,6}(?=[^\W\d])")
# A browser would hide "<your name>" as a tag that it does not know.
_NO_TAG = re.compile(
    rf"(?i)<(?!/?(?:{BLOCK_TAGS.pattern}|[abisu]|br|em|strong|span|su[bp]|del|img|font|code|tbody"
    r"|thead|style|script)(?: ?/?>| [\w-]+=| open| hidden)|[a-z]+:\S|[\w.]+@)"
)
# The stars of a code such as *120*5# or a sum such as 2*3 are not emphasis.
_STARS = re.compile(r"\\\*|(?<!(?<!\*)\*)\*#?\d[\w*]{0,40}(?:#|(?<=\d)\*(?!\*))|(?<=\w)\*(?=[\w#])")
_STAR, _LESS = "\ufdd0", "\ufdd1"  # noncharacters, which stand in while Markdown is parsed
_TAG = re.compile(r"</?[A-Za-z][^<>\n]*>")
_SYNTAX = re.compile(
    r"(?m)^[ *+-]*\d+[.)](?= |$)|!\[[^][]*\]|(?<=\])(?:\((?:[^()\n]|\([^()\n]*\))*+\)|\[[^][]*\])"
    r"|^ *(?:```|~~~)[\w-]*$|^ *\[[^][]*\]: *<?(?:\w+:|[#/]|www).*"
)


def prepared(text: str, name: str) -> str:
    """Cleaned first, as a no-break space after "##" would hide a heading."""
    refuse_over(name, len(text), MAX_DOCUMENT_LENGTH, "characters")
    text = visible(text)
    refuse_over(name, max(map(len, lines(text))), MAX_LINE_LENGTH, "characters in one line")
    return unfenced(text) if text.lstrip().startswith("```") else text


def read_text(text: str, name: str) -> Document:
    document = Document(name)
    for number, line in enumerate(lines(prepared(text, name)), 1):
        if line.strip("-=_* "):
            document.add(f"line {number}", line)
    return document


def read_markdown(text: str, name: str) -> Document:
    from markdown_it import MarkdownIt

    document = Document(name)
    text = _without_comments("\n".join(lines(prepared(text, name))), document)
    text = _LAYOUT.sub("", _TIGHT_HEADING.sub(r"\g<0> ", text))
    text = _STARS.sub(lambda stars: stars[0].lstrip("\\").replace("*", _STAR), text)
    text = _NO_TAG.sub(_LESS, text)
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": _MAX_NESTING + 2})
    # An indented line is no program, and Markdown inside HTML is still Markdown.
    tokens = parser.enable("table").disable(["blockquote", "code", "html_block"]).parse(text)
    refuse_over(name, max((t.level for t in tokens), default=0), _MAX_NESTING, "levels of nesting")
    _keep_as_typed(tokens)
    html = parser.renderer.render(tokens, parser.options, {})
    html = html.replace(_STAR, "*").replace(_LESS, "&lt;")
    source = _TAG.sub("", _SYNTAX.sub(_line_breaks, text)).replace(_STAR, "*").replace(_LESS, "<")
    numbered = ((f"line {n}", unescape(line)) for n, line in enumerate(source.split("\n"), 1))
    # ASCII punctuation may be markup, so it is not compared.
    refuse_losses(name, numbered, unescape(_TAG.sub("", html)), r"[^\s!-/:-@[-`{-~]+")
    return read_html(html, document)


def _line_breaks(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _without_comments(text: str, document: Document) -> str:
    number, counted = 1, 0
    for found in _UNREAD.finditer(text):
        number, counted = number + text.count("\n", counted, found.start()), found.start()
        if found[0].startswith("<!--") and not found[0].endswith("-->"):
            refuse(document.name, [f"the comment that starts in line {number} has no closing -->."])
        document.leave_out("comments and front matter", f"line {number}", found[0])
    return _UNREAD.sub(_line_breaks, text)


def _keep_as_typed(tokens: list["Token"]) -> None:
    """Line numbers, list labels, and "---" that was meant as a line and not to make a heading."""
    has_hashes = any(token.markup == "##" for token in tokens)
    for at, token in enumerate(tokens):
        if token.map:
            token.attrSet("data-line", token.map[0] + 1)
        if token.type == "list_item_open":
            token.attrSet("data-label", token.info + token.markup.replace("*", "-"))
        elif token.type == "heading_open" and token.markup == "-":
            words = tokens[at + 1].content
            if "\n" in words or (not asks(words) and (has_hashes or words.endswith((".", "!")))):
                token.tag = tokens[at + 2].tag = "p"
