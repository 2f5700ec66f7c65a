"""HTML as lines and tables. Word and Markdown are turned into HTML, and come this way too."""

import re
from dataclasses import replace
from itertools import accumulate, chain

from selectolax.lexbor import LexborHTMLParser, LexborNode

from core.faq.formats.blocks import INDENT, LIST_MARKER, MAX_LINE_LENGTH, Block, Document, asks
from core.faq.formats.list_numbers import integer, written
from core.faq.formats.page_styles import Style, declarations, inherited, unread_parts
from core.faq.formats.symbol_fonts import UNKNOWN, in_font
from core.tables.header import Line
from core.tables.limits import refuse_over
from core.tables.scripts import aligned

MAX_ELEMENTS = 1_000_000
_MAX_DEPTH = 200
_MAX_COLUMNS = 63  # Word's own limit
BLOCK_TAGS = re.compile(
    r"p|div|h\d|[oud]l|li|d[td]|t[rdh]|table|caption|details|summary|section|article|aside"
    r"|header|main|blockquote|pre|hr|figure|figcaption|address|center|fieldset|legend|button"
)
_CONTAINERS = ("div", "section", "article", "main")
_NESTING_TAG = re.compile(r"(?i)<(/?)(?:div|section|article|blockquote|details|[oud]l|table)\b")
_ICON_AFTER_QUESTION = re.compile(r"(?<=\?)\s*[+−×▼▾▸›⌄¶#🔗-]\s*$")


def read_html(html: str, document: Document) -> Document:
    refuse_over(document.name, html.count("<") - html.count("</"), MAX_ELEMENTS, "HTML elements")
    # The parser slows down with depth, so an estimate comes first.
    depths = accumulate(-1 if closes else 1 for closes in _NESTING_TAG.findall(html))
    refuse_over(document.name, max(depths, default=0), 10 * _MAX_DEPTH, "levels of nesting")
    page = LexborHTMLParser(html)
    reader = _Reader(document, declarations(page, document.name), unread_parts(page))
    page.strip_tags(["script", "style", "template", "noscript"])
    if page.body:
        reader.read(page.body, Style(), 0)
        reader.end_line()
    return document


class _Reader:
    def __init__(
        self, document: Document, css: dict[int, dict[str, str]], unread: dict[int, str]
    ) -> None:
        self._document, self._css, self._unread = document, css, unread
        self._pieces: list[tuple[str, Style]] = []
        self._marker, self._unit, self._number, self._tables = "", "paragraph", 1, 0
        self._nesting = self._least_nesting = 0
        self._panels: set[tuple[str | None, str | None]] = set()

    @property
    def _place(self) -> str:
        return f"{self._unit} {self._number}"

    def read(self, node: LexborNode, style: Style, depth: int) -> None:
        refuse_over(self._document.name, depth, _MAX_DEPTH, "levels of nesting")
        tag = node.tag or ""
        if node.is_text_node:
            return self._add(node.text_content or "", style)
        if not node.is_element_node:
            return None
        given = {key: value or "" for key, value in node.attributes.items()}
        css = self._css.get(node.mem_id, {})
        is_block = bool(BLOCK_TAGS.fullmatch(tag)) or css.get("display") == "block"
        if tag == "br" and style.level:
            return self._add(" ", style)  # a heading that runs over two lines is one heading
        if is_block or tag == "br":
            self.end_line()
        if given.get("data-line", "").isdecimal():
            self._unit, self._number = "line", int(given["data-line"][:9])
        if not self._is_shown(node) or (tag == "table" and self._read_table(node, style, depth)):
            return None
        if tag in ("img", "math") or given.get("type") == "checkbox":
            box = "☒" if "checked" in given else "☐"
            return self._add({"img": given.get("alt", ""), "math": UNKNOWN}.get(tag, box), style)
        style, count = inherited(style, tag, given, css), integer(given.get("start"), 1) - 1
        self._nesting += tag in _CONTAINERS
        for child in node.iter(include_text=True):
            if child.tag == "li":
                self.end_line()
                count = integer(child.attributes.get("value"), count + 1)
                number = written(count, css.get("list-style-type") or given.get("type", ""))
                label = child.attributes.get("data-label") or (f"{number}." if tag == "ol" else "-")
                self._marker = f"{self._marker or INDENT * style.indent}{label} "
            self.read(child, style, depth + 1)
            if child.tag == "li":
                self._marker = ""
        if tag == "a" and not style.level:
            self._add_address(given.get("href", "").partition('"')[0], node.text(), style)
        if is_block:
            self.end_line()
        self._nesting -= tag in _CONTAINERS
        self._least_nesting = min(self._least_nesting, self._nesting)
        return None

    def _is_shown(self, node: LexborNode) -> bool:
        css, kind = self._css.get(node.mem_id, {}), self._unread.get(node.mem_id)
        if "line-through" in css.get("text-decoration", ""):
            kind = "text that is struck out"
        elif css.get("display") == "none" or css.get("visibility") == "hidden":
            kind = kind if self._is_panel(node) else "hidden text"
        if kind:
            self._document.leave_out(kind, self._place, node.text() or node.attrs.get("alt") or "")
        return not kind

    def _is_panel(self, node: LexborNode) -> bool:
        """An accordion hides the whole of each answer, until its question is clicked."""
        blocks, kind = self._document.blocks, (node.tag, node.attributes.get("class"))
        if self._pieces or not blocks or not (blocks[-1].level or asks(blocks[-1].text)):
            return False
        after = node.next
        while after and not after.is_element_node:
            after = after.next
        if not after or re.fullmatch(r"h\d|dt|button", after.tag or "") or "?" in after.text():
            self._panels.add(kind)
        return kind in self._panels

    def _add(self, text: str, style: Style) -> None:
        for at, part in enumerate(text.split("\n") if style.is_preformatted else [text]):
            if at:
                self.end_line()
            if self._pieces or part.strip():
                self._pieces.append((in_font(part, style.font), style))

    def _add_address(self, address: str, label: str, style: Style) -> None:
        """An SMS has no links, so the address follows the link's words unless they give it."""
        bare = re.sub(r"^(?:https?://|mailto:|tel:|sms:)", "", address)
        if bare.rstrip("/") in label or address.startswith(("#", "javascript:")):
            return
        if asks(label) or (bare == address and not address.startswith("www.")):
            self._document.leave_out("addresses of links", self._place, address)
        else:  # Word splits a link where its formatting changes, and only the last part needs it
            self._pieces[-3:] = [one for one in self._pieces[-3:] if one[0] != f" ({address})"]
            self._add(f" ({address})", replace(style, font=""))

    def end_line(self) -> None:
        if not self._pieces:
            return
        text, bold, is_past_bold = self._marker, 0, False
        for piece, style in self._pieces:
            piece = re.sub(r"[ \t\r\n]+", " ", aligned(piece, style.alignment, text))
            text += piece.lstrip(" ") if text.endswith(" ") else piece
            refuse_over(self._document.name, len(text), MAX_LINE_LENGTH, "characters in one line")
            if style.is_bold and not is_past_bold:
                bold = len(text.rstrip())
            elif piece.strip() and not is_past_bold:
                is_past_bold = LIST_MARKER.sub("", f"{text} X", count=1) != "X"  # not only a marker
        level = max(style.level for _, style in self._pieces)
        text = _ICON_AFTER_QUESTION.sub("", text)
        self._document.add(self._place, text, level, bold, self._least_nesting)
        self._least_nesting = self._nesting
        self._pieces, self._marker, self._number = [], "", self._number + 1

    def _read_table(self, table: LexborNode, style: Style, depth: int) -> bool:
        """False for a table that only lays out the page."""
        trs = [row for part in table.iter() for row in part.iter() if row.tag == "tr"]
        grid = [list(row.iter()) for row in trs if self._is_shown(row)]
        if all(len(row) < 2 for row in grid) or any(map(_holds_the_page, chain(*grid))):
            return False
        for caption in (child for child in table.iter() if child.tag == "caption"):
            self.read(caption, style, depth + 1)
        blocks, rows = self._document.blocks, list[Line]()
        merged: dict[int, tuple[int, str]] = {}  # by column: a cell's last row, and its text
        for number, row in enumerate(grid, 1):
            cells = {at: text for at, (last, text) in merged.items() if last >= number}
            column, start = 0, len(blocks)
            for cell in row:
                while column in cells:
                    column += 1
                self.read(cell, style, depth + 3)
                cells[column] = "\n".join(line for one in blocks[start:] for line in one.lines)
                del blocks[start:]
                last = number + integer(cell.attributes.get("rowspan"), 1) - 1
                merged[column] = (last, cells[column])
                column += max(1, integer(cell.attributes.get("colspan"), 1))
                refuse_over(self._document.name, len(cells), _MAX_COLUMNS, "columns in a table")
            if any(cells.values()):
                rows.append((number, [text for _, text in sorted(cells.items())]))
        self._tables += 1
        blocks += [Block(f"table {self._tables}", rows=tuple(rows))] if rows else []
        return True


def _holds_the_page(cell: LexborNode) -> bool:
    is_long = cell.text().count("?") > 2 and len(cell.css("p, br")) > 8
    return is_long or len(cell.css("h1, h2, h3, h4, h5")) > 1
